// The notice after a delete, and its Undo button, which it has wherever a journal recorded the delete.
//
// Undo is one step if it only brings keys back. If somebody has written there since, it shows a revert's preview.

import { call } from "./api.js";
import { notice } from "./dom.js";
import { hasCode } from "./errors.js";
import { form, submitButton } from "./form.js";
import { keysReplacedBy, planRevert } from "./plan.js";
import { askToRevert, carryOut } from "./revert.js";

const NO_HISTORY = ["not_found", "journal_not_ready"];

/**
 * Returns the newest revision of the journal over a prefix, or undefined if none is recording there.
 * @param {Bytes} prefix
 */
export async function currentRevision(prefix) {
  try {
    const { revision } = await call("changes", { prefix64: btoa(prefix) });
    return revision;
  } catch (error) {
    if (NO_HISTORY.some((code) => hasCode(error, code))) return undefined;
    throw error;
  }
}

/**
 * Returns the revision just before a version of a key was deleted, if a journal knows of that.
 * @param {Bytes} key
 * @param {string} version
 */
export async function revisionBeforeDelete(key, version) {
  try {
    const { changes } = await call("history", { key64: btoa(key) });
    const deletion = changes.find((change) => change.kind === "delete" && change.previous?.version === version);
    return deletion && deletion.revision - 1;
  } catch {
    // The delete is done, so no failure here may look like its own. The key's history can still revert it.
    return undefined;
  }
}

/**
 * @param {Child} text
 * @param {Scope} scope
 * @param {number | undefined} revision that Undo goes back to
 * @param {Pane} pane
 */
export function deletedNotice(text, scope, revision, pane) {
  if (revision === undefined) return notice("success", text);

  const undo = async () => {
    const plan = await planRevert(scope, revision);
    if (keysReplacedBy(plan).length > 0) {
      askToRevert(scope, revision, pane);
      return;
    }
    const report = await carryOut(scope, plan);
    pane.changed(scope.key ?? scope.prefix, { show: scope.key, report });
  };
  return form(undo, notice("success", text, submitButton("Undo", "Undoing…")));
}
