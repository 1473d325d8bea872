// The loop behind watch and mirror: read a page of changes, go on from its cursor, and outlast failures.

import { hasCode, RingKVError } from "./error.js";
import { maxWait } from "./limits.js";
import { isBrowser } from "./platform.js";
import { backOff, now, sleep, toSeconds, type Duration } from "./time.js";
import type { Cancellable } from "./transport.js";

export interface Following {
  /**
   * The time between polls, in a browser or of a server that answers at once, as a Lambda does; a second by
   * default.
   */
  interval?: Duration;
  /** Is told of each failure that is tried again. If it throws, that ends the following. */
  onError?: (error: RingKVError) => void;
}

/** The fields of `changes` that say where to read from. */
interface Position extends Cancellable {
  after?: unknown;
  cursor?: string;
  wait?: Duration;
}

interface Page {
  changes: unknown[];
  cursor: string;
  more?: boolean;
}

/** Yields every page that `read` gives, the empty ones too, until the signal aborts. */
export async function* follow<Fields extends Position, P extends Page>(
  read: (fields: Fields) => Promise<P>,
  fields: Fields,
  { interval = 1, onError }: Following,
): AsyncGenerator<P, void> {
  // A request that waits would hold one of the few connections that a browser has for everything else.
  const { signal, wait = isBrowser() ? undefined : maxWait } = fields;
  const pause = toSeconds("interval", interval);
  // The first request has no wait, and the refusal of a later one would be tried again without end.
  if (toSeconds("wait", wait ?? 0) > maxWait) throw new RingKVError("invalid", `wait may be up to ${maxWait} seconds`);

  // The first request does not wait: until it has a cursor, "from now" would move with each lost reply.
  let page = await untilAnswered(() => read({ ...fields, wait: undefined }), isRefusal, { signal, onError });
  if (page) yield page;
  while (page) {
    const next = { ...fields, after: undefined, cursor: page.cursor, wait };
    const sent = now();
    page = await untilAnswered(() => read(next), isGone, { signal, onError });
    if (!page) return;
    const isIdle = !page.changes.length && !page.more;
    yield page;
    if (isIdle) await sleep(sent + pause - now(), signal);
  }
}

/**
 * Tries a request until it succeeds, or fails with an error that is final. Once the signal aborts, it returns
 * undefined.
 */
export async function untilAnswered<T>(
  request: () => Promise<T>,
  isFinal: (error: RingKVError) => boolean,
  { signal, onError }: Following & Cancellable,
): Promise<T | undefined> {
  // The transport has already tried with the shortest pauses.
  for (let failures = 4; !signal?.aborted; failures++) {
    try {
      return await request();
    } catch (error) {
      if (signal?.aborted) break;
      if (!(error instanceof RingKVError) || isFinal(error)) throw error;
      onError?.(error);
      await backOff(failures, signal);
    }
  }
  return undefined;
}

function isGone(error: RingKVError): boolean {
  return error.code === "gone";
}

function isRefusal(error: RingKVError): boolean {
  return error.status < 500 && !hasCode(error, "throttled", "journal_not_ready");
}
