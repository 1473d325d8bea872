// A value above 4 MiB is large. The store's replies leave its bytes out, and the page never holds them as text.
// In their place stands a `LargeValue`, which is no string, so that nothing can take it for an empty value.

import { bytesOf } from "./bytes.js";

export const MOST_SMALL_BYTES = 4 * 1024 * 1024;

/**
 * @param {Value | undefined} value
 * @returns {value is LargeValue}
 */
export function isLarge(value) {
  return typeof value === "object";
}

/**
 * @param {Entry} entry
 * @returns {Value}
 */
export function valueOf(entry) {
  if (entry.size > MOST_SMALL_BYTES) return { size: entry.size, version: entry.version };
  return bytesOf(entry, "value");
}

/** @param {Value} value */
export function sizeOf(value) {
  return isLarge(value) ? value.size : value.length;
}
