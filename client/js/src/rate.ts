// The rate limit that all of ringkv's clients share: a counter with a `max`, which expires when its window ends.

import type { Key } from "./bytes.js";
import type { Entry } from "./entry.js";
import { hasCode, RingKVError } from "./error.js";
import type { KeyOperations, WriteOptions } from "./keys.js";
import { toSeconds, type Duration } from "./time.js";
import type { Cancellable } from "./transport.js";

export type LimitOptions = { max: number; window: Duration } & WriteOptions;

export interface Allowance {
  allowed: boolean;
  /** How many more calls this window admits. */
  remaining: number;
  /** When the window ends; the last Date there is, if the window is "never". */
  resetAt: Date;
}

const lastDate = 8.64e15;

export async function limit(
  kv: KeyOperations,
  key: Key,
  { max, window, ...options }: LimitOptions,
): Promise<Allowance> {
  // Without these, the incr would admit everyone, or never open another window.
  if (!Number.isInteger(max) || !window) {
    throw new RingKVError("invalid", "limit needs a whole number as max, and a window");
  }
  const seconds = window === "never" ? Infinity : toSeconds("window", window);
  let verdict: Omit<Allowance, "resetAt">;
  let counter: Entry | undefined;
  try {
    const counted = await kv.incr(key, { ...options, max, ttl: window });
    verdict = { allowed: true, remaining: max - Number(counted.count) };
    counter = counted;
  } catch (error) {
    if (!hasCode(error, "out_of_range")) throw error;
    verdict = { allowed: false, remaining: 0 };
    counter = error.current;
  }
  const expires = counter && (await endOfWindow(kv, counter, seconds, { signal: options.signal }));
  return { ...verdict, resetAt: expires ?? new Date(Math.min(Date.now() + seconds * 1000, lastDate)) };
}

/**
 * Returns when a counter expires, and sees to it that it does so within a window.
 *
 * A counter that a put or a refund made has no expiry, or the token's default, and incr keeps that. If it cannot be
 * given one now, this returns undefined, and the next call tries again.
 */
export async function endOfWindow(
  kv: KeyOperations,
  counter: Entry,
  seconds: number,
  options: Cancellable = {},
): Promise<Date | undefined> {
  // Both times are the store's. The added second allows for rounding.
  const lifetime = ((counter.expires?.getTime() ?? Infinity) - counter.modified.getTime()) / 1000;
  if (lifetime <= seconds + 1) return counter.expires;
  const key = counter.keyBytes();
  try {
    // Adding 0 renews `modified`, so the next call finds the lifetime right, and does not move the end again.
    const [, touched] = await kv.txn(
      [
        { op: "incr", key, by: 0, ttl: seconds },
        { op: "touch", key, ttl: seconds },
      ],
      options,
    );
    return touched.expires;
  } catch (error) {
    if (error instanceof RingKVError) return undefined;
    throw error;
  }
}
