import { toBytes, type Key } from "../bytes.js";
import type { Entry } from "../entry.js";
import { nullOn, RingKVError } from "../error.js";
import { RingKV } from "../index.js";
import { largeValue, maxPage } from "../limits.js";
import type { Settings } from "../transport.js";

export interface Item {
  key: string;
  value: Key;
  /** In seconds. An item with none left is deleted, and one with no `ttl` takes the token's default. */
  ttl?: number;
}

const hasExpired = ({ ttl }: Item) => ttl !== undefined && ttl <= 0;

/** The keys under one prefix, which is all that an adapter touches. Keys go in and come out without the prefix. */
export class Space {
  readonly kv: RingKV;

  constructor(
    settings: Settings,
    readonly prefix: string,
  ) {
    if (!prefix)
      throw new RingKVError(
        "invalid",
        "an adapter's prefix may not be empty, or clear would delete keys that are not its own",
      );
    this.kv = new RingKV(settings);
  }

  get(key: string): Promise<Entry | null> {
    return this.kv.get(this.prefix + key);
  }

  async getMany(keys: string[]): Promise<(Entry | null)[]> {
    const entries: (Entry | null)[] = [];
    for (const [place, { data, error }] of (
      await this.kv.batch(keys.map((key) => ({ op: "get", key: this.prefix + key })))
    ).entries()) {
      // too_large is also what a member gets that does not fit the reply.
      if (error?.code === "too_large") entries.push(await this.get(keys[place]!));
      else if (error && error.code !== "not_found") throw error;
      else entries.push(data ?? null);
    }
    return entries;
  }

  /** Fetches no value. */
  async has(key: string): Promise<boolean> {
    return (await nullOn("condition_failed", this.kv.check(this.prefix + key, { if: "present" }))) !== null;
  }

  async set(item: Item): Promise<void> {
    const key = this.prefix + item.key;
    await (hasExpired(item) ? this.kv.delete(key) : this.kv.put(key, item.value, { ttl: item.ttl }));
  }

  /** Of two items with one key, the later wins. */
  async setMany(items: Item[]): Promise<void> {
    const small: Item[] = [];
    for (const item of new Map(items.map((item) => [item.key, item])).values()) {
      if (hasExpired(item) || toBytes(item.value).length > largeValue) await this.set(item);
      else small.push(item);
    }
    for (const { error } of await this.kv.batch(
      small.map(({ key, value, ttl }) => ({ op: "put", key: this.prefix + key, value, ttl })),
    )) {
      if (error) throw error;
    }
  }

  async delete(key: string): Promise<void> {
    await this.kv.delete(this.prefix + key);
  }

  /** Tells for each key whether it was there. */
  async deleteMany(keys: string[]): Promise<boolean[]> {
    const outcomes = await this.kv.batch(keys.map((key) => ({ op: "delete", key: this.prefix + key, if: "present" })));
    return outcomes.map(({ error }) => {
      if (error && error.code !== "condition_failed") throw error;
      return !error;
    });
  }

  async *list(under: string, values: boolean): AsyncGenerator<[key: string, entry: Entry], void> {
    for await (const entry of this.kv.list({ prefix: this.prefix + under, values, limit: maxPage }))
      yield [entry.key.slice(this.prefix.length), entry];
  }

  async clear(under: string): Promise<void> {
    await this.kv.purge({ prefix: this.prefix + under });
  }
}
