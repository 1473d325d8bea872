// The lock that all of ringkv's clients share. One txn makes a create-only put of KEY with an expiry
// and increments KEY:fence. Renewing and releasing are conditional on the version of that put.
// A lease is timed from when its request was first sent, so it never ends later here than in the store.

import { toBytes, type Key } from "./bytes.js";
import { hasCode, RingKVError } from "./error.js";
import type { KeyOperations } from "./keys.js";
import { after, backOff, now, sleep, toSeconds, within, type Duration } from "./time.js";
import { optionsObject } from "./wire.js";

export interface LockOptions {
  /** The lease, which is renewed while the lock is held; 30 seconds by default. */
  ttl?: Duration;
  /** How long to wait for another holder before throwing `condition_failed`; 0 tries once. The default is for ever. */
  wait?: Duration;
  /** Ends the waiting. It does not release a lock that is held. */
  signal?: AbortSignal;
}

export interface Lock {
  /** Higher than that of every earlier holder. */
  readonly fence: number;
  /** The lock key's version. A txn that checks it writes only while the lock is held. */
  readonly version: string;
  /** Aborts with a `lock_lost` error if the lock is taken away, or if four fifths of `ttl` pass with no renewal. */
  readonly signal: AbortSignal;
  /** Throws `lock_lost` if the lock was lost. If the store is out of reach, the lease is left to end. */
  release(): Promise<void>;
}

/** The shares of a lease after which it is renewed, and after which the holder is told that it is lost. */
const renewAt = 1 / 3;
const giveUpAt = 0.8;

export async function acquire(kv: KeyOperations, key: Key, options: LockOptions): Promise<Lock> {
  const { ttl: lease = 30, wait, signal } = optionsObject(options, "{ ttl: 30 }");
  const ttl = toSeconds("ttl", lease);
  const lastTry = wait === undefined ? Infinity : now() + toSeconds("wait", wait);
  const fenceKey = Uint8Array.of(...toBytes(key), ...toBytes(":fence"));
  for (;;) {
    signal?.throwIfAborted();
    try {
      let sent = now();
      // The signal stays out of these calls: one cut short could leave the lock held by nobody.
      const [{ version }, { count }] = await kv.txn(
        [
          { op: "put", key, value: randomId(), ttl, if: "absent" },
          { op: "incr", key: fenceKey, ttl: "never" },
        ],
        { idempotencyKey: randomId() },
      );
      if (now() > sent + ttl * renewAt) {
        sent = now();
        await kv.touch(key, { ttl, if: version, idempotencyKey: randomId() });
        if (now() > sent + ttl * giveUpAt) throw lostError("the store answers too slowly for so short a ttl");
      }
      return hold(kv, key, ttl, sent, version, Number(count));
    } catch (error) {
      if (!hasCode(error, "condition_failed") || now() >= lastTry) throw error;
    }
    // Waiting reads, because each refused txn leaves a receipt.
    for (let n = 1; ; n++) {
      await backOff(Math.min(n, 5), signal);
      if (now() >= lastTry || !(await kv.get(key, { signal }))) break;
    }
  }
}

function hold(kv: KeyOperations, key: Key, ttl: number, firstSent: number, version: string, fence: number): Lock {
  const lost = new AbortController();
  const ended = new AbortController();
  let cancelAlarm: () => void;
  let released: Promise<void> | undefined;

  function lose(why: string, cause?: unknown) {
    cancelAlarm();
    ended.abort();
    lost.abort(lostError(why, cause));
  }

  function setAlarm(sent: number) {
    cancelAlarm = after(sent + ttl * giveUpAt - now(), () => lose("its lease could not be renewed in time"));
  }

  async function keepRenewing() {
    setAlarm(firstSent);
    for (let due = firstSent + ttl * renewAt; ;) {
      await sleep(due - now(), ended.signal);
      if (ended.signal.aborted) return;
      const sent = now();
      try {
        // A request that hangs must leave time for another.
        await within(ttl * renewAt, ended.signal, (signal) => kv.touch(key, { ttl, if: version, signal }));
        if (ended.signal.aborted) return;
        cancelAlarm();
        setAlarm(sent);
        due = sent + ttl * renewAt;
      } catch (error) {
        if (hasCode(error, "condition_failed") && !ended.signal.aborted) lose("the key was deleted or replaced", error);
        due = sent + ttl / 20;
      }
    }
  }

  async function release() {
    cancelAlarm();
    ended.abort();
    lost.signal.throwIfAborted();
    const deleting = within(ttl, undefined, (signal) =>
      kv.delete(key, { if: version, idempotencyKey: randomId(), signal }),
    );
    try {
      await deleting;
    } catch (error) {
      // After any other failure the lease is left to end.
      if (hasCode(error, "condition_failed")) lose("it was no longer held at its release");
    }
    lost.signal.throwIfAborted();
  }

  void keepRenewing();
  return { fence, version, signal: lost.signal, release: () => (released ??= release()) };
}

function lostError(why: string, cause?: unknown): RingKVError {
  return new RingKVError("lock_lost", `the lock is lost: ${why}`, { cause });
}

/** Node 18 has no global crypto, and a page that is not on HTTPS no randomUUID. An id must be unique, not secret. */
function randomId(): string {
  return (
    globalThis.crypto?.randomUUID?.() ??
    [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join("-")
  );
}
