import { batch, type Outcome } from "./batch.js";
import { eitherForm, toBase64, toBytes, type Key } from "./bytes.js";
import { DecodedCounter, DecodedEntry, DecodedKey, DecodedStored, type WireEntry } from "./decode.js";
import type { Counter, Entry, Keyed, Stored } from "./entry.js";
import { hasCode, nullOn, RingKVError } from "./error.js";
import { parse, stringify } from "./json.js";
import { largeValue } from "./limits.js";
import { memberToWire, resultFrom } from "./members.js";
import type {
  Condition,
  Conditional,
  Idempotent,
  IncrFields,
  Member,
  PatchFields,
  PutFields,
  Result,
} from "./members.js";
import { backOff, toSeconds, type Duration } from "./time.js";
import { Transport, type Cancellable, type Settings } from "./transport.js";
import { effectOf, optionsObject, toValue, toWire } from "./wire.js";

export type WriteOptions = Cancellable & Idempotent;

export interface GetOptions extends Cancellable {
  /** Allows an answer this old. The entry then has no `type`, and `modified` is in whole seconds. */
  maxAge?: Duration;
  /** Reads the key as it was just after this revision of its journal. */
  revision?: number;
}

export interface Allowance {
  allowed: boolean;
  /** How many more calls this window admits. */
  remaining: number;
  /** When the window ends; the last Date there is, if it never does. */
  resetAt: Date;
}

