import type { Driver, TransactionOptions } from "unstorage";
import type { Key } from "../bytes.js";
import type { RingKV } from "../index.js";
import type { Settings } from "../settings.js";
import { gather, isSource } from "../source.js";
import { toValue } from "../wire.js";
import { valueOf } from "./names.js";
import { Space, textOf, type Item } from "./space.js";

export interface DriverOptions extends Settings {
  /** What every stored key starts with; "unstorage:" by default. A colon is added if it lacks one. */
  base?: string;
  /** The seconds that an item lives unless its call gives a `ttl`. 0 is the same as none. */
  ttl?: number;
}

/**
 * A driver for unstorage. With `require`, it is `require("ringkv/unstorage").driver`. A key may have any length, and
 * a ttl above 100 years means no expiry.
 *
 * `getItemRaw` gives a Uint8Array. `getItem`, `getItems` and `snapshot` give text, with U+FFFD for bytes that are not
 * UTF-8.
 */
export function driver({ base = "unstorage:", ttl, ...settings }: DriverOptions = {}): Driver<DriverOptions, RingKV> {
  const space = new Space(settings, base.replace(/([^:])$/, "$1:"));

  function toItem(name: string, value: Key, options?: TransactionOptions): Item {
    const seconds = (options?.ttl as number | undefined) ?? ttl;
    return { name, value, ttl: seconds || undefined };
  }

  return {
    name: "ringkv",
    options: { base, ttl },
    flags: { ttl: true },
    getInstance: () => space.kv,
    hasItem: (key) => space.has(key),
    async getItem(key) {
      const entry = await space.get(key);
      return entry && textOf(entry);
    },
    async getItemRaw(key) {
      const entry = await space.get(key);
      return entry && valueOf(entry);
    },
    async getItems(items) {
      const entries = await space.getMany(items.map(({ key }) => key));
      return entries.map((entry, place) => ({ key: items[place]!.key, value: entry && textOf(entry) }));
    },
    async getMeta(key) {
      const entry = await space.get(key);
      if (!entry) return null;
      const secondsLeft = entry.expires && (entry.expires.getTime() - Date.now()) / 1000;
      return { mtime: entry.modified, size: valueOf(entry).length, ttl: secondsLeft };
    },
    setItem: (key, value, options) => space.set(toItem(key, value, options)),
    async setItemRaw(key, raw, options) {
      const { value } = toValue(raw);
      const bytes = isSource(value) ? new Uint8Array(await (await gather(value, {})).arrayBuffer()) : value;
      await space.set(toItem(key, bytes, options));
    },
    setItems: (items, common) =>
      space.setMany(items.map(({ key, value, options }) => toItem(key, value, { ...common, ...options }))),
    removeItem: (key) => space.delete(key),
    async getKeys(start = "") {
      const names = [];
      for await (const [name] of space.list(start, { values: false })) names.push(name);
      return names;
    },
    clear: (start = "") => space.clear(start),
  };
}

export default driver;
