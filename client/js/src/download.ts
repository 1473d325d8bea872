// Reads a large value from its signed URL. An attempt that is cut goes on where it ended.

import { hasCode, RingKVError } from "./error.js";
import { dropStaleConnections, uncached } from "./platform.js";
import type { ResolvedSettings } from "./settings.js";
import { brokenOff, isStores, refusal, resolve, Watchdog } from "./signed.js";
import { chunksOf } from "./source.js";
import { backOff } from "./time.js";
import type { Cancellable } from "./transport.js";

interface Remote extends Cancellable {
  url: string;
  size: number;
  /** Gives another URL for the same bytes, since one works for only five minutes. */
  renew: () => Promise<string>;
}

/** Yields exactly the value's bytes, or throws. Only attempts that bring nothing new count as failures. */
export async function* download(settings: ResolvedSettings, remote: Remote): AsyncGenerator<Uint8Array, void> {
  const { signal } = remote;
  let { url } = remote;
  let received = 0;
  let failures = 0;
  for (;;) {
    const watchdog = new Watchdog(settings.timeout, signal);
    let error: RingKVError;
    try {
      for await (const bytes of readFrom(received, settings, { ...remote, url }, watchdog)) {
        received += bytes.length;
        failures = 0;
        yield bytes;
      }
      return;
    } catch (cause) {
      signal?.throwIfAborted();
      error = cause instanceof RingKVError ? cause : brokenOff(cause);
    } finally {
      watchdog.end();
    }
    failures++;
    const hasExpired = hasCode(error, "forbidden");
    const attempts = hasExpired ? Math.max(settings.attempts, 2) : settings.attempts;
    if (failures >= attempts || !(hasExpired || hasCode(error, "unavailable"))) throw error;
    if (hasExpired) url = await remote.renew();
    else await backOff(failures, signal);
  }
}

async function* readFrom(
  start: number,
  settings: ResolvedSettings,
  { url, size }: Remote,
  watchdog: Watchdog,
): AsyncGenerator<Uint8Array, void> {
  const { fetch: send = fetch } = settings;
  // The store checks a value for damage only when it sends all of it, so there the bytes before `start` come again.
  const headers = start && !isStores(url) ? { Range: `bytes=${start}-` } : undefined;
  await dropStaleConnections();
  watchdog.expectProgress();
  const options = { ...uncached("GET"), headers, redirect: "manual", signal: watchdog.signal } as const;
  const response = await send(resolve(settings, url), options);
  if (![200, 206].includes(response.status) || !response.body) throw refusal(response.status, await response.text());

  let at = response.status === 206 ? start : 0;
  let last: Uint8Array | undefined;
  for await (const chunk of chunksOf(response.body)) {
    const bytes = chunk.subarray(Math.max(start - at, 0));
    at += chunk.length;
    if (at > size) throw new RingKVError("internal", `the signed URL gave more than the value's ${size} bytes`);
    watchdog.pause();
    // The last bytes wait until the reply has ended well.
    if (at === size) last ??= bytes;
    else if (bytes.length) yield bytes;
    watchdog.expectProgress();
  }
  if (!last) throw new Error(`it ended after ${at} of ${size} bytes`);
  watchdog.pause();
  yield last;
}
