// The two ways to send one put: as JSON, or with the value as the body, where escapes or base64 cannot swell it.

import { toBase64, toBytes, type Key } from "./bytes.js";
import { DecodedStored } from "./decode.js";
import type { Stored } from "./entry.js";
import type * as Wire from "./generated/wire.js";
import { stringify } from "./json.js";
import { largeValue } from "./limits.js";
import type { Idempotent, PutFields } from "./members.js";
import { keyPath, versionIn, type Cancellable, type Transport } from "./transport.js";
import { effectOf, toValue, toWire } from "./wire.js";

export type Put = { key: Key; value: unknown } & PutFields & Idempotent & Cancellable;

export async function put(transport: Transport, { signal, ...given }: Put): Promise<Stored> {
  const fields = { ...given, ...toValue(given.value, given.type) };
  const body = toBytes(fields.value);
  if (body.length <= largeValue) return new DecodedStored(await transport.call("put", { ...fields, signal }));

  const allButValue = toWire({ ...fields, op: "put", value: "" });
  const { data, headers } = await transport.send<Wire.Stored>({
    method: "PUT",
    path: keyPath(fields.key),
    headers: { "KV-Fields": toBase64(stringify(allButValue)) },
    body,
    effect: effectOf("put", allButValue),
    signal,
  });
  return new DecodedStored({ ...data, version: versionIn(headers) });
}
