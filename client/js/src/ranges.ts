import { eitherForm, keysOf, toBase64, type Key } from "./bytes.js";
import { DecodedEntry } from "./decode.js";
import type { Entry } from "./entry.js";
import type * as Wire from "./generated/wire.js";
import { KeyOperations } from "./keys.js";
import { callAllowingLarge, fetchedOrLater } from "./large.js";
import type { Cancellable } from "./transport.js";

/** Each field narrows the range. `start` is included and `end` is not. */
export interface Range extends Cancellable {
  prefix?: Key;
  start?: Key;
  end?: Key;
}

export interface Paging {
  reverse?: boolean;
  /** The size of a page, not of the whole result: leave the loop to stop early. */
  limit?: number;
  cursor?: string;
}

export interface ListOptions extends Range, Paging {
  values?: boolean;
  /** Leaves out the keys that hold this after the prefix. A page has their folders in `prefixes`. */
  delimiter?: Key;
}

export type Scalar = string | number | bigint | boolean;

export interface Selection extends Cancellable {
  index: string;
  /** The group to read, such as "t:acme:user:", if the index has a `pattern`. */
  within?: Key;
  /** For an index of several fields, the values of the leading ones. */
  eq?: Scalar | readonly Scalar[];
  prefix?: string;
  start?: Scalar;
  end?: Scalar;
}

export interface Page {
  entries: Entry[];
  /** The folders: text, or bytes where they are not UTF-8. */
  prefixes: Key[];
  /** Only a page without one is the last. */
  cursor?: string;
}

export interface Totals {
  keys: number;
  bytes: number;
  /** One for each folder, if there is a delimiter. */
  groups: { prefix: Key; keys: number; bytes: number }[];
}

function pageFrom({ entries = [], prefixes, prefixes64, cursor }: Partial<Wire.Page>): Page {
  return { entries: entries.map((entry) => new DecodedEntry(entry)), prefixes: keysOf(prefixes, prefixes64), cursor };
}

/** The operations on ranges of keys and of an index. None is a snapshot. */
export class RangeOperations extends KeyOperations {
  /** Yields the entries of all pages, in byte order. It fetches one large value at a time. */
  async *list(options: ListOptions = {}): AsyncGenerator<Entry, void> {
    let { cursor } = options;
    do {
      const page = await callAllowingLarge(this.transport, "list", { ...options, cursor });
      yield* this.#entriesOf(page, options);
      ({ cursor } = page);
    } while (cursor);
  }

  /** Fetches one large value at a time, so that a loop over them holds no more. */
  async *#entriesOf(page: Wire.Page, { signal }: Cancellable): AsyncGenerator<Entry, void> {
    for (const found of page.entries ?? []) {
      const entry = found.url ? await fetchedOrLater(this.transport, found, { signal }) : new DecodedEntry(found);
      if (entry) yield entry;
    }
  }

  /** Returns one page. With `values`, it holds all the large values of that page in memory, and so does `folder`. */
  async listPage(options: ListOptions = {}): Promise<Page> {
    const page = await callAllowingLarge(this.transport, "list", { ...options });
    if (!page.entries?.some((found) => found.url)) return pageFrom(page);
    const entries = [];
    for await (const entry of this.#entriesOf(page, options)) entries.push(entry);
    return { ...pageFrom(page), entries };
  }

  /** Returns all that lies directly under a prefix: its entries and its folders. The delimiter is "/" by default. */
  async folder({ delimiter = "/", ...options }: ListOptions = {}): Promise<Omit<Page, "cursor">> {
    const all: Page = { entries: [], prefixes: [] };
    let { cursor } = options;
    do {
      const page = await this.listPage({ ...options, delimiter, cursor });
      all.entries.push(...page.entries);
      all.prefixes.push(...page.prefixes);
      ({ cursor } = page);
    } while (cursor);
    return all;
  }

  /** Yields the records that an index selects, over all pages. */
  async *query(options: Selection & Paging): AsyncGenerator<Entry, void> {
    for await (const page of this.transport.pages("query", { ...options })) yield* pageFrom(page).entries;
  }

  async queryPage(options: Selection & Paging): Promise<Page> {
    return pageFrom(await this.transport.call("query", { ...options }));
  }

  /** Returns how many records an index selects. */
  async queryCount(options: Selection): Promise<number> {
    let sum = 0;
    for await (const part of this.transport.pages("query", { ...options, count: true })) {
      sum += part.count ?? 0;
    }
    return sum;
  }

  /** Adds up the keys of a range and their values' sizes. It reads every key. */
  async count(options: Range & { delimiter?: Key } = {}): Promise<Totals> {
    const sum = { keys: 0, bytes: 0 };
    const groups = new Map<string, Totals["groups"][number]>();
    for await (const part of this.transport.pages("count", { ...options })) {
      sum.keys += part.keys;
      sum.bytes += part.bytes;
      for (const group of part.groups ?? []) {
        const prefix = eitherForm(group.prefix, group.prefix64) ?? "";
        const { keys = 0, bytes = 0 } = groups.get(toBase64(prefix)) ?? {};
        groups.set(toBase64(prefix), { prefix, keys: keys + group.keys, bytes: bytes + group.bytes });
      }
    }
    return { ...sum, groups: [...groups.values()] };
  }

  /**
   * Deletes the keys under a prefix, or all keys, or all idempotency receipts, and returns how many. It is not
   * atomic.
   */
  async purge(options: ({ prefix: Key } | { all: true } | { receipts: true }) & Cancellable): Promise<number> {
    let sum = 0;
    for await (const part of this.transport.pages("purge", { ...options })) sum += part.deleted;
    return sum;
  }
}
