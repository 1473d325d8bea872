# Code generated from core/op by make generate. DO NOT EDIT.

from typing import Any, Literal, TypedDict

from typing_extensions import NotRequired

class Arc(TypedDict):
    end: int
    node: str

class ChangesRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    cursor: NotRequired[str]
    after: NotRequired[str | int]
    limit: NotRequired[int]
    values: NotRequired[bool]
    wait: NotRequired[float | str]

CheckMember = TypedDict(
    "CheckMember",
    {
        "op": Literal["check"],
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "if": str | list[str],
    },
)

CheckRequest = TypedDict(
    "CheckRequest",
    {
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "if": str | list[str],
    },
)

class CountRequest(TypedDict):
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    start: NotRequired[str]
    start64: NotRequired[str]
    end: NotRequired[str]
    end64: NotRequired[str]
    delimiter: NotRequired[str]
    delimiter64: NotRequired[str]
    cursor: NotRequired[str]

class Counter(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    value: NotRequired[str]
    value64: NotRequired[str]
    count: int
    version: str
    size: int
    modified: str
    expires: NotRequired[str]
    type: NotRequired[str]
    meta: NotRequired[dict[str, Any]]

DeleteMember = TypedDict(
    "DeleteMember",
    {
        "op": Literal["delete"],
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "if": NotRequired[str | list[str]],
    },
)

DeleteRequest = TypedDict(
    "DeleteRequest",
    {
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "if": NotRequired[str | list[str]],
        "idempotency_key": NotRequired[str],
    },
)

class Deleted(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    deleted: bool

class Entry(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    value: NotRequired[str]
    value64: NotRequired[str]
    url: NotRequired[str]
    version: str
    size: int
    modified: str
    expires: NotRequired[str]
    type: NotRequired[str]
    meta: NotRequired[dict[str, Any]]

class GetMember(TypedDict):
    op: Literal["get"]
    key: NotRequired[str]
    key64: NotRequired[str]
    urls: NotRequired[bool]

class GetRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    revision: NotRequired[int]
    urls: NotRequired[bool]

class Grant(TypedDict):
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    access: Literal["read", "write", "admin"]
    history: NotRequired[bool]
    max_size: NotRequired[int]

class Group(TypedDict):
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    keys: int
    bytes: int

class Health(TypedDict):
    status: str
    store: str
    version: str
    warning: NotRequired[str]

class HistoryRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    limit: NotRequired[int]
    cursor: NotRequired[str]
    values: NotRequired[bool]

class Identity(TypedDict):
    name: str

class IncrMember(TypedDict):
    op: Literal["incr"]
    key: NotRequired[str]
    key64: NotRequired[str]
    by: NotRequired[int]
    min: NotRequired[int]
    max: NotRequired[int]
    ttl: NotRequired[float | str]

class IncrRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    by: NotRequired[int]
    min: NotRequired[int]
    max: NotRequired[int]
    ttl: NotRequired[float | str]
    idempotency_key: NotRequired[str]

class Index(TypedDict):
    name: str
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    field: NotRequired[str]
    unique: bool
    clustered: bool
    ignore_case: bool
    fields: NotRequired[list[str]]
    each: NotRequired[bool]
    escapes: NotRequired[bool]
    pattern: NotRequired[str]
    pattern64: NotRequired[str]
    state: Literal["building", "ready", "failed"]
    error: NotRequired[str]
    paths: NotRequired[list[str]]

class IndexDefinition(TypedDict):
    name: str
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    field: NotRequired[str]
    unique: NotRequired[bool]
    clustered: NotRequired[bool]
    ignore_case: NotRequired[bool]
    fields: NotRequired[list[str]]
    each: NotRequired[bool]
    escapes: NotRequired[bool]
    pattern: NotRequired[str]
    pattern64: NotRequired[str]

class Indexes(TypedDict):
    indexes: list[Index]

class Journal(TypedDict):
    name: str
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    keep: str
    state: Literal["starting", "ready"]
    revision: int

class JournalDefinition(TypedDict):
    name: str
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    keep: NotRequired[float | str]

class Journals(TypedDict):
    journals: list[Journal]

class Keyed(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]

class KeyedCursor(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    cursor: NotRequired[str]

class ListRequest(TypedDict):
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    start: NotRequired[str]
    start64: NotRequired[str]
    end: NotRequired[str]
    end64: NotRequired[str]
    reverse: NotRequired[bool]
    limit: NotRequired[int]
    cursor: NotRequired[str]
    values: NotRequired[bool]
    delimiter: NotRequired[str]
    delimiter64: NotRequired[str]
    urls: NotRequired[bool]

class Maintenance(TypedDict):
    done: bool
    progress: NotRequired[str]

class MintedToken(TypedDict):
    name: str
    token: str
    access: Literal["read", "write", "admin"]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    grants: list[Grant]
    rate: NotRequired[int]
    default_ttl: NotRequired[float]
    created: NotRequired[str]
    expires: str
    grace_until: NotRequired[str]

class Named(TypedDict):
    name: str

class NewToken(TypedDict):
    name: str
    token: str
    access: Literal["read", "write", "admin"]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    grants: NotRequired[list[Grant]]
    mint: NotRequired[float]
    rate: NotRequired[int]
    default_ttl: NotRequired[float]
    created: str
    expires: NotRequired[str]
    grace_until: NotRequired[str]

class Node(TypedDict):
    name: str
    share: float

NodeChange = TypedDict(
    "NodeChange",
    {
        "from": list[str],
        "to": list[str],
        "step": str,
        "scanned": int,
        "moved": int,
    },
)

PatchMember = TypedDict(
    "PatchMember",
    {
        "op": Literal["patch"],
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "merge": NotRequired[dict[str, Any]],
        "add": NotRequired[dict[str, int]],
        "upsert": NotRequired[bool],
        "ttl": NotRequired[float | str],
        "if": NotRequired[str | list[str]],
        "escapes": NotRequired[bool],
        "values": NotRequired[bool],
    },
)

PatchRequest = TypedDict(
    "PatchRequest",
    {
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "merge": NotRequired[dict[str, Any]],
        "add": NotRequired[dict[str, int]],
        "upsert": NotRequired[bool],
        "ttl": NotRequired[float | str],
        "if": NotRequired[str | list[str]],
        "idempotency_key": NotRequired[str],
        "escapes": NotRequired[bool],
        "values": NotRequired[bool],
    },
)

class PurgeRequest(TypedDict):
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    all: NotRequired[bool]
    cursor: NotRequired[str]
    receipts: NotRequired[bool]

class Purged(TypedDict):
    deleted: int
    cursor: NotRequired[str]

PutMember = TypedDict(
    "PutMember",
    {
        "op": Literal["put"],
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "type": NotRequired[str],
        "value": NotRequired[str | float | bool | list[Any] | dict[str, Any]],
        "value64": NotRequired[str],
        "ttl": NotRequired[float | str],
        "expires": NotRequired[str],
        "meta": NotRequired[dict[str, Any]],
        "if": NotRequired[str | list[str]],
        "upload": NotRequired[str],
    },
)

PutRequest = TypedDict(
    "PutRequest",
    {
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "type": NotRequired[str],
        "value": NotRequired[str | float | bool | list[Any] | dict[str, Any]],
        "value64": NotRequired[str],
        "ttl": NotRequired[float | str],
        "expires": NotRequired[str],
        "meta": NotRequired[dict[str, Any]],
        "if": NotRequired[str | list[str]],
        "idempotency_key": NotRequired[str],
        "upload": NotRequired[str],
    },
)

class QueryRequest(TypedDict):
    index: str
    eq: NotRequired[list[bool | float | str] | bool | float | str]
    eq64: NotRequired[str]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    start: NotRequired[bool | float | str]
    start64: NotRequired[str]
    end: NotRequired[bool | float | str]
    end64: NotRequired[str]
    reverse: NotRequired[bool]
    limit: NotRequired[int]
    cursor: NotRequired[str]
    count: NotRequired[bool]
    within: NotRequired[str]
    within64: NotRequired[str]

class Refusal(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    code: str

class Result(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    stored: NotRequired[bool]
    deleted: NotRequired[bool]
    value: NotRequired[str]
    value64: NotRequired[str]
    url: NotRequired[str]
    count: NotRequired[int]
    version: NotRequired[str]
    size: NotRequired[int]
    modified: NotRequired[str]
    expires: NotRequired[str]
    type: NotRequired[str]
    meta: NotRequired[dict[str, Any]]

class Results(TypedDict):
    results: list[Result | None]

class RevertRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    to: NotRequired[str | int]
    dry_run: NotRequired[bool]
    cursor: NotRequired[str]

class Reverted(TypedDict):
    reverted: NotRequired[list[str]]
    reverted64: NotRequired[list[str]]
    refused: list[Refusal]
    revision: int
    cursor: NotRequired[str]

class Ring(TypedDict):
    nodes: list[Node]
    owner: NotRequired[str]
    position: NotRequired[int]
    arcs: NotRequired[list[Arc]]
    wanted: NotRequired[list[str]]
    change: NotRequired[NodeChange]

class RingRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    arcs: NotRequired[bool]

class RotateRequest(TypedDict):
    name: str
    grace: NotRequired[float | str]

class Stored(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    stored: bool
    version: NotRequired[str]

class Summary(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    value: NotRequired[str]
    value64: NotRequired[str]
    url: NotRequired[str]
    version: str
    size: int
    modified: str
    expires: NotRequired[str]
    type: NotRequired[str]
    meta: NotRequired[dict[str, Any]]

class Token(TypedDict):
    name: str
    access: Literal["read", "write", "admin"]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    grants: NotRequired[list[Grant]]
    mint: NotRequired[float]
    rate: NotRequired[int]
    default_ttl: NotRequired[float]
    created: str
    expires: NotRequired[str]
    grace_until: NotRequired[str]

class TokenEndRequest(TypedDict):
    subject: NotRequired[str]

class TokenMintRequest(TypedDict):
    subject: NotRequired[str]
    grants: list[Grant]
    ttl: float | str
    rate: NotRequired[int]

class TokenRequest(TypedDict):
    name: str
    access: NotRequired[Literal["read", "write", "admin"]]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    ttl: NotRequired[float | str]
    default_ttl: NotRequired[float | str]
    grants: NotRequired[list[Grant]]
    mint: NotRequired[float | str]
    rate: NotRequired[int]

class Tokens(TypedDict):
    tokens: list[Token]

TouchMember = TypedDict(
    "TouchMember",
    {
        "op": Literal["touch"],
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "ttl": float | str,
        "if": NotRequired[str | list[str]],
        "values": NotRequired[bool],
    },
)

TouchRequest = TypedDict(
    "TouchRequest",
    {
        "key": NotRequired[str],
        "key64": NotRequired[str],
        "ttl": float | str,
        "if": NotRequired[str | list[str]],
        "idempotency_key": NotRequired[str],
        "values": NotRequired[bool],
    },
)

class TrustCreateRequest(TypedDict):
    name: str
    issuer: NotRequired[str]
    claims: NotRequired[dict[str, str | list[str]]]
    any_subject: NotRequired[bool]
    jwks: NotRequired[dict[str, Any]]
    public: NotRequired[bool]
    grants: list[Grant]
    mint: NotRequired[float | str]
    rate: NotRequired[int]
    default_ttl: NotRequired[float | str]

class TrustRule(TypedDict):
    name: str
    issuer: NotRequired[str]
    claims: NotRequired[dict[str, str | list[str]]]
    any_subject: NotRequired[bool]
    jwks: NotRequired[dict[str, Any]]
    public: NotRequired[bool]
    grants: list[Grant]
    mint: NotRequired[float]
    rate: NotRequired[int]
    default_ttl: NotRequired[float]

class TrustRules(TypedDict):
    rules: list[TrustRule]

class UploadRequest(TypedDict):
    key: NotRequired[str]
    key64: NotRequired[str]
    size: int
    sha256: NotRequired[str]

class UploadTarget(TypedDict):
    upload: str
    url: str
    headers: dict[str, str]
    expires: str

class ResultReply(TypedDict):
    data: Result

class Caller(TypedDict):
    name: str
    access: Literal["read", "write", "admin"]
    prefix: NotRequired[str]
    prefix64: NotRequired[str]
    grants: NotRequired[list[Grant]]
    mint: NotRequired[float]
    rate: NotRequired[int]
    default_ttl: NotRequired[float]
    expires: NotRequired[str]
    grace_until: NotRequired[str]

class Change(TypedDict):
    revision: int
    key: NotRequired[str]
    key64: NotRequired[str]
    kind: Literal["put", "touch", "delete"]
    by: str
    at: str
    entry: NotRequired[Summary]
    previous: NotRequired[Summary]
    erased: NotRequired[bool]

class Changes(TypedDict):
    changes: list[Change]
    cursor: str
    revision: int
    more: NotRequired[bool]

class Count(TypedDict):
    keys: int
    bytes: int
    groups: NotRequired[list[Group]]
    cursor: NotRequired[str]

class Error(TypedDict):
    error: str
    code: str
    member: NotRequired[int]
    index: NotRequired[str]
    current: NotRequired[Summary]
    retry_after: NotRequired[int]

class History(TypedDict):
    changes: list[Change]
    cursor: NotRequired[str]

class Matches(TypedDict):
    entries: NotRequired[list[Summary]]
    cursor: NotRequired[str]
    count: NotRequired[int]

class Page(TypedDict):
    entries: list[Summary]
    cursor: NotRequired[str]
    prefixes: NotRequired[list[str]]
    prefixes64: NotRequired[list[str]]

class GroupRequest(TypedDict):
    ops: list[GetMember | PutMember | DeleteMember | IncrMember | TouchMember | PatchMember | CheckMember]
    idempotency_key: NotRequired[str]

class Outcomes(TypedDict):
    results: list[ResultReply | Error]

Replies = TypedDict(
    "Replies",
    {
        "get": Entry,
        "put": Stored,
        "delete": Deleted,
        "upload": UploadTarget,
        "incr": Counter,
        "touch": Summary,
        "patch": Summary,
        "check": Keyed,
        "txn": Results,
        "batch": Outcomes,
        "list": Page,
        "count": Count,
        "purge": Purged,
        "query": Matches,
        "index.create": Index,
        "index.list": Indexes,
        "index.drop": Index,
        "history": History,
        "changes": Changes,
        "revert": Reverted,
        "journal.create": Journal,
        "journal.list": Journals,
        "journal.drop": Journal,
        "journal.erase": KeyedCursor,
        "token.create": NewToken,
        "token.list": Tokens,
        "token.rotate": NewToken,
        "token.revoke": Named,
        "whoami": Caller,
        "token.mint": MintedToken,
        "token.end": Identity,
        "trust.create": TrustRule,
        "trust.list": TrustRules,
        "trust.drop": TrustRule,
        "ring": Ring,
        "maintain": Maintenance,
    },
)

Requests = TypedDict(
    "Requests",
    {
        "get": GetRequest,
        "put": PutRequest,
        "delete": DeleteRequest,
        "upload": UploadRequest,
        "incr": IncrRequest,
        "touch": TouchRequest,
        "patch": PatchRequest,
        "check": CheckRequest,
        "txn": GroupRequest,
        "batch": GroupRequest,
        "list": ListRequest,
        "count": CountRequest,
        "purge": PurgeRequest,
        "query": QueryRequest,
        "index.create": IndexDefinition,
        "index.list": dict[str, Any],
        "index.drop": Named,
        "history": HistoryRequest,
        "changes": ChangesRequest,
        "revert": RevertRequest,
        "journal.create": JournalDefinition,
        "journal.list": dict[str, Any],
        "journal.drop": Named,
        "journal.erase": KeyedCursor,
        "token.create": TokenRequest,
        "token.list": dict[str, Any],
        "token.rotate": RotateRequest,
        "token.revoke": Named,
        "whoami": dict[str, Any],
        "token.mint": TokenMintRequest,
        "token.end": TokenEndRequest,
        "trust.create": TrustCreateRequest,
        "trust.list": dict[str, Any],
        "trust.drop": Named,
        "ring": RingRequest,
        "maintain": dict[str, Any],
    },
)
