// What comes of sending a request once.

import { DecodedEntry } from "./decode.js";
import { RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";

export interface Attempt {
  data?: unknown;
  error?: RingKVError;
  /** The error is no answer of the store's, but a gateway's or a stranger's. */
  isForeign?: boolean;
  headers: Headers;
  /** Replaces the pause after the nth failure, for calls that failed together and should go again together. */
  sharedPause?: (n: number) => Promise<void>;
}

export function errorFrom(wire: Wire.Error, status?: number): RingKVError {
  return new RingKVError(wire.code, wire.error, {
    status,
    member: wire.member,
    index: wire.index,
    retryAfter: wire.retry_after,
    current: wire.current && new DecodedEntry(wire.current),
  });
}

/** The seconds that a reply asks the client to wait, or 0. */
export const retryAfterIn = (headers: Headers) => Number(headers.get("Retry-After")) || 0;
