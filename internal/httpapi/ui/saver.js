// Saves a draft over the entry that the person has seen, and over nothing else.
//
// A save whose reply was lost may be stored all the same. The next one would then meet it as a conflict,
// so a saver remembers such saves and knows them for its own.

import { call, findEntry, newIdempotencyKey, put } from "./api.js";
import { hasCode, isInDoubt } from "./errors.js";
import { isLarge, valueOf } from "./large.js";
import { Uploader } from "./upload.js";

const NEEDS_FILE = "Not saved: of a value above 4 MiB, only the expiry can change by itself. Upload its file again.";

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
  // Two large values are never equal here, since their bytes are not at hand. The uploader knows its own puts.
  return isNewer && draft.value === valueOf(stored) && draft.type === stored.type && draft.meta === stored.meta;
}

/**
 * Saves a draft that keeps the large value which the key has. No put can do that without the bytes, but a touch can.
 * @param {Save} save
 * @param {LargeValue} value
 */
async function changeExpiry({ key, draft, seen }, { version }) {
  const { type, meta, ttl } = draft;
  if (!seen || seen.version !== version || seen.type !== type || seen.meta !== meta) throw new Error(NEEDS_FILE);
  if (ttl === "keep") return;
  if (!ttl) throw new Error("Not saved: a value above 4 MiB cannot get its old expiry back. Type a time to live.");
  await call("touch", { key64: btoa(key), ttl, if: version, values: false, idempotency_key: newIdempotencyKey() });
}

export class Saver {
  /** @type {Save[]} */
  #inDoubt = [];
  #uploader = new Uploader();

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
    const conflict = await this.#lookFirst(save);
    if (conflict) return conflict;
    try {
      await this.#write(save);
      return undefined;
    } catch (error) {
      if (isInDoubt(error)) this.#inDoubt.push(save);
      if (!hasCode(error, "condition_failed")) throw error;
      return { stored: await findEntry(save.key) };
    }
  }

  /**
   * Finds the conflicts that a write's condition would miss, or would find only after a long upload.
   * @param {Save} save
   * @returns {Promise<Conflict | undefined>}
   */
  async #lookFirst({ key, draft, seen }) {
    const { value } = draft;
    // A touch keeps the version, so no condition notices it. One that comes between this read and the write is lost.
    const replacesExpiry = seen !== undefined && draft.ttl !== "keep";
    const checksVersion = isLarge(value) && !(value.file && this.#uploader.idOf(key, value.file));
    if (!replacesExpiry && !checksVersion) return undefined;

    const stored = await findEntry(key);
    const expiryDiffers = replacesExpiry && stored?.expires !== seen.expires;
    const versionDiffers = checksVersion && stored?.version !== seen?.version;
    return expiryDiffers || versionDiffers ? { stored } : undefined;
  }

  /** @param {Save} save */
  #write(save) {
    const { key, draft, seen } = save;
    const { value } = draft;
    const condition = seen?.version ?? "absent";
    if (!isLarge(value)) return put(key, value, draft, condition);
    if (value.file) return this.#uploader.put(key, value.file, draft, condition);
    return changeExpiry(save, value);
  }
}
