// What a client is made with: the caller's settings, checked and completed from the environment.

import { Bearer, type TokenSource } from "./bearer.js";
import { RingKVError } from "./error.js";
import { toSeconds, type Duration } from "./time.js";

export interface Settings {
  /** The store's base URL. The default is `KV_URL`, and then http://127.0.0.1:8085. */
  url?: string | URL;
  /**
   * The token, or a function that gives it. The default is `KV_TOKEN`. With "", the client sends none, and can make
   * only public reads.
   */
  token?: string | TokenSource;
  /** How often a request may be sent; 6 by default. */
  attempts?: number;
  /**
   * How long one attempt may take; 30 seconds by default. The transfer of a large value may take any time, and ends
   * after this long without progress.
   *
   * Deno, a service worker, and a browser with your own `fetch` do not report an upload's progress. There, an upload
   * may take this long plus one second for each 32 KiB.
   */
  timeout?: Duration;
  /** The most bytes of a large value that a read fetches into memory; 64 MiB by default. `download` has no limit. */
  maxFetch?: number;
  /**
   * Which calls go as one batch if they begin in one turn of the event loop: gets ("reads", the default), also `put`,
   * `delete`, `incr`, `touch` and `patch` ("all"), or none. The calls of an adapter are merged too.
   *
   * Each call keeps its own result, error, retries and `signal`. But merged writes can share a journal's revision, and
   * one lost reply gives them all `outcome_unknown`. A refusal has no `current` if the reply had no room for it. The
   * store's access log and metrics show one `batch`.
   *
   * A call goes by itself if it has an `idempotencyKey`, a `revision` or a `maxAge`, or more than about 64 KiB of JSON.
   * A batch needs a token, so a client that makes public reads stops merging after its first 401.
   *
   * The client waits for no timer, so a lone call goes at once, and calls from different callbacks go apart. On
   * Cloudflare Workers, requests can therefore share a client: each merges only its own calls.
   */
  autoBatch?: "reads" | "all" | false;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
}

export interface ResolvedSettings {
  /** It does not end in a slash. */
  url: string;
  bearer: Bearer;
  attempts: number;
  /** In seconds. */
  timeout: number;
  maxFetch: number;
  autoBatch: NonNullable<Settings["autoBatch"]>;
  fetch?: typeof fetch;
}

const knownSettings = ["url", "token", "attempts", "timeout", "maxFetch", "autoBatch", "fetch"];
const baseUrl = /^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i;

export function resolveSettings(settings: Settings): ResolvedSettings {
  refuseUnknown(settings);
  const url = String(settings.url ?? (variable("KV_URL") || "http://127.0.0.1:8085")).replace(/\/+$/, "");
  const token = settings.token ?? variable("KV_TOKEN") ?? "";
  const attempts = settings.attempts ?? 6;
  const timeout = toSeconds("timeout", settings.timeout ?? 30);
  const maxFetch = settings.maxFetch ?? 64 << 20;
  const autoBatch = settings.autoBatch ?? "reads";
  if (!baseUrl.test(url)) {
    throw new RingKVError("invalid", "url must start with http:// or https://, and have no user, query or fragment");
  }
  if (!(attempts >= 1 && timeout > 0)) {
    throw new RingKVError("invalid", "attempts must be 1 or more, and timeout above zero");
  }
  if (!(maxFetch >= 0)) throw new RingKVError("invalid", "maxFetch must be a number of bytes");
  if (!["reads", "all", false].includes(autoBatch)) {
    throw new RingKVError("invalid", 'autoBatch must be "reads", "all" or false');
  }
  return { url, bearer: new Bearer(token, timeout), attempts, timeout, maxFetch, autoBatch, fetch: settings.fetch };
}

/** A misspelt `url`, or one given in place of the settings, would send the caller's writes to the default store. */
function refuseUnknown(settings: Settings): void {
  const unknown = Object.keys(settings).find((name) => !knownSettings.includes(name));
  // An adapter has spread a string into its characters.
  if (unknown === "0" || settings instanceof URL) {
    throw new RingKVError("invalid", "pass the URL in an object, as { url, token }");
  }
  if (unknown) {
    const known = knownSettings.join(", ");
    throw new RingKVError("invalid", `there is no setting ${JSON.stringify(unknown)}; the client's are ${known}`);
  }
}

function variable(name: string): string | undefined {
  try {
    return (globalThis as unknown as { process: { env: Record<string, string | undefined> } }).process.env[name];
  } catch {
    return undefined; // a browser has no environment, and Deno may withhold it
  }
}