const keyPath = (key: Key) => `/_/b64/${toBase64(key)}`;
const versionIn = (headers: Headers) => headers.get("ETag")?.replace(/^W\/|"/g, "") ?? "";

/** The operations on single keys and on groups of them. */
export class KeyOperations {
  protected readonly transport: Transport;

  constructor(settings: Settings = {}) {
    this.transport = new Transport(settings);
  }

  /** Returns null if there is no such key. With `revision`, a key outside every journal throws `not_found`. */
  async get(key: Key, { maxAge = 0, ...options }: GetOptions = {}): Promise<Entry | null> {
    const seconds = Math.floor(toSeconds("maxAge", maxAge));
    const reply =
      seconds && key.length && options.revision === undefined
        ? this.#getAged(key, seconds, options.signal)
        : this.transport.call<WireEntry>("get", { ...options, key });
    const wire = await nullOn("not_found", reply);
    // The store answers 404 for a missing journal too, which must not pass for a missing key.
    if (!wire && options.revision !== undefined) await this.transport.call("changes", { key, signal: options.signal });
    return wire && new DecodedEntry(wire);
  }

  async #getAged(key: Key, seconds: number, signal?: AbortSignal): Promise<WireEntry> {
    const request = {
      method: "GET",
      path: keyPath(key),
      headers: { "Cache-Control": `max-age=${seconds}` },
      effect: "reads",
      signal,
    } as const;
    const { data, headers } = await this.transport.send<WireEntry>(request);
    return {
      ...data,
      version: versionIn(headers),
      size: toBytes(eitherForm(data.value, data.value64) ?? "").length,
      modified: headers.get("Last-Modified") ?? "",
      expires: headers.get("KV-Expires") ?? undefined,
      meta: (parse(headers.get("KV-Meta") ?? "null") ?? undefined) as WireEntry["meta"],
    };
  }

  /** Stores a string or bytes as they are, and anything else as JSON. */
  async put(key: Key, value: unknown, options: PutFields & WriteOptions = {}): Promise<Stored> {
    const { signal, ...given } = optionsObject(options, "{ ttl: 60 }");
    const fields = { ...given, key, ...toValue(value, options.type) };
    const body = toBytes(fields.value);
    if (body.length <= largeValue) return new DecodedStored(await this.transport.call("put", { ...fields, signal }));
    const rest = toWire({ ...fields, op: "put", value: "" });
    const { data, headers } = await this.transport.send<WireEntry>({
      method: "PUT",
      path: keyPath(key),
      headers: { "KV-Fields": toBase64(stringify(rest)) },
      body,
      effect: effectOf("put", rest),
      signal,
    });
    return new DecodedStored({ ...data, version: versionIn(headers) });
  }

  /** Removes a key, whether or not it exists. */
  async delete(key: Key, options: Conditional & WriteOptions = {}): Promise<Keyed> {
    return new DecodedKey(await this.transport.call("delete", { ...options, key }));
  }

  /** Adds `by`, or 1, to a count. A missing key counts from 0. */
  async incr(key: Key, options: IncrFields & WriteOptions = {}): Promise<Counter> {
    return new DecodedCounter(await this.transport.call("incr", { ...optionsObject(options, "{ by: 5 }"), key }));
  }

  /** Changes part of a JSON object, atomically. */
  async patch(key: Key, options: PatchFields & WriteOptions): Promise<Entry> {
    return new DecodedEntry(await this.transport.call("patch", { ...options, key }));
  }

  /** Sets the expiry alone. A missing key throws `not_found`. */
  async touch(key: Key, options: { ttl: Duration } & Conditional & WriteOptions): Promise<Entry> {
    return new DecodedEntry(await this.transport.call("touch", { ...options, key }));
  }

  /** Throws `condition_failed` unless the condition holds. */
  async check(key: Key, options: { if: Condition } & Cancellable): Promise<Keyed> {
    return new DecodedKey(await this.transport.call("check", { ...options, key }));
  }

  /**
   * Replaces a value with what `change` makes of its entry, and again if another writer came between. Expiry, type
   * and meta stay.
   */
  async update(key: Key, change: (current: Entry | null) => unknown, { signal }: Cancellable = {}): Promise<Stored> {
    for (let n = 1; ; n++) {
      const current = await this.get(key, { signal });
      const value = await change(current);
      const kept = current
        ? { if: current.version, ttl: "keep", type: current.type, meta: current.meta }
        : { if: "absent" };
      const stored = await nullOn("condition_failed", this.put(key, value, { ...kept, signal }));
      if (stored) return stored;
      await backOff(Math.min(n, 3), signal);
    }
  }

  /** Runs the members in order, all or none. A get of a missing key gives null. */
  async txn<const Ops extends readonly Member[]>(ops: Ops, options: WriteOptions = {}) {
    const { results } = await this.transport.call<{ results: (WireEntry | null)[] }>("txn", {
      ...options,
      ops: ops.map(memberToWire),
    });
    return ops.map(({ op }, place) => results[place] && resultFrom(op, results[place])) as {
      -readonly [I in keyof Ops]: Result<Ops[I]> | ("get" extends Ops[I]["op"] ? null : never);
    };
  }

  /** Runs independent members, in as many requests as they need, and returns an outcome for each. */
  async batch<const Ops extends readonly Member[]>(ops: Ops, options: WriteOptions = {}) {
    return (await batch(this.transport, ops, options)) as { -readonly [I in keyof Ops]: Outcome<Ops[I]> };
  }

  /** Admits `max` calls in each window, which the first of them opens. It is one request. */
  async limit(
    key: Key,
    { max, window, ...options }: { max: number; window: Duration } & WriteOptions,
  ): Promise<Allowance> {
    const resetAt = (entry?: Entry) => entry?.expires ?? new Date(8.64e15);
    // Without these, the incr would admit everyone, or never open another window.
    if (!Number.isInteger(max) || !window)
      throw new RingKVError("invalid", "limit needs a whole number as max, and a window");
    try {
      const counter = await this.incr(key, { ...options, max, ttl: window });
      return { allowed: true, remaining: max - Number(counter.count), resetAt: resetAt(counter) };
    } catch (error) {
      if (!hasCode(error, "out_of_range")) throw error;
      return { allowed: false, remaining: 0, resetAt: resetAt(error.current) };
    }
  }
}
