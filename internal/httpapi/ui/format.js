// Sizes and counts, in words, and sizes as people type them.

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const BYTES_IN_UNIT = new Map(
  Object.entries({ "": 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 }),
);

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.floor(Math.log2(bytes) / 10);
  return `${(bytes / 1024 ** power).toFixed(1)} ${SIZE_UNITS[power]}`;
}

/**
 * Reads a size such as "8192", "100 MB" or "1.5GiB".
 * @param {HTMLInputElement} box
 * @returns {number | undefined} bytes, unless the box is empty
 */
export function readSize(box) {
  const text = box.value.trim().toLowerCase();
  if (text === "") return undefined;
  const [, count, unit] = /^(\d*\.?\d+)\s*([a-z]*)$/.exec(text) ?? [];
  const bytes = Math.round(Number(count) * (BYTES_IN_UNIT.get(unit) ?? NaN));
  if (bytes > 0) return bytes;
  throw new Error(`${box.labels?.[0].textContent} must be a size such as 8192, 64 KiB or 100 MB.`);
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
