// Requests that may meet a large value. Each goes in its plain form first, which every release of the store knows.
// Only after `large_value` does it go again, and ask for a URL in place of the value, or for no value.

import { eitherForm } from "./bytes.js";
import { DecodedEntry } from "./decode.js";
import { download } from "./download.js";
import type { Download, Entry } from "./entry.js";
import { hasCode, nullOn, RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { streamOf } from "./source.js";
import { onAbort } from "./time.js";
import type { Cancellable, Transport } from "./transport.js";
import type { Fields } from "./wire.js";

/** How an entry was read. */
export interface Reading extends Cancellable {
  revision?: number;
}

/** An entry in a reply, which has a `url` if its value is large. */
export type Found = Wire.Summary & { url?: string };

export async function unlessLarge<T>(plain: Promise<T>, otherwise: () => Promise<T>): Promise<T> {
  try {
    return await plain;
  } catch (error) {
    if (!hasCode(error, "large_value")) throw error;
    return otherwise();
  }
}

/** What an operation that replies with a value needs in order to meet a large one. */
export const allowingLarge = { get: { urls: true }, list: { urls: true }, touch: { values: false } };

export function callAllowingLarge<Op extends keyof typeof allowingLarge>(
  transport: Transport,
  op: Op,
  fields: Fields<Op> & Cancellable,
): Promise<Wire.Replies[Op]> {
  return unlessLarge(transport.call(op, fields), () => transport.call(op, { ...fields, ...allowingLarge[op] }));
}

/** A touch of a large value leaves the receipt of its second form, which a caller's repeat has to match. */
export async function touch(transport: Transport, fields: Fields<"touch"> & Cancellable): Promise<Wire.Entry> {
  try {
    return await callAllowingLarge(transport, "touch", fields);
  } catch (error) {
    if (!hasCode(error, "idempotency_mismatch")) throw error;
    // A release refuses that form as invalid.
    const repeat = await nullOn("invalid", transport.call("touch", { ...fields, ...allowingLarge.touch }));
    if (!repeat) throw error;
    return repeat;
  }
}

/** Returns the entry with its value, which it fetches if it is large. */
export async function fetched(transport: Transport, found: Found, reading: Reading): Promise<Entry> {
  if (!found.url) return new DecodedEntry(found);
  const { maxFetch } = transport.settings;
  if (found.size > maxFetch) {
    const key = JSON.stringify(new DecodedEntry(found).key);
    const message = `the value of ${key} is ${found.size} bytes, and maxFetch is ${maxFetch}`;
    throw new RingKVError("large_value", `${message}; stream it with download, or raise maxFetch`);
  }
  const value = new Uint8Array(found.size);
  let at = 0;
  for await (const bytes of valueOf(transport, found, reading)) {
    value.set(bytes, at);
    at += bytes.length;
  }
  return new DecodedEntry(found, value);
}

/** As `fetched`, but reads the key again if it has changed while its URL expired. Null means that it is gone. */
export async function fetchedOrLater(transport: Transport, found: Found, reading: Reading): Promise<Entry | null> {
  const entry = await nullOn("condition_failed", fetched(transport, found, reading));
  if (entry) return entry;
  const later = await findAgain(transport, found, reading);
  return later && fetched(transport, later, reading);
}

/** Returns the entry with its value as a stream, which sends no request until it is read. */
export function streamed(transport: Transport, found: Found, reading: Reading): Download {
  const cancelling = new AbortController();
  async function* chunks() {
    const unlisten = onAbort(reading.signal, () => cancelling.abort(reading.signal?.reason));
    try {
      yield* valueOf(transport, found, { ...reading, signal: cancelling.signal });
    } finally {
      unlisten();
    }
  }
  return Object.assign(new DecodedEntry(found), { body: streamOf(chunks(), () => cancelling.abort()) });
}

async function* valueOf(transport: Transport, found: Found, reading: Reading): AsyncGenerator<Uint8Array, void> {
  const { url, size, version } = found;
  if (!url) {
    yield new DecodedEntry(found).bytes();
    return;
  }
  const renew = async () => {
    const later = await findAgain(transport, found, reading);
    if (later?.url && later.version === version) return later.url;
    throw new RingKVError("condition_failed", "the value's URL has expired, and the key has changed meanwhile");
  };
  yield* download(transport.settings, { url, size, renew, signal: reading.signal });
}

function findAgain(transport: Transport, found: Found, { revision, signal }: Reading): Promise<Found | null> {
  const key = eitherForm(found.key, found.key64);
  return nullOn("not_found", transport.call("get", { key, revision, signal, ...allowingLarge.get }));
}
