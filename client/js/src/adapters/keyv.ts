// One class serves Keyv 5 and Keyv 6, so it imports the types of neither.

import type { Entry } from "../entry.js";
import type { Settings } from "../settings.js";
import { belongsTo, isUnmarked, metaFor, Namespaces, startOf } from "./keyv-namespaces.js";
import { Space, textOf, type Item } from "./space.js";

export interface KeyvRingKVOptions extends Settings {
  /** What every stored key starts with; "keyv:" by default. Keyv's namespace follows it. */
  prefix?: string;
}

/** Keyv 5 gives `ttl`, and Keyv 6 `expires`, both in milliseconds. */
interface KeyvItem {
  key: string;
  value: unknown;
  ttl?: number;
  expires?: number;
}

/**
 * A store for Keyv 5 or 6. An item's key is the prefix, the namespace, a colon and Keyv's key, with or without
 * `useKeyPrefix`. A key may have any length, and a ttl above 100 years means no expiry.
 *
 * The default namespace is "keyv" under both versions, so items stay when a program moves to Keyv 6. To have none, set
 * it to undefined in Keyv 5, and to "" in Keyv 6.
 *
 * Give each namespace its own adapter, since Keyv does not say which one a call comes from. On a shared adapter,
 * Keyv 5's `clear` fails, and so does `iterator` for all but the last namespace. Under Keyv 6, or with
 * `useKeyPrefix: false`, every call fails.
 */
export class KeyvRingKV {
  /** Keyv 5 offers its iterator only for the dialects that it knows, and uses the name for nothing else. */
  opts: Record<string, unknown> = { dialect: "etcd" };
  readonly #space: Space;
  readonly #namespaces = new Namespaces();
  readonly #errorListeners: ((error: unknown) => void)[] = [];

  constructor({ prefix = "keyv:", ...settings }: KeyvRingKVOptions = {}) {
    this.#space = new Space(settings, prefix);
  }

  /** Keyv sets this. */
  get namespace(): string | undefined {
    return this.#namespaces.latest;
  }

  set namespace(namespace: string | undefined) {
    this.#namespaces.assign(namespace);
  }

  /** Keyv 6 reads this when it takes the adapter, and Keyv 5 never does. Nothing else tells them apart. */
  get capabilities(): { expires: true } {
    this.#namespaces.noteKeyv6();
    return { expires: true };
  }

  on(event: string, listener: (error: unknown) => void): this {
    if (event !== "error") return this;
    this.#errorListeners.push(listener);
    this.#namespaces.noteListener();
    return this;
  }

