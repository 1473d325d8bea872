// What an upload and a download share: the signed URL, which gets no token, and the rule for a transfer that fails.

import { RingKVError } from "./error.js";
import type { ResolvedSettings } from "./settings.js";
import { after, onAbort } from "./time.js";

/** Whether a signed URL leads to the store itself, and not to S3. */
export const isStores = (url: string) => url.startsWith("/");

/** The store's own URL may end in a stage or a base path, which stays. */
export const resolve = (settings: ResolvedSettings, url: string) => (isStores(url) ? settings.url + url : url);

/** Ends one attempt at a transfer when it stalls, or when the caller's signal aborts. */
export class Watchdog {
  readonly #ending = new AbortController();
  readonly #timeout: number;
  readonly #unlisten: () => void;
  #stopTimer?: () => void;

  constructor(timeout: number, outer?: AbortSignal) {
    this.#timeout = timeout;
    this.#unlisten = onAbort(outer, () => this.#ending.abort(outer?.reason));
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** Gives the transfer the time-out, and `extra` seconds, to show progress. */
  expectProgress(extra = 0): void {
    this.pause();
    if (this.signal.aborted) return;
    const seconds = this.#timeout + extra;
    this.#stopTimer = after(seconds, () => this.#ending.abort(new Error(`no progress for ${seconds} s`)));
  }

  /** For the time in which the transfer waits for the caller. */
  pause(): void {
    this.#stopTimer?.();
  }

  /** Frees the timer and the connection. */
  end(): void {
    this.pause();
    this.#unlisten();
    this.#ending.abort();
  }
}

/** No key changes by a transfer, so its outcome is never in doubt. */
export function brokenOff(cause: unknown): RingKVError {
  const { message } = ((cause as Error | undefined)?.cause ?? cause ?? {}) as Partial<Error>;
  return new RingKVError("unavailable", `the transfer broke off: ${message}`, { cause });
}

/** Only the refusal's code is shown, since S3 repeats the URL's signature in the rest. */
export function refusal(status: number, body: string): RingKVError {
  const reason = /(?:<Code>|"code": ?")(\w+)/.exec(body)?.[1] ?? "no code";
  const message = `the signed URL answered ${status} (${reason})`;
  if (reason === "store_full") return new RingKVError(reason, message);
  // S3 answers 409 while another attempt is under way, and 400 to one that stalled.
  const passes = status >= 500 || [408, 409, 429].includes(status) || reason === "RequestTimeout";
  if (passes) return new RingKVError("unavailable", message);
  // Its 404 must not pass for a missing key.
  return new RingKVError([403, 404].includes(status) ? "forbidden" : "invalid", message);
}
