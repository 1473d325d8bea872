// The three ways to send one put: as JSON; with the value as the body, where escapes or base64 cannot swell it; and
// after an upload.

import { isLongerThan, toBase64, toBytes, type Key } from "./bytes.js";
import { DecodedStored } from "./decode.js";
import type { Stored } from "./entry.js";
import type * as Wire from "./generated/wire.js";
import { stringify } from "./json.js";
import { maxValueInJson } from "./limits.js";
import type { Idempotent, PutFields } from "./members.js";
import { keyPath, versionIn, type Cancellable, type Transport } from "./transport.js";
import { needsStaging, stage } from "./upload.js";
import { effectOf, toValue, toWire } from "./wire.js";

export type Put = { key: Key; value: unknown } & PutFields & Idempotent & Cancellable;

export async function put(transport: Transport, { signal, size, ...given }: Put): Promise<Stored> {
  const { value, ...fields } = { ...given, ...toValue(given.value, given.type) };
  if (!needsStaging(value)) return send(transport, { ...fields, value: value as Key }, signal);
  // A repeat under an idempotency key may meet a condition that its first call has undone.
  const condition = fields.idempotencyKey ? undefined : fields.if;
  const staged = await stage(transport, { key: fields.key, value, size, if: condition, signal });
  if ("value" in staged) return send(transport, { ...fields, ...staged }, signal);
  return new DecodedStored(await transport.call("put", { ...fields, ...staged, signal }));
}

async function send(transport: Transport, fields: Put & { value: Key }, signal?: AbortSignal): Promise<Stored> {
  if (!isLongerThan(maxValueInJson, fields.value)) {
    return new DecodedStored((await transport.post("put", toWire(fields), signal)).data);
  }

  const allButValue = toWire({ ...fields, op: "put", value: "" });
  const { data, headers } = await transport.send<Wire.Stored>({
    method: "PUT",
    path: keyPath(fields.key),
    headers: { "KV-Fields": toBase64(stringify(allButValue)) },
    body: toBytes(fields.value),
    effect: effectOf("put", allButValue),
    signal,
  });
  return new DecodedStored({ ...data, version: versionIn(headers) });
}
