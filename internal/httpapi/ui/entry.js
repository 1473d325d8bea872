// A key's page: its facts, its value, its history, and the buttons that edit, download and delete it.

import { call, findEntry } from "./api.js";
import { confirmWrite } from "./dialog.js";
import { comparison, draftOf } from "./diff.js";
import { button, el, empty, heading, notice, pathName, row, stack } from "./dom.js";
import { download } from "./download.js";
import { editor } from "./editor.js";
import { hasCode } from "./errors.js";
import { submitButton } from "./form.js";
import { size } from "./format.js";
import { historyOf } from "./history.js";
import { show } from "./loading.js";
import { spell } from "./spelling.js";
import { countdown, moment } from "./time.js";
import { deletedNotice, revisionBeforeDelete } from "./undo.js";
import { viewer } from "./viewer.js";

const DELETE_ANYWAY = "Delete anyway";
const DELETING = "Deleting…";

/**
 * @param {Entry} opened
 * @param {Entry} stored
 */
function changedWarning(opened, stored) {
  return notice(
    "error",
    stack(
      "Not deleted: the key has changed since you opened it.",
      comparison(draftOf(opened), draftOf(stored), ["Opened", "Stored now"]),
      row(submitButton(DELETE_ANYWAY, DELETING, "danger")),
    ),
  );
}

/**
 * Deletes a key only at a version that the person has seen, on the page or in a warning.
 * @param {Bytes} key
 * @param {Entry} entry
 * @param {Pane} pane
 */
function askToDelete(key, entry, pane) {
  let agreedVersion = entry.version;
  let warnedVersion = entry.version;
  /** @type {HTMLElement | undefined} */
  let report;

  /** @param {string} pressed */
  async function action(pressed) {
    if (pressed === DELETE_ANYWAY) agreedVersion = warnedVersion;
    try {
      await call("delete", { key64: btoa(key), if: agreedVersion });
    } catch (error) {
      if (!hasCode(error, "condition_failed")) throw error;
      // If the key is gone, as after a try whose reply was lost, there is nothing left to do.
      const stored = await findEntry(key);
      if (stored) {
        warnedVersion = stored.version;
        return changedWarning(entry, stored);
      }
    }
    const revision = pane.rights.canUndo({ key }) ? await revisionBeforeDelete(key, agreedVersion) : undefined;
    report = deletedNotice(el("span", {}, "Deleted ", pathName(key), "."), { key }, revision, pane);
    return null;
  }

  confirmWrite({
    verb: "Delete key",
    busyText: DELETING,
    question: [el("p", {}, "Delete ", pathName(key), "?")],
    action,
    afterwards: () => pane.changed(key, report ? { report } : { show: key }),
  });
}

/**
 * Counts down to a key's expiry, and then asks the store, since somebody may have extended it.
 * @param {Bytes} key
 * @param {Entry} entry
 * @param {Pane} pane
 */
function timeLeft(key, entry, pane) {
  const place = el("span", {}, countdown(entry.expires, check));
  async function render() {
    const stored = await findEntry(key);
    if (!stored) return ["expired"];
    if (stored.version === entry.version) return [countdown(stored.expires, check)];
    return [button("Show the newer value", pane.reload)];
  }
  function check() {
    show(place, render, { quietly: true });
  }
  return place;
}

/**
 * @param {string} name
 * @param {Child} content
 * @returns {Child}
 */
function fact(name, content) {
  return content && el("div", {}, el("dt", {}, name), el("dd", {}, content));
}

/**
 * @param {Bytes} key
 * @param {Pane} pane
 */
export async function entryPage(key, pane) {
  const title = el("h2", { className: "name" }, spell(key));
  const [entry, ring] = await Promise.all([findEntry(key), call("ring", { key64: btoa(key) })]);
  if (!entry) {
    return [title, empty("There is no such key. It may have been deleted, or have expired."), historyOf({ key }, pane)];
  }

  const facts = el(
    "dl",
    {},
    fact("Node", ring.owner),
    fact("Size", size(entry.size)),
    fact("Time left", timeLeft(key, entry, pane)),
    fact("Version", entry.version),
    fact("Written", moment(entry.modified)),
    fact("Type", entry.type),
    fact("Meta", entry.meta && el("code", {}, entry.meta)),
  );
  const history = historyOf({ key }, pane, (latest) => {
    const author = latest.entry?.version === entry.version && fact("Last changed by", latest.by);
    if (author) facts.append(author);
  });

  const canWrite = pane.rights.allows({ key }, "write");
  const actions = [
    canWrite && button("Edit", () => pane.edit(editor(key, entry, pane))),
    button("Download", () => download(key, entry)),
    canWrite && button("Delete", () => askToDelete(key, entry, pane), "danger"),
  ];
  return [heading(title, ...actions), facts, viewer(entry), history];
}
