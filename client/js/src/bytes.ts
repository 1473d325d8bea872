import { RingKVError } from "./error.js";

/** Text, which is stored as UTF-8, or any bytes. */
export type Key = string | Uint8Array;

/** The name of a value's built-in type, such as "Map". Unlike instanceof, it knows another realm's, as under Jest. */
export function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isWellFormed(text: string): boolean {
  return !/\p{Surrogate}/u.test(text);
}

/** Refuses half a surrogate pair, which UTF-8 cannot hold and an encoder would replace in silence. */
export function wellFormed(text: string): string {
  if (!isWellFormed(text)) {
    throw new RingKVError("invalid", "a string holds half a surrogate pair; pass such data as a Uint8Array");
  }
  return text;
}

export function toBytes(data: Key): Uint8Array {
  return typeof data === "string" ? new TextEncoder().encode(wellFormed(data)) : data;
}

/** Encodes a text only if it must: a UTF-16 unit takes up to three bytes. */
export function isLongerThan(bytes: number, data: Key): boolean {
  return data.length > bytes / 3 && toBytes(data).length > bytes;
}

/** Keeps a byte order mark. Bytes that are not UTF-8 throw if `fatal`, and otherwise become U+FFFD. */
export function toText(data: Key, fatal: boolean): string {
  return typeof data === "string" ? data : new TextDecoder("utf-8", { fatal, ignoreBOM: true }).decode(data);
}

/** In the URL alphabet with no padding, which serves in a path, a header and a field. */
export function toBase64(data: Key): string {
  const bytes = toBytes(data);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    // Spreading the bytes would take several times as long.
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + 8192)) as string;
  }
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Returns a reply's list of keys from whichever form is there: each as text, or as bytes if it is not UTF-8. */
export function keysOf(texts: string[] = [], base64?: string[]): Key[] {
  const textOrBytes = (bytes: Uint8Array) => {
    const text = toText(bytes, false);
    return toBase64(text) === toBase64(bytes) ? text : bytes;
  };
  return base64?.map(fromBase64).map(textOrBytes) ?? texts;
}

/** Returns a field of a reply from whichever of its two forms is there. */
export function eitherForm(text: string | undefined, base64: string | undefined): Key | undefined {
  return base64 === undefined ? text : fromBase64(base64);
}
