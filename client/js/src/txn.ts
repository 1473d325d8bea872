// A transaction, whose members may put, get and touch large values.

import { DecodedEntry } from "./decode.js";
import { hasCode, RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { allowingLarge, fetched, type Found } from "./large.js";
import { resultFrom, withValue, type Idempotent, type Member, type Result } from "./members.js";
import type { Cancellable, Transport } from "./transport.js";
import { needsStaging, stage } from "./upload.js";
import { toWire } from "./wire.js";

export async function txn(
  transport: Transport,
  members: readonly Member[],
  options: Cancellable & Idempotent,
): Promise<(Result<Member> | null)[]> {
  const { signal } = options;
  const ops: Record<string, unknown>[] = [];
  for (const member of members.map(withValue)) {
    if (member.op === "put" && needsStaging(member.value)) {
      const { value, size, ...fields } = member;
      // Its condition is not checked first, since an earlier member may change the key.
      ops.push(toWire({ ...fields, ...(await stage(transport, { key: member.key, value, size, signal })) }));
    } else {
      ops.push(toWire(member));
    }
  }
  const { results } = await send(transport, ops, options);
  const decoded = [];
  for (const [place, { op }] of members.entries()) {
    const result = results[place] ?? null;
    if (result?.url) decoded.push(await fetchedIfPossible(transport, result as Found, signal));
    else decoded.push(result && resultFrom(op, result));
  }
  return decoded;
}

/** A refusal names one member, so the transaction goes again for each that meets a large value. */
async function send(
  transport: Transport,
  ops: Record<string, unknown>[],
  options: Cancellable & Idempotent,
): Promise<Wire.Replies["txn"]> {
  const changed = new Set<number>();
  for (;;) {
    try {
      return await transport.call("txn", { ...options, ops });
    } catch (error) {
      const place = hasCode(error, "large_value") ? (error.member ?? -1) : -1;
      const op = ops[place]?.op;
      if ((op !== "get" && op !== "touch") || changed.has(place)) throw error;
      ops[place] = { ...ops[place], ...allowingLarge[op] };
      changed.add(place);
    }
  }
}

/** The transaction has committed, which an error would hide. So an entry comes without a value that is out of reach. */
async function fetchedIfPossible(transport: Transport, found: Found, signal?: AbortSignal) {
  try {
    return await fetched(transport, found, { signal });
  } catch (error) {
    if (!(error instanceof RingKVError)) throw error;
    return new DecodedEntry(found);
  }
}
