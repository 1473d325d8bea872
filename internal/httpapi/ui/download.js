// Saves a value as a file.

import { findEntry } from "./api.js";
import { toArray, toPercents, toText } from "./bytes.js";
import { openDialog } from "./dialog.js";
import { button, el, row } from "./dom.js";
import { errorNotice } from "./errors.js";
import { isLarge, valueOf } from "./large.js";
import { fetchBlob } from "./transfer.js";

const DOWNLOAD_WAIT_MS = 60_000;

/**
 * A colon is as often part of a name as the end of a folder, so only a slash cuts.
 * The browser replaces what its system forbids in a name.
 * @param {Bytes} key
 */
function fileNameOf(key) {
  const name = key.split("/").findLast((part) => part !== "") ?? "value";
  return toText(name) ?? toPercents(name);
}

/**
 * @param {Bytes} key
 * @param {BlobPart} content
 */
function saveAsFile(key, content) {
  // Never the stored type: a blob has this page's origin, so a stored page could run there.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: fileNameOf(key) }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_WAIT_MS);
}

/**
 * A link to the signed URL would save a file that S3 names after its object, so the page fetches the bytes.
 * @param {Bytes} key
 * @param {Entry} seen
 */
async function fetchLarge(key, seen) {
  // The page may have been open for longer than its URL works.
  const stored = await findEntry(key);
  if (!stored?.url || stored.version !== seen.version) {
    throw new Error("The key has changed or gone since you opened it. Open it again.");
  }
  return fetchBlob(stored.url, stored.size);
}

/** @param {unknown} error */
function showFailure(error) {
  const wasCancelled = error instanceof DOMException && error.name === "AbortError";
  if (wasCancelled) return;
  const close = button("Close", () => dialog.close());
  const dialog = openDialog("Not downloaded", el("h2", {}, "Not downloaded"), errorNotice(error, null), row(close));
}

/**
 * @param {Bytes} key
 * @param {Entry} entry
 */
export function download(key, entry) {
  const value = valueOf(entry);
  if (isLarge(value)) {
    fetchLarge(key, entry).then((blob) => saveAsFile(key, blob), showFailure);
  } else {
    saveAsFile(key, toArray(value));
  }
}
