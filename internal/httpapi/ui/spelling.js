// How a key is written on the page, so that no two look the same, and how that is read from a box.
//
//   ␣        a space that is doubled or at an end
//   \xff     a byte of a key that is not UTF-8
//   \u{a0}   a character that is invisible, reorders the line, or looks like another
//   \\       a backslash

import { fromHex, fromText, toHex, toText } from "./bytes.js";

const HARD_TO_SEE = /(?! )[\p{Other}\p{Separator}\p{Default_Ignorable_Code_Point}␣]/gu;
const NOT_PRINTABLE_ASCII = /[^ -~]/gu;
const SPACES_EASILY_MISSED = /^ +| +$| {2,}/g;
const MARK_OR_CHARACTER = /\\\\|\\x(?<byte>[\da-fA-F]{2})|\\u\{(?<codePoint>(?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|./gsu;

/** @param {Bytes} key */
export function spell(key) {
  const text = toText(key);
  let spelled = (text ?? key).replaceAll("\\", "\\\\");
  if (text === null) {
    spelled = spelled.replace(NOT_PRINTABLE_ASCII, (byte) => `\\x${toHex(byte)}`);
  } else {
    // Text that is not normalized looks just like its normal form, which is another key.
    const toMark = text === text.normalize() ? HARD_TO_SEE : NOT_PRINTABLE_ASCII;
    spelled = spelled.replace(toMark, (character) => `\\u{${toHex(character)}}`);
  }
  return spelled.replace(SPACES_EASILY_MISSED, (spaces) => "␣".repeat(spaces.length));
}

/**
 * The reverse of `spell`. All that is no mark, a lone backslash too, stands for itself.
 * @param {string} typed
 * @returns {Bytes}
 */
export function readSpelling(typed) {
  return typed.replace(MARK_OR_CHARACTER, (found, byte, codePoint) => {
    if (byte) return fromHex(byte);
    if (codePoint) return fromText(String.fromCodePoint(parseInt(codePoint, 16)));
    if (found === "\\\\") return "\\";
    if (found === "␣") return " ";
    return fromText(found);
  });
}

/**
 * Returns the key or the prefix in a box as the API's `key64` and `prefix64` take it.
 * @param {HTMLInputElement} box
 */
export function base64Of(box) {
  return btoa(readSpelling(box.value));
}
