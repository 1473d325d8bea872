// JSON that keeps 64-bit integers. On its way through the platform's JSON, such an integer is a
// string that starts with a random mark.

import { typeName } from "./bytes.js";
import { RingKVError } from "./error.js";

const newMark = () => `bigint${Math.random().toString(36).slice(2)}:`;

/** Writes a bigint as a number, and refuses what JSON.stringify would quietly drop, or turn into null or {}. */
export function stringify(value: unknown): string {
  let mark: string | undefined;
  function replace(this: Record<string, unknown>, name: string, field: unknown): unknown {
    const loss = whatJsonLoses(field, this, name);
    if (loss) throw new RingKVError("invalid", `${name || "the value"} is ${loss}, which JSON cannot hold`);
    if (typeof field !== "bigint") return field;
    mark ??= newMark();
    return `${mark}${field}`;
  }
  const text = JSON.stringify(value, replace) as string | undefined;
  if (text === undefined) throw new RingKVError("invalid", "the value is undefined, which JSON cannot hold");
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
}

/** As `stringify`, for a request's fields. Most are all text, which needs no check and takes a third of the time. */
export function stringifyFields(fields: Record<string, unknown>): string {
  const isText = (field: unknown) => typeof field === "string" || field === undefined;
  return Object.values(fields).every(isText) ? JSON.stringify(fields) : stringify(fields);
}

/** Describes `holder[name]` if JSON would lose it. `field` is what its toJSON has made of it. */
function whatJsonLoses(field: unknown, holder: Record<string, unknown>, name: string): string | undefined {
  if (field === null) return typeName(holder[name]) === "Date" ? "an invalid Date" : undefined;
  switch (typeof field) {
    case "number":
      return Number.isFinite(field) ? undefined : String(field);
    case "symbol":
      return "a symbol";
    case "function":
      // On an instance of a class it is a method, and no data.
      return isPlain(holder) ? "a function" : undefined;
    case "object":
      return isPlain(field) || showsItsContent(field)
        ? undefined
        : `of type ${field.constructor?.name || typeName(field)}`;
    default:
      return undefined;
  }
}

/** Whether this is an array or an object of no class. Under Jest there is more than one Object.prototype. */
function isPlain(object: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(object);
  return Array.isArray(object) || !prototype || !Object.getPrototypeOf(prototype);
}

/** Whether what an instance holds is in its enumerable fields, which are all that JSON writes. */
function showsItsContent(instance: object): boolean {
  const type = typeName(instance);
  if (type === "String" || type === "Boolean") return true;
  if (type === "Number") return Number.isFinite(instance.valueOf());
  const isBuiltIn = type !== "Object" && type in globalThis;
  const isStream = Symbol.asyncIterator in instance;
  if (isBuiltIn || isStream) return false;
  if (Object.keys(instance).length > 0) return true;
  // With no field, it is either an empty record, or has private state behind its methods.
  const members = Reflect.ownKeys(Object.getPrototypeOf(instance) as object);
  return type === "Object" && members.every((member) => member === "constructor");
}

/** Reads an integer as a bigint if a number would change its digits. */
export function parse(text: string): unknown {
  if (!/(^|[\s:,[])-?\d{16}/.test(text)) return JSON.parse(text);
  const mark = newMark();
  let inString = false;
  const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    const isRounded = !inString && /^-?[1-9]\d{15,}$/.test(token) && String(Number(token)) !== token;
    return isRounded ? `"${mark}${token}"` : token;
  });
  return JSON.parse(marked, (_, field: unknown) =>
    typeof field === "string" && field.startsWith(mark) ? BigInt(field.slice(mark.length)) : field,
  );
}
