// Sending, and the table of retries. Nothing else in the package calls fetch.

import { toBytes } from "./bytes.js";
import { DecodedEntry, type WireEntry } from "./decode.js";
import { hasCode, RingKVError } from "./error.js";
import { parse, stringify } from "./json.js";
import { maxRequest } from "./limits.js";
import { backOff, toSeconds, within, type Duration } from "./time.js";
import { effectOf, toWire, type Effect } from "./wire.js";

export interface Settings {
  /** The store's base URL. The default is `KV_URL`, and then http://127.0.0.1:8085. */
  url?: string | URL;
  /** The default is `KV_TOKEN`. */
  token?: string;
  /** How often a request may be sent; 6 by default. */
  attempts?: number;
  /** How long one attempt may take; 30 seconds by default. */
  timeout?: Duration;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
}

export interface Cancellable {
  /** Ends the call, which then throws the signal's reason. A write that was sent may still apply. */
  signal?: AbortSignal;
}

interface Request extends Cancellable {
  method: "GET" | "POST" | "PUT";
  path: string;
  effect: Effect;
  headers?: Record<string, string>;
  body?: Uint8Array;
  /** Seconds that the server may hold the reply back, beyond the time-out. */
  wait?: number;
}

interface Reply<Data> {
  data: Data;
  headers: Headers;
  /** An earlier attempt may have written. */
  inDoubt: boolean;
}

/** An error as a reply spells it. */
export interface WireError {
  error: string;
  code: string;
  member?: number;
  index?: string;
  current?: WireEntry;
}

export function errorFrom(wire: WireError, status?: number): RingKVError {
  return new RingKVError(wire.code, wire.error, {
    status,
    member: wire.member,
    index: wire.index,
    current: wire.current && new DecodedEntry(wire.current),
  });
}

/** Whether an operation may go again after this error. */
export function maySendAgain(error: RingKVError, effect: Effect): boolean {
  return hasCode(error, "unavailable", "throttled") || (effect !== "writes" && hasCode(error, "outcome_unknown"));
}

/**
 * The error to report. A read is never in doubt; a write that was stays so until an answer about the data settles
 * it.
 */
export function verdict(error: RingKVError, effect: Effect, inDoubt: boolean): RingKVError {
  const unknown = error.code === "outcome_unknown";
  if (effect === "reads")
    return unknown ? new RingKVError("unavailable", error.message, { cause: error.cause }) : error;
  if (unknown || !inDoubt || [404, 409, 412, 422].includes(error.status)) return error;
  return new RingKVError(
    "outcome_unknown",
    `an earlier attempt may have applied the write, and the last one failed: ${error.message}`,
    { cause: error },
  );
}

export class Transport {
  readonly attempts: number;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #timeout: number;
  readonly #fetch?: typeof fetch;

