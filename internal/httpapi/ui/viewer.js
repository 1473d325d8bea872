// Shows a value in each way that suits it, and saves it as a file.

import { hexDump, toArray, toPercents, toText } from "./bytes.js";
import { button, el, empty, fill, notice } from "./dom.js";
import { prettyJSON } from "./json.js";

// Showing more than these would make the page crawl.
const MOST_CHARACTERS = 200_000;
const MOST_HEX_BYTES = 16 * 1024;

const DOWNLOAD_WAIT_MS = 60_000;
const IMAGE_SIGNATURES = { "image/png": "\x89PNG", "image/jpeg": "\xff\xd8\xff", "image/gif": "GIF8" };

/**
 * @param {Bytes} value
 * @param {string} type
 * @returns {string | undefined} the media type under which to draw it
 */
function imageType(value, type) {
  const stated = /^image\/[\w.+-]+/i.exec(type)?.[0];
  const recognized = Object.entries(IMAGE_SIGNATURES).find(([, signature]) => value.startsWith(signature));
  return stated ?? recognized?.[0];
}

/**
 * @param {Bytes} value
 * @param {string} type
 */
function asImage(value, type) {
  // In an img element an SVG runs no script, and a data: address has no origin if it is opened.
  const image = el("img", { src: `data:${type};base64,${btoa(value)}`, alt: "The value as an image" });
  const reason = `This browser cannot draw the value as ${type}. It may be damaged, or of another type.`;
  image.onerror = () => image.replaceWith(notice("warning", reason));
  return [image];
}

function cutNote() {
  return empty("This is only the beginning. Choose Download for all of it.");
}

/** @param {string} text */
function asText(text) {
  return [el("pre", { tabIndex: 0 }, text.slice(0, MOST_CHARACTERS)), text.length > MOST_CHARACTERS && cutNote()];
}

/** @param {Bytes} value */
function asHex(value) {
  const dump = hexDump(value.slice(0, MOST_HEX_BYTES));
  return [el("pre", { tabIndex: 0, className: "hex" }, dump), value.length > MOST_HEX_BYTES && cutNote()];
}

/**
 * Returns the ways to show a value, by name, the best first.
 * @param {Bytes} value
 * @param {string} type
 */
function waysToShow(value, type) {
  const image = imageType(value, type);
  const text = toText(value);
  const json = text === null ? null : prettyJSON(text);
  /** @type {Record<string, () => Child[]>} */
  const ways = {};
  if (image) ways.Image = () => asImage(value, image);
  if (json !== null) ways.JSON = () => asText(json);
  if (text !== null) ways.Text = () => asText(text);
  ways.Hex = () => asHex(value);
  return ways;
}

/**
 * @param {Bytes} value
 * @param {string} type
 */
export function viewer(value, type) {
  if (value === "") return empty("The value is empty.");
  const ways = waysToShow(value, type);
  const names = Object.keys(ways);
  const content = el("div", { className: "value" });
  const tabs = names.map((name) => button(name, () => choose(name)));

  /** @param {string} name */
  function choose(name) {
    for (const tab of tabs) tab.ariaPressed = String(tab.textContent === name);
    fill(content, ...ways[name]());
  }

  choose(names[0]);
  return el(
    "div",
    {},
    el("div", { className: "tabs", role: "group", ariaLabel: "Show the value as" }, ...tabs),
    content,
  );
}

/**
 * A colon is as often part of a name as the end of a folder, so only a slash cuts.
 * The browser replaces what its system forbids in a name.
 * @param {Bytes} key
 */
function fileNameOf(key) {
  const name = key.split("/").findLast((part) => part !== "") ?? "value";
  return toText(name) ?? toPercents(name);
}

/**
 * @param {Bytes} key
 * @param {Bytes} value
 */
export function download(key, value) {
  // Never the stored type: a blob has this page's origin, so a stored page could run there.
  const href = URL.createObjectURL(new Blob([toArray(value)], { type: "application/octet-stream" }));
  el("a", { href, download: fileNameOf(key) }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_WAIT_MS);
}
