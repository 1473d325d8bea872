// Reads the keys and entries of replies into what entry.ts promises. A value is converted only when it is asked for.

import { eitherForm, toBytes, toText, type Key } from "./bytes.js";
import type { Counter, Entry, Keyed, Stored } from "./entry.js";
import { RingKVError } from "./error.js";
import type * as Wire from "./generated/wire.js";
import { parse } from "./json.js";
import { maxValue } from "./limits.js";

export class DecodedKey implements Keyed {
  readonly key: string;
  readonly #key: Key;

  constructor(wire: Wire.Keyed) {
    this.#key = eitherForm(wire.key, wire.key64) ?? "";
    this.key = toText(this.#key, false);
  }

  keyBytes(): Uint8Array {
    return toBytes(this.#key).slice();
  }
}

export class DecodedStored extends DecodedKey implements Stored {
  readonly version: string;

  constructor(wire: Wire.Keyed & { version?: string }) {
    super(wire);
    this.version = wire.version!; // only a put by its path lacks one, which put.ts takes from the ETag
  }
}

export class DecodedEntry extends DecodedStored implements Entry {
  readonly size: number;
  readonly modified: Date;
  readonly expires?: Date;
  readonly type?: string;
  readonly meta?: Record<string, unknown>;
  readonly hasValue: boolean;
  readonly #value?: Key;

  /** `value` is one that was fetched apart from the reply. */
  constructor(wire: Wire.Summary, value?: Uint8Array) {
    super(wire);
    this.#value = value ?? eitherForm(wire.value, wire.value64);
    this.hasValue = this.#value !== undefined;
    this.size = wire.size;
    this.modified = new Date(wire.modified);
    this.expires = wire.expires ? new Date(wire.expires) : undefined;
    this.type = wire.type;
    this.meta = wire.meta;
  }

  bytes(): Uint8Array {
    return toBytes(this.#present()).slice();
  }

  text(): string {
    return toText(this.#present(), true);
  }

  json<T = unknown>(): T {
    return parse(this.text()) as T;
  }

  #present(): Key {
    if (this.#value === undefined && this.size > maxValue) {
      throw new RingKVError("large_value", "this entry came without its value, which is large: use get or download");
    }
    if (this.#value === undefined) {
      throw new RingKVError(
        "invalid",
        "this entry came without its value: it was not asked for with values: true, or it belongs to a change and is erased, expired or above 32 KiB",
      );
    }
    return this.#value;
  }
}

export class DecodedCounter extends DecodedEntry implements Counter {
  readonly count: number | bigint;

  constructor(wire: Wire.Summary) {
    super(wire);
    const digits = this.text();
    this.count = Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
  }
}
