"""The operations on one key."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx

from . import ops
from ._entries import Counter, Entry, Stored, read_as, read_entry
from ._errors import RingKVError
from ._generated import operations
from ._large import call_allowing_large, call_for_large, call_touch, fetched, unless_large
from ._operation import Effect, Operation
from ._reading import read_bytes, read_record, read_time, to_key
from ._sending import Plan, Settings, call, effect_of, rest, send
from ._uploading import stage
from ._wire import LARGE_BODY, Condition, Duration, Key, given, keys, to_base64, to_json, to_seconds

T = TypeVar("T")


def _run(settings: Settings, operation: Operation[T], op: ops.Op, idempotency_key: str | None = None) -> Plan[T]:
    return call(settings, operation, op.fields() | given(idempotency_key=idempotency_key))


def allowing_age(max_age: Duration) -> dict[str, str]:
    return {"Cache-Control": f"max-age={int(to_seconds('max_age', max_age))}"}


def _path(key: bytes) -> str:
    return "/_/b64/" + to_base64(key)


def _version(headers: httpx.Headers) -> str:
    return headers["ETag"].removeprefix("W/").strip('"')


def get(
    settings: Settings, key: Key, *, revision: int | None = None, max_age: Duration | None = None
) -> Plan[Entry | None]:
    """The key's entry, or None if it has none.

    `revision` reads it as it was then, from its journal, and raises `not_found` if it is under none.
    `max_age` allows an answer that old, which has no `type`, and `modified` in whole seconds.
    A value above `max_fetch` raises `large_value`.
    """
    entry = yield from find(settings, key, revision=revision, max_age=max_age)
    return entry and (yield from fetched(settings, entry, revision))


def find(
    settings: Settings, key: Key, *, revision: int | None = None, max_age: Duration | None = None
) -> Plan[Entry | None]:
    """As `get`, but leaves a large value where it is."""
    op = ops.get(key)
    fields = op.fields() | given(revision=revision)

    def with_url() -> Plan[Entry]:
        return read_entry((yield from call_for_large(settings, operations.GET, fields)))

    try:
        if revision is None and max_age is not None:
            return (yield from unless_large(_get_aged(settings, op.key, max_age), with_url))
        return read_entry((yield from call_allowing_large(settings, operations.GET, fields)))
    except RingKVError as error:
        if error.code != "not_found":
            raise
    if revision is not None:  # a key outside every journal gets not_found too, but must not pass for an absent one
        yield from call(settings, operations.CHANGES, keys(key=key))
    return None


def _get_aged(settings: Settings, key: bytes, max_age: Duration) -> Plan[Entry]:
    reply = yield from send(settings, "GET", _path(key), Effect.READS, allowing_age(max_age))
    headers = reply.headers
    value = read_bytes(reply.data, "value") or b""
    return Entry(
        key=to_key(key),
        version=_version(headers),
        size=len(value),
        modified=parsedate_to_datetime(headers["Last-Modified"]),
        expires=read_time(headers["KV-Expires"]) if "KV-Expires" in headers else None,
        meta=json.loads(headers.get("KV-Meta", "null")),
        _value=value,
    )


def put(
    settings: Settings,
    key: Key,
    value: Any,
    *,
    ttl: Duration | None = None,
    expires: datetime | None = None,
    type: str | None = None,
    meta: Mapping[str, Any] | None = None,
    if_: Condition | None = None,
    idempotency_key: str | None = None,
) -> Plan[Stored]:
    """Stores a str as UTF-8, bytes as they are, and anything else as JSON.

    It reads the bytes of a `Path`, of an open file from where it stands, and of an iterator, a piece at a time. An
    open file or an iterator serves only one put. If a file's size changes meanwhile, nothing is stored. A pipe or an
    iterator is first copied to a temporary file if it is large. `AsyncRingKV` also takes an async iterator.

    If an upload fails, the key has not changed. A second call that uploads under the same `idempotency_key` raises
    `idempotency_mismatch`, and writes nothing.
    """
    op = ops.put(key, value, ttl=ttl, expires=expires, type=type, meta=meta, if_=if_)
    return (yield from send_put(settings, op, idempotency_key))


def send_put(settings: Settings, op: ops.Op, idempotency_key: str | None) -> Plan[Stored]:
    # A repeat under an idempotency key may meet a condition that its first call has undone.
    op = yield from stage(settings, op, check_first=not idempotency_key)
    if len(op._value or b"") <= LARGE_BODY:
        return read_record(Stored, (yield from _run(settings, operations.PUT, op, idempotency_key)))
    # A long value goes as it is, with the rest of the operation in a header.
    others = replace(op, _value=b"").fields() | given(idempotency_key=idempotency_key)
    headers = {"Content-Type": "application/octet-stream", "KV-Fields": to_base64(to_json(others))}
    reply = yield from send(settings, "PUT", _path(op.key), effect_of(operations.PUT, others), headers, op._value)
    return Stored(key=to_key(op.key), version=_version(reply.headers))


def delete(
    settings: Settings, key: Key, *, if_: Condition | None = None, idempotency_key: str | None = None
) -> Plan[None]:
    """Removes a key, whether or not it exists."""
    yield from _run(settings, operations.DELETE, ops.delete(key, if_=if_), idempotency_key)


def incr(
    settings: Settings,
    key: Key,
    by: int = 1,
    *,
    min: int | None = None,
    max: int | None = None,
    ttl: Duration | None = None,
    idempotency_key: str | None = None,
) -> Plan[Counter]:
    """Adds to a 64-bit count. A missing key counts from 0, and only then gets `ttl`."""
    op = ops.incr(key, by, min=min, max=max, ttl=ttl)
    return read_as(Counter, (yield from _run(settings, operations.INCR, op, idempotency_key)))


def touch(
    settings: Settings, key: Key, ttl: Duration, *, if_: Condition | None = None, idempotency_key: str | None = None
) -> Plan[Entry]:
    """Sets a live key's expiry, and keeps its version. The entry of a large value comes without it."""
    fields = ops.touch(key, ttl, if_=if_).fields() | given(idempotency_key=idempotency_key)
    return (yield from call_touch(settings, fields))


