// The records that a query finds, a page at a time, under their count.

import { link } from "./address.js";
import { bytesOf, toText } from "./bytes.js";
import { button, el, empty, fill, muted, pathName, table } from "./dom.js";
import { counted } from "./format.js";
import { valueAtPath } from "./json.js";
import { show } from "./loading.js";

const RECORDS_PER_PAGE = 50;
const PREVIEW_CHARACTERS = 300;
const NO_MATCH = "No record matches. Try another value, or leave it empty to see all.";
const REPEATS = "A record is shown and counted once for each item of its array that matches.";

/**
 * @typedef {object} Query
 * @property {(fields: object) => Promise<Replies["query"]>} send runs it, with these further fields
 * @property {string[]} paths the indexed fields, if the token may know them
 * @property {boolean} hasEscapes
 * @property {boolean} mayRepeat whether it is known that a record can match more than once
 */

/** @param {string} text */
function preview(text) {
  const isCut = text.length > PREVIEW_CHARACTERS;
  return el("code", {}, text.slice(0, PREVIEW_CHARACTERS), isCut && "…");
}

/**
 * @param {Entry} entry
 * @param {Query} query
 */
function cellsOf(entry, { paths, hasEscapes }) {
  const key = bytesOf(entry, "key");
  const json = toText(bytesOf(entry, "value")) ?? "";
  const fields = paths.map((path) => preview(valueAtPath(json, path, hasEscapes)));
  return [link({ view: "keys", key }, pathName(key)), ...fields, preview(json)];
}

/**
 * @param {HTMLElement} place
 * @param {Query} query
 */
export function showResults(place, query) {
  const { send, paths, mayRepeat } = query;
  const total = el("div", { role: "status" });
  const hint = el("div");
  const list = el("div");
  const footer = el("div");
  /** @type {Child[][]} */
  const rows = [];
  /** @type {Set<Bytes>} */
  const keys = new Set();

  /**
   * A count comes in parts, and each is paid for, so the person asks for every further one.
   * @param {number} before the sum of the earlier parts
   * @param {string} [cursor]
   */
  function showCount(before, cursor) {
    show(total, async () => {
      const part = await send({ count: true, cursor });
      const sum = before + (part.count ?? 0);
      if (!part.cursor) return [counted(sum, "result")];
      return [`At least ${counted(sum, "result")} `, button("Count on", () => showCount(sum, part.cursor))];
    });
  }

  /**
   * Returns what the footer then shows.
   * @param {string} [cursor]
   * @returns {Promise<Child[]>}
   */
  async function addPage(cursor) {
    const page = await send({ limit: RECORDS_PER_PAGE, cursor });
    const firstNew = rows.length;
    for (const entry of page.entries ?? []) {
      rows.push(cellsOf(entry, query));
      keys.add(bytesOf(entry, "key"));
    }
    if (rows.length > 0) {
      fill(list, table(["Key", ...paths, "Value"], rows));
      fill(hint, (mayRepeat || keys.size < rows.length) && muted(REPEATS));
    }
    if (footer.matches(":focus-within")) list.querySelectorAll("a")[firstNew]?.focus();

    if (!page.cursor) {
      show(total, () => [rows.length > 0 ? counted(rows.length, "result") : empty(NO_MATCH)]);
      return [];
    }
    const isFirstPage = cursor === undefined;
    if (isFirstPage) showCount(0);
    return [button("Load more", () => show(footer, () => addPage(page.cursor)))];
  }

  return show(place, async () => {
    fill(footer, ...(await addPage()));
    return [total, hint, list, footer];
  });
}
