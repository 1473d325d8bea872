// Moves the bytes of a large value to or from a signed URL, under a dialog that shows the progress and can cancel.
//
// The URL is the only credential, so the token never goes with it. XMLHttpRequest is used because
// fetch tells nothing of an upload's progress.

import { openDialog } from "./dialog.js";
import { button, el, fill, muted, row } from "./dom.js";
import { size } from "./format.js";

const CORS_HINT = "If this keeps happening, check that the bucket's CORS rules allow this page's origin.";

/**
 * Returns the address at which this page reaches a signed URL. One that starts with a slash is under the store's own.
 * @param {string} url
 */
export function addressOf(url) {
  return new URL(url.startsWith("/") ? "../.." + url : url, location.href).href;
}

/**
 * @param {string} title
 * @param {number} total in bytes
 * @param {() => void} cancel
 */
function progressDialog(title, total, cancel) {
  const bar = el("progress", { max: total, value: 0, ariaLabel: title });
  const figures = muted();
  const dialog = openDialog(title, el("h2", {}, title), bar, figures, row(button("Cancel", cancel)));
  dialog.addEventListener("cancel", cancel);

  /** @param {{loaded: number}} event */
  function advance({ loaded }) {
    bar.value = loaded;
    fill(figures, `${size(loaded)} of ${size(total)}`);
  }
  advance({ loaded: 0 });
  return { advance, close: () => dialog.close("done") };
}

/**
 * Returns why a request that has ended did not succeed.
 * @param {XMLHttpRequest} request
 * @param {string} url
 */
async function faultOf(request, url) {
  if (request.status === 0) return "The transfer broke off. " + (url.startsWith("/") ? "Try again." : CORS_HINT);
  // The store answers in JSON, and S3 in XML.
  const found = /"error":"([^"]*)"|<Message>([^<]*)</.exec(await request.response.text());
  const cause = found ? `: ${found[1] ?? found[2]}` : ".";
  return `The transfer was refused with ${request.status}${cause}`;
}

/**
 * Returns the reply's body. It throws an AbortError if the person cancels.
 * @param {{url: string, headers?: Record<string, string>}} target
 * @param {number} total the size of the value
 * @param {Blob} [body] makes it an upload
 * @returns {Promise<Blob>}
 */
async function transfer({ url, headers = {} }, total, body) {
  const request = new XMLHttpRequest();
  request.open(body ? "PUT" : "GET", addressOf(url));
  request.responseType = "blob";
  for (const [name, text] of Object.entries(headers)) {
    // A browser sets this one itself.
    if (name.toLowerCase() !== "content-length") request.setRequestHeader(name, text);
  }

  const progress = progressDialog(body ? "Uploading" : "Downloading", total, () => request.abort());
  (body ? request.upload : request).onprogress = progress.advance;
  await new Promise((resolve, reject) => {
    request.onabort = () => reject(new DOMException("The transfer was cancelled.", "AbortError"));
    request.onloadend = resolve;
    request.send(body);
  }).finally(progress.close);

  if (request.status !== 200) throw new Error(await faultOf(request, url));
  return request.response;
}

/**
 * @param {Replies["upload"]} target
 * @param {File} file
 */
export async function sendFile(target, file) {
  // A slice has no type. The put gives the value one.
  await transfer(target, file.size, file.slice());
}

/**
 * Returns the bytes in a blob, which a browser can keep on disk.
 * @param {string} url
 * @param {number} total the size of the value
 */
export async function fetchBlob(url, total) {
  const blob = await transfer({ url }, total);
  if (blob.size !== total) throw new Error(`The transfer ended after ${size(blob.size)} of ${size(total)}. Try again.`);
  return blob;
}
