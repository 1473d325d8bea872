// Shows how two states of a key differ: a table of their facts, and a diff of their values.
// A conflict, a change in the history and the preview of a revert all look like this.

import { hexDump, toText } from "./bytes.js";
import { el, muted, stack, table } from "./dom.js";
import { counted, size } from "./format.js";
import { prettyJSON } from "./json.js";
import { isLarge, sizeOf, valueOf } from "./large.js";
import { diffLines } from "./linediff.js";
import { spell } from "./spelling.js";
import { duration, moment } from "./time.js";

/** @typedef {import("./linediff.js").DiffLine} DiffLine */

const CONTEXT_LINES = 3;
// Showing more than these would make the page crawl.
const MOST_LINES = 2000;
const MOST_IN_LINE = 20_000;

const TAG_OF_SIGN = /** @type {const} */ ({ "+": "ins", "-": "del", " ": "span" });
const NONE = "none";
const NO_KEY = "–";

/** @type {Record<string, (draft: Draft) => string>} */
const FACTS = {
  Size: (draft) => size(sizeOf(draft.value)),
  Type: (draft) => spell(draft.type ?? NONE),
  Meta: (draft) => draft.meta ?? NONE,
  Expires: expiryOf,
};

/**
 * @param {Entry} entry
 * @returns {Draft}
 */
export function draftOf(entry) {
  return { value: valueOf(entry), type: entry.type, meta: entry.meta, expires: entry.expires };
}

/** @param {Draft} draft */
function expiryOf({ ttl, expires }) {
  if (ttl === "never") return "never";
  if (ttl) return "in " + duration(Number(ttl));
  return expires ? moment(expires) : "never";
}

/**
 * Returns two values in the form that shows their difference best: indented JSON, text or hex.
 * @param {(Bytes | undefined)[]} values
 */
function comparableTexts(values) {
  const texts = values.map((value) => value && toText(value));
  if (texts.includes(null)) return values.map((value) => value && hexDump(value));
  const indented = texts.map((text) => text && prettyJSON(text));
  const differOnlyInSpaces = indented[0] === indented[1];
  return indented.includes(null) || differOnlyInSpaces ? texts : indented;
}

/**
 * Puts one "⋯" in the place of each stretch of lines that is far from any change.
 * @param {DiffLine[]} lines
 */
function foldUnchanged(lines) {
  /** @type {DiffLine} */
  const fold = { sign: " ", text: "⋯" };
  /** @type {DiffLine[]} */
  const kept = [];
  for (const [i, line] of lines.entries()) {
    const neighbours = lines.slice(Math.max(0, i - CONTEXT_LINES), i + CONTEXT_LINES + 1);
    if (neighbours.some(({ sign }) => sign !== " ")) {
      kept.push(line);
    } else if (kept.at(-1) !== fold) {
      kept.push(fold);
    }
  }
  return kept;
}

/** @param {DiffLine} line */
function lineElement({ sign, text }) {
  const shown = text.slice(0, MOST_IN_LINE).replaceAll("\r", "␍");
  const cut = text.length - shown.length;
  return el(TAG_OF_SIGN[sign], {}, `${sign} ${shown}`, cut > 0 && `… (cut: ${counted(cut, "more character")})`);
}

/**
 * @param {Value | undefined} before
 * @param {Value | undefined} after
 * @param {string[]} names
 */
function valueDiff(before, after, names) {
  if (isLarge(before) || isLarge(after)) return [muted("A value above 4 MiB is too large to compare.")];
  if (before === after) return [muted("The value is the same.")];
  const [oldLines, newLines] = comparableTexts([before, after]).map((text) => text?.split("\n") ?? []);
  const lines = foldUnchanged(diffLines(oldLines, newLines));
  const cut = lines.length - MOST_LINES;
  return [
    muted(`- ${names[0]}, + ${names[1]}`),
    el("pre", { className: "diff", tabIndex: 0 }, ...lines.slice(0, MOST_LINES).map(lineElement)),
    cut > 0 && muted(`Cut: ${counted(cut, "more line")}.`),
  ];
}

/**
 * @param {Draft | undefined} before
 * @param {Draft | undefined} after
 * @param {string[]} names
 */
function factsTable(before, after, names) {
  const rows = [];
  for (const [name, factOf] of Object.entries(FACTS)) {
    const facts = [before, after].map((draft) => (draft ? factOf(draft) : NO_KEY));
    const neitherHasIt = facts.every((fact) => fact === NONE || fact === NO_KEY);
    if (facts[0] !== facts[1] && !neitherHasIt) rows.push([name, ...facts]);
  }
  return rows.length > 0 && table(["What", ...names], rows);
}

/**
 * Shows every difference between two states of a key, either of which may be absent.
 * @param {Draft | undefined} before
 * @param {Draft | undefined} after
 * @param {string[]} names of the two
 */
export function comparison(before, after, names) {
  return stack(factsTable(before, after, names), ...valueDiff(before?.value, after?.value, names));
}
