"""What the store tells of one key."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ._reading import Data, read_bytes, read_record

if TYPE_CHECKING:
    from ._generated import wire

_LARGEST_IN_A_CHANGE = 32 << 10


@dataclass(frozen=True, kw_only=True)
class Keyed:
    key: str
    """Bytes that are not UTF-8 stand here as surrogates, so that any key can be passed back as it is."""

    @property
    def key_bytes(self) -> bytes:
        return self.key.encode(errors="surrogateescape")


@dataclass(frozen=True, kw_only=True)
class Stored(Keyed):
    """The reply to a put."""

    version: str


@dataclass(frozen=True, kw_only=True)
class Entry(Keyed):
    """A key and what it holds."""

    version: str
    size: int
    modified: datetime
    expires: datetime | None = None
    type: str | None = None
    meta: dict[str, Any] | None = None
    _value: bytes | None = field(repr=False)
    _url: str | None = field(default=None, repr=False, compare=False)
    """Where a large value is, until it has been fetched."""

    @property
    def has_value(self) -> bool:
        """False in a listing without `values`, and for a long value in a change, a refusal, a repeat or a touch."""
        return self._value is not None

    @property
    def value(self) -> bytes:
        """The stored bytes. Raises ValueError if the reply left them out."""
        if self._value is not None:
            return self._value
        advice = "get the key" if self.size > _LARGEST_IN_A_CHANGE else "pass values=True, or get the key"
        raise ValueError(f"the value of {self.key!r} was left out of the reply: {advice}")

    @property
    def text(self) -> str:
        """The value as UTF-8. Raises UnicodeDecodeError if it is not."""
        return self.value.decode()

    def json(self, **options: Any) -> Any:
        """The value parsed by json.loads, which gets the options, such as parse_float=Decimal."""
        return json.loads(self.text, **options)


@dataclass(frozen=True, kw_only=True)
class Counter(Entry):
    """The entry after an incr."""

    count: int


@dataclass(frozen=True, kw_only=True)
class Change(Keyed):
    """One change in a journal. `entry` and `previous` are the key's entries after and before it."""

    revision: int
    kind: Literal["put", "touch", "delete"]
    by: str
    at: datetime
    entry: Entry | None
    previous: Entry | None
    erased: bool = False
    cursor: str | None = None
    """`watch` sets it on the last change of each page. A watch from it goes on with the next change."""


AnyEntry = TypeVar("AnyEntry", bound=Entry)


def read_as(kind: type[AnyEntry], data: Data) -> AnyEntry:
    return read_record(kind, data, _value=read_bytes(data, "value"), _url=data.get("url"))


def read_entry(data: "wire.Entry | wire.Summary | wire.Result") -> Entry:
    return read_as(Entry, data)


def entry_if_any(data: "wire.Summary | None") -> Entry | None:
    return read_entry(data) if data else None


def read_change(data: "wire.Change") -> Change:
    return read_record(Change, data, entry=entry_if_any(data.get("entry")), previous=entry_if_any(data.get("previous")))
