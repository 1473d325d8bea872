// Keys and values are any bytes. The console holds them as strings with one character for each byte,
// the type `Bytes`, which compare and slice as the store's keys do, and which `btoa` takes.

// A function takes only so many arguments.
const CHUNK_BYTES = 8192;
const HEX_ROW_BYTES = 16;

/**
 * @param {Uint8Array} array
 * @returns {Bytes}
 */
export function fromArray(array) {
  let bytes = "";
  for (let start = 0; start < array.length; start += CHUNK_BYTES) {
    bytes += String.fromCharCode(...array.subarray(start, start + CHUNK_BYTES));
  }
  return bytes;
}

/** @param {Bytes} bytes */
export function toArray(bytes) {
  return new Uint8Array(bytes.length).map((_, i) => bytes.charCodeAt(i));
}

/** @param {string} text */
export function fromText(text) {
  return fromArray(new TextEncoder().encode(text));
}

/**
 * @param {Bytes} bytes
 * @returns {string | null} null if they are not UTF-8
 */
export function toText(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(toArray(bytes));
  } catch {
    return null;
  }
}

/**
 * Reads a key, a value or a prefix of a reply, which comes as `name64` if it is not UTF-8.
 * @param {object} reply
 * @param {string} name
 * @returns {Bytes}
 */
export function bytesOf(reply, name) {
  const fields = /** @type {Record<string, string | undefined>} */ (reply);
  const encoded = fields[name + "64"];
  return encoded === undefined ? fromText(fields[name] ?? "") : atob(encoded);
}

/**
 * Reads a list of keys likewise.
 * @param {object} reply
 * @param {string} name
 * @returns {Bytes[]}
 */
export function bytesListOf(reply, name) {
  const lists = /** @type {Record<string, string[] | undefined>} */ (reply);
  return lists[name + "64"]?.map(atob) ?? lists[name]?.map(fromText) ?? [];
}

/** @param {Bytes} bytes */
export function toBase64URL(bytes) {
  return btoa(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {string} character */
export function toHex(character) {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(2, "0");
}

/**
 * @param {string} digits
 * @returns {Bytes} one byte
 */
export function fromHex(digits) {
  return String.fromCharCode(parseInt(digits, 16));
}

/** @param {Bytes} bytes */
export function toPercents(bytes) {
  return bytes.replace(/[^\w.~:/-]/g, (byte) => "%" + toHex(byte).toUpperCase());
}

/**
 * @param {string} text
 * @returns {Bytes}
 */
export function fromPercents(text) {
  return fromText(text).replace(/%([\da-f]{2})/gi, (_, digits) => fromHex(digits));
}

/**
 * @param {Bytes} prefix
 * @returns {Bytes} the first key after all that start with it, or "" if there is none
 */
export function prefixEnd(prefix) {
  const stem = prefix.replace(/\xff+$/, "");
  if (stem === "") return "";
  const lastByte = stem.charCodeAt(stem.length - 1);
  return stem.slice(0, -1) + String.fromCharCode(lastByte + 1);
}

/**
 * Returns rows of an offset, the bytes in hex, and those of them that are printable.
 * @param {Bytes} bytes
 */
export function hexDump(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += HEX_ROW_BYTES) {
    const row = bytes.slice(start, start + HEX_ROW_BYTES);
    const offset = start.toString(16).padStart(6, "0");
    const codes = Array.from(row, toHex).join(" ");
    const printable = row.replace(/[^ -~]/g, ".");
    lines.push(`${offset}  ${codes.padEnd(3 * HEX_ROW_BYTES - 1)}  ${printable}`);
  }
  return lines.join("\n");
}
