import type { Driver, TransactionOptions } from "unstorage";
import type { RingKV } from "../index.js";
import type { Settings } from "../transport.js";
import { toValue } from "../wire.js";
import { Space } from "./space.js";

export interface DriverOptions extends Settings {
  /** What every stored key starts with; "unstorage:" by default. A colon is added if it lacks one. */
  base?: string;
  /** The seconds that an item lives unless its call gives a `ttl`. 0 is the same as none. */
  ttl?: number;
}

/** A driver for unstorage. Raw items come back as a Uint8Array. */
export default function driver({ base = "unstorage:", ttl, ...settings }: DriverOptions = {}): Driver<
  DriverOptions,
  RingKV
> {
  const space = new Space(settings, base.replace(/([^:])$/, "$1:"));
  const ttlOf = (options?: TransactionOptions) => ((options?.ttl as number | undefined) ?? ttl) || undefined;
  return {
    name: "ringkv",
    options: { base, ttl },
    flags: { ttl: true },
    getInstance: () => space.kv,
    hasItem: (key) => space.has(key),
    getItem: async (key) => (await space.get(key))?.text() ?? null,
    getItemRaw: async (key) => (await space.get(key))?.bytes() ?? null,
    async getItems(items) {
      const entries = await space.getMany(items.map(({ key }) => key));
      return items.map(({ key }, place) => ({ key, value: entries[place]?.text() ?? null }));
    },
    async getMeta(key) {
      const entry = await space.get(key);
      return (
        entry && {
          mtime: entry.modified,
          size: entry.size,
          ttl: entry.expires && (entry.expires.getTime() - Date.now()) / 1000,
        }
      );
    },
    setItem: (key, value, options) => space.set({ key, value, ttl: ttlOf(options) }),
    setItemRaw: (key, value, options) => space.set({ key, value: toValue(value).value, ttl: ttlOf(options) }),
    setItems: (items, common) =>
      space.setMany(items.map(({ key, value, options }) => ({ key, value, ttl: ttlOf({ ...common, ...options }) }))),
    removeItem: (key) => space.delete(key),
    async getKeys(under = "") {
      const keys = [];
      for await (const [key] of space.list(under, false)) keys.push(key);
      return keys;
    },
    clear: (under = "") => space.clear(under),
  };
}
