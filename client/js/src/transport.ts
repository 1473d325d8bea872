// Sending, and the table of retries. Only the transfers of large values call fetch elsewhere.

import { errorFrom, retryAfterIn, type Attempt } from "./attempt.js";
import { toBase64, toBytes, type Key } from "./bytes.js";
import { hasCode, RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { parse, stringifyFields } from "./json.js";
import { maxRequest } from "./limits.js";
import { Merger, type Call } from "./merge.js";
import { dropStaleConnections, uncached } from "./platform.js";
import { resolveSettings, type ResolvedSettings, type Settings } from "./settings.js";
import { backOff, toSeconds, unlessAborted, within, type Duration } from "./time.js";
import { effectOf, toWire, type Effect, type Fields, type Operation } from "./wire.js";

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
  if (effect === "reads") {
    return unknown ? new RingKVError("unavailable", error.message, { cause: error.cause }) : error;
  }
  if (unknown || !inDoubt || [404, 409, 412, 422].includes(error.status)) return error;
  return new RingKVError(
    "outcome_unknown",
    `an earlier attempt may have applied the write, and the last one failed: ${error.message}`,
    { cause: error },
  );
}

/** The path of a key on the routes that take the key in the URL. */
export const keyPath = (key: Key) => `/_/b64/${toBase64(key)}`;

/** Those routes give the version only as the ETag. */
export const versionIn = (headers: Headers) => headers.get("ETag")?.replace(/^W\/|"/g, "") ?? "";

export class Transport {
  readonly settings: ResolvedSettings;
  readonly #merger: Merger;

  constructor(settings: Settings) {
    this.settings = resolveSettings(settings);
    this.#merger = new Merger(this.settings, (call) => this.#attempt(requestFor(call)));
  }

  get attempts(): number {
    return this.settings.attempts;
  }

  /** Runs an operation through its JSON form, where no gateway touches a key. */
  async call<Op extends Operation>(op: Op, { signal, ...fields }: Fields<Op> & Cancellable): Promise<Wire.Replies[Op]> {
    return (await this.post(op, toWire(fields), signal)).data;
  }

  /** Calls again with each reply's cursor, until a reply has none. */
  async *pages<Op extends Operation>(
    op: Op,
    fields: Fields<Op> & Cancellable & { cursor?: string },
  ): AsyncGenerator<Wire.Replies[Op], void> {
    let { cursor } = fields;
    do {
      const page = await this.call(op, { ...fields, cursor });
      yield page;
      ({ cursor } = page as { cursor?: string });
    } while (cursor);
  }

  /** As `call`, for fields that are already spelled for the wire. */
  post<Op extends Operation>(
    op: Op,
    wire: Record<string, unknown>,
    signal?: AbortSignal,
  ): Promise<Reply<Wire.Replies[Op]>> {
    const call = { op, json: stringifyFields(wire), effect: effectOf(op, wire), signal };
    if (this.#merger.takes(call, wire)) return this.#retry(call, () => this.#merger.attempt(call));
    const wait = wire.wait ? toSeconds("wait", wire.wait as Duration) : 0;
    return this.send({ ...requestFor(call), wait });
  }

  async send<Data>(request: Request): Promise<Reply<Data>> {
    const size = request.body?.length ?? 0;
    if (size > maxRequest) {
      throw new RingKVError("too_large", `the request is ${size} bytes, and the limit is ${maxRequest}`);
    }
    return this.#retry(request, () => this.#attempt(request));
  }

  /** Makes attempts until one succeeds, or the table of retries allows no more. */
  async #retry<Data>({ effect, signal }: Request | Call, attempt: () => Promise<Attempt>): Promise<Reply<Data>> {
    let inDoubt = false;
    for (let n = 1; ; n++) {
      signal?.throwIfAborted();
      const { data, error, headers, sharedPause } = await attempt();
      if (!error) return { data: data as Data, headers, inDoubt };
      signal?.throwIfAborted();
      if (n >= this.attempts || !maySendAgain(error, effect)) throw verdict(error, effect, inDoubt);
      inDoubt ||= error.code === "outcome_unknown";
      await (sharedPause ? unlessAborted(sharedPause(n), signal) : backOff(n, signal, retryAfterIn(headers)));
    }
  }

  /** Sends a request, and once more if there is another token for one that was refused. */
  async #attempt(request: Request): Promise<Attempt> {
    const { bearer } = this.settings;
    try {
      const token = await bearer.current("", request.signal);
      const first = await this.#sendWith(token, request);
      if (!hasCode(first.error, "unauthorized")) return first;
      const renewed = await bearer.current(token, request.signal);
      return renewed === token ? first : await this.#sendWith(renewed, request);
    } catch (error) {
      if (!(error instanceof RingKVError)) throw error;
      return { error, headers: new Headers() };
    }
  }

  /** Sends a request once. It does not throw. */
  async #sendWith(token: string, request: Request): Promise<Attempt> {
    try {
      await dropStaleConnections();
      return await within(this.settings.timeout + (request.wait ?? 0), request.signal, async (signal) => {
        const response = await this.#fetch(token, request, signal);
        return { ...readReply(response.status, await response.text(), request.effect), headers: response.headers };
      });
    } catch (cause) {
      return { error: networkError(cause), headers: new Headers() };
    }
  }

  #fetch(token: string, { method, path, body, ...request }: Request, signal: AbortSignal): Promise<Response> {
    const { url, fetch: send = fetch } = this.settings;
    signal.throwIfAborted();
    const headers = { ...request.headers };
    if (token) headers.Authorization = `Bearer ${token}`;
    // A gateway may rewrite a body that it takes for text.
    if (body) headers["Content-Type"] = "application/octet-stream";
    // Following a redirect would turn a POST into a GET.
    return send(url + path, {
      ...uncached(method),
      method,
      headers,
      body: body as BodyInit,
      redirect: "manual",
      signal,
    });
  }
}

function requestFor({ op, json, effect, signal }: Call): Request {
  return { method: "POST", path: `/_/${op}`, body: toBytes(json), effect, signal };
}

/** A reply with neither data nor a code is a gateway's, so its 404 must not pass for a missing key. */
function readReply(status: number, text: string, effect: Effect): Omit<Attempt, "headers"> {
  const body = parseOrEmpty(text) as Partial<Wire.Error> & { data?: unknown };
  if (status === 200 && body.data) return { data: body.data };
  if (status !== 200 && typeof body.code === "string" && typeof body.error === "string") {
    return { error: errorFrom(body as Wire.Error, status) };
  }
  const byStatus: Record<number, string> = {
    200: effect === "reads" ? "internal" : "outcome_unknown",
    413: "too_large",
    429: "throttled",
  };
  const foreign = byStatus[status] ?? (status >= 500 ? "outcome_unknown" : "invalid");
  return {
    isForeign: true,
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
