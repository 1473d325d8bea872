// What the signed-in caller may do, so that no view offers more. It follows the store's own rules,
// and only the store enforces them. A token, a minted token and a JWT all come down to grants.

import { bytesOf } from "./bytes.js";
import { overlap } from "./paths.js";

/** @typedef {(grant: Grant) => boolean} Need tells whether a grant is of the kind that something needs */

/** @type {Record<"read" | "write" | "history" | "revert", Need>} */
const NEEDS = {
  read: () => true,
  write: (grant) => grant.access === "write",
  history: (grant) => Boolean(grant.history),
  revert: (grant) => grant.access === "write" && Boolean(grant.history),
};

/**
 * Leaves out each prefix that lies under another, and sorts the rest.
 * @param {Bytes[]} prefixes
 */
function outermost(prefixes) {
  const distinct = [...new Set(prefixes)].sort();
  return distinct.filter((prefix) => !distinct.some((other) => other !== prefix && prefix.startsWith(other)));
}

export class Rights {
  /** The caller's identity. */
  name = "";
  isAdmin = false;
  /** @type {Grant[]} */
  grants = [];

  /**
   * Takes on a caller's rights, and tells whether they differ from the last.
   * @param {Replies["whoami"]} caller
   */
  adopt({ name, access, grants = [] }) {
    const isAdmin = access === "admin";
    const differ = isAdmin !== this.isAdmin || JSON.stringify(grants) !== JSON.stringify(this.grants);
    this.name = name;
    this.isAdmin = isAdmin;
    this.grants = grants;
    return differ;
  }

  /** The prefix at which browsing starts. With separate grants that is the top, which lists them all. */
  get home() {
    const parts = this.partsOf({ prefix: "" }, "read");
    return parts.length === 1 ? parts[0] : "";
  }

  /**
   * Returns the separate parts of a scope in which a need is met. A key is one part, or none.
   * @param {Scope} scope
   * @param {keyof NEEDS} need
   * @returns {Bytes[]}
   */
  partsOf({ key, prefix }, need) {
    const granted = this.grants.filter(NEEDS[need]).map((grant) => bytesOf(grant, "prefix"));
    if (key !== undefined) return granted.some((start) => key.startsWith(start)) ? [key] : [];
    const touching = granted.filter((start) => overlap(start, prefix));
    return outermost(touching.map((start) => (start.length > prefix.length ? start : prefix)));
  }

  /**
   * Tells whether a need is met anywhere in a scope.
   * @param {Scope} scope
   * @param {keyof NEEDS} need
   */
  allows(scope, need) {
    return this.partsOf(scope, need).length > 0;
  }

  /**
   * A delete is offered only if it would take all the keys that the caller sees there, as its question says.
   * @param {Scope} scope
   */
  canDelete(scope) {
    return this.allows(scope, "write") && this.#reachAlike(scope, "write", "read");
  }

  /**
   * The store reverts within one grant, which must hold all the changes that the history shows.
   * @param {Scope} scope
   */
  canRevert(scope) {
    return this.partsOf(scope, "revert").length === 1 && this.#reachAlike(scope, "revert", "history");
  }

  /**
   * Tells whether a revert would reach all that a delete took.
   * @param {Scope} scope
   */
  canUndo(scope) {
    return this.canRevert(scope) && this.#reachAlike(scope, "revert", "write");
  }

  /**
   * @param {Scope} scope
   * @param {keyof NEEDS} one
   * @param {keyof NEEDS} other
   */
  #reachAlike(scope, one, other) {
    return JSON.stringify(this.partsOf(scope, one)) === JSON.stringify(this.partsOf(scope, other));
  }
}
