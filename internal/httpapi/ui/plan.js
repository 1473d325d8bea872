// Works out what a revert would do to each key, and shows that.
//
// A dry run names the keys that would be written, but not how. The journal's changes since the revision tell
// the rest: what a key had then is `previous` in its first change, and what it has now is `entry` in its last.

import { call, callInParts, scopeFields } from "./api.js";
import { bytesListOf, bytesOf } from "./bytes.js";
import { el, listing, muted, stack } from "./dom.js";
import { counted } from "./format.js";
import { spell } from "./spelling.js";
import { hasPassed } from "./time.js";

const CHANGES_PER_PAGE = 1000;
const EXPIRED = "its old value has expired";

/**
 * Why a key is refused, by the API's code.
 * @type {Record<string, string>}
 */
const REASONS = {
  condition_failed: "changed meanwhile",
  duplicate: "would clash in a unique index",
  too_large: "its old value is past a limit",
  gone: "its old value was erased",
  outcome_unknown: "may or may not be reverted",
};

/** @typedef {{key: Bytes, reason: string}} Refusal */

/**
 * @typedef {object} Plan
 * @property {number} revision that the keys go back to
 * @property {Bytes[]} returning the keys that are gone, and come back
 * @property {Bytes[]} changing the keys that get their old value or expiry again
 * @property {Bytes[]} created the keys that did not exist then, and are deleted
 * @property {Bytes[]} expiring the keys whose old value has expired, and which are deleted for that
 * @property {Refusal[]} refused
 */

/**
 * Runs a revert through all its parts.
 * @param {Scope} scope
 * @param {JournalPoint} to
 */
export async function runRevert(scope, to, { dryRun = false } = {}) {
  /** @type {{reverted: Bytes[], refused: Refusal[], revision: number}} */
  const result = { reverted: [], refused: [], revision: 0 };
  for await (const part of callInParts("revert", { ...scopeFields(scope), to, dry_run: dryRun })) {
    result.revision = part.revision;
    result.reverted.push(...bytesListOf(part, "reverted"));
    for (const refusal of part.refused) {
      result.refused.push({ key: bytesOf(refusal, "key"), reason: REASONS[refusal.code] ?? refusal.code });
    }
  }
  return result;
}

/**
 * Returns, for each key that changed after a revision, its entries then and now, without their values.
 * @param {Scope} scope
 * @param {number} revision
 */
async function netChanges(scope, revision) {
  /** @type {Map<Bytes, {then?: Entry, now?: Entry}>} */
  const keys = new Map();
  /** @type {Replies["changes"] | undefined} */
  let page;
  do {
    const position = page ? { cursor: page.cursor } : { after: revision };
    page = await call("changes", { ...scopeFields(scope), ...position, limit: CHANGES_PER_PAGE });
    for (const change of page.changes) {
      const key = bytesOf(change, "key");
      const net = keys.get(key) ?? { then: change.previous };
      net.now = change.entry;
      keys.set(key, net);
    }
  } while (page.more);
  return keys;
}

/** @param {Entry | undefined} entry */
function isLive(entry) {
  return entry !== undefined && !hasPassed(entry.expires);
}

/**
 * @param {Scope} scope
 * @param {JournalPoint} to
 * @returns {Promise<Plan>}
 */
export async function planRevert(scope, to) {
  const { reverted, refused, revision } = await runRevert(scope, to, { dryRun: true });
  const written = new Set(reverted);
  /** @type {Plan} */
  const plan = { revision, returning: [], changing: [], created: [], expiring: [], refused };
  for (const [key, { then, now }] of await netChanges(scope, revision)) {
    if (!written.has(key)) {
      // A revert passes over such a key without a word, since it is as absent as it would be by now.
      if (then && !isLive(then) && !now) refused.push({ key, reason: EXPIRED });
    } else if (!then) {
      plan.created.push(key);
    } else if (!isLive(then)) {
      plan.expiring.push(key);
    } else if (isLive(now)) {
      plan.changing.push(key);
    } else {
      plan.returning.push(key);
    }
  }
  return plan;
}

/**
 * Returns the keys of a plan that exist now, and so have something to lose.
 * @param {Plan} plan
 */
export function keysReplacedBy({ changing, created, expiring }) {
  return [...changing, ...created, ...expiring];
}

/** @param {Plan} plan */
export function writesAnything(plan) {
  return plan.returning.length > 0 || keysReplacedBy(plan).length > 0;
}

/**
 * @param {string} fate
 * @param {string[]} lines one for each key
 */
function group(fate, lines) {
  if (lines.length === 0) return null;
  return stack(el("strong", {}, `${counted(lines.length, "key")} ${fate}:`), listing(lines.toSorted()));
}

/**
 * @param {string} fate
 * @param {Refusal[]} refusals
 */
export function refusalList(fate, refusals) {
  return group(
    fate,
    refusals.map(({ key, reason }) => `${spell(key)}: ${reason}`),
  );
}

/**
 * Lists a plan's keys by what becomes of them, the losses first.
 * @param {Plan} plan
 * @returns {Child[]}
 */
export function planPreview(plan) {
  const { returning, changing, created, expiring, refused } = plan;
  const deleted = [
    ...created.map((key) => `${spell(key)}: created since`),
    ...expiring.map((key) => `${spell(key)}: ${EXPIRED}`),
  ];
  return [
    !writesAnything(plan) && muted("There is nothing to revert."),
    group("will be deleted", deleted),
    group("will be changed back", changing.map(spell)),
    group("will come back", returning.map(spell)),
    refusalList("cannot come back", refused),
  ];
}