def patch(
    settings: Settings,
    key: Key,
    merge: Mapping[str, Any] | None = None,
    *,
    add: Mapping[str, int] | None = None,
    escapes: bool = False,
    upsert: bool = False,
    ttl: Duration | None = None,
    if_: Condition | None = None,
    idempotency_key: str | None = None,
) -> Plan[Entry]:
    r"""Changes part of a JSON object, atomically: `merge` as in RFC 7396, then `add` to the dotted paths.

    With `escapes`, `\.` in a path is a dot in a name, and `\\` a backslash.
    """
    op = ops.patch(key, merge, add=add, escapes=escapes, upsert=upsert, ttl=ttl, if_=if_)
    return read_entry((yield from _run(settings, operations.PATCH, op, idempotency_key)))


def check(settings: Settings, key: Key, if_: Condition) -> Plan[None]:
    """Raises `condition_failed` unless the condition holds."""
    yield from _run(settings, operations.CHECK, ops.check(key, if_))


def update(settings: Settings, key: Key, change: Callable[[Entry | None], Any], *, tries: int = 100) -> Plan[Stored]:
    """Stores what `change` makes of the key's entry, which is None if it has none. Expiry, type and meta stay.

    If another writer comes between, `change` is called again, up to `tries` times in all.
    """
    attempt = 1
    while True:
        old = yield from get(settings, key)
        value = change(old)
        try:
            if old is None:
                return (yield from put(settings, key, value, if_="absent"))
            return (yield from put(settings, key, value, ttl="keep", type=old.type, meta=old.meta, if_=old.version))
        except RingKVError as error:
            if error.code != "condition_failed" or attempt >= tries:
                raise
        yield rest(min(attempt, 3))
        attempt += 1
