// The client of ringkv. RingKV is built up in five steps, each with one subject: keys.ts, ranges.ts,
// journals.ts, admin.ts and access.ts. They spell their fields through wire.ts and send through transport.ts,
// which holds the table of retries. rate.ts, lock.ts, mirror.ts and the adapters use only those methods.
// A large value goes in through upload.ts and comes out through large.ts.

import { AccessOperations } from "./access.js";
import type { Key } from "./bytes.js";
import { acquire, type Lock, type LockOptions } from "./lock.js";
import { Mirror, type MirrorOptions } from "./mirror.js";
import { limit, type Allowance, type LimitOptions } from "./rate.js";

/** A store at one URL. Every method throws a RingKVError when the store refuses or fails. */
export class RingKV extends AccessOperations {
  /**
   * Admits `max` calls in each window, which the first of them opens. It is one request.
   *
   * If a put or a plain incr has left the counter with no expiry, or with one beyond the window, a second request
   * starts a new window.
   */
  limit(key: Key, options: LimitOptions): Promise<Allowance> {
    return limit(this, key, options);
  }

  /** Waits for a lock, and renews it after each third of `ttl` until you `release` it. */
  lock(key: Key, options: LockOptions = {}): Promise<Lock> {
    return acquire(this, key, options);
  }

  /** Runs work under a lock. If the lock was lost meanwhile, this throws `lock_lost`, unless the work threw first. */
  async withLock<T>(key: Key, options: LockOptions, work: (lock: Lock) => T | Promise<T>): Promise<T> {
    const lock = await this.lock(key, options);
    let result: T;
    try {
      result = await work(lock);
    } catch (error) {
      await lock.release().catch(() => undefined);
      throw error;
    }
    await lock.release();
    return result;
  }

  /**
   * Loads a copy of the keys under a prefix, which must lie in a journal, and keeps it current until it is closed.
   * Until then it keeps the process running. Entries expire by the local clock.
   *
   * It throws only if the first load fails. After `gone` it loads a new copy. At a value above `maxFetch` it calls
   * `onError`, and stays behind.
   */
  mirror(prefix: Key, options: MirrorOptions = {}): Promise<Mirror> {
    return Mirror.open(this, prefix, options);
  }
}

export { RingKVError, type Code } from "./error.js";
export type {
  Grant,
  MintOptions,
  NewToken,
  Token,
  TokenDefinition,
  TokenScope,
  TrustDefinition,
  TrustRule,
} from "./access.js";
export type { Health, Index, IndexDefinition, Journal, JournalDefinition, Ring } from "./admin.js";
export type { Outcome } from "./batch.js";
export type { TokenSource } from "./bearer.js";
export type { Counter, Download, Entry, Keyed, Stored } from "./entry.js";
export type { Following } from "./follow.js";
export type { Change, ChangesOptions, ChangesPage, HistoryOptions, Point, Reverted } from "./journals.js";
export type { GetOptions, WriteOptions } from "./keys.js";
export type { Condition, IncrFields, Member, PatchFields, PutFields } from "./members.js";
export type { ListOptions, Page, Paging, Range, Selection, Totals } from "./ranges.js";
export type { Duration } from "./time.js";
export type { Settings } from "./settings.js";
export type { Allowance, Key, LimitOptions, Lock, LockOptions, Mirror, MirrorOptions };
