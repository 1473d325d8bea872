// Sends a large body once. S3 needs its length first, and the watchdog needs its progress. Platforms differ in how
// they allow both.

import { dropStaleConnections, isNode, uncached } from "./platform.js";
import type { Watchdog } from "./signed.js";
import { bytesOf, isBlob, streamOf, type SizedStream } from "./source.js";
import { onAbort, unlessAborted } from "./time.js";

interface Upload {
  url: string;
  headers: Record<string, string>;
  /** It may be a stream only where `streamsBodies` says so. */
  body: Blob | SizedStream;
  fetch?: typeof fetch;
}

interface Answer {
  status: number;
  text: string;
}

/** The value could not be read, which is no fault of the network. The cause is the caller's to see. */
export class SourceFailure extends Error {}

/** A piece is small enough that a slow line takes one within the time-out. */
const pieceSize = 64 << 10;
/** In bytes a second. Where the platform tells no progress, a transfer that is slower counts as stalled. */
const slowestLine = 32 << 10;

/** Only Node's fetch sends a stream under a Content-Length. */
export const streamsBodies = isNode;

export async function sendBody(upload: Upload, watchdog: Watchdog): Promise<Answer> {
  await dropStaleConnections();
  watchdog.signal.throwIfAborted();
  const { body } = upload;
  if (!isBlob(body) || streamsBodies()) return sendStream(upload, watchdog);
  if (!upload.fetch && typeof XMLHttpRequest !== "undefined") return sendByXhr(upload, body, watchdog);
  watchdog.expectProgress(body.size / slowestLine);
  return sendByFetch(upload, { body, redirect: "manual" }, watchdog);
}

async function sendStream(upload: Upload, watchdog: Watchdog): Promise<Answer> {
  const { body } = upload;
  let failure: SourceFailure | undefined;
  async function* pieces() {
    try {
      for await (const bytes of bytesOf(isBlob(body) ? body : body.stream, body.size)) {
        for (let at = 0; at < bytes.length; at += pieceSize) {
          watchdog.signal.throwIfAborted();
          watchdog.expectProgress();
          yield new Uint8Array(bytes.subarray(at, at + pieceSize)); // a stream may use its buffer again
        }
      }
    } catch (cause) {
      if (!watchdog.signal.aborted) failure = new SourceFailure("the value could not be read", { cause });
      throw cause;
    }
  }
  const headers = new Headers(upload.headers);
  headers.set("Content-Length", String(body.size));
  // With a redirect or a window to allow for, fetch would keep a copy of all that it has sent.
  const options = { body: streamOf(pieces()), duplex: "half", redirect: "error", window: null } as const;
  watchdog.expectProgress();
  try {
    return await unlessAborted(sendByFetch(upload, { ...options, headers }, watchdog), watchdog.signal);
  } catch (error) {
    throw failure ?? error;
  }
}

async function sendByFetch(upload: Upload, options: RequestInit, { signal }: Watchdog): Promise<Answer> {
  const { url, fetch: send = fetch } = upload;
  const headers = withoutLength(upload.headers);
  const response = await send(url, { ...uncached("PUT"), method: "PUT", headers, ...options, signal });
  return { status: response.status, text: await response.text() };
}

/** In a browser, only XMLHttpRequest tells how far an upload has come. */
function sendByXhr({ url, headers }: Upload, body: Blob, watchdog: Watchdog): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    for (const [name, value] of withoutLength(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = () => watchdog.expectProgress();
    request.onload = () => resolve({ status: request.status, text: request.responseText });
    request.onerror = () => reject(new Error("the network failed, or CORS does not allow this page's origin"));
    request.onabort = () => reject(watchdog.signal.reason as Error);
    onAbort(watchdog.signal, () => request.abort());
    watchdog.expectProgress();
    request.send(body);
  });
}

/** The platform gives a Blob's length itself, and a browser lets nobody else. */
function withoutLength(headers: Record<string, string>): [string, string][] {
  return Object.entries(headers).filter(([name]) => name.toLowerCase() !== "content-length");
}
