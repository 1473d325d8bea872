// Calls that begin in one turn of the event loop go as one batch.
//
// What is merged is one attempt of each call. The call gets its member's result as if it were the reply to a request
// of its own, so the transport decides for each by itself whether to send it again, and what to report.

import { errorFrom, retryAfterIn, type Attempt } from "./attempt.js";
import { hasCode, RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { parse, stringify } from "./json.js";
import { maxMembers } from "./limits.js";
import type { ResolvedSettings } from "./settings.js";
import { backOff, onAbort } from "./time.js";
import type { Effect } from "./wire.js";

/** An operation, with its fields as JSON. */
export interface Call {
  op: string;
  json: string;
  effect: Effect;
  signal?: AbortSignal;
}

/** A call that waits for its attempt. */
interface Waiter extends Call {
  /** With no attempt, the call is to go by itself. */
  answer: (attempt?: Attempt) => void;
  fail: (error: unknown) => void;
}

/** The calls that one member of a batch stands for. Only equal gets share one. */
type Member = [Waiter, ...Waiter[]];

const mergedOps = { reads: ["get"], all: ["get", "put", "delete", "incr", "touch", "patch"] };

/** A member cannot have the first two, and gets the last from here. */
const fieldsThatGoAlone = ["idempotency_key", "revision", "op"];

/** These count UTF-16 units, of up to three bytes each. A longer call gains little from company, and would delay it. */
const maxMemberLength = 64 << 10;
const maxBatchLength = 1 << 20;

/** A turn is over once this many microtasks in a row have brought no call. They take a few microseconds in all. */
const quietMicrotasks = 100;

export class Merger {
  readonly #settings: ResolvedSettings;
  readonly #sendOnce: (call: Call) => Promise<Attempt>;
  #ops: string[];
  /** The calls of the present turn. */
  #turn: Waiter[] = [];

  constructor(settings: ResolvedSettings, sendOnce: (call: Call) => Promise<Attempt>) {
    this.#settings = settings;
    this.#sendOnce = sendOnce;
    this.#ops = settings.autoBatch ? mergedOps[settings.autoBatch] : [];
  }

  /** Whether a call with these fields may be merged. */
  takes({ op, json }: Call, fields: Record<string, unknown>): boolean {
    if (!this.#ops.includes(op) || json.length > maxMemberLength) return false;
    return json !== "{}" && fieldsThatGoAlone.every((name) => fields[name] === undefined);
  }

  /** Sends a call once, with the others of its turn if there are any. */
  async attempt(call: Call): Promise<Attempt> {
    let unlisten: (() => void) | undefined;
    const merged = await new Promise<Attempt | undefined>((answer, fail) => {
      unlisten = onAbort(call.signal, () => answer(undefined)); // by itself, it will throw the signal's reason
      this.#turn.push({ op: call.op, json: call.json, effect: call.effect, signal: call.signal, answer, fail });
      if (this.#turn.length === 1) void this.#sendTurn();
    });
    unlisten?.();
    return merged ?? this.#sendOnce(call);
  }

  /**
   * Waits with microtasks alone. A timer would delay a lone call, and on Cloudflare Workers it would let the calls of
   * another request join, whose promises this request must not settle.
   */
  async #sendTurn(): Promise<void> {
    const nextMicrotask = Promise.resolve(); // one promise is quicker than a new one for each wait
    for (let seen = 0; seen < this.#turn.length; ) {
      seen = this.#turn.length;
      for (let n = 0; n < quietMicrotasks; n++) await nextMicrotask;
    }
    const calls = this.#turn.splice(0);
    if (calls.length === 1) return sendAlone(calls); // as #send would, but sooner
    this.#send(calls, (unserved) => this.#send(unserved, sendAlone));
  }

  /** Answers the calls, but passes those that a batch could not serve to `otherwise`. */
  #send(calls: Waiter[], otherwise: (unserved: Waiter[]) => void): void {
    for (const part of cut(calls.filter((call) => !call.signal?.aborted))) {
      if (part.length === 1) sendAlone(part);
      else this.#sendBatch(part).then(otherwise, (error) => part.forEach((call) => call.fail(error)));
    }
  }

  /** Returns the calls that it could not serve. None of them has been applied. */
  async #sendBatch(calls: Waiter[]): Promise<Waiter[]> {
    const members = membersOf(calls);
    const ops = members.map(([{ op, json }]) => `{"op":"${op}",${json.slice(1)}`);
    const effect = calls.every((call) => call.effect === "reads") ? "reads" : "writes";
    const { data, error, isForeign, headers } = await whileWanted(calls, (signal) =>
      this.#sendOnce({ op: "batch", json: `{"ops":[${ops.join()}]}`, effect, signal }),
    );
    const mayHaveWritten = isForeign && effect !== "reads";
    if (hasCode(error, "too_large") || (hasCode(error, "invalid") && !mayHaveWritten)) {
      // By itself, the member at fault gets an error that speaks of no batch.
      const atFault = members[error?.member ?? -1] ?? calls;
      sendAlone(atFault);
      return calls.filter((call) => !atFault.includes(call));
    }
    if (hasCode(error, "unauthorized") && this.#settings.bearer.isAnonymous) {
      this.#ops = []; // a public rule allows a get, but no batch
      sendAlone(calls);
      return [];
    }
    let pause: Promise<void> | undefined;
    const shared = { headers, sharedPause: (n: number) => (pause ??= backOff(n, undefined, retryAfterIn(headers))) };
    const results = (data as Partial<Wire.Outcomes> | undefined)?.results;
    if (results?.length === members.length) return handOut(members, results, shared);
    const failure = error ?? new RingKVError("outcome_unknown", `the reply does not have ${members.length} results`);
    for (const call of calls) call.answer({ ...shared, error: failure });
    return [];
  }
}

