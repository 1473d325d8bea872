// A batch is cut into parts that fit a request, and its members follow the table of retries one by one.

import { toBase64, toBytes } from "./bytes.js";
import type { WireEntry } from "./decode.js";
import { hasCode, RingKVError } from "./error.js";
import { stringify } from "./json.js";
import { maxIdempotencyKey, maxMembers, maxRequest } from "./limits.js";
import { memberToWire, resultFrom, type Idempotent, type Member, type Result } from "./members.js";
import { backOff } from "./time.js";
import { errorFrom, maySendAgain, verdict, type Cancellable, type Transport, type WireError } from "./transport.js";
import { effectOf, toWire, type Effect } from "./wire.js";

/** What became of one member of a batch. */
export type Outcome<M extends Member = Member> =
  { data: Result<M>; error?: undefined } | { data?: undefined; error: RingKVError };

/** A member, and all that is known of it so far. */
interface Slot {
  op: Member["op"];
  key: string;
  wire: Record<string, unknown>;
  effect: Effect;
  inDoubt: boolean;
  outcome?: Outcome;
}

/** Room in a request for all but its members. */
const envelope = 2048;

export async function batch(
  transport: Transport,
  members: readonly Member[],
  { signal, idempotencyKey, ...unknown }: Cancellable & Idempotent,
): Promise<Outcome[]> {
  const slots = members.map((member): Slot => ({
    op: member.op,
    key: toBase64(member.key ?? ""),
    wire: memberToWire(member),
    effect: effectOf(member.op, { idempotency_key: idempotencyKey }),
    inDoubt: false,
  }));
  const parts = cut(slots);
  const keyOfPart = (n: number) => idempotencyKey && (n ? `${idempotencyKey}#${n}` : idempotencyKey);
  if (toBytes(keyOfPart(parts.length - 1) ?? "").length > maxIdempotencyKey) {
    throw new RingKVError(
      "too_large",
      `the idempotency key, with the number of the batch's last part, is above ${maxIdempotencyKey} bytes`,
    );
  }
  // Once a member has failed with a 5xx, later parts must not overtake it, so they are not sent.
  for (const [n, part] of parts.entries()) {
    try {
      await runPart(transport, part, toWire({ ...unknown, idempotencyKey: keyOfPart(n) }), signal);
    } catch (error) {
      if (n === 0 || !(error instanceof RingKVError)) throw error;
      for (const slot of part) fail(slot, error);
      break;
    }
    if (part.some(isOpen)) break;
  }
  return slots.map(
    (slot) =>
      slot.outcome ?? {
        error: new RingKVError("unavailable", "not sent, because an earlier part of the batch failed"),
      },
  );
}

function cut(slots: Slot[]): Slot[][] {
  const parts: Slot[][] = [];
  let part: Slot[] = [];
  let room = 0;
  for (const [member, slot] of slots.entries()) {
    const size = toBytes(stringify(slot.wire)).length + 1;
    if (size > maxRequest - envelope)
      throw new RingKVError(
        "too_large",
        `member ${member} takes ${size} bytes of a request; send so large a value with put`,
        { member },
      );
    if (size > room || part.length === maxMembers) {
      parts.push((part = []));
      room = maxRequest - envelope;
    }
    part.push(slot);
    room -= size;
  }
  return parts;
}

/** Throws only if the first request fails as a whole. */
async function runPart(
  transport: Transport,
  part: Slot[],
  fields: Record<string, unknown>,
  signal?: AbortSignal,
): Promise<void> {
  await sendOnce(transport, part, fields, signal);
  for (let n = 1; n < transport.attempts; n++) {
    const due = dueAgain(part);
    if (!due.length) return;
    // An idempotency key covers members by their place, so all go again, and any that is open may apply.
    const again = fields.idempotency_key ? part : due;
    await backOff(n, signal);
    try {
      await sendOnce(transport, again, fields, signal);
    } catch (error) {
      if (!(error instanceof RingKVError)) throw error;
      // A member that did not fit the first reply may fit a repeat's, which leaves out large values.
      const mayHaveRun = (slot: Slot) => error.code === "outcome_unknown" && hasCode(slot.outcome?.error, "too_large");
      for (const slot of again) if (isOpen(slot) || mayHaveRun(slot)) fail(slot, error);
      return;
    }
  }
}

async function sendOnce(
  transport: Transport,
  slots: Slot[],
  fields: Record<string, unknown>,
  signal?: AbortSignal,
): Promise<void> {
  const ops = slots.map((slot) => slot.wire);
  const { data, inDoubt } = await transport.post<{ results?: (WireError & { data?: WireEntry })[] }>(
    "batch",
    { ...fields, ops },
    signal,
  );
  if (data.results?.length !== slots.length)
    throw new RingKVError("outcome_unknown", `the reply does not have ${slots.length} results`);
  for (const [place, result] of data.results.entries()) {
    const slot = slots[place]!;
    slot.inDoubt ||= inDoubt;
    if (result.data) slot.outcome = { data: slot.outcome?.data ?? resultFrom(slot.op, result.data) };
    else if (isOpen(slot)) fail(slot, errorFrom(result));
  }
}

function fail(slot: Slot, error: RingKVError): void {
  slot.outcome = { error: verdict(error, slot.effect, slot.inDoubt) };
  slot.inDoubt ||= hasCode(error, "outcome_unknown");
}

/** Whether the store has yet to give the member a result or a refusal. */
function isOpen({ outcome }: Slot): boolean {
  return !outcome || (outcome.error?.status ?? 0) >= 500;
}

/** The members that may go again. One that follows a failed member on its key goes only along with it. */
function dueAgain(part: Slot[]): Slot[] {
  const stuck = new Set<string>();
  return part.filter(isOpen).filter(({ key, outcome, effect }) => {
    if (!maySendAgain(outcome!.error!, effect)) stuck.add(key);
    return !stuck.has(key);
  });
}
