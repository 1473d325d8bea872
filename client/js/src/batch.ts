// A batch is cut into parts that fit a request, and its members follow the table of retries one by one.

import { errorFrom } from "./attempt.js";
import { toBase64, toBytes } from "./bytes.js";
import { hasCode, RingKVError } from "./error.js";
import { stringify } from "./json.js";
import { allowingLarge, fetched } from "./large.js";
import { maxIdempotencyKey, maxMembers, maxRequest } from "./limits.js";
import { resultFrom, withValue, type Idempotent, type Member, type Result } from "./members.js";
import { put, type Put } from "./put.js";
import { backOff } from "./time.js";
import { maySendAgain, verdict, type Cancellable, type Transport } from "./transport.js";
import { needsStaging } from "./upload.js";
import { effectOf, toWire, type Effect } from "./wire.js";

/** What became of one member of a batch. */
export type Outcome<M extends Member = Member> =
  { data: Result<M>; error?: undefined } | { data?: undefined; error: RingKVError };

/** A member, and all that is known of it so far. */
interface Slot {
  member: Member;
  key: string;
  wire: Record<string, unknown>;
  /** The bytes that it takes of a request. */
  size: number;
  effect: Effect;
  inDoubt: boolean;
  outcome?: Outcome;
}

/** Room in a request for all but its members. */
const envelope = 2048;
const maxPartSize = maxRequest - envelope;

export async function batch(
  transport: Transport,
  members: readonly Member[],
  { signal, idempotencyKey, ...unknown }: Cancellable & Idempotent,
): Promise<Outcome[]> {
  const slots = members.map((member) => slotFor(member, idempotencyKey));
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
      const fields = { ...unknown, idempotencyKey: keyOfPart(n) };
      if (needsOwnPut(part[0]!)) await runPut(transport, part[0]!, { ...fields, signal });
      else await runPart(transport, part, toWire(fields), signal);
    } catch (error) {
      if (n === 0 || !(error instanceof RingKVError)) throw error;
      for (const slot of part) fail(slot, error);
      break;
    }
    if (part.some(isOpen)) break;
  }
  for (const [place, slot] of slots.entries()) {
    if (!hasCode(slot.outcome?.error, "large_value") || hasBeenOvertaken(slots, place)) continue;
    await runAllowingLarge(transport, slot, { idempotencyKey: idempotencyKey && `${idempotencyKey}@${place}`, signal });
  }
  const notSent = () => new RingKVError("unavailable", "not sent, because an earlier part of the batch failed");
  return slots.map((slot) => slot.outcome ?? { error: notSent() });
}

function slotFor(given: Member, idempotencyKey?: string): Slot {
  const member = withValue(given);
  const fitsNoRequest = member.op === "put" && needsStaging(member.value);
  const wire = fitsNoRequest ? {} : toWire(member);
  return {
    member,
    key: toBase64(member.key ?? ""),
    wire,
    size: fitsNoRequest ? Infinity : toBytes(stringify(wire)).length + 1,
    effect: effectOf(member.op, { idempotency_key: idempotencyKey }),
    inDoubt: false,
  };
}

/** A put that fits no batch is a part of its own. */
function needsOwnPut({ member, size }: Slot): boolean {
  return member.op === "put" && size > maxPartSize;
}

function cut(slots: Slot[]): Slot[][] {
  const parts: Slot[][] = [];
  let part: Slot[] = [];
  let bytesLeft = 0;
  for (const [place, slot] of slots.entries()) {
    if (slot.size > maxPartSize && !needsOwnPut(slot)) {
      const message = `member ${place} takes ${slot.size} bytes, and a request has room for ${maxPartSize}`;
      throw new RingKVError("too_large", message, { member: place });
    }
    if (slot.size > bytesLeft || part.length === maxMembers) {
      part = [];
      parts.push(part);
      bytesLeft = maxPartSize;
    }
    part.push(slot);
    bytesLeft -= slot.size;
  }
  return parts;
}

async function runPut(transport: Transport, slot: Slot, options: Cancellable & Idempotent): Promise<void> {
  try {
    slot.outcome = { data: await put(transport, { ...(slot.member as Put), ...options }) };
  } catch (error) {
    if (!(error instanceof RingKVError)) throw error;
    fail(slot, error);
  }
}

/** Whether a later member on the same key would make this one mean something else, if it ran now. */
function hasBeenOvertaken(slots: Slot[], place: number): boolean {
  const { key, effect } = slots[place]!;
  return slots.slice(place + 1).some((later) => later.key === key && (later.effect !== "reads" || effect !== "reads"));
}

/** Runs a get or a touch again, alone, after it has met a large value. */
async function runAllowingLarge(
  transport: Transport,
  slot: Slot,
  { idempotencyKey, signal }: Cancellable & Idempotent,
): Promise<void> {
  const { member } = slot;
  if (member.op !== "get" && member.op !== "touch") return;
  const { op, ...fields } = member;
  try {
    const once = op === "touch" ? { idempotencyKey } : {};
    const found = await transport.call(op, { ...fields, ...allowingLarge[op], ...once, signal });
    slot.outcome = { data: await fetched(transport, found, { signal }) };
  } catch (error) {
    if (!(error instanceof RingKVError)) throw error;
    fail(slot, error);
  }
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
  const { data, inDoubt } = await transport.post("batch", { ...fields, ops }, signal);
  if (data.results?.length !== slots.length) {
    throw new RingKVError("outcome_unknown", `the reply does not have ${slots.length} results`);
  }
  for (const [place, result] of data.results.entries()) {
    const slot = slots[place]!;
    slot.inDoubt ||= inDoubt;
    if ("data" in result) slot.outcome = { data: slot.outcome?.data ?? resultFrom(slot.member.op, result.data) };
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
