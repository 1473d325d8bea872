// A local copy of a prefix: a listing, then the journal's changes from a little before it.

import { toBase64, type Key } from "./bytes.js";
import type { Entry } from "./entry.js";
import { hasCode } from "./error.js";
import { follow, type Following } from "./follow.js";
import type { Change, ChangesOptions, JournalOperations } from "./journals.js";
import { maxPage } from "./limits.js";
import { backOff, now, onAbort } from "./time.js";
import type { Cancellable } from "./transport.js";

export interface MirrorOptions extends Cancellable {
  interval?: Following["interval"];
  /** Is called each time that changes or a reload have been applied. */
  onChange?: (mirror: Mirror) => void;
  /** Is told of each failure after the first load. The copy is then behind until the store answers again. */
  onError?: (error: unknown) => void;
}

/** How far, in seconds, a listing can lag a commit. */
const listingLag = 30;
/** How often, in seconds, expired entries are dropped from memory. Reads never show them. */
const sweepEvery = 60;

/** Entries by the base64 of their keys. */
type Copy = Map<string, Entry>;

const isLive = (entry: Entry) => !entry.expires || entry.expires.getTime() > Date.now();

export class Mirror implements Iterable<Entry> {
  #copy: Copy = new Map();
  #revision = 0;
  #loaded = false;
  readonly #closing = new AbortController();

  /** Resolves once the copy is complete. `RingKV.mirror` is the way to call it. */
  static open(kv: JournalOperations, prefix: Key, options: MirrorOptions): Promise<Mirror> {
    const mirror = new Mirror();
    const unlisten = onAbort(options.signal, () => mirror.#closing.abort(options.signal?.reason));
    return new Promise(
      (resolve, reject) => void mirror.#run(kv, prefix, options, resolve).catch(reject).finally(unlisten),
    );
  }

  /** The journal's revision up to which every change is in the copy. */
  get revision(): number {
    return this.#revision;
  }

  get size(): number {
    return [...this].length;
  }

  get(key: Key): Entry | null {
    const entry = this.#copy.get(toBase64(key));
    return entry && isLive(entry) ? entry : null;
  }

  has(key: Key): boolean {
    return this.get(key) !== null;
  }

  /** Yields the entries, in no stated order. */
  *[Symbol.iterator](): Iterator<Entry> {
    for (const entry of this.#copy.values()) if (isLive(entry)) yield entry;
  }

  /** Stops following, which lets the process end. The copy stays readable. */
  close(): void {
    this.#closing.abort();
  }

  /** Loads and follows, and loads again after `gone`. It throws only if the first load fails. */
  async #run(
    kv: JournalOperations,
    prefix: Key,
    { interval, onChange, onError }: MirrorOptions,
    resolve: (mirror: Mirror) => void,
  ): Promise<void> {
    const { signal } = this.#closing;
    const report = (error: unknown) => {
      if (this.#loaded) outside(() => onError?.(error));
      else if (!hasCode(error, "journal_not_ready")) throw error;
    };
    let failures = 0;
    while (!signal.aborted) {
      try {
        for await (const changed of this.#updates(kv, prefix, { interval, onError: report })) {
          if (changed && this.#loaded) outside(() => onChange?.(this));
          this.#loaded = true;
          failures = 0;
          resolve(this);
        }
      } catch (error) {
        if (!signal.aborted) report(error);
      }
      failures++;
      await backOff(failures, signal);
    }
    signal.throwIfAborted();
  }

  /**
   * Builds a new copy, puts it in place once it has caught up, and from then on yields after each page whether it
   * changed.
   */
  async *#updates(kv: JournalOperations, prefix: Key, following: Following): AsyncGenerator<boolean, void> {
    const { signal } = this.#closing;
    const reading = { prefix, values: true, limit: maxPage, signal };
    let copy: Copy | undefined;
    let swept = now();
    // The first page is asked for before the listing, so a clock that is ahead loses no change made during it.
    const after = new Date(Date.now() - listingLag * 1000);
    const read = (fields: ChangesOptions) => kv.changes(fields);
    for await (const page of follow(read, { ...reading, after }, following)) {
      if (!copy) {
        copy = new Map();
        for await (const entry of kv.list(reading)) copy.set(toBase64(entry.keyBytes()), entry);
      }
      for (const [id, entry] of await entriesAfter(kv, page.changes, signal)) {
        if (entry) copy.set(id, entry);
        else copy.delete(id);
      }
      if (now() > swept + sweepEvery) {
        for (const [id, entry] of copy) if (!isLive(entry)) copy.delete(id);
        swept = now();
      }
      const isNew = copy !== this.#copy;
      if (isNew && page.more) continue;
      this.#copy = copy;
      this.#revision = page.revision;
      yield isNew || page.changes.length > 0;
    }
  }
}

/** Returns what each changed key holds after the changes, with the values that they left out. */
async function entriesAfter(
  kv: JournalOperations,
  changes: Change[],
  signal: AbortSignal,
): Promise<Map<string, Entry | null>> {
  const entries = new Map<string, Entry | null>();
  const lastChanges = new Map(changes.map((change) => [toBase64(change.keyBytes()), change]));
  for (const [id, change] of lastChanges) {
    // An erased value is in no revision any more, so the key's present one has to serve.
    const revision = change.erased ? undefined : change.revision;
    const lacksValue = change.entry?.hasValue === false;
    const entry = lacksValue ? await kv.get(change.keyBytes(), { revision, signal }) : change.entry;
    entries.set(id, entry ?? null);
  }
  return entries;
}

/** Runs a caller's callback so that what it throws is an uncaught error, and not the mirror's end. */
function outside(callback: () => void): void {
  queueMicrotask(callback);
}
