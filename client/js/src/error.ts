import type { Entry } from "./entry.js";

/** The API's codes, and `lock_lost`, which is the client's own. Later servers may add others. */
export type Code =
  | "invalid"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "method_not_allowed"
  | "duplicate"
  | "exists"
  | "index_not_ready"
  | "journal_not_ready"
  | "out_of_range"
  | "not_a_number"
  | "not_an_object"
  | "gone"
  | "condition_failed"
  | "too_large"
  | "large_value"
  | "idempotency_mismatch"
  | "throttled"
  | "rate_limited"
  | "internal"
  | "unavailable"
  | "outcome_unknown"
  | "store_full"
  | "lock_lost"
  | (string & {});

const codesByStatus: Record<number, Code[]> = {
  400: ["invalid"],
  401: ["unauthorized"],
  403: ["forbidden"],
  404: ["not_found"],
  405: ["method_not_allowed"],
  409: ["duplicate", "exists", "index_not_ready", "journal_not_ready", "out_of_range", "not_a_number", "not_an_object"],
  410: ["gone"],
  412: ["condition_failed", "lock_lost"],
  413: ["too_large", "large_value"],
  422: ["idempotency_mismatch"],
  429: ["throttled", "rate_limited"],
  503: ["unavailable"],
  504: ["outcome_unknown"],
  507: ["store_full"],
};

function statusOf(code: Code): number {
  for (const [status, codes] of Object.entries(codesByStatus)) {
    if (codes.includes(code)) return Number(status);
  }
  return 500;
}

/** A program may load the package twice, as ES modules and as CommonJS. This marks the errors of both. */
const brand = Symbol.for("ringkv.RingKVError");

/**
 * A refusal or a failure. `unavailable` always means that nothing was written, and `outcome_unknown` that it may
 * have been. `instanceof` works even if one part of a program imports the package and another requires it.
 */
export class RingKVError extends Error {
  override readonly name = "RingKVError";
  /** The HTTP status that goes with the code. */
  readonly status: number;
  /** What the key holds, after a failed condition or a refused `incr` or `patch`. A value above 1 KiB is left out. */
  readonly current?: Entry;
  /** The place, from 0, of the member at fault. */
  readonly member?: number;
  /** The unique index behind `duplicate`. */
  readonly index?: string;
  /** After `rate_limited`, the seconds until the caller may write again. */
  readonly retryAfter?: number;

  constructor(
    readonly code: Code,
    message: string,
    details: Partial<Pick<RingKVError, "status" | "current" | "member" | "index" | "retryAfter" | "cause">> = {},
  ) {
    super(message, details);
    this.status = details.status ?? statusOf(code);
    this.current = details.current;
    this.member = details.member;
    this.index = details.index;
    this.retryAfter = details.retryAfter;
    Object.defineProperty(this, brand, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== RingKVError) return super[Symbol.hasInstance](value);
    return typeof value === "object" && value !== null && brand in value;
  }
}

export function hasCode(error: unknown, ...codes: Code[]): error is RingKVError {
  return error instanceof RingKVError && codes.includes(error.code);
}

/** Resolves to null where the work fails with that code. */
export async function nullOn<T>(code: Code, work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, code)) return null;
    throw error;
  }
}
