// The spelling of fields. Callers write camelCase, bytes and Dates; the API has snake_case, `64`
// forms and RFC 3339. A field that the client does not know is passed on, and the server names it.

import { fromBase64, toBase64, typeName, wellFormed, type Key } from "./bytes.js";
import { RingKVError } from "./error.js";
import { effects } from "./generated/effects.js";
import type * as Wire from "./generated/wire.js";
import { stringify } from "./json.js";
import { isBlob, isSource, type Source } from "./source.js";

/** What sending a request twice could do. */
export type Effect = "reads" | "writes once" | "writes";

export type Operation = keyof Wire.Replies;

type CamelCase<Name> = Name extends `${infer First}_${infer Rest}` ? `${First}${Capitalize<CamelCase<Rest>>}` : Name;

/** An operation's fields as callers name them. Their values are checked by each method's own types. */
export type Fields<Op extends Operation> = { [Name in keyof Wire.Requests[Op] as CamelCase<Name>]: unknown };

/** The fields of replies that hold a time, as callers name them. */
const times = ["created", "expires", "graceUntil"] as const;

/** What `fromWire` makes of a flat reply. */
export type FromWire<Data> = {
  [Name in keyof Data as Name extends `${string}64` ? never : CamelCase<Name>]: `${Name & string}64` extends keyof Data
    ? Key
    : CamelCase<Name> extends (typeof times)[number]
      ? Date
      : Data[Name];
};

/** A name that the table lacks, which the server will refuse, counts as a write. */
export function effectOf(op: string, wire: Record<string, unknown>): Effect {
  const { effect, readsWith } = effects[op] ?? { effect: "writes" };
  const members = effect === "as its members" ? (wire.ops as { op: string }[] | undefined) : undefined;
  const membersOnlyRead = members?.every((member) => effects[member.op]?.effect === "reads");
  if (effect === "reads" || membersOnlyRead || readsWith?.some((name) => wire[name])) return "reads";
  return effect === "writes once" || wire.idempotency_key ? "writes once" : "writes";
}

/** The fields that hold a 64-bit integer. */
const amounts = ["by", "min", "max"];

export function toWire(fields: object): Record<string, unknown> {
  const wire: Record<string, unknown> = {};
  for (const camel of Object.keys(fields)) {
    const field = (fields as Record<string, unknown>)[camel];
    const name = toSnakeCase(camel);
    if (amounts.includes(name)) refuseRounded(name, field);
    if (name === "add") for (const [path, amount] of Object.entries(field ?? {})) refuseRounded(path, amount);
    if (typeof field === "string") wire[name] = wellFormed(field);
    else if (typeName(field) === "Uint8Array") wire[`${name}64`] = toBase64(field as Uint8Array);
    else wire[name] = field;
  }
  return wire;
}

function toSnakeCase(camel: string): string {
  if (camel === camel.toLowerCase()) return camel; // most names, and quicker than the search
  return camel.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

function refuseRounded(name: string, amount: unknown): void {
  if (typeof amount === "number" && Math.abs(amount) > Number.MAX_SAFE_INTEGER) {
    throw new RingKVError("invalid", `${name} is past 2^53, where a number is rounded; pass a bigint`);
  }
}

/** Other clients take an amount or a ttl in the place of the options. Spread, a number would vanish. */
export function optionsObject<T extends object>(options: T, example: string): T {
  if (typeof options !== "object") {
    throw new RingKVError("invalid", `pass the options in an object, such as ${example}`);
  }
  return options;
}

/** The `value` and `type` of a put: text, bytes, a Blob and a stream as they are, and anything else as JSON. */
export function toValue(value: unknown, type?: string): { value: Key | Source; type?: string } {
  if (isBlob(value)) return { value, type: type ?? (value.type || undefined) };
  if (typeof value === "string" || isSource(value)) return { value, type };
  if (typeName(value) === "ArrayBuffer") return { value: new Uint8Array(value as ArrayBuffer), type };
  if (ArrayBuffer.isView(value)) {
    return { value: new Uint8Array(value.buffer, value.byteOffset, value.byteLength), type };
  }
  return { value: stringify(value), type: type ?? "application/json" };
}

/** Reads a flat reply, such as a token or an index, into the caller's spelling. */
export function fromWire<Data extends object>(wire: Data): FromWire<Data> {
  const fields = (Object.entries(wire) as [string, string][]).map(([snake, field]) => {
    const name = snake.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    if (name.endsWith("64")) return [name.slice(0, -2), fromBase64(field)];
    return [name, times.some((time) => time === name) ? new Date(field) : field];
  });
  return Object.fromEntries(fields) as FromWire<Data>;
}
