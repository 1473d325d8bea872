// Brings a put's value to where the put can name it: a large one to a signed URL, and any other into memory.

import { isLongerThan, toBytes, type Key } from "./bytes.js";
import { hasCode, RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { maxValue } from "./limits.js";
import type { Conditional } from "./members.js";
import { brokenOff, refusal, resolve, Watchdog } from "./signed.js";
import { gather, isBlob, isSource, refusePastLimit, type SizedStream, type Source } from "./source.js";
import { backOff } from "./time.js";
import type { Cancellable, Transport } from "./transport.js";
import { SourceFailure, sendBody, streamsBodies } from "./upload-body.js";

/** Whether a value has to be staged before a request can carry it, or its upload's id. */
export function needsStaging(value: Key | Source): boolean {
  return isSource(value) || isLongerThan(maxValue, value);
}

interface Staging extends Conditional, Cancellable {
  key: Key;
  value: Key | Source;
  size?: number;
}

/** Returns the field of the put that holds the value, or stands for it. `if` is checked before a transfer. */
export async function stage(transport: Transport, put: Staging): Promise<{ value: Key } | { upload: string }> {
  const { key, signal } = put;
  signal?.throwIfAborted();
  const body = await bodyOf(put);
  if (isBlob(body) && body.size <= maxValue) return { value: new Uint8Array(await body.arrayBuffer()) };
  refusePastLimit(body.size);
  // A put that is refused leaves its upload unfinished, and a caller may have only so many of those.
  if (put.if !== undefined) await transport.call("check", { key, if: put.if, signal });
  const target = await transport.call("upload", { key, size: body.size, signal });
  await transfer(transport, target, body, signal);
  return { upload: target.upload };
}

async function bodyOf({ value, size, signal }: Staging): Promise<Blob | SizedStream> {
  if (!isSource(value)) return new Blob([toBytes(value) as BlobPart]);
  if (isBlob(value)) return value;
  if (size === undefined) return gather(value, { signal });
  if (!Number.isSafeInteger(size) || size < 0) throw new RingKVError("invalid", "size must be a number of bytes");
  refusePastLimit(size);
  return size > maxValue && streamsBodies() ? { stream: value, size } : gather(value, { size, signal });
}

async function transfer(
  { settings }: Transport,
  target: Wire.UploadTarget,
  body: Blob | SizedStream,
  signal?: AbortSignal,
): Promise<void> {
  const request = { url: resolve(settings, target.url), headers: target.headers, body, fetch: settings.fetch };
  const attempts = isBlob(body) ? settings.attempts : 1;
  for (let n = 1; ; n++) {
    const watchdog = new Watchdog(settings.timeout, signal);
    let error: RingKVError;
    try {
      const { status, text } = await sendBody(request, watchdog);
      if (status === 200 || hasItsBytes(status, text)) return;
      error = refusal(status, text);
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof SourceFailure) throw cause.cause;
      error = brokenOff(cause);
    } finally {
      watchdog.end();
    }
    if (n >= attempts || !hasCode(error, "unavailable")) throw error;
    await backOff(n, signal);
  }
}

/** The URL takes bytes once, so this is how S3 and the store answer after an attempt whose reply was lost. */
function hasItsBytes(status: number, text: string): boolean {
  return status === 412 || (status === 409 && text.includes('"exists"'));
}
