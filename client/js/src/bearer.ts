// The token that a client sends, and when it asks the caller's function for another.

import { fromBase64, toText, typeName } from "./bytes.js";
import { RingKVError } from "./error.js";
import { isWorkers } from "./platform.js";
import { unlessAborted, within } from "./time.js";

/** Gives the token to send. It is called for the first request, before a JWT expires, and once more after a 401. */
export type TokenSource = () => string | Promise<string>;

/** How long before a JWT expires a new one is asked for, unless its life is short. */
const renewBeforeMs = 60_000;

export class Bearer {
  readonly #source?: TokenSource;
  readonly #timeout: number;
  #token = "";
  /** These are times as `Date.now` has them. A token that is no JWT keeps these values. */
  #expires = 0;
  #renewAt = Infinity;
  /** Calls that need a token at the same time share one question. */
  #question?: Promise<void>;

  /** `timeout` is the seconds that a function has for its answer. */
  constructor(token: string | TokenSource, timeout: number) {
    this.#timeout = timeout;
    if (typeof token === "function") this.#source = token;
    else this.#token = clean(token);
  }

  /** Whether requests go with no token. */
  get isAnonymous(): boolean {
    return !this.#source && this.#token === "";
  }

  /** Returns the token to send. `refused` is one that the store has just refused, or "". */
  async current(refused: string, signal?: AbortSignal): Promise<string> {
    const isUsable = () => this.#token !== "" && this.#token !== refused;
    if (!this.#source || (isUsable() && Date.now() < this.#renewAt)) return this.#token;
    // On Workers, a question that another request has asked is never answered if that request ends first.
    if (isWorkers()) this.#question = undefined;
    this.#question ??= this.#renew(this.#source).finally(() => (this.#question = undefined));
    try {
      await unlessAborted(this.#question, signal);
    } catch (error) {
      signal?.throwIfAborted();
      if (!isUsable() || Date.now() >= this.#expires) throw error;
      this.#planRenewal(); // the JWT still works, so the function has time to recover
    }
    return this.#token;
  }

  async #renew(source: TokenSource): Promise<void> {
    const answer = ask(source);
    try {
      this.#token = await within(this.#timeout, undefined, (tooLate) => unlessAborted(answer, tooLate));
    } catch (error) {
      throw error instanceof RingKVError ? error : new RingKVError("unavailable", "no token came in time");
    }
    this.#expires = expiryOf(this.#token);
    this.#planRenewal();
  }

  /** Leaves a JWT that has expired by this machine's clock to the store to judge. */
  #planRenewal(): void {
    const left = this.#expires - Date.now();
    this.#renewAt = left > 0 ? this.#expires - Math.min(renewBeforeMs, left / 2) : Infinity;
  }
}

async function ask(source: TokenSource): Promise<string> {
  try {
    const token = clean(await source());
    if (!token) throw new Error("it is empty"); // which would pass for a request with no token
    return token;
  } catch (cause) {
    const why = (cause as Error | undefined)?.message ?? String(cause);
    throw new RingKVError("unauthorized", `cannot get a token: ${why}`, { cause });
  }
}

function clean(token: unknown): string {
  if (typeof token !== "string") throw new RingKVError("invalid", `the token must be a string, not ${typeName(token)}`);
  const trimmed = token.trim();
  if (/[^ -~]/.test(trimmed)) {
    throw new RingKVError("invalid", "the token holds a line break or another character that a header cannot");
  }
  return trimmed;
}

/** Returns the time of a JWT's `exp`, or 0 for any other token. */
function expiryOf(token: string): number {
  const parts = token.split(".");
  if (parts.length !== 3) return 0;
  try {
    const payload = fromBase64(parts[1]!.replaceAll("-", "+").replaceAll("_", "/"));
    const { exp } = JSON.parse(toText(payload, false)) as { exp?: unknown };
    return typeof exp === "number" ? exp * 1000 : 0;
  } catch {
    return 0;
  }
}
