// One row of a history: who did what, the details when it is opened, and the button that reverts it.

import { link } from "./address.js";
import { call, findEntry } from "./api.js";
import { comparison, draftOf } from "./diff.js";
import { buttonFor, el, listing, muted, pathName, stack } from "./dom.js";
import { counted } from "./format.js";
import { sizeOf } from "./large.js";
import { show } from "./loading.js";
import { askToRevert } from "./revert.js";
import { spell } from "./spelling.js";
import { moment } from "./time.js";

/** @typedef {import("./events.js").JournalEvent} JournalEvent */

/** @param {Change} change */
function verbOf({ kind, entry, previous }) {
  if (!entry) return "deleted";
  if (kind === "touch") return "expiry set";
  return previous ? "changed" : "created";
}

/**
 * A change holds only short values, so this fetches a longer one, unless it is too large to compare.
 * @param {Bytes} key
 * @param {Entry | undefined} entry
 * @param {number} revision at which the key had it
 */
async function wholeDraft(key, entry, revision) {
  if (!entry) return undefined;
  const draft = draftOf(entry);
  if (sizeOf(draft.value) === entry.size) return draft;
  const whole = await findEntry(key, revision);
  if (!whole) throw new Error("This value is large and has expired, so it cannot be fetched.");
  return draftOf(whole);
}

/**
 * @param {Bytes} key
 * @param {number} revision
 */
async function difference(key, revision) {
  const { changes } = await call("changes", { key64: btoa(key), after: revision - 1, limit: 1, values: true });
  const change = changes.find((found) => found.revision === revision);
  if (!change) throw new Error("The journal no longer keeps that.");
  if (change.erased) return muted("The values of this change were erased.");
  const before = await wholeDraft(key, change.previous, revision - 1);
  const after = await wholeDraft(key, change.entry, revision);
  return comparison(before, after, ["Before", "After"]);
}

/**
 * @param {JournalEvent} event
 * @param {Scope} scope
 * @returns {Promise<Child[]>}
 */
async function detailsOf({ newest, count, keys }, scope) {
  if (count > 1) {
    const links = keys.toSorted().map((key) => link({ view: "keys", key }, spell(key)));
    return [listing(links, count)];
  }
  const [key] = keys;
  return [await difference(key, newest.revision), !scope.key && link({ view: "keys", key }, "Open this key")];
}

/**
 * @param {JournalEvent} event
 * @param {Scope} scope
 */
function summaryOf({ newest, oldest, count, keys }, scope) {
  const isOneKey = count === 1;
  const subject = isOneKey ? !scope.key && pathName(keys[0]) : counted(count, "key");
  const isOneRevision = oldest.revision === newest.revision;
  const revisions = isOneRevision
    ? `revision ${newest.revision}`
    : `revisions ${oldest.revision} to ${newest.revision}`;
  const ariaLabel = isOneKey
    ? `Revision ${newest.revision} of ${spell(keys[0])}`
    : `Delete of ${subject}, ${revisions}`;
  const when = el("span", { className: "muted" }, `${moment(newest.at)} · ${revisions}`);
  return el("summary", { ariaLabel }, subject, ` ${verbOf(newest)} by ${newest.by} `, when);
}

/**
 * @param {JournalEvent} event
 * @param {Scope} scope
 * @param {Pane} pane
 */
export function eventRow(event, scope, pane) {
  const body = stack();
  const details = el("details", {}, summaryOf(event, scope), body);
  details.ontoggle = () => {
    if (details.open) show(body, () => detailsOf(event, scope));
  };
  const { revision } = event.oldest;
  const revert = () => askToRevert(scope, revision - 1, pane);
  const revertButton = pane.rights.canRevert(scope) && buttonFor("Revert", `to before revision ${revision}`, revert);
  return el("li", {}, details, revertButton);
}
