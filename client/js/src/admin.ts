import type { Key } from "./bytes.js";
import type * as Wire from "./generated/wire.js";
import { JournalOperations } from "./journals.js";
import type { Duration } from "./time.js";
import type { Cancellable } from "./transport.js";
import { fromWire, type Fields, type FromWire, type Operation } from "./wire.js";

export type IndexDefinition = {
  name: string;
  prefix?: Key;
  /** In place of `prefix`, one with placeholders, such as "t:{tenant}:user:". Each match is a group, indexed apart. */
  pattern?: Key;
  unique?: boolean;
  clustered?: boolean;
  ignoreCase?: boolean;
  /** Lets a path have `\.` for a dot in a name, and `\\` for a backslash. */
  escapes?: boolean;
} & (
  | { field: string; each?: boolean; fields?: undefined }
  | { fields: readonly string[]; field?: undefined; each?: undefined }
);

export type Index = IndexDefinition & { state: "building" | "ready" | "failed"; error?: string };

export interface JournalDefinition {
  name: string;
  prefix?: Key;
  /** An hour or more, or "never" to trim nothing; 30 days by default. */
  keep?: Duration;
}

export interface Journal extends JournalDefinition {
  keep: string;
  state: "starting" | "ready";
  revision: number;
}

export interface Ring {
  nodes: { name: string; share: number }[];
  owner?: string;
  position?: number;
  arcs?: { end: number; node: string }[];
  wanted?: string[];
  change?: { from: string[]; to: string[]; step: string; scanned: number; moved: number };
}

export interface Health {
  status: string;
  store: string;
  version: string;
  warning?: string;
}

/** The store lists an index with `escapes` or a `pattern` by its `paths`, in place of `field` or `fields`. */
function indexFrom(wire: Wire.Index): Index {
  const { paths, ...index } = fromWire(wire);
  if (!paths) return index as Index;
  return (paths.length === 1 ? { ...index, field: paths[0] } : { ...index, fields: paths }) as Index;
}

/** The operations that run a store. Each is the API's operation of the like name. */
export class AdminOperations extends JournalOperations {
  async createIndex(definition: IndexDefinition & Cancellable): Promise<Index> {
    return indexFrom(await this.transport.call("index.create", definition));
  }

  async indexes(options: Cancellable = {}): Promise<Index[]> {
    const { indexes } = await this.transport.call("index.list", { ...options });
    return indexes.map(indexFrom);
  }

  async dropIndex(name: string, options: Cancellable = {}): Promise<Index> {
    return indexFrom(await this.transport.call("index.drop", { ...options, name }));
  }

  createJournal(definition: JournalDefinition & Cancellable): Promise<Journal> {
    return this.#flat("journal.create", definition);
  }

  async journals(options: Cancellable = {}): Promise<Journal[]> {
    const { journals } = await this.transport.call("journal.list", { ...options });
    return journals.map(fromWire);
  }

  dropJournal(name: string, options: Cancellable = {}): Promise<Journal> {
    return this.#flat("journal.drop", { ...options, name });
  }

  /**
   * Removes the values, types and metas from all of a key's changes. It is for a leaked secret: replace the value
   * first.
   */
  async eraseHistory(key: Key, options: Cancellable = {}): Promise<void> {
    const parts = this.transport.pages("journal.erase", { ...options, key });
    while (!(await parts.next()).done);
  }

  ring(options: { key?: Key; arcs?: boolean } & Cancellable = {}): Promise<Ring> {
    return this.#flat("ring", options);
  }

  maintain(options: Cancellable = {}): Promise<{ done: boolean; progress?: string }> {
    return this.#flat("maintain", { ...options });
  }

  async health({ signal }: Cancellable = {}): Promise<Health> {
    return (await this.transport.send<Wire.Health>({ method: "GET", path: "/_/health", effect: "reads", signal })).data;
  }

  async #flat<Op extends Operation>(op: Op, fields: Fields<Op> & Cancellable): Promise<FromWire<Wire.Replies[Op]>> {
    return fromWire(await this.transport.call(op, fields));
  }
}
