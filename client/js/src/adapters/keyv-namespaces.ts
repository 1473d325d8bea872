// Which namespace a call from Keyv belongs to, and which entries belong to a namespace.
//
// Keyv tells an adapter its namespace by assigning a property, and no call says which Keyv it comes from. Keyv 5 puts
// the namespace before each key, unless `useKeyPrefix` is false. Keyv 6 leaves that to the adapter. Either way an item
// is stored as NAMESPACE:KEY, and its meta names the namespace, since "a:b:c" could lie in "a", in "a:b" or in none.

import type { Entry } from "../entry.js";
import { RingKVError } from "../error.js";

/** Where the item for one of Keyv's keys is stored. */
export interface Place {
  name: string;
  /** "" is no namespace. */
  namespace: string;
  /** Keyv 5 gave the key without its namespace. */
  isBare: boolean;
}

/** Keyv 5 has this by default and Keyv 6 none. Taking it for both keeps the items when a program changes over. */
const defaultNamespace = "keyv";

export class Namespaces {
  isKeyv6 = false;
  /** The namespace of each Keyv that uses the adapter. */
  readonly #assigned: (string | undefined)[] = [];
  #expectsNewKeyv = false;

  get latest(): string | undefined {
    return this.#assigned.at(-1);
  }

  /** Keyv 5 listens for errors, and then always assigns its namespace. */
  noteListener(): void {
    this.#expectsNewKeyv = !this.isKeyv6;
  }

  /** Keyv 6 takes over the adapter's namespace, and assigns one only if it has its own. */
  noteKeyv6(): void {
    this.isKeyv6 = true;
    this.#expectsNewKeyv = false;
    this.#assigned.push(this.latest);
  }

  /** Unless a new Keyv has announced itself, the latest one is changing its namespace. */
  assign(namespace: string | undefined): void {
    if (!this.#expectsNewKeyv) this.#assigned.pop();
    this.#assigned.push(namespace);
    this.#expectsNewKeyv = false;
  }

  /** The namespace of every call. This throws if there are several. */
  sole(): string {
    const [first = "", ...others] = this.#distinct();
    if (!others.length) return first;
    const names = [first, ...others].map((name) => JSON.stringify(name)).join(" and ");
    throw new RingKVError(
      "invalid",
      `the namespaces ${names} share one KeyvRingKV, which cannot tell whose call this is; give each its own adapter`,
    );
  }

  placeOf(key: string): Place {
    if (!this.isKeyv6) {
      const named = this.#distinct().filter((namespace) => key.startsWith(startOf(namespace)));
      const longest = named.sort((a, b) => b.length - a.length)[0];
      if (longest !== undefined) return { name: key, namespace: longest, isBare: false };
    }
    const namespace = this.sole();
    return { name: startOf(namespace) + key, namespace, isBare: !this.isKeyv6 && namespace !== "" };
  }

  /** The key that Keyv expects an item to be listed under. */
  keyOf(namespace: string, name: string, entry: Entry): string {
    return this.isKeyv6 || entry.meta?.bare ? name.slice(startOf(namespace).length) : name;
  }

  #distinct(): string[] {
    const unset = this.isKeyv6 ? defaultNamespace : "";
    return [...new Set(this.#assigned.map((namespace) => namespace ?? unset))];
  }
}

/** What the names of a namespace's items begin with. */
export function startOf(namespace: string): string {
  return namespace && `${namespace}:`;
}

export function metaFor({ namespace, isBare }: Place): Record<string, unknown> {
  return isBare ? { namespace, bare: true } : { namespace };
}

/** Whether an item names no namespace, as is so of all that earlier releases stored. */
export function isUnmarked(entry: Entry): boolean {
  return entry.meta?.namespace === undefined;
}

/** Whether an item whose name begins as a namespace's do is that namespace's own. */
export function belongsTo(namespace: string, name: string, entry: Entry): boolean {
  if (isUnmarked(entry)) return namespace !== "" || !name.includes(":");
  return entry.meta?.namespace === namespace;
}
