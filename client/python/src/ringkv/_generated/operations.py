# Code generated from core/op by make generate. DO NOT EDIT.

from __future__ import annotations

from typing import TYPE_CHECKING

from .._operation import Effect, Operation

if TYPE_CHECKING:
    from . import wire

GET: Operation[wire.Entry] = Operation("get", Effect.READS)
PUT: Operation[wire.Stored] = Operation("put", Effect.WRITES)
DELETE: Operation[wire.Deleted] = Operation("delete", Effect.WRITES)
UPLOAD: Operation[wire.UploadTarget] = Operation("upload", Effect.WRITES_ONCE)
INCR: Operation[wire.Counter] = Operation("incr", Effect.WRITES)
TOUCH: Operation[wire.Summary] = Operation("touch", Effect.WRITES)
PATCH: Operation[wire.Summary] = Operation("patch", Effect.WRITES)
CHECK: Operation[wire.Keyed] = Operation("check", Effect.READS)
TXN: Operation[wire.Results] = Operation("txn", Effect.AS_ITS_MEMBERS)
BATCH: Operation[wire.Outcomes] = Operation("batch", Effect.AS_ITS_MEMBERS)
LIST: Operation[wire.Page] = Operation("list", Effect.READS)
COUNT: Operation[wire.Count] = Operation("count", Effect.READS)
PURGE: Operation[wire.Purged] = Operation("purge", Effect.WRITES)
QUERY: Operation[wire.Matches] = Operation("query", Effect.READS)
INDEX_CREATE: Operation[wire.Index] = Operation("index.create", Effect.WRITES)
INDEX_LIST: Operation[wire.Indexes] = Operation("index.list", Effect.READS)
INDEX_DROP: Operation[wire.Index] = Operation("index.drop", Effect.WRITES)
HISTORY: Operation[wire.History] = Operation("history", Effect.READS)
CHANGES: Operation[wire.Changes] = Operation("changes", Effect.READS)
REVERT: Operation[wire.Reverted] = Operation("revert", Effect.WRITES, reads_with=["dry_run"])
JOURNAL_CREATE: Operation[wire.Journal] = Operation("journal.create", Effect.WRITES)
JOURNAL_LIST: Operation[wire.Journals] = Operation("journal.list", Effect.READS)
JOURNAL_DROP: Operation[wire.Journal] = Operation("journal.drop", Effect.WRITES)
JOURNAL_ERASE: Operation[wire.KeyedCursor] = Operation("journal.erase", Effect.WRITES_ONCE)
TOKEN_CREATE: Operation[wire.NewToken] = Operation("token.create", Effect.WRITES)
TOKEN_LIST: Operation[wire.Tokens] = Operation("token.list", Effect.READS)
TOKEN_ROTATE: Operation[wire.NewToken] = Operation("token.rotate", Effect.WRITES)
TOKEN_REVOKE: Operation[wire.Named] = Operation("token.revoke", Effect.WRITES)
WHOAMI: Operation[wire.Caller] = Operation("whoami", Effect.READS)
TOKEN_MINT: Operation[wire.MintedToken] = Operation("token.mint", Effect.WRITES)
TOKEN_END: Operation[wire.Identity] = Operation("token.end", Effect.WRITES)
TRUST_CREATE: Operation[wire.TrustRule] = Operation("trust.create", Effect.WRITES_ONCE)
TRUST_LIST: Operation[wire.TrustRules] = Operation("trust.list", Effect.READS)
TRUST_DROP: Operation[wire.TrustRule] = Operation("trust.drop", Effect.WRITES)
RING: Operation[wire.Ring] = Operation("ring", Effect.READS)
MAINTAIN: Operation[wire.Maintenance] = Operation("maintain", Effect.WRITES_ONCE)

MEMBERS: dict[str, Operation[object]] = {
    "get": GET,
    "put": PUT,
    "delete": DELETE,
    "incr": INCR,
    "touch": TOUCH,
    "patch": PATCH,
    "check": CHECK,
}
