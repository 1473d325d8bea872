// The page of a folder, or of any other prefix: it counts or deletes the keys, and shows their changes.

import { folderLinks, link } from "./address.js";
import { callInParts } from "./api.js";
import { confirmWrite } from "./dialog.js";
import { button, el, empty, fill, heading, pathName } from "./dom.js";
import { isInDoubt } from "./errors.js";
import { counted, size } from "./format.js";
import { historyOf } from "./history.js";
import { show } from "./loading.js";
import { isFolder, parentOf } from "./paths.js";
import { currentRevision, deletedNotice } from "./undo.js";

/**
 * Counts part by part, telling how far it is, for as long as `place` is on the page.
 * @param {Bytes} prefix
 * @param {HTMLElement} place
 */
async function measure(prefix, place) {
  let keys = 0;
  let bytes = 0;
  for await (const part of callInParts("count", { prefix64: btoa(prefix) })) {
    keys += part.keys;
    bytes += part.bytes;
    if (!place.isConnected) break;
    fill(place, `Counting: ${counted(keys, "key")} so far…`);
  }
  return `${counted(keys, "key")} (${size(bytes)})`;
}

/**
 * @param {Bytes} prefix
 * @param {Pane} pane
 */
function askToDelete(prefix, pane) {
  const question = el("div");
  const progress = el("div", { role: "status" });
  // These last through several tries, so that Undo takes back all that any of them deleted.
  let deleted = 0;
  let wasReplyLost = false;
  /** @type {number | undefined} */
  let revisionBefore;

  async function action() {
    const hasBegun = deleted > 0 || wasReplyLost;
    if (!hasBegun && pane.rights.canUndo({ prefix })) revisionBefore = await currentRevision(prefix);
    try {
      for await (const part of callInParts("purge", { prefix64: btoa(prefix) })) {
        deleted += part.deleted;
        fill(progress, `Deleted ${counted(deleted, "key")} so far.`);
      }
    } catch (error) {
      if (isInDoubt(error)) wasReplyLost = true;
      throw error;
    }
  }

  function afterwards() {
    const doubt = wasReplyLost ? ", and any whose reply was lost" : "";
    const revision = deleted > 0 || wasReplyLost ? revisionBefore : undefined;
    const report = deletedNotice(`Deleted ${counted(deleted, "key")}${doubt}.`, { prefix }, revision, pane);
    pane.changed(prefix, { report });
  }

  const { allow } = confirmWrite({
    verb: "Delete keys",
    busyText: "Deleting…",
    question: [question, progress],
    action,
    afterwards,
  });
  allow(false);
  show(question, async () => {
    const total = await measure(prefix, question);
    allow(true);
    return [`Delete ${total} starting with `, pathName(prefix), "? Keys written there since this count go too."];
  });
}

/**
 * @param {Bytes} prefix
 * @param {Bytes} top where the token's keys begin
 */
function linkUp(prefix, top) {
  if (prefix.length <= top.length) return null;
  const parent = parentOf(prefix);
  return link({ view: "keys", prefix: parent.length > top.length ? parent : top }, "Up one folder");
}

/**
 * @param {Bytes} prefix
 * @param {Pane} pane
 */
export function folderPage(prefix, pane) {
  const { rights } = pane;
  const title = el("h2", {}, pathName(prefix));
  if (!rights.allows({ prefix }, "read")) {
    const reached = rights.partsOf({ prefix: "" }, "read");
    return [title, empty("This token cannot look here. Its keys are under:"), folderLinks(reached)];
  }

  const usage = el("div", { role: "status" });
  const count = () => show(usage, async () => [await measure(prefix, usage)]);
  const mayDelete = rights.canDelete({ prefix }) && prefix !== "";
  const deleteText = isFolder(prefix) ? "Delete folder" : "Delete all that start so";
  return [
    heading(
      title,
      button("Count keys", count),
      mayDelete && button(deleteText, () => askToDelete(prefix, pane), "danger"),
    ),
    linkUp(prefix, rights.home),
    usage,
    historyOf({ prefix }, pane),
  ];
}
