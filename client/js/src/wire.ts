// The spelling of fields. Callers write camelCase, bytes and Dates; the API has snake_case, `64`
// forms and RFC 3339. A field that the client does not know is passed on, and the server names it.

import { fromBase64, toBase64, typeName, wellFormed, type Key } from "./bytes.js";
import { RingKVError } from "./error.js";
import { stringify } from "./json.js";

/** What sending a request twice could do. */
export type Effect = "reads" | "writes once" | "writes";

const reading = [
  "get",
  "check",
  "list",
  "count",
  "query",
  "history",
  "changes",
  "ring",
  "whoami",
  "index.list",
  "journal.list",
  "token.list",
];

export function effectOf(op: string, wire: Record<string, unknown>): Effect {
  const members = wire.ops as { op: string }[] | undefined;
  if (
    reading.includes(op) ||
    (op === "revert" && wire.dry_run) ||
    members?.every((member) => reading.includes(member.op))
  ) {
    return "reads";
  }
  return op === "maintain" || wire.idempotency_key ? "writes once" : "writes";
}

export function toWire(fields: object): Record<string, unknown> {
  const wire: Record<string, unknown> = {};
  for (const [camel, field] of Object.entries(fields) as [string, unknown][]) {
    const name = camel.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    if (["by", "min", "max"].includes(name)) refuseRounded(name, field);
    if (name === "add") for (const [path, amount] of Object.entries(field ?? {})) refuseRounded(path, amount);
    if (typeName(field) === "Uint8Array") wire[`${name}64`] = toBase64(field as Uint8Array);
    else wire[name] = typeof field === "string" ? wellFormed(field) : field;
  }
  return wire;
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

/** The `value` and `type` of a put: text and bytes as they are, and anything else as JSON. */
export function toValue(value: unknown, type?: string): { value: Key; type?: string } {
  if (typeof value === "string") return { value, type };
  if (typeName(value) === "ArrayBuffer") return { value: new Uint8Array(value as ArrayBuffer), type };
  if (ArrayBuffer.isView(value)) {
    return { value: new Uint8Array(value.buffer, value.byteOffset, value.byteLength), type };
  }
  return { value: stringify(value), type: type ?? "application/json" };
}

/** Reads a flat reply, such as a token or an index, into the caller's spelling. */
export function fromWire<T>(wire: object): T {
  const fields = (Object.entries(wire) as [string, string][]).map(([snake, field]) => {
    const name = snake.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    if (name.endsWith("64")) return [name.slice(0, -2), fromBase64(field)];
    return [name, ["created", "expires", "graceUntil"].includes(name) ? new Date(field) : field];
  });
  return Object.fromEntries(fields) as T;
}
