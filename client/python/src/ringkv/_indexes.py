"""Indexes and queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ._entries import Entry
from ._generated import operations
from ._ranges import Page, read_page
from ._reading import read_record
from ._sending import Plan, Settings, Stream, call, parts, walk
from ._wire import Key, given, keys

if TYPE_CHECKING:
    from ._generated import wire

Bound = str | float | bool
"""A value of an indexed field."""


@dataclass(frozen=True, kw_only=True)
class Index:
    name: str
    state: Literal["building", "ready", "failed"]
    prefix: str = ""
    pattern: str | None = None
    field: str | None = None
    fields: list[str] | None = None
    each: bool = False
    unique: bool = False
    clustered: bool = False
    ignore_case: bool = False
    escapes: bool = False
    error: str | None = None


def _read_index(data: "wire.Index") -> Index:
    """An index with `escapes` or a `pattern` comes with `paths` in place of `field` or `fields`."""
    match data.get("paths"):
        case [path]:
            return read_record(Index, data, field=path)
        case [*paths]:
            return read_record(Index, data, fields=paths)
    return read_record(Index, data)


def create_index(
    settings: Settings,
    name: str,
    field: str | None = None,
    *,
    fields: Sequence[str] | None = None,
    prefix: Key | None = None,
    pattern: Key | None = None,
    each: bool = False,
    unique: bool = False,
    clustered: bool = False,
    ignore_case: bool = False,
    escapes: bool = False,
) -> Plan[Index]:
    r"""Declares an index on a dotted path, or on several. The store builds it in the background.

    A `pattern`, in place of `prefix`, has placeholders, as in "t:{tenant}:user:". Each match is a group, which is
    indexed apart from the others, and which a query names as `within`.

    With `escapes`, `\.` in a path is a dot in a name, and `\\` a backslash.
    """
    flags = {"each": each, "unique": unique, "clustered": clustered, "ignore_case": ignore_case, "escapes": escapes}
    definition = given(name=name, field=field, fields=fields) | keys(prefix=prefix, pattern=pattern)
    definition |= {flag: True for flag, is_set in flags.items() if is_set}
    return _read_index((yield from call(settings, operations.INDEX_CREATE, definition)))


def indexes(settings: Settings) -> Plan[list[Index]]:
    """The indexes and their states."""
    data = yield from call(settings, operations.INDEX_LIST, {})
    return [_read_index(index) for index in data["indexes"]]


def drop_index(settings: Settings, name: str) -> Plan[Index]:
    """Drops an index, and returns it as it was."""
    return _read_index((yield from call(settings, operations.INDEX_DROP, {"name": name})))


def query_page(
    settings: Settings,
    index: str,
    *,
    within: Key | None = None,
    eq: Bound | Sequence[Bound] | None = None,
    prefix: str | None = None,
    start: Bound | None = None,
    end: Bound | None = None,
    reverse: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
) -> Plan[Page]:
    """One page of entries, with their values, in an index's order. With several fields, `eq` lists the leading ones."""
    fields = given(index=index, eq=eq, prefix=prefix, start=start, end=end) | keys(within=within)
    fields |= given(reverse=reverse or None, limit=limit, cursor=cursor)
    return read_page((yield from call(settings, operations.QUERY, fields)))


def query(
    settings: Settings,
    index: str,
    *,
    within: Key | None = None,
    eq: Bound | Sequence[Bound] | None = None,
    prefix: str | None = None,
    start: Bound | None = None,
    end: Bound | None = None,
    reverse: bool = False,
    limit: int | None = None,
) -> Stream[Entry]:
    """The entries of all pages of a query, each of `limit` entries."""

    def page_at(cursor: str | None) -> Plan[Page]:
        return query_page(
            settings,
            index,
            within=within,
            eq=eq,
            prefix=prefix,
            start=start,
            end=end,
            reverse=reverse,
            limit=limit,
            cursor=cursor,
        )

    return walk(page_at, lambda page: page.entries)


def query_count(
    settings: Settings,
    index: str,
    *,
    within: Key | None = None,
    eq: Bound | Sequence[Bound] | None = None,
    prefix: str | None = None,
    start: Bound | None = None,
    end: Bound | None = None,
) -> Plan[int]:
    """How many entries a query has. With `start` or `end` alone, that is a rank."""
    fields = given(index=index, eq=eq, prefix=prefix, start=start, end=end, count=True) | keys(within=within)
    return sum(reply["count"] for reply in (yield from parts(settings, operations.QUERY, fields)))
