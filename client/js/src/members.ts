// The operations on one key, which stand alone or as members of a txn or a batch.

import type { Key } from "./bytes.js";
import { DecodedCounter, DecodedEntry, DecodedKey, DecodedStored } from "./decode.js";
import type { Counter, Entry, Keyed, Stored } from "./entry.js";
import type * as Wire from "./generated/wire.js";
import type { Source } from "./source.js";
import type { Duration } from "./time.js";
import { toValue } from "./wire.js";

/** "absent", "present", a version, or a list of versions. */
export type Condition = "absent" | "present" | (string & {}) | readonly string[];

export interface Conditional {
  if?: Condition;
}

export interface Idempotent {
  /**
   * Makes the write apply once, so the client may send it again after a lost reply.
   *
   * Give one in a browser, which may resend a request by itself, and cannot tell a refused connection from a lost
   * reply. It also helps on Node 18, where a write after a frozen Lambda or a blocked event loop can go into a dead
   * connection, and fail with `outcome_unknown`.
   */
  idempotencyKey?: string;
}

export interface PutFields extends Conditional {
  /** Also "never" or "keep". */
  ttl?: Duration;
  expires?: Date | string;
  type?: string;
  meta?: Record<string, unknown>;
  /**
   * A stream's length in bytes. If the stream has another length, nothing is stored.
   *
   * With it, Node sends the stream as it comes, and so cannot send it again after a failure. Without it, and on other
   * platforms, the stream is gathered first. Outside a browser, that takes as much memory as the value.
   */
  size?: number;
}

export interface IncrFields {
  by?: number | bigint;
  min?: number | bigint;
  max?: number | bigint;
  /** The expiry of a count that this call creates. */
  ttl?: Duration;
}

export interface PatchFields extends Conditional {
  /** A JSON merge patch: null removes a field. */
  merge?: object;
  /** Amounts to add, by dotted path. */
  add?: Record<string, number | bigint>;
  /** Lets a path in `add` have `\.` for a dot in a name, and `\\` for a backslash. */
  escapes?: boolean;
  /** Starts a missing key as {}. */
  upsert?: boolean;
  ttl?: Duration;
}

export type Member = { key: Key } & (
  | { op: "get" }
  | ({ op: "put"; value: unknown } & PutFields)
  | ({ op: "delete" } & Conditional)
  | ({ op: "incr" } & IncrFields)
  | ({ op: "patch" } & PatchFields)
  | ({ op: "touch"; ttl: Duration } & Conditional)
  | { op: "check"; if: Condition }
);

interface Results {
  get: Entry;
  put: Stored;
  delete: Keyed;
  incr: Counter;
  patch: Entry;
  touch: Entry;
  check: Keyed;
}

export type Result<M extends Member> = Results[M["op"]];

/** A member whose value, if it is a put, is as it will be stored. */
export type ReadyMember = Exclude<Member, { op: "put" }> | (Member & { op: "put"; value: Key | Source });

export function withValue(member: Member): ReadyMember {
  return member.op === "put" ? { ...member, ...toValue(member.value, member.type) } : member;
}

const decoders = {
  get: DecodedEntry,
  put: DecodedStored,
  delete: DecodedKey,
  incr: DecodedCounter,
  patch: DecodedEntry,
  touch: DecodedEntry,
  check: DecodedKey,
};

export function resultFrom(op: Member["op"], wire: Wire.Result): Result<Member> {
  // A result has the fields of its own operation's reply, which are all that its decoder reads.
  return new decoders[op](wire as Wire.Counter);
}
