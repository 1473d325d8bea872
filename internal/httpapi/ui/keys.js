// The Keys view: the tree on one side, and on the other the page of the key or the folder that the address names.

import { arrive, currentAddress, go, href, mayLeave } from "./address.js";
import { findEntry } from "./api.js";
import { button, el, empty, fill, focusFirst, heading, input, labelled, reveal, row } from "./dom.js";
import { noteQuestion } from "./echo.js";
import { editor } from "./editor.js";
import { entryPage } from "./entry.js";
import { folderPage } from "./folder.js";
import { submitButton } from "./form.js";
import { show } from "./loading.js";
import { isFolder } from "./paths.js";
import { readSpelling, spell } from "./spelling.js";
import { KeyTree } from "./tree.js";

/**
 * @param {Address} address
 * @param {Pane} pane
 */
function pageOf({ key, prefix }, pane) {
  if (key) return entryPage(key, pane);
  if (prefix !== undefined) return folderPage(prefix, pane);
  return [empty("Choose a key to see its value, or Open a folder to see its size and changes.")];
}

/**
 * Tells whether what was typed as a prefix is a whole key.
 * @param {Bytes} prefix
 */
async function isWholeKey(prefix) {
  if (isFolder(prefix)) return false;
  // If the store refuses or fails, listing the prefix will say why.
  const entry = await findEntry(prefix).catch(() => undefined);
  return entry !== undefined;
}

/**
 * @param {Rights} rights
 * @returns {View}
 */
export function keysView(rights) {
  const prefixBox = input({ type: "search", placeholder: "users:" });
  const tree = new KeyTree(rights);
  const reportPlace = el("div", { className: "report" });
  const detail = el("section", { className: "card detail", ariaLabel: "Entry", tabIndex: -1 });
  /** The prefix whose keys the tree shows. */
  let root = "";
  /**
   * The write that the next visit comes from.
   * @type {{path: Bytes, report?: HTMLElement} | undefined}
   */
  let lastWrite;

  /** @param {Address} address */
  async function enter(address) {
    const { key, prefix } = address;
    const write = lastWrite;
    lastWrite = undefined;
    root = prefix ?? rights.home;
    prefixBox.value = spell(root);
    tree.show(root, key, write?.path);

    fill(reportPlace, write?.report);
    if (write?.report) noteQuestion();
    if (key || prefix !== undefined) detail.focus({ preventScroll: true });
    await show(detail, () => pageOf(address, pane));
    if (write?.report) {
      reveal(reportPlace);
    } else if (key) {
      reveal(detail);
    }
  }

  /** @type {Pane} */
  const pane = {
    rights,
    reload() {
      arrive(href({ ...currentAddress(), view: "keys" }));
    },
    changed(path, { show: key, report }) {
      lastWrite = { path, report };
      const isInTree = path.startsWith(root);
      arrive(href({ view: "keys", prefix: isInTree ? currentAddress().prefix : undefined, key }));
    },
    async edit(form) {
      // Its Undo would leave the page, and so the draft.
      fill(reportPlace);
      await show(detail, () => [form], { quietly: true });
      focusFirst(form, "input, textarea:enabled");
    },
  };

  async function createKey() {
    const [start] = [...rights.partsOf({ prefix: root }, "write"), ...rights.partsOf({ prefix: "" }, "write")];
    if (await mayLeave()) pane.edit(editor(start, undefined, pane));
  }

  /** @param {Event} event */
  async function browse(event) {
    event.preventDefault();
    const origin = location.hash;
    const prefix = readSpelling(prefixBox.value);
    const key = (await isWholeKey(prefix)) ? prefix : undefined;
    const hasMovedOn = location.hash !== origin;
    if (!hasMovedOn) go(href({ view: "keys", prefix, key }));
  }

  const canWrite = rights.allows({ prefix: "" }, "write");
  const browser = el(
    "section",
    { className: "card", ariaLabel: "Keys" },
    heading(el("h1", {}, "Keys"), canWrite && button("New key", createKey, "primary")),
    el("form", { onsubmit: browse }, row(labelled("Prefix", prefixBox), submitButton("Browse", "", ""))),
    tree.element,
  );
  const side = el("div", { className: "stack" }, reportPlace, detail);
  return { enter, parts: [el("div", { className: "split" }, browser, side)] };
}
