// Code generated from core/op by make generate. DO NOT EDIT.

/**
 * What each operation can do if it arrives twice. A field in `readsWith` makes it only read.
 * @type {Record<string, { effect: "reads" | "writes once" | "writes" | "as its members"; readsWith?: string[] }>}
 */
export const effects = {
  "get": { effect: "reads" },
  "put": { effect: "writes" },
  "delete": { effect: "writes" },
  "upload": { effect: "writes once" },
  "incr": { effect: "writes" },
  "touch": { effect: "writes" },
  "patch": { effect: "writes" },
  "check": { effect: "reads" },
  "txn": { effect: "as its members" },
  "batch": { effect: "as its members" },
  "list": { effect: "reads" },
  "count": { effect: "reads" },
  "purge": { effect: "writes" },
  "query": { effect: "reads" },
  "index.create": { effect: "writes" },
  "index.list": { effect: "reads" },
  "index.drop": { effect: "writes" },
  "history": { effect: "reads" },
  "changes": { effect: "reads" },
  "revert": { effect: "writes", readsWith: ["dry_run"] },
  "journal.create": { effect: "writes" },
  "journal.list": { effect: "reads" },
  "journal.drop": { effect: "writes" },
  "journal.erase": { effect: "writes once" },
  "token.create": { effect: "writes" },
  "token.list": { effect: "reads" },
  "token.rotate": { effect: "writes" },
  "token.revoke": { effect: "writes" },
  "whoami": { effect: "reads" },
  "token.mint": { effect: "writes" },
  "token.end": { effect: "writes" },
  "trust.create": { effect: "writes once" },
  "trust.list": { effect: "reads" },
  "trust.drop": { effect: "writes" },
  "ring": { effect: "reads" },
  "maintain": { effect: "writes once" },
};