function sendAlone(calls: Waiter[]): void {
  for (const call of calls) call.answer();
}

/** Divides calls into parts that each fit a request. */
function cut(calls: Waiter[]): Waiter[][] {
  const parts: Waiter[][] = [];
  let part: Waiter[] = [];
  let lengthLeft = 0;
  for (const call of calls) {
    if (call.json.length > lengthLeft || part.length === maxMembers) {
      part = [];
      parts.push(part);
      lengthLeft = maxBatchLength;
    }
    part.push(call);
    lengthLeft -= call.json.length;
  }
  return parts;
}

/** The store runs the members on one key in turn, so equal gets share a member, unless a write comes between them. */
function membersOf(calls: Waiter[]): Member[] {
  const members: Member[] = [];
  const gets = new Map<string, Member>();
  for (const call of calls) {
    if (call.op !== "get") gets.clear();
    const equal = gets.get(call.json);
    if (equal) {
      equal.push(call);
      continue;
    }
    const member: Member = [call];
    members.push(member);
    if (call.op === "get") gets.set(call.json, member);
  }
  return members;
}

/** Runs work with a signal that aborts once the signals of all the calls have. */
async function whileWanted<T>(calls: Waiter[], work: (signal?: AbortSignal) => Promise<T>): Promise<T> {
  if (calls.some((call) => !call.signal)) return work();
  const unwanted = new AbortController();
  const signals = new Set(calls.map((call) => call.signal));
  const unlisteners = [...signals].map((signal) =>
    onAbort(signal, () => {
      signals.delete(signal);
      if (signals.size === 0) unwanted.abort();
    }),
  );
  try {
    return await work(unwanted.signal);
  } finally {
    for (const unlisten of unlisteners) unlisten();
  }
}

/** Gives each call its member's result, and returns those whose results did not fit the reply. */
function handOut(members: Member[], results: Wire.Outcomes["results"], { headers, sharedPause }: Attempt): Waiter[] {
  const unserved: Waiter[] = [];
  for (const [place, result] of results.entries()) {
    for (const [nth, call] of members[place]!.entries()) {
      if ("data" in result) call.answer({ data: nth === 0 ? result.data : withOwnMeta(result.data), headers });
      // A put's result always fits, so there the value is at fault.
      else if (result.code === "too_large" && call.op !== "put") unserved.push(call);
      else call.answer({ error: errorFrom(result), headers, sharedPause });
    }
  }
  return unserved;
}

/** `meta` is the one part of a result that a caller gets as it is, and could change. */
function withOwnMeta(result: Wire.Result): object {
  return { ...result, meta: result.meta && parse(stringify(result.meta)) };
}
