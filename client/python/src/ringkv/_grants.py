"""Grants, which tokens and trust rules both have."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ._reading import Data, Fields, Record, read_bytes, read_record, to_key
from ._wire import Key, given, keys


@dataclass(frozen=True)
class Grant:
    """A right to the keys under a prefix. "" is every key. In a trust rule, the prefix may name claims: `u:{sub}:`."""

    access: Literal["read", "write"]
    prefix: Key
    _: KW_ONLY
    history: bool = False
    """Also allows reading the past and, with `write`, reverting."""
    max_size: int | None = None
    """The most bytes that a new value may have."""


def spell_grants(grants: Iterable[Grant] | None) -> Fields:
    return {} if grants is None else {"grants": [_spell(grant) for grant in grants]}


def _spell(grant: Grant) -> Fields:
    if not isinstance(grant, Grant):
        raise TypeError(f'a grant must be like Grant("read", "flags:"), not a {type(grant).__name__}')
    return given(access=grant.access, history=grant.history, max_size=grant.max_size) | keys(prefix=grant.prefix)


def read_with_grants(kind: type[Record], data: Data) -> Record:
    grants = tuple(_read(grant) for grant in data.get("grants") or ())
    return read_record(kind, data, grants=grants)


def _read(data: Data) -> Grant:
    return read_record(Grant, data, prefix=to_key(read_bytes(data, "prefix") or b""))
