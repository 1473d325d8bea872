// A session is one JSON value, which expires with its cookie.
//
// Most requests only move that expiry, with a touch, so the cookie's `expires` in the value falls behind. The entry's
// own expiry is the true one, and replaces it when the session is read.

import session, { type SessionData } from "express-session";
import type { Entry } from "../entry.js";
import { nullOn } from "../error.js";
import { parse } from "../json.js";
import type { Settings } from "../settings.js";
import { clamped, Space, textOf } from "./space.js";

export interface RingKVStoreOptions extends Settings {
  /** What every session's key starts with; "sess:" by default. */
  prefix?: string;
  /** The seconds that a session lives if its cookie has no expiry; a day by default. */
  ttl?: number;
}

type Callback<T> = (error: unknown, result?: T) => void;

/** How a session stood when it was last read from the store, or saved to it. */
interface Saved {
  id: string;
  expires?: number;
  cookieSettings: string;
}

/**
 * A store for express-session. A session that was destroyed or has expired never comes back: a later save does
 * nothing, and reports no error. A change to `cookie.maxAge` is saved even if nothing else in the session changed.
 */
export class RingKVStore extends session.Store {
  readonly #space: Space;
  readonly #ttl: number;
  readonly #saved = new WeakMap<object, Saved>();

  constructor({ prefix = "sess:", ttl = 86400, ...settings }: RingKVStoreOptions = {}) {
    super();
    this.#space = new Space(settings, prefix);
    this.#ttl = ttl;
  }

  get(id: string, callback: Callback<SessionData | null>): void {
    reply(callback, async () => {
      const entry = await this.#space.get(id);
      if (!entry) return null;
      const data = sessionIn(entry);
      this.#saved.set(data, standingOf(id, data));
      return data;
    });
  }

  /** express-session calls this to copy what `get` gave into the object that it later saves. */
  override createSession(
    ...[request, data]: Parameters<session.Store["createSession"]>
  ): session.Session & SessionData {
    const loaded = super.createSession(request, data);
    const saved = this.#saved.get(data);
    if (saved) this.#saved.set(loaded, saved);
    return loaded;
  }

  /** A session that has been in the store is saved only if it is still there. */
  set(id: string, data: SessionData, callback?: Callback<void>): void {
    reply(callback, async () => {
      const saved = this.#savedAs(id, data);
      const ttl = this.#ttlFor(data, saved);
      const item = { name: id, value: JSON.stringify(data), ttl, if: saved && "present" } as const;
      const written = standingOf(id, data);
      await nullOn("condition_failed", this.#space.set(item));
      // Only a request's own session has an id. Other objects may be set again on purpose.
      if (saved || "id" in data) this.#saved.set(data, written);
    });
  }

  /** Saves the expiry, and the cookie if the request has changed it. The data stays as the store has it. */
  override touch(id: string, data: SessionData, callback?: Callback<void>): void {
    reply(callback, async () => {
      const saved = this.#savedAs(id, data);
      const ttl = this.#ttlFor(data, saved);
      if (saved?.cookieSettings !== cookieSettingsOf(data)) return this.#saveCookie(id, data, ttl);
      if (ttl === "keep") return;
      if (ttl <= 0) return this.#space.delete(id);
      await nullOn("not_found", this.#space.kv.touch(await this.#space.key(id), { ttl: clamped(ttl) }));
    });
  }

  destroy(id: string, callback?: Callback<void>): void {
    reply(callback, () => this.#space.delete(id));
  }

  /** Gives the sessions by their ids. */
  override all(callback: Callback<Record<string, SessionData>>): void {
    reply(callback, async () => {
      const sessions: [string, SessionData][] = [];
      for await (const [id, entry] of this.#space.list("", { values: true })) sessions.push([id, sessionIn(entry)]);
      return Object.fromEntries(sessions);
    });
  }

  override length(callback: Callback<number>): void {
    reply(callback, async () => (await this.#space.kv.count({ prefix: this.#space.prefix })).keys);
  }

  override clear(callback?: Callback<void>): void {
    reply(callback, () => this.#space.clear(""));
  }

  /** Reads and writes back, and again if another request saved in between. */
  async #saveCookie(id: string, { cookie }: SessionData, ttl: number | "keep"): Promise<void> {
    for (;;) {
      const entry = await this.#space.get(id);
      if (!entry) return;
      const value = JSON.stringify({ ...sessionIn(entry), cookie });
      const outcome = await nullOn("condition_failed", this.#space.set({ name: id, value, ttl, if: entry.version }));
      if (outcome !== null) return;
    }
  }

  #savedAs(id: string, data: SessionData): Saved | undefined {
    const saved = this.#saved.get(data);
    return saved?.id === id ? saved : undefined;
  }

  #ttlFor(data: SessionData, saved?: Saved): number | "keep" {
    if (hasNoNewExpiry(data, saved)) return "keep";
    const expires = expiryOf(data);
    return expires === undefined ? this.#ttl : (expires - Date.now()) / 1000;
  }
}

/** Calls back once. What the callback throws is not taken for the store's error. */
function reply<T>(callback: Callback<T> | undefined, work: () => Promise<T>): void {
  void work().then(
    (result) => callback?.(null, result),
    (error) => callback?.(error),
  );
}

function sessionIn(entry: Entry): SessionData {
  const data = parse(textOf(entry)) as { cookie?: { expires?: string } };
  if (data.cookie?.expires && entry.expires) data.cookie.expires = entry.expires.toISOString();
  return data as SessionData;
}

function standingOf(id: string, data: SessionData): Saved {
  return { id, expires: expiryOf(data), cookieSettings: cookieSettingsOf(data) };
}

/**
 * Whether the store's expiry must stand, since other requests may have moved it: this request has left its own alone,
 * or has outlasted the one that it set, as a long download does.
 */
function hasNoNewExpiry(data: SessionData, saved?: Saved): boolean {
  const expires = expiryOf(data);
  if (expires === undefined || saved?.expires === undefined) return false;
  return expires === saved.expires || (saved.expires < expires && expires <= Date.now());
}

/** In milliseconds since 1970. A `maxAge` of Infinity makes an invalid Date, which counts as no expiry. */
function expiryOf({ cookie }: SessionData): number | undefined {
  const expires = cookie?.expires ? new Date(cookie.expires).getTime() : NaN;
  return Number.isNaN(expires) ? undefined : expires;
}

/** All of a cookie but its expiry. express-session works `originalMaxAge` out from the clock, so it can be 1 ms off. */
function cookieSettingsOf({ cookie }: SessionData): string {
  const fields = JSON.parse(JSON.stringify(cookie ?? {})) as { originalMaxAge?: number | null };
  const originalMaxAge = Math.round((fields.originalMaxAge ?? 0) / 100);
  return JSON.stringify({ ...fields, originalMaxAge, expires: undefined });
}

export default RingKVStore;
