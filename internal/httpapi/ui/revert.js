// The dialogs that take a key or a folder back to an earlier point of its journal.
//
// A revert undoes all that anybody did since that point. So it is planned and shown first, and planned
// again when the person agrees: if the plan has changed, they are asked once more.

import { findEntry } from "./api.js";
import { confirmWrite, openDialog } from "./dialog.js";
import { comparison, draftOf } from "./diff.js";
import { button, el, fill, input, labelled, notice, pathName, row, stack } from "./dom.js";
import { form, submitButton } from "./form.js";
import { counted } from "./format.js";
import { show } from "./loading.js";
import { keysReplacedBy, planPreview, planRevert, refusalList, runRevert, writesAnything } from "./plan.js";
import { localTime, moment } from "./time.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Refusal} Refusal */

/**
 * What a revert would do. For a single key, that includes its version now and how it would change.
 * @typedef {{plan: Plan, version?: string, difference?: HTMLElement}} Outlook
 */

const RETURN_ONLY = "Only bring back deleted keys";
const REVERTING = "Reverting…";

/**
 * @param {Plan} plan
 * @param {{reverted: Bytes[], refused: Refusal[]}[]} results of carrying it out
 */
function reportOf(plan, results) {
  const reverted = results.flatMap((result) => result.reverted);
  const refused = [...plan.refused, ...results.flatMap((result) => result.refused)];
  const onePerKey = new Map(refused.map((refusal) => [refusal.key, refusal]));
  const failures = refusalList("did not come back", [...onePerKey.values()]);
  return notice(failures ? "warning" : "success", stack(`Reverted ${counted(reverted.length, "key")}.`, failures));
}

/**
 * Reverts, and returns the report of what was done.
 * @param {Scope} scope
 * @param {Plan} plan
 */
export async function carryOut(scope, plan) {
  return reportOf(plan, [await runRevert(scope, plan.revision)]);
}

/**
 * Reverts only the keys that are gone. That goes key by key and takes a while, so each is looked at again first.
 * @param {Plan} plan
 */
async function bringBackDeleted(plan) {
  const results = [];
  for (const key of plan.returning) {
    if (await findEntry(key)) {
      results.push({ reverted: [], refused: [{ key, reason: "created again meanwhile" }] });
    } else {
      results.push(await runRevert({ key }, plan.revision));
    }
  }
  return reportOf(plan, results);
}

/**
 * @param {Scope} scope
 * @param {JournalPoint} to
 * @returns {Promise<Outlook>}
 */
async function lookAhead(scope, to) {
  const plan = await planRevert(scope, to);
  if (!scope.key || !writesAnything(plan)) return { plan };
  const [now, then] = await Promise.all([findEntry(scope.key), findEntry(scope.key, plan.revision)]);
  const difference = comparison(now && draftOf(now), then && draftOf(then), ["Now", "Reverted"]);
  return { plan, version: now?.version, difference };
}

/**
 * @param {Scope} scope
 * @param {JournalPoint} to
 */
function questionOf({ key, prefix }, to) {
  const point = typeof to === "number" ? `before revision ${to + 1}` : moment(to);
  const everyKey = Boolean(prefix) && "every key starting with ";
  return el("p", {}, "Revert ", everyKey, pathName(key ?? prefix), ` to ${point}? This undoes every later change too.`);
}

/**
 * Shows what going back to a point would do, and does it if the person agrees.
 * @param {Scope} scope
 * @param {JournalPoint} to
 * @param {Pane} pane
 */
export function askToRevert(scope, to, pane) {
  const preview = stack();
  /** @type {HTMLElement | undefined} */
  let report;
  /** @type {Outlook | undefined} */
  let shown;
  let hasWarned = false;

  /** @param {Outlook} outlook */
  function previewOf(outlook) {
    const { plan, difference } = outlook;
    const hasChoice = keysReplacedBy(plan).length > 0 && plan.returning.length > 0;
    shown = outlook;
    allow(writesAnything(plan));
    return [...planPreview(plan), difference, hasChoice && row(submitButton(RETURN_ONLY, REVERTING, ""))];
  }

  /** @param {string} pressed */
  async function action(pressed) {
    const outlook = await lookAhead(scope, to);
    if (pressed === RETURN_ONLY) {
      report = await bringBackDeleted(outlook.plan);
      return null;
    }
    const fatesDiffer = JSON.stringify(outlook.plan) !== JSON.stringify(shown?.plan);
    // A key that is written all the time must not hold its revert off for ever, so a new version warns once.
    const warnsOfVersion = outlook.version !== shown?.version && !hasWarned;
    if (fatesDiffer || warnsOfVersion) {
      hasWarned = true;
      fill(preview, ...previewOf(outlook));
      return notice("warning", "This has changed since the preview. Look again.");
    }
    report = await carryOut(scope, outlook.plan);
    return null;
  }

  const { dialog, allow } = confirmWrite({
    verb: "Revert",
    busyText: REVERTING,
    question: [questionOf(scope, to), preview],
    action,
    afterwards: () => pane.changed(scope.key ?? scope.prefix, { show: scope.key, report }),
  });
  dialog.classList.add("wide");
  allow(false);
  show(preview, async () => previewOf(await lookAhead(scope, to)));
}

/**
 * Asks for a time, and goes on to the preview of a revert to it.
 * @param {Scope} scope
 * @param {Pane} pane
 */
export function askForTime(scope, pane) {
  const timeBox = input({ type: "datetime-local", step: "1", required: true, value: localTime() });
  function showPreview() {
    const time = new Date(timeBox.value).toISOString();
    dialog.close("done");
    askToRevert(scope, time, pane);
  }
  const cancel = button("Cancel", () => dialog.close());
  const dialog = openDialog(
    "Revert to a time",
    form(showPreview, labelled("Go back to, in your time zone", timeBox), row(cancel, submitButton("Preview", ""))),
  );
  dialog.classList.add("confirmation");
}
