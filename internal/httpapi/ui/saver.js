// Saves a draft over the entry that the person has seen, and over nothing else.
//
// A save whose reply was lost may be stored all the same. The next one would then meet it as a conflict,
// so a saver remembers such saves and knows them for its own.

import { findEntry, put } from "./api.js";
import { bytesOf } from "./bytes.js";
import { hasCode, isInDoubt } from "./errors.js";

/**
 * What stands in a save's way: the entry that the key has instead of the one seen, if it has any.
 * @typedef {{stored: Entry | undefined}} Conflict
 */

/** @typedef {{key: Bytes, draft: Draft, seen: Entry | undefined}} Save */

/**
 * @param {Save} save
 * @param {Bytes} key
 * @param {Entry} stored
 */
function isResultOf({ key: savedKey, draft, seen }, key, stored) {
  const isNewer = savedKey === key && stored.version !== seen?.version;
  return (
    isNewer && draft.value === bytesOf(stored, "value") && draft.type === stored.type && draft.meta === stored.meta
  );
}

export class Saver {
  /** @type {Save[]} */
  #inDoubt = [];

  /**
   * @param {Bytes} key
   * @param {Draft} draft
   * @param {Entry | undefined} seen
   * @returns {Promise<Conflict | undefined>}
   */
  async save(key, draft, seen) {
    const conflict = await this.#attempt({ key, draft, seen });
    const stored = conflict?.stored;
    const own = stored && this.#inDoubt.findLast((save) => isResultOf(save, key, stored));
    if (!own) return conflict;
    const isEditedSince = JSON.stringify(own.draft) !== JSON.stringify(draft);
    return isEditedSince ? this.#attempt({ key, draft, seen: stored }) : undefined;
  }

  /**
   * @param {Save} save
   * @returns {Promise<Conflict | undefined>}
   */
  async #attempt(save) {
    const { key, draft, seen } = save;
    // A touch keeps the version, so no condition notices it. A save that would replace the expiry looks first.
    if (seen && draft.ttl !== "keep") {
      const stored = await findEntry(key);
      if (stored?.expires !== seen.expires) return { stored };
    }
    try {
      await put(key, draft, seen?.version ?? "absent");
      return undefined;
    } catch (error) {
      if (isInDoubt(error)) this.#inDoubt.push(save);
      if (!hasCode(error, "condition_failed")) throw error;
      return { stored: await findEntry(key) };
    }
  }
}
