// JSON that keeps 64-bit integers. On its way through the platform's JSON, such an integer is a
// string that starts with a random mark.

import { RingKVError } from "./error.js";

const newMark = () => `bigint${Math.random().toString(36).slice(2)}:`;

const isOpaque = (field: object) =>
  ArrayBuffer.isView(field) || [ArrayBuffer, Blob, Map, Set, Promise].some((type) => field instanceof type);

/** Writes a bigint as a number, and refuses what JSON.stringify would turn into nothing, null or an empty object. */
export function stringify(value: unknown): string {
  let mark: string | undefined;
  const text = JSON.stringify(value, (name, field: unknown) => {
    if (typeof field === "number" && !Number.isFinite(field))
      throw new RingKVError("invalid", `${name || "the value"} is ${field}, which JSON cannot hold`);
    if (typeof field === "object" && field && isOpaque(field))
      throw new RingKVError(
        "invalid",
        `${name || "the value"} is of type ${field.constructor.name}, which JSON cannot hold`,
      );
    return typeof field === "bigint" ? `${(mark ??= newMark())}${field}` : field;
  }) as string | undefined;
  if (text === undefined)
    throw new RingKVError("invalid", `the value is of type ${typeof value}, which JSON cannot hold`);
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
}

/** Reads an integer as a bigint if a number would change its digits. */
export function parse(text: string): unknown {
  if (!/(^|[\s:,[])-?\d{16}/.test(text)) return JSON.parse(text);
  const mark = newMark();
  let inString = false;
  const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?[1-9]\d{15,}$/.test(token) && String(Number(token)) !== token ? `"${mark}${token}"` : token;
  });
  return JSON.parse(marked, (_, field: unknown) =>
    typeof field === "string" && field.startsWith(mark) ? BigInt(field.slice(mark.length)) : field,
  );
}