  constructor(settings: Settings) {
    refuseUnknown(settings);
    const token = settings.token ?? variable("KV_TOKEN");
    this.#url = String(settings.url ?? (variable("KV_URL") || "http://127.0.0.1:8085")).replace(/\/+$/, "");
    this.attempts = settings.attempts ?? 6;
    this.#timeout = toSeconds("timeout", settings.timeout ?? 30);
    this.#fetch = settings.fetch;
    if (!/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i.test(this.#url))
      throw new RingKVError("invalid", "url must start with http:// or https://, and have no user, query or fragment");
    if (/[^ -~]/.test(token ?? ""))
      throw new RingKVError("invalid", "the token holds a line break or another character that a header cannot");
    if (!(this.attempts >= 1 && this.#timeout > 0))
      throw new RingKVError("invalid", "attempts must be 1 or more, and timeout above zero");
    this.#headers = token ? { Authorization: `Bearer ${token}` } : {};
  }

  /** Runs an operation through its JSON form, where no gateway touches a key. */
  async call<Data>(op: string, { signal, ...fields }: Cancellable & Record<string, unknown>): Promise<Data> {
    return (await this.post<Data>(op, toWire(fields), signal)).data;
  }

  /** Calls again with each reply's cursor, until a reply has none. */
  async *pages<Data extends object>(
    op: string,
    fields: Cancellable & { cursor?: string } & Record<string, unknown>,
  ): AsyncGenerator<Data, void> {
    let { cursor } = fields;
    do {
      const page = await this.call<Data & { cursor?: string }>(op, { ...fields, cursor });
      yield page as Data;
      ({ cursor } = page);
    } while (cursor);
  }

  /** As `call`, for fields that are already spelled for the wire. */
  post<Data>(op: string, wire: Record<string, unknown>, signal?: AbortSignal): Promise<Reply<Data>> {
    const wait = wire.wait ? toSeconds("wait", wire.wait as Duration) : 0;
    return this.send({
      method: "POST",
      path: `/_/${op}`,
      body: toBytes(stringify(wire)),
      effect: effectOf(op, wire),
      wait,
      signal,
    });
  }

  async send<Data>(request: Request): Promise<Reply<Data>> {
    const size = request.body?.length ?? 0;
    if (size > maxRequest)
      throw new RingKVError("too_large", `the request is ${size} bytes, and the limit is ${maxRequest}`);
    let inDoubt = false;
    for (let n = 1; ; n++) {
      request.signal?.throwIfAborted();
      const { data, error, headers } = await this.#attempt(request);
      if (!error) return { data: data as Data, headers, inDoubt };
      request.signal?.throwIfAborted();
      if (n >= this.attempts || !maySendAgain(error, request.effect)) throw verdict(error, request.effect, inDoubt);
      inDoubt ||= error.code === "outcome_unknown";
      await backOff(n, request.signal, Number(headers.get("Retry-After")) || 0);
    }
  }

  async #attempt({
    method,
    path,
    body,
    headers,
    effect,
    wait = 0,
    signal,
  }: Request): Promise<{ data?: unknown; error?: RingKVError; headers: Headers }> {
    try {
      return await within(this.#timeout + wait, signal, async (signal) => {
        const response = await (this.#fetch ?? fetch)(this.#url + path, {
          method,
          // A gateway may rewrite a body that it takes for text.
          headers: { ...this.#headers, ...headers, ...(body && { "Content-Type": "application/octet-stream" }) },
          body: body as BodyInit | undefined,
          // Following a redirect would turn a POST into a GET.
          redirect: "manual",
          signal,
        });
        return { ...readReply(response.status, await response.text(), effect), headers: response.headers };
      });
    } catch (cause) {
      return { error: networkError(cause), headers: new Headers() };
    }
  }
}

/** A misspelt `url`, or one given in place of the settings, would send the caller's writes to the default store. */
function refuseUnknown(settings: Settings): void {
  const known = ["url", "token", "attempts", "timeout", "fetch"];
  const unknown = Object.keys(settings).find((name) => !known.includes(name));
  // An adapter has spread a string into its characters.
  if (unknown === "0" || settings instanceof URL)
    throw new RingKVError("invalid", "pass the URL in an object, as { url, token }");
  if (unknown)
    throw new RingKVError(
      "invalid",
      `there is no setting ${JSON.stringify(unknown)}; the client's are ${known.join(", ")}`,
    );
}

function variable(name: string): string | undefined {
  try {
    return (globalThis as unknown as { process: { env: Record<string, string | undefined> } }).process.env[name];
  } catch {
    return undefined; // a browser has no environment, and Deno may withhold it
  }
}

/** A reply with neither data nor a code is a gateway's, so its 404 must not pass for a missing key. */
function readReply(status: number, text: string, effect: Effect): { data?: unknown; error?: RingKVError } {
  const body = parseOrEmpty(text) as Partial<WireError> & { data?: unknown };
  if (status === 200 && body.data) return { data: body.data };
  if (status !== 200 && typeof body.code === "string" && typeof body.error === "string")
    return { error: errorFrom(body as WireError, status) };
  const byStatus: Record<number, string> = {
    200: effect === "reads" ? "internal" : "outcome_unknown",
    413: "too_large",
    429: "throttled",
  };
  const foreign = byStatus[status] ?? (status >= 500 ? "outcome_unknown" : "invalid");
  return {
    error: new RingKVError(
      foreign,
      `status ${status} from a gateway, or the URL is not ringkv's: ${JSON.stringify(text.slice(0, 200))}`,
    ),
  };
}

function parseOrEmpty(text: string): unknown {
  try {
    return parse(text) ?? {};
  } catch {
    return {};
  }
}

/**
 * Node and Deno tell a connection that was never made from one that broke. A browser does not, so there each is in
 * doubt.
 */
function networkError(cause: unknown): RingKVError {
  const failure = ((cause as Error | undefined)?.cause ?? cause ?? {}) as {
    message?: string;
    code?: string;
    syscall?: string;
  };
  const why = failure.message || failure.code;
  const neverSent =
    ["connect", "getaddrinfo"].includes(failure.syscall ?? "") ||
    ["ECONNREFUSED", "UND_ERR_CONNECT_TIMEOUT"].includes(failure.code ?? "") ||
    why?.includes("client error (Connect)");
  return neverSent
    ? new RingKVError("unavailable", `cannot reach the store: ${why}`, { cause })
    : new RingKVError("outcome_unknown", `no reply from the store: ${why}`, { cause });
}
