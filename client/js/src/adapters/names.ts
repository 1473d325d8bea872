// The hosts of adapters take any string as a name, and the store takes 512 bytes of key.
//
// A name that fits is its own key. One that is too long, or that UTF-8 cannot hold, is stored under as much of its
// start as fits, the byte 0xFF, and its SHA-256. No text has that byte, so the two kinds never meet. The value under a
// hashed key begins with a line that holds the name as JSON, so that a listing can tell it.

import { isWellFormed, toBase64, toBytes, toText, type Key } from "../bytes.js";
import type { Entry } from "../entry.js";
import { maxKey } from "../limits.js";

const hashMark = 0xff;
const lineFeed = 0x0a;
/** What is left of a key beside the mark and the 43 characters of the hash. */
const maxStart = maxKey - 1 - 43;

export async function keyFor(prefix: string, name: string): Promise<Key> {
  const whole = prefix + name;
  if (isWellFormed(whole) && toBytes(whole).length <= maxKey) return whole;
  const hash = toBase64(await sha256(JSON.stringify(name)));
  return Uint8Array.of(...keyStart(prefix, name), hashMark, ...toBytes(hash));
}

/** The bytes that begin the key of every name that begins so. They never cut into the prefix. */
export function keyStart(prefix: string, start: string): Uint8Array {
  return new TextEncoder().encode(prefix + start).slice(0, Math.max(maxStart, toBytes(prefix).length));
}

export function isHashed(entry: Entry): boolean {
  return entry.keyBytes().includes(hashMark);
}

/** What to store for a value under the key that `keyFor` gave. */
export function valueFor(key: Key, name: string, value: Key): Key {
  if (typeof key === "string") return value;
  const line = toBytes(`${JSON.stringify(name)}\n`);
  const bytes = toBytes(value);
  const joined = new Uint8Array(line.length + bytes.length);
  joined.set(line);
  joined.set(bytes, line.length);
  return joined;
}

/** The host's value. A count has no line before it. */
export function valueOf(entry: Entry): Uint8Array {
  const bytes = entry.bytes();
  return isHashed(entry) ? bytes.slice(bytes.indexOf(lineFeed) + 1) : bytes;
}

/** The host's name. An entry under a hashed key must have its value. */
export function nameOf(entry: Entry, prefix: string): string {
  if (!isHashed(entry)) return entry.key.slice(prefix.length);
  const bytes = entry.bytes();
  return JSON.parse(toText(bytes.subarray(0, bytes.indexOf(lineFeed)), true)) as string;
}

/** Node 18 has no global crypto. The module's name is a variable so that bundlers for browsers leave it alone. */
const nodeCrypto = "node:crypto";

async function sha256(text: string): Promise<Uint8Array> {
  const { subtle } =
    globalThis.crypto ?? ((await import(/* webpackIgnore: true */ /* @vite-ignore */ nodeCrypto)) as Crypto);
  return new Uint8Array(await subtle.digest("SHA-256", new TextEncoder().encode(text)));
}
