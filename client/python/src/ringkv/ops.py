"""The members of `txn` and `batch`. Each takes what the client's method of the same name does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ._errors import RingKVError
from ._generated import operations
from ._operation import Effect
from ._reading import Fields
from ._sources import Source, is_source
from ._wire import MAX_VALUE, Condition, Duration, Key, given, keys, spell, to_base64, to_bytes, to_json

__all__ = ["Op", "check", "delete", "get", "incr", "patch", "put", "touch"]

_CONTROL_CHARACTERS = bytes(range(32))


@dataclass(frozen=True)
class Op:
    """An operation on one key, as the functions of this module build it."""

    kind: str
    key: bytes
    _options: Fields = field(repr=False)
    _value: bytes | None = field(default=None, repr=False)
    _source: bytes | Source | None = field(default=None, repr=False)
    """In place of `_value`, one that no request can carry until it is staged."""

    @property
    def writes(self) -> bool:
        return operations.MEMBERS[self.kind].effect is not Effect.READS

    def fields(self) -> Fields:
        """The operation in the API's JSON."""
        fields = {"op": self.kind} | keys(key=self.key) | self._options
        if self._value is None:
            return fields
        # The escape of a control character takes six bytes, so text that is rich in them is shorter in base64.
        controls = len(self._value) - len(self._value.translate(None, _CONTROL_CHARACTERS))
        if 15 * controls > len(self._value):
            return fields | {"value64": to_base64(self._value)}
        return fields | spell("value", self._value)


def get(key: Key) -> Op:
    return Op("get", to_bytes(key), {})


def put(
    key: Key,
    value: Any,
    *,
    ttl: Duration | None = None,
    expires: datetime | None = None,
    type: str | None = None,
    meta: Mapping[str, Any] | None = None,
    if_: Condition | None = None,
) -> Op:
    data: bytes | Source
    if isinstance(value, str):
        try:
            data = value.encode()
        except UnicodeEncodeError:
            raise RingKVError("invalid", "the value holds a lone surrogate, which is not text; pass bytes") from None
    elif isinstance(value, bytes | bytearray | memoryview):
        data = bytes(value)
    elif is_source(value):
        data = value
    else:
        data = to_json(value)
        type = type or "application/json"
    options = given(ttl=ttl, expires=expires, type=type, meta=meta, if_=if_)
    if isinstance(data, bytes) and len(data) <= MAX_VALUE:
        return Op("put", to_bytes(key), options, data)
    return Op("put", to_bytes(key), options, _source=data)


def delete(key: Key, *, if_: Condition | None = None) -> Op:
    return Op("delete", to_bytes(key), given(if_=if_))


def incr(key: Key, by: int = 1, *, min: int | None = None, max: int | None = None, ttl: Duration | None = None) -> Op:
    return Op("incr", to_bytes(key), given(by=by, min=min, max=max, ttl=ttl))


def touch(key: Key, ttl: Duration, *, if_: Condition | None = None) -> Op:
    return Op("touch", to_bytes(key), given(ttl=ttl, if_=if_))


def patch(
    key: Key,
    merge: Mapping[str, Any] | None = None,
    *,
    add: Mapping[str, int] | None = None,
    escapes: bool = False,
    upsert: bool = False,
    ttl: Duration | None = None,
    if_: Condition | None = None,
) -> Op:
    options = given(merge=merge, add=add, escapes=escapes or None, upsert=upsert or None, ttl=ttl, if_=if_)
    return Op("patch", to_bytes(key), options)


def check(key: Key, if_: Condition) -> Op:
    return Op("check", to_bytes(key), given(if_=if_))
