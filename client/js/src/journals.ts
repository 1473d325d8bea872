import { eitherForm, keysOf, type Key } from "./bytes.js";
import { DecodedEntry, DecodedKey } from "./decode.js";
import type { Entry } from "./entry.js";
import { hasCode, type Code, type RingKVError } from "./error.js";
import { follow, untilAnswered, type Following } from "./follow.js";
import type * as Wire from "./generated/wire.js";
import { callAllowingLarge, fetched } from "./large.js";
import { RangeOperations } from "./ranges.js";
import type { Duration } from "./time.js";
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
  /**
   * How long the server may hold back an empty reply, up to 25 seconds. That is the default of `watch`, except in
   * a browser, where a request that waits holds one of the six connections that all tabs share for a host.
   */
  wait?: Duration;
};

type Filled = Pick<Change, "entry" | "previous">;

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
  /** `watch` sets this on the last change of each page. Save it, and `watch({ cursor })` resumes after this change. */
  readonly cursor?: string;

  /** `filled` has the entries whose values were fetched apart from the reply. */
  constructor(wire: Wire.Change, cursor?: string, filled: Filled = {}) {
    super(wire);
    this.cursor = cursor;
    this.revision = wire.revision;
    this.kind = wire.kind;
    this.by = wire.by;
    this.at = new Date(wire.at);
    this.entry = filled.entry ?? (wire.entry && new DecodedEntry(wire.entry));
    this.previous = filled.previous ?? (wire.previous && new DecodedEntry(wire.previous));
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

const isLasting = (error: RingKVError) => hasCode(error, "large_value");

/** The operations that read and undo what a journal has recorded. */
export class JournalOperations extends RangeOperations {
  /** Yields all the changes that are kept, newest first. */
  async *history(options: HistoryOptions): AsyncGenerator<Change, void> {
    for await (const page of this.transport.pages("history", { ...options })) {
      yield* page.changes.map((change) => new Change(change));
    }
  }

  /** Returns one page of changes, oldest first. */
  async changes(options: ChangesOptions): Promise<ChangesPage> {
    const page = await this.transport.call("changes", { ...options });
    return { ...page, changes: page.changes.map((change) => new Change(change)), more: Boolean(page.more) };
  }

  /**
   * Yields each change once and in order, from when the loop begins, until the signal aborts. It resumes
   * after any failure but `gone`. Only a refusal of its first request, such as for want of a journal, is thrown too.
   *
   * Unless `values` is false, the entries have their values. One above 32 KiB costs another request, and is missing if
   * it has expired. An erased one is missing too, so check `hasValue`. One above `maxFetch` throws `large_value`.
   */
  async *watch({
    interval,
    onError,
    values = true,
    ...options
  }: ChangesOptions & Following): AsyncGenerator<Change, void> {
    const read = (fields: ChangesOptions) => this.transport.call("changes", { ...fields });
    const following = { interval, onError, signal: options.signal };
    for await (const page of follow(read, { ...options, values }, following)) {
      // Values are fetched for one change at a time, since a page's might not fit in memory.
      for (const wire of page.changes) {
        const filled = values ? await untilAnswered(() => this.#fill(wire, options), isLasting, following) : {};
        if (!filled) return;
        yield new Change(wire, wire === page.changes.at(-1) ? page.cursor : undefined, filled);
      }
    }
  }

  /** Fetches the values that were too large to come with a change. */
  async #fill(change: Wire.Change, { signal }: Cancellable): Promise<Filled> {
    if (change.erased) return {};
    const filled = async (entry: Wire.Summary | undefined, revision: number) => {
      if (!entry || entry.value !== undefined || entry.value64 !== undefined) return undefined;
      try {
        const fields = { key: eitherForm(change.key, change.key64), revision, signal };
        const { value, value64, url } = await callAllowingLarge(this.transport, "get", fields);
        return await fetched(this.transport, { ...entry, value, value64, url }, fields);
      } catch (error) {
        if (hasCode(error, "not_found", "gone")) return undefined;
        throw error;
      }
    };
    return {
      entry: await filled(change.entry, change.revision),
      previous: await filled(change.previous, change.revision - 1),
    };
  }

  /** Gives each key what it held at `to`. With `key` and no `to`, it undoes the last change. It is not atomic. */
  async revert(options: Subject & { to?: Point; dryRun?: boolean }): Promise<Reverted> {
    const sum: Reverted = { reverted: [], refused: [], revision: 0 };
    for await (const part of this.transport.pages("revert", { ...options })) {
      sum.reverted = sum.reverted.concat(keysOf(part.reverted, part.reverted64));
      for (const { key, key64, code } of part.refused) sum.refused.push({ key: eitherForm(key, key64) ?? "", code });
      sum.revision = part.revision;
    }
    return sum;
  }
}
