import { endOfWindow } from "../rate.js";
import type { Settings } from "../settings.js";
import { clamped, Space, textOf } from "./space.js";

export interface SecondaryStorageOptions extends Settings {
  /** What every stored key starts with; "better-auth:" by default. */
  prefix?: string;
}

/** What better-auth takes as its `secondaryStorage`. Each `ttl` is in seconds. */
export interface SecondaryStorage {
  get(key: string): Promise<string | null>;
  set(key: string, value: string, ttl?: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** Of any number of callers, one gets the value. */
  getAndDelete(key: string): Promise<string | null>;
  /** Adds one and returns the count, which expires `ttl` after it began. */
  increment(key: string, ttl: number): Promise<number>;
}

/**
 * Keeps better-auth's sessions, one-time tokens and rate limits. A one-time token works once, and a rate limit counts
 * exactly, however many servers race for them.
 */
export function secondaryStorage({
  prefix = "better-auth:",
  ...settings
}: SecondaryStorageOptions = {}): SecondaryStorage {
  const space = new Space(settings, prefix);
  return {
    async get(name) {
      const entry = await space.get(name);
      return entry && textOf(entry);
    },
    set: (name, value, ttl) => space.set({ name, value, ttl }),
    delete: (name) => space.delete(name),
    async getAndDelete(name) {
      const key = await space.key(name);
      const [entry] = await space.kv.txn([
        { op: "get", key },
        { op: "delete", key },
      ]);
      return entry && textOf(entry);
    },
    async increment(name, seconds) {
      const ttl = clamped(seconds);
      const counter = await space.kv.incr(await space.key(name), { ttl });
      if (ttl !== "never") await endOfWindow(space.kv, counter, ttl);
      return Number(counter.count);
    },
  };
}

export default secondaryStorage;
