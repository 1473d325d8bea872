import { eitherForm, keysOf, type Key } from "./bytes.js";
import { DecodedEntry, DecodedKey, type WireEntry, type WireKey } from "./decode.js";
import type { Entry } from "./entry.js";
import { hasCode, RingKVError, type Code } from "./error.js";
import { maxWait } from "./limits.js";
import { RangeOperations } from "./ranges.js";
import { backOff, now, sleep, toSeconds, type Duration } from "./time.js";
import type { Cancellable } from "./transport.js";

/** One key or a prefix, inside one journal. */
export type Subject = ({ key: Key; prefix?: undefined } | { prefix: Key; key?: undefined }) & Cancellable;

/** A revision, or a time for the last revision at or before it. */
export type Point = number | Date | string;

export type HistoryOptions = Subject & {
  /** The size of a page. */
  limit?: number;
  cursor?: string;
  /** Includes the values of up to 32 KiB. */
  values?: boolean;
};

export type ChangesOptions = HistoryOptions & {
  /** With neither this nor a cursor, reading starts from now. */
  after?: Point;
  /** How long the server may hold back an empty reply, up to 25 seconds. */
  wait?: Duration;
};

export interface Following {
  /** The time between polls of a server that answers at once, as a Lambda does; a second by default. */
  interval?: Duration;
  /** Is told of each failure that is tried again. If it throws, that ends the following. */
  onError?: (error: RingKVError) => void;
}

interface WireChange extends WireKey {
  revision: number;
  kind: Change["kind"];
  by: string;
  at: string;
  entry?: WireEntry;
  previous?: WireEntry;
  erased?: boolean;
}

/** What one revision did to one key. */
export class Change extends DecodedKey {
  readonly revision: number;
  readonly kind: "put" | "touch" | "delete";
  /** The name of the author's token, or in parentheses how a caller without one came in. */
  readonly by: string;
  readonly at: Date;
  /** The key's entry after the change, and before it, where there was one. */
  readonly entry?: Entry;
  readonly previous?: Entry;
  readonly erased: boolean;

  constructor(wire: WireChange) {
    super(wire);
    this.revision = wire.revision;
    this.kind = wire.kind;
    this.by = wire.by;
    this.at = new Date(wire.at);
    this.entry = wire.entry && new DecodedEntry(wire.entry);
    this.previous = wire.previous && new DecodedEntry(wire.previous);
    this.erased = wire.erased ?? false;
  }
}

export interface ChangesPage {
  changes: Change[];
  cursor: string;
  /** How far the cursor has read. */
  revision: number;
  /** Later revisions are ready. */
  more: boolean;
}

export interface Reverted {
  /** Each is text, or bytes where it is not UTF-8. */
  reverted: Key[];
  refused: { key: Key; code: Code }[];
  /** The revision that `to` names. */
  revision: number;
}

interface WireReverted {
  reverted?: string[];
  reverted64?: string[];
  refused: (WireKey & { code: Code })[];
  revision: number;
}

/** The operations that read and undo what a journal has recorded. */
export class JournalOperations extends RangeOperations {
  /** Yields all the changes that are kept, newest first. */
  async *history(options: HistoryOptions): AsyncGenerator<Change, void> {
    for await (const page of this.transport.pages<{ changes: WireChange[] }>("history", { ...options })) {
      yield* page.changes.map((change) => new Change(change));
    }
  }

  /** Returns one page of changes, oldest first. */
  async changes(options: ChangesOptions): Promise<ChangesPage> {
    const page = await this.transport.call<Omit<ChangesPage, "changes"> & { changes: WireChange[] }>("changes", {
      ...options,
    });
    return { ...page, changes: page.changes.map((change) => new Change(change)), more: Boolean(page.more) };
  }

  /**
   * Yields each change once and in order, from when the loop begins, until the signal aborts. It resumes
   * after any failure but `gone`. Only a refusal of its first request, such as for want of a journal, is thrown too.
   * The entries have their values unless `values` is false.
   */
  async *watch(options: ChangesOptions & Following): AsyncGenerator<Change, void> {
    for await (const page of follow(this, { ...options, values: options.values ?? true })) yield* page.changes;
  }

  /** Gives each key what it held at `to`. With `key` and no `to`, it undoes the last change. It is not atomic. */
  async revert(options: Subject & { to?: Point; dryRun?: boolean }): Promise<Reverted> {
    const sum: Reverted = { reverted: [], refused: [], revision: 0 };
    for await (const part of this.transport.pages<WireReverted>("revert", { ...options })) {
      sum.reverted = sum.reverted.concat(keysOf(part.reverted, part.reverted64));
      for (const { key, key64, code } of part.refused) sum.refused.push({ key: eitherForm(key, key64) ?? "", code });
      sum.revision = part.revision;
    }
    return sum;
  }
}

/** Yields the pages behind `watch`, the empty ones too. */
export async function* follow(
  kv: JournalOperations,
  options: ChangesOptions & Following,
): AsyncGenerator<ChangesPage, void> {
  const { interval = 1, onError, wait = maxWait, ...first } = options;
  const { signal } = first;
  const pause = toSeconds("interval", interval);
  // The first request has no wait, and the refusal of a later one would be tried again without end.
  if (toSeconds("wait", wait) > maxWait) throw new RingKVError("invalid", `wait may be up to ${maxWait} seconds`);
  let cursor: string | undefined;
  let failures = 0;
  while (!signal?.aborted) {
    const sent = now();
    let page;
    try {
      // The first request does not wait: until it has a cursor, "from now" would move with each lost reply.
      page = await kv.changes(cursor ? { ...first, after: undefined, cursor, wait } : first);
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof RingKVError) || error.code === "gone" || (!cursor && isRefusal(error))) throw error;
      onError?.(error);
      await backOff(++failures + 3, signal);
      continue;
    }
    const wasIdle = cursor && !page.changes.length && !page.more;
    cursor = page.cursor;
    failures = 0;
    yield page;
    if (wasIdle) await sleep(sent + pause - now(), signal);
  }
}

function isRefusal(error: RingKVError): boolean {
  return error.status < 500 && !hasCode(error, "throttled", "journal_not_ready");
}
