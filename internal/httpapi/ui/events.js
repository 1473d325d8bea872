// Reads a journal backward, and gathers its changes into events, each of which is a row of the history.
//
// Most events are one change. But the store records the delete of a folder key by key, over many revisions,
// and a person thinks of it as one act. So one author's deletes are one event for as long as they follow
// each other closely, with no other write of that author between them.

import { call, scopeFields } from "./api.js";
import { bytesOf } from "./bytes.js";
import { MOST_LISTED } from "./dom.js";

const EVENTS_PER_PAGE = 20;
const LARGEST_API_PAGE = 1000;
const LONGEST_PAUSE_MS = 5000;
// Behind a writer that never stops deleting, the other events would pile up without end.
const MOST_EVENTS_AHEAD = 1000;

/**
 * @typedef {object} JournalEvent
 * @property {Change} newest
 * @property {Change} oldest
 * @property {number} count of its changes
 * @property {Bytes[]} keys as many of them as a list shows
 */

export class EventReader {
  #scope;
  /** @type {string | undefined} */
  #cursor;
  #hasReadAll = false;
  /**
   * The events that are read but not yet handed out, newest first.
   * @type {JournalEvent[]}
   */
  #ahead = [];
  /**
   * For each author, the delete that may have begun further back.
   * @type {Map<string, JournalEvent>}
   */
  #openDeletes = new Map();

  /** @param {Scope} scope */
  constructor(scope) {
    this.#scope = scope;
  }

  get hasMore() {
    return this.#ahead.length > 0 || !this.#hasReadAll;
  }

  /**
   * Returns the next events. It reads on to the beginning of a delete, however large, while that is wanted.
   * @param {() => boolean} isWanted
   */
  async nextPage(isWanted) {
    let hasFound = true;
    if (this.#ahead.length < EVENTS_PER_PAGE && !this.#hasReadAll) hasFound = await this.#read(EVENTS_PER_PAGE);
    while (hasFound && this.#endsMidDelete() && isWanted()) {
      hasFound = await this.#read(LARGEST_API_PAGE);
    }

    const page = this.#ahead.splice(0, EVENTS_PER_PAGE);
    for (const [author, event] of this.#openDeletes) {
      if (page.includes(event)) this.#openDeletes.delete(author);
    }
    return page;
  }

  #endsMidDelete() {
    if (this.#hasReadAll || this.#ahead.length > MOST_EVENTS_AHEAD) return false;
    const page = this.#ahead.slice(0, EVENTS_PER_PAGE);
    return page.some((event) => this.#openDeletes.get(event.newest.by) === event);
  }

  /**
   * Tells whether it found any change.
   * @param {number} limit
   */
  async #read(limit) {
    const { changes, cursor } = await call("history", { ...scopeFields(this.#scope), limit, cursor: this.#cursor });
    this.#cursor = cursor;
    this.#hasReadAll = !cursor;
    for (const change of changes) this.#add(change);
    return changes.length > 0;
  }

  /** @param {Change} change which is older than all before it */
  #add(change) {
    for (const [author, { oldest }] of this.#openDeletes) {
      const pause = Date.parse(oldest.at) - Date.parse(change.at);
      const isOtherWrite = author === change.by && change.kind !== "delete";
      if (isOtherWrite || pause > LONGEST_PAUSE_MS) this.#openDeletes.delete(author);
    }

    const key = bytesOf(change, "key");
    const open = this.#openDeletes.get(change.by);
    if (open) {
      open.oldest = change;
      open.count++;
      if (open.keys.length < MOST_LISTED) open.keys.push(key);
      return;
    }
    const event = { newest: change, oldest: change, count: 1, keys: [key] };
    this.#ahead.push(event);
    const isOfFolder = this.#scope.key === undefined;
    if (isOfFolder && change.kind === "delete") this.#openDeletes.set(change.by, event);
  }
}
