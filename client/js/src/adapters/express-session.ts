import session, { type SessionData } from "express-session";
import { nullOn } from "../error.js";
import type { Settings } from "../transport.js";
import { Space } from "./space.js";

export interface RingKVStoreOptions extends Settings {
  /** What every session's key starts with; "sess:" by default. */
  prefix?: string;
  /** The seconds that a session lives if its cookie has no expiry; a day by default. */
  ttl?: number;
}

type Callback<T> = (error: unknown, result?: T) => void;

/** Calls back once. What the callback throws is not taken for the store's error. */
function reply<T>(callback: Callback<T> | undefined, work: () => Promise<T>): void {
  void Promise.resolve()
    .then(work)
    .then(
      (result) => callback?.(null, result),
      (error) => callback?.(error),
    );
}

/** A store for express-session. A session expires with its cookie. */
export class RingKVStore extends session.Store {
  readonly #space: Space;
  readonly #ttl: number;

  constructor({ prefix = "sess:", ttl = 86400, ...settings }: RingKVStoreOptions = {}) {
    super();
    this.#space = new Space(settings, prefix);
    this.#ttl = ttl;
  }

  get(id: string, callback: Callback<SessionData | null>): void {
    reply(callback, async () => (await this.#space.get(id))?.json<SessionData>() ?? null);
  }

  set(id: string, data: SessionData, callback?: Callback<void>): void {
    reply(callback, () => this.#space.set({ key: id, value: JSON.stringify(data), ttl: this.#ttlOf(data) }));
  }

  /** Moves the expiry alone, so it never brings back a session that has been destroyed or has expired. */
  override touch(id: string, data: SessionData, callback?: Callback<void>): void {
    reply(callback, async () => {
      const ttl = this.#ttlOf(data);
      await (ttl > 0
        ? nullOn("not_found", this.#space.kv.touch(this.#space.prefix + id, { ttl }))
        : this.#space.delete(id));
    });
  }

  destroy(id: string, callback?: Callback<void>): void {
    reply(callback, () => this.#space.delete(id));
  }

  /** Gives the sessions by their ids. */
  override all(callback: Callback<Record<string, SessionData>>): void {
    reply(callback, async () => {
      const sessions: [string, SessionData][] = [];
      for await (const [id, entry] of this.#space.list("", true)) sessions.push([id, entry.json()]);
      return Object.fromEntries(sessions);
    });
  }

  override length(callback: Callback<number>): void {
    reply(callback, async () => (await this.#space.kv.count({ prefix: this.#space.prefix })).keys);
  }

  override clear(callback?: Callback<void>): void {
    reply(callback, () => this.#space.clear(""));
  }

  #ttlOf({ cookie }: SessionData): number {
    return cookie?.expires ? (new Date(cookie.expires).getTime() - Date.now()) / 1000 : this.#ttl;
  }
}

export default RingKVStore;
