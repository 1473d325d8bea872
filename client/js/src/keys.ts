import { batch, type Outcome } from "./batch.js";
import { eitherForm, toBytes, type Key } from "./bytes.js";
import { DecodedCounter, DecodedEntry, DecodedKey } from "./decode.js";
import type { Counter, Download, Entry, Keyed, Stored } from "./entry.js";
import { nullOn } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { parse } from "./json.js";
import { allowingLarge, fetched, streamed, touch, unlessLarge, type Found } from "./large.js";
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
import { put } from "./put.js";
import type { Settings } from "./settings.js";
import { backOff, toSeconds, type Duration } from "./time.js";
import { keyPath, Transport, versionIn, type Cancellable } from "./transport.js";
import { txn } from "./txn.js";
import { optionsObject } from "./wire.js";

export type WriteOptions = Cancellable & Idempotent;

export interface GetOptions extends Cancellable {
  /** Allows an answer this old. The entry then has no `type`, and `modified` is in whole seconds. */
  maxAge?: Duration;
  /** Reads the key as it was just after this revision of its journal. */
  revision?: number;
}

/** The operations on single keys and on groups of them. */
export class KeyOperations {
  protected readonly transport: Transport;

  constructor(settings: Settings = {}) {
    this.transport = new Transport(settings);
  }

  /**
   * Returns null if there is no such key. With `revision`, a key outside every journal throws `not_found`. A value
   * above `maxFetch` throws `large_value`.
   */
  async get(key: Key, options: GetOptions = {}): Promise<Entry | null> {
    const found = await this.#find(key, options);
    return found && fetched(this.transport, found, options);
  }

  /**
   * As `get`, but gives the value as a stream, whatever its size. A download that is cut goes on by itself. If by then
   * its URL has expired and the key has changed, the stream fails with `condition_failed`.
   */
  async download(key: Key, options: Omit<GetOptions, "maxAge"> = {}): Promise<Download | null> {
    const found = await this.#find(key, options);
    return found && streamed(this.transport, found, options);
  }

  async #find(key: Key, { maxAge, ...options }: GetOptions): Promise<Found | null> {
    const seconds = maxAge === undefined ? 0 : Math.floor(toSeconds("maxAge", maxAge));
    const mayBeOld = seconds > 0 && key.length > 0 && options.revision === undefined;
    const plain = mayBeOld
      ? this.#getAged(key, seconds, options.signal)
      : this.transport.call("get", { ...options, key });
    const reply = unlessLarge(plain, () => this.transport.call("get", { ...options, key, ...allowingLarge.get }));
    const wire = await nullOn("not_found", reply);
    // The store answers 404 for a missing journal too, which must not pass for a missing key.
    if (!wire && options.revision !== undefined) await this.transport.call("changes", { key, signal: options.signal });
    return wire;
  }

  async #getAged(key: Key, seconds: number, signal?: AbortSignal): Promise<Wire.Summary> {
    const request = {
      method: "GET",
      path: keyPath(key),
      headers: { "Cache-Control": `max-age=${seconds}` },
      effect: "reads",
      signal,
    } as const;
    const { data, headers } = await this.transport.send<Wire.Summary>(request);
    return {
      ...data,
      version: versionIn(headers),
      size: toBytes(eitherForm(data.value, data.value64) ?? "").length,
      modified: headers.get("Last-Modified") ?? "",
      expires: headers.get("KV-Expires") ?? undefined,
      meta: (parse(headers.get("KV-Meta") ?? "null") ?? undefined) as Wire.Summary["meta"],
    };
  }

  /**
   * Stores a string, bytes, a Blob or a stream as they are, and anything else as JSON.
   *
   * A Blob is streamed, and sent again after a failure. Its `type` is the default. A stream is a ReadableStream, a
   * stream of Node's, or any async iterable of bytes or text, and serves only one put. See the option `size`.
   * If an upload fails, the key has not changed. A second call that uploads under the same `idempotencyKey` throws
   * `idempotency_mismatch`, and writes nothing.
   *
   * What would not come back as it went in throws `invalid`, at any depth. Convert it, or give it a `toJSON`:
   * - a built-in object with no `toJSON`, such as a Map, a Set, an Error or a promise;
   * - bytes, a Blob or a stream inside JSON;
   * - an instance that has methods but no public field;
   * - NaN, Infinity, an invalid Date, a symbol, or a function in an array or a plain object;
   * - `undefined` as the whole value (inside one, it is left out of an object, and is null in an array);
   * - half of a surrogate pair in the key, or in a value that is a string.
   */
  async put(key: Key, value: unknown, options: PutFields & WriteOptions = {}): Promise<Stored> {
    return put(this.transport, { ...optionsObject(options, "{ ttl: 60 }"), key, value });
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

  /** Sets the expiry alone. A missing key throws `not_found`. The entry of a large value comes without it. */
  async touch(key: Key, options: { ttl: Duration } & Conditional & WriteOptions): Promise<Entry> {
    return new DecodedEntry(await touch(this.transport, { ...options, key }));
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

  /**
   * Runs the members in order, all or none. A get of a missing key gives null.
   *
   * Once it has committed, it does not fail for a large value that it cannot fetch: that entry comes without its value.
   * If it puts, gets or touches a large value, a second call under the same `idempotencyKey` throws
   * `idempotency_mismatch`, and writes nothing.
   */
  async txn<const Ops extends readonly Member[]>(ops: Ops, options: WriteOptions = {}) {
    return (await txn(this.transport, ops, options)) as {
      -readonly [I in keyof Ops]: Result<Ops[I]> | ("get" extends Ops[I]["op"] ? null : never);
    };
  }

  /**
   * Runs independent members, in as many requests as they need, and returns an outcome for each.
   *
   * The requests go in order, under the idempotency keys KEY, KEY#1 and so on. The call throws only if the first fails
   * as a whole. After a later one has, or a member has got a 5xx, the rest are not sent and get `unavailable`.
   * A get that does not fit the reply gets `too_large`.
   *
   * A get or touch that meets a large value is repeated alone. If a later member on its key could change or see its
   * result, it keeps the error `large_value`.
   */
  async batch<const Ops extends readonly Member[]>(ops: Ops, options: WriteOptions = {}) {
    return (await batch(this.transport, ops, options)) as { -readonly [I in keyof Ops]: Outcome<Ops[I]> };
  }
}
