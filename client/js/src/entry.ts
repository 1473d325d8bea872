// What the store says about keys, as callers see it. decode.ts makes these from replies.

/** Whatever the store says about one key. */
export interface Keyed {
  /** The key as text. If it is not UTF-8, this has U+FFFD in places and only `keyBytes` names it. */
  readonly key: string;
  keyBytes(): Uint8Array;
}

/** The reply to a put. */
export interface Stored extends Keyed {
  readonly version: string;
}

/** A key and what it holds. */
export interface Entry extends Stored {
  /** The value's length in bytes. */
  readonly size: number;
  readonly modified: Date;
  readonly expires?: Date;
  readonly type?: string;
  readonly meta?: Record<string, unknown>;
  /** False where the reply left the value out, as a listing does without `values`. Reading the value then throws. */
  readonly hasValue: boolean;
  /** Returns a copy of the value. */
  bytes(): Uint8Array;
  /** Throws a TypeError if the value is not UTF-8. */
  text(): string;
  /** Parses the value. An integer whose digits a number would change comes as a bigint. */
  json<T = unknown>(): T;
}

/** An entry whose value comes as a stream. */
export interface Download extends Omit<Entry, "hasValue" | "bytes" | "text" | "json"> {
  /** It gives all `size` bytes, or fails. Read it to its end, or cancel it. */
  readonly body: ReadableStream<Uint8Array>;
}

/** The reply to an incr. */
export interface Counter extends Entry {
  /** A number up to 2^53 − 1, and a bigint beyond. */
  readonly count: number | bigint;
}
