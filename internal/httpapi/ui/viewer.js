// Shows a value in each way that suits it.

import { hexDump, toText } from "./bytes.js";
import { button, el, empty, fill, notice } from "./dom.js";
import { prettyJSON } from "./json.js";
import { isLarge, valueOf } from "./large.js";
import { addressOf } from "./transfer.js";

// Showing more than these would make the page crawl.
const MOST_CHARACTERS = 200_000;
const MOST_HEX_BYTES = 16 * 1024;
const MOST_IMAGE_BYTES = 64 * 1024 * 1024;

const IMAGE_TYPE = /^image\/[\w.+-]+/i;
const IMAGE_SIGNATURES = { "image/png": "\x89PNG", "image/jpeg": "\xff\xd8\xff", "image/gif": "GIF8" };

/**
 * @param {Bytes} value
 * @param {string} type
 * @returns {string | undefined} the media type under which to draw it
 */
function imageType(value, type) {
  const stated = IMAGE_TYPE.exec(type)?.[0];
  const recognized = Object.entries(IMAGE_SIGNATURES).find(([, signature]) => value.startsWith(signature));
  return stated ?? recognized?.[0];
}

/**
 * In an img element an SVG runs no script, and a data: address has no origin if it is opened.
 * @param {string} address
 * @param {string} type
 */
function asImage(address, type) {
  const image = el("img", { src: address, alt: "The value as an image" });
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
  if (image) ways.Image = () => asImage(`data:${image};base64,${btoa(value)}`, image);
  if (json !== null) ways.JSON = () => asText(json);
  if (text !== null) ways.Text = () => asText(text);
  ways.Hex = () => asHex(value);
  return ways;
}

/**
 * Of the large values, only a picture is shown, which the browser fetches itself.
 * An SVG is not, since parsing one of that size can freeze the tab.
 * @param {Entry} entry
 */
function largeViewer({ url, type = "", size }) {
  const isRaster = IMAGE_TYPE.test(type) && !/svg/i.test(type);
  const isDrawn = url && isRaster && size <= MOST_IMAGE_BYTES;
  if (!isDrawn) return empty("This value is too large to show. Choose Download to get it.");
  return el("div", { className: "value" }, ...asImage(addressOf(url), type));
}

/** @param {Entry} entry */
export function viewer(entry) {
  const value = valueOf(entry);
  if (isLarge(value)) return largeViewer(entry);
  if (value === "") return empty("The value is empty.");
  const ways = waysToShow(value, entry.type ?? "");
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
