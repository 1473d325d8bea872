import { toText, type Key } from "../bytes.js";
import type { Entry } from "../entry.js";
import { nullOn, RingKVError } from "../error.js";
import { RingKV } from "../index.js";
import { maxPage, maxTtl } from "../limits.js";
import type { Conditional, Member } from "../members.js";
import type { Settings } from "../settings.js";
import { isHashed, keyFor, keyStart, nameOf, valueFor, valueOf } from "./names.js";

export interface Item extends Conditional {
  name: string;
  value: Key;
  /** In seconds, up to Infinity. An item with none left is deleted, and one with no `ttl` takes the token's default. */
  ttl?: number | "keep";
  meta?: Record<string, unknown>;
}

/** The store's ttl for a host's, which may be longer than any that the store takes. */
export function clamped(seconds: number): number | "never" {
  return seconds > maxTtl ? "never" : seconds;
}

/** The host's value as text. Bytes that are not UTF-8 become U+FFFD, as when a file is read as text. */
export function textOf(entry: Entry): string {
  return toText(valueOf(entry), false);
}

/**
 * The keys under one prefix, which is all that an adapter touches. Its methods take the host's names, which names.ts
 * turns into keys. Read the entries that they give with `textOf` or `valueOf`.
 */
export class Space {
  readonly kv: RingKV;

  constructor(
    settings: Settings,
    readonly prefix: string,
  ) {
    if (!prefix) {
      throw new RingKVError(
        "invalid",
        "an adapter's prefix may not be empty, or clear would delete keys that are not its own",
      );
    }
    this.kv = new RingKV(settings);
  }

  key(name: string): Promise<Key> {
    return keyFor(this.prefix, name);
  }

  async get(name: string): Promise<Entry | null> {
    return this.kv.get(await this.key(name));
  }

  async getMany(names: string[]): Promise<(Entry | null)[]> {
    return this.#getKeys(await this.#keys(names));
  }

  /** Fetches no value. */
  async has(name: string): Promise<boolean> {
    const found = await nullOn("condition_failed", this.kv.check(await this.key(name), { if: "present" }));
    return found !== null;
  }

  async set(item: Item): Promise<void> {
    const write = await this.#write(item);
    if (write.op === "delete") await this.kv.delete(write.key, { if: item.if });
    else await this.kv.put(write.key, write.value, { if: item.if, ttl: write.ttl, meta: item.meta });
  }

  /** Of two items with one name, the later wins. */
  async setMany(items: Item[]): Promise<void> {
    const writes = await Promise.all(items.map((item) => this.#write(item)));
    for (const { error } of await this.kv.batch(writes)) {
      if (error) throw error;
    }
  }

  async delete(name: string): Promise<void> {
    await this.kv.delete(await this.key(name));
  }

  /** Tells for each name whether it was there. */
  async deleteMany(names: string[]): Promise<boolean[]> {
    const keys = await this.#keys(names);
    return this.#deleteEach(keys.map((key) => ({ op: "delete", key, if: "present" })));
  }

  /** Deletes those of the entries that nobody has written since they were read. */
  deleteEntries(entries: Entry[]): Promise<boolean[]> {
    return this.#deleteEach(entries.map((entry) => ({ op: "delete", key: entry.keyBytes(), if: entry.version })));
  }

  /** Yields the items whose names begin with `start`. */
  async *list(start: string, { values }: { values: boolean }): AsyncGenerator<[name: string, entry: Entry], void> {
    const range = { prefix: keyStart(this.prefix, start), values, limit: maxPage };
    let cursor: string | undefined;
    do {
      const page = await this.kv.listPage({ ...range, cursor });
      for (const entry of await this.#withNames(page.entries)) {
        const name = nameOf(entry, this.prefix);
        if (name.startsWith(start)) yield [name, entry];
      }
      cursor = page.cursor;
    } while (cursor);
  }

  /** Deletes the items whose names begin with `start`. */
  async clear(start: string): Promise<void> {
    const prefix = keyStart(this.prefix, start);
    const isExact = toText(prefix, false) === this.prefix + start;
    await (isExact ? this.kv.purge({ prefix }) : this.clearWhere(start, () => true));
  }

  /** As `clear`, for only the items that pass a test. */
  async clearWhere(start: string, isDoomed: (name: string, entry: Entry) => boolean): Promise<void> {
    const doomed: Entry[] = [];
    for await (const [name, entry] of this.list(start, { values: false })) {
      if (isDoomed(name, entry)) doomed.push(entry);
      if (doomed.length === maxPage) await this.deleteEntries(doomed.splice(0));
    }
    await this.deleteEntries(doomed);
  }

  #keys(names: string[]): Promise<Key[]> {
    return Promise.all(names.map((name) => this.key(name)));
  }

  async #write({ name, value, ttl, ...fields }: Item): Promise<Member & { op: "put" | "delete" }> {
    const key = await this.key(name);
    if (typeof ttl === "number" && ttl <= 0) return { op: "delete", key, if: fields.if };
    const lifetime = typeof ttl === "number" ? clamped(ttl) : ttl;
    return { ...fields, op: "put", key, value: valueFor(key, name, value), ttl: lifetime };
  }

  async #getKeys(keys: Key[]): Promise<(Entry | null)[]> {
    const outcomes = await this.kv.batch(keys.map((key) => ({ op: "get", key })));
    const entries: (Entry | null)[] = [];
    for (const [place, { data, error }] of outcomes.entries()) {
      // too_large is what a member gets that does not fit the reply.
      if (error?.code === "too_large") entries.push(await this.kv.get(keys[place]!));
      else if (error && error.code !== "not_found") throw error;
      else entries.push(data ?? null);
    }
    return entries;
  }

  /** Fetches the values that hold the names of hashed keys. An entry that has gone meanwhile is left out. */
  async #withNames(entries: Entry[]): Promise<Entry[]> {
    const lacksName = (entry: Entry) => isHashed(entry) && !entry.hasValue;
    const fetched = await this.#getKeys(entries.filter(lacksName).map((entry) => entry.keyBytes()));
    return entries.map((entry) => (lacksName(entry) ? fetched.shift() : entry)).filter((entry) => !!entry);
  }

  async #deleteEach(deletes: Member[]): Promise<boolean[]> {
    const outcomes = await this.kv.batch(deletes);
    return outcomes.map(({ error }) => {
      if (error && error.code !== "condition_failed") throw error;
      return !error;
    });
  }
}
