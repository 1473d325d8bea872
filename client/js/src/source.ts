// The values that are read bit by bit: a Blob, such as a file, and a stream.

import { toBytes, typeName, type Key } from "./bytes.js";
import { RingKVError } from "./error.js";
import { maxLargeValue } from "./limits.js";
import { unlessAborted } from "./time.js";

/** A stream of the web or of Node, or any other that gives bytes or text. */
export type Stream = ReadableStream<Key> | AsyncIterable<Key>;

export type Source = Blob | Stream;

/** A stream whose length the caller has given. It can be read only once. */
export interface SizedStream {
  stream: Stream;
  size: number;
}

export function isBlob(value: unknown): value is Blob {
  return ["Blob", "File"].includes(typeName(value));
}

export function isSource(value: unknown): value is Source {
  if (typeof value !== "object" || value === null) return false;
  return isBlob(value) || typeName(value) === "ReadableStream" || Symbol.asyncIterator in value;
}

/** Read again, a stream would give nothing or only its rest, and that would be stored. */
const usedStreams = new WeakSet<Stream>();

function firstUse(stream: Stream): Stream {
  if (usedStreams.has(stream)) throw new RingKVError("invalid", "this stream has been read already; open a new one");
  usedStreams.add(stream);
  return stream;
}

/** Yields a source's bytes, and fails before the last of them unless there are `size` in all. */
export async function* bytesOf(source: Source, size?: number): AsyncGenerator<Uint8Array, void> {
  let total = 0;
  let last: Uint8Array | undefined;
  for await (const chunk of chunksOf(isBlob(source) ? source.stream() : firstUse(source))) {
    const bytes = asBytes(chunk);
    if (!bytes.length) continue;
    total += bytes.length;
    if (size !== undefined && total > size) throw wrongSize("more", size);
    refusePastLimit(total);
    if (total === size) last = new Uint8Array(bytes);
    else yield bytes;
  }
  if (size !== undefined && total < size) throw wrongSize("fewer", size);
  if (last) yield last;
}

/** Reads a source to its end. A browser keeps a large Blob on disk, and other platforms in memory. */
export function gather(source: Source, { size, signal }: { size?: number; signal?: AbortSignal }): Promise<Blob> {
  const read = async () => {
    const parts: Blob[] = [];
    for await (const bytes of bytesOf(source, size)) {
      signal?.throwIfAborted();
      parts.push(new Blob([bytes as BlobPart])); // a copy, since a stream may use its buffer again
    }
    return new Blob(parts);
  };
  return unlessAborted(read(), signal);
}

export function refusePastLimit(size: number): void {
  if (size > maxLargeValue) {
    throw new RingKVError("too_large", `the value is larger than the limit of 1 GiB (${maxLargeValue} bytes)`);
  }
}

/** Not every browser can iterate over a ReadableStream. */
export async function* chunksOf<T>(stream: ReadableStream<T> | AsyncIterable<T>): AsyncGenerator<T, void> {
  if (!("getReader" in stream)) {
    yield* stream;
    return;
  }
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => undefined); // a stream that has failed says so again
  }
}

export function streamOf(chunks: AsyncGenerator<Uint8Array, void>, onCancel?: () => void): ReadableStream<Uint8Array> {
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    async cancel() {
      onCancel?.();
      await chunks.return();
    },
  };
  // Nothing is read until somebody asks.
  return new ReadableStream(source, { highWaterMark: 0 });
}

function asBytes(chunk: unknown): Uint8Array {
  if (typeof chunk === "string") return toBytes(chunk);
  if (ArrayBuffer.isView(chunk)) return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw new RingKVError("invalid", `a stream must give bytes or text, and this one gave a ${typeName(chunk)}`);
}

function wrongSize(comparison: "more" | "fewer", size: number): RingKVError {
  return new RingKVError("invalid", `the value has ${comparison} bytes than its size of ${size}; nothing was stored`);
}
