import type { KeyvStoreAdapter, StoredData } from "keyv";
import type { Settings } from "../transport.js";
import { Space, type Item } from "./space.js";

export interface KeyvRingKVOptions extends Settings {
  /** What every stored key starts with; "keyv:" by default. Keyv's namespace follows it. */
  prefix?: string;
}

/** Keyv counts in milliseconds. */
function toItem({ key, value, ttl }: { key: string; value: unknown; ttl?: number }): Item {
  if (typeof value !== "string")
    throw new TypeError("ringkv's Keyv adapter stores strings; leave Keyv's serialization on");
  return { key, value, ttl: ttl ? ttl / 1000 : undefined };
}

/** A store for Keyv 5. */
export class KeyvRingKV implements KeyvStoreAdapter {
  /** Keyv offers its iterator only for the dialects that it knows, and uses the name for nothing else. */
  opts: Record<string, unknown> = { dialect: "etcd" };
  /** Keyv sets this, and puts it before each key. */
  namespace?: string;
  readonly #space: Space;
  readonly #errorListeners: ((error: unknown) => void)[] = [];

  constructor({ prefix = "keyv:", ...settings }: KeyvRingKVOptions = {}) {
    this.#space = new Space(settings, prefix);
  }

  on(event: string, listener: (error: unknown) => void): this {
    if (event === "error") this.#errorListeners.push(listener);
    return this;
  }

  async get<Value>(key: string): Promise<StoredData<Value> | undefined> {
    try {
      return (await this.#space.get(key))?.text() as StoredData<Value> | undefined;
    } catch (error) {
      // Keyv emits the other methods' errors itself, but takes a failed get for a miss.
      for (const listener of this.#errorListeners) listener(error);
      throw error;
    }
  }

  async getMany<Value>(keys: string[]): Promise<StoredData<Value | undefined>[]> {
    return (await this.#space.getMany(keys)).map((entry) => entry?.text() as StoredData<Value | undefined>);
  }

  has(key: string): Promise<boolean> {
    return this.#space.has(key);
  }

  async set(key: string, value: unknown, ttl?: number): Promise<void> {
    await this.#space.set(toItem({ key, value, ttl }));
  }

  async setMany(entries: { key: string; value: unknown; ttl?: number }[]): Promise<void> {
    await this.#space.setMany(entries.map(toItem));
    // Keyv's type says void, but its own setMany hands this on as a list of booleans.
    return entries.map(() => true) as unknown as void;
  }

  delete(key: string): Promise<boolean> {
    return this.deleteMany([key]);
  }

  /** Tells whether every key was there. */
  async deleteMany(keys: string[]): Promise<boolean> {
    return (await this.#space.deleteMany(keys)).every(Boolean);
  }

  /** Deletes the keys of the namespace, or with none, all under the prefix. */
  clear(): Promise<void> {
    return this.#space.clear(under(this.namespace));
  }

  async *iterator(namespace?: string): AsyncGenerator<string[], void> {
    for await (const [key, entry] of this.#space.list(under(namespace), true)) yield [key, entry.text()];
  }
}

function under(namespace?: string): string {
  return namespace ? `${namespace}:` : "";
}

export default KeyvRingKV;