  async get<Value = string>(key: string): Promise<Value | undefined> {
    try {
      const entry = (await this.#space.get(this.#nameOf(key))) ?? (await this.#unprefixed([key])).get(key);
      return entry && (textOf(entry) as Value);
    } catch (error) {
      // Keyv 5 emits the other methods' errors itself, but takes a failed get for a miss.
      if (!this.#namespaces.isKeyv6) for (const listener of this.#errorListeners) listener(error);
      throw error;
    }
  }

  async getMany<Value = string>(keys: string[]): Promise<(Value | undefined)[]> {
    const entries = await this.#space.getMany(keys.map((key) => this.#nameOf(key)));
    const unprefixed = await this.#unprefixed(keys.filter((_, place) => !entries[place]));
    return keys.map((key, place) => {
      const entry = entries[place] ?? unprefixed.get(key);
      return entry && (textOf(entry) as Value);
    });
  }

  async has(key: string): Promise<boolean> {
    return (await this.#space.has(this.#nameOf(key))) || (await this.#unprefixed([key])).has(key);
  }

  async hasMany(keys: string[]): Promise<boolean[]> {
    const values = await this.getMany(keys);
    return values.map((value) => value !== undefined);
  }

  /** `time` is a ttl from Keyv 5, and an expiry from Keyv 6. */
  async set(key: string, value: unknown, time?: number): Promise<boolean> {
    const item = this.#namespaces.isKeyv6 ? { key, value, expires: time } : { key, value, ttl: time };
    await this.#space.set(this.#toItem(item));
    await this.#deleteUnprefixed([key]);
    return true;
  }

  async setMany(items: KeyvItem[]): Promise<void> {
    await this.#space.setMany(items.map((item) => this.#toItem(item)));
    await this.#deleteUnprefixed(items.map(({ key }) => key));
    // Keyv 5's type says void, but its own setMany hands this on as a list of booleans, as Keyv 6 does.
    return items.map(() => true) as unknown as void;
  }

  async delete(key: string): Promise<boolean> {
    const [wasThere = false] = await this.#deleteEach([key]);
    return wasThere;
  }

  /** Tells Keyv 5 whether every key was there, and Keyv 6 whether each was. */
  async deleteMany(keys: string[]): Promise<boolean> {
    const wereThere = await this.#deleteEach(keys);
    return this.#namespaces.isKeyv6 ? (wereThere as unknown as boolean) : wereThere.every(Boolean);
  }

  /** Deletes the items of the namespace, and of no other. */
  async clear(): Promise<void> {
    const namespace = this.#namespaces.sole();
    await this.#space.clearWhere(startOf(namespace), (name, entry) => belongsTo(namespace, name, entry));
  }

  /**
   * Keyv 5 takes this function once, just after it has assigned its namespace, so the function knows whose it is.
   * Keyv 5 then drops every key that lacks the latest namespace, so only that one's can be listed on a shared adapter.
   */
  get iterator(): (namespace?: string) => AsyncGenerator<string[], void> {
    const takenFor = this.namespace;
    return () => {
      const isLatest = !this.#namespaces.isKeyv6 && takenFor === this.namespace;
      return this.#items(isLatest ? (takenFor ?? "") : this.#namespaces.sole());
    };
  }

  async *#items(namespace: string): AsyncGenerator<string[], void> {
    for await (const [name, entry] of this.#space.list(startOf(namespace), { values: true })) {
      if (belongsTo(namespace, name, entry)) yield [this.#namespaces.keyOf(namespace, name, entry), textOf(entry)];
    }
  }

  #nameOf(key: string): string {
    return this.#namespaces.placeOf(key).name;
  }

  #toItem({ key, value, ttl, expires }: KeyvItem): Item {
    if (typeof value !== "string") {
      throw new TypeError("ringkv's Keyv adapter stores strings; leave Keyv's serialization on");
    }
    const place = this.#namespaces.placeOf(key);
    const item = { name: place.name, value, meta: metaFor(place) };
    if (expires !== undefined) return { ...item, ttl: (expires - Date.now()) / 1000 };
    return { ...item, ttl: ttl ? ttl / 1000 : undefined };
  }

  async #deleteEach(keys: string[]): Promise<boolean[]> {
    const unprefixed = await this.#deleteUnprefixed(keys);
    const wereThere = await this.#space.deleteMany(keys.map((key) => this.#nameOf(key)));
    return keys.map((key, place) => wereThere[place] || unprefixed.has(key));
  }

  /**
   * With `useKeyPrefix: false`, earlier releases stored an item without its namespace. This finds such items, by
   * their keys. In every other set-up it makes no request.
   */
  async #unprefixed(keys: string[]): Promise<Map<string, Entry>> {
    const bareKeys = keys.filter((key) => this.#namespaces.placeOf(key).isBare);
    const found = new Map<string, Entry>();
    for (const [place, entry] of (await this.#space.getMany(bareKeys)).entries()) {
      if (entry && isUnmarked(entry)) found.set(bareKeys[place]!, entry);
    }
    return found;
  }

  /** Left in place, such an item would show again once its successor was deleted or had expired. */
  async #deleteUnprefixed(keys: string[]): Promise<Map<string, Entry>> {
    const found = await this.#unprefixed(keys);
    await this.#space.deleteEntries([...found.values()]);
    return found;
  }
}

export default KeyvRingKV;
