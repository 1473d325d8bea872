"""Listing, counting and purging ranges of keys."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast
from urllib.parse import urlencode

from ._entries import Entry, read_entry
from ._generated import operations
from ._keys import allowing_age
from ._large import call_for_large, fetched_or_later, unless_large
from ._operation import Effect
from ._reading import Fields, read_bytes, read_keys, to_key
from ._sending import Item, Plan, Settings, Stream, call, parts, send, walk
from ._wire import MAX_PAGE, Duration, Key, given, keys, to_base64, to_bytes

if TYPE_CHECKING:
    from ._generated import wire


@dataclass(frozen=True)
class Page:
    """One page. It is the last only if it has no cursor, and may be short or empty before that."""

    entries: list[Entry]
    prefixes: list[str]
    cursor: str | None


@dataclass(frozen=True)
class Count:
    """The live keys and the bytes of their values. With a delimiter, `groups` has the same for each folder."""

    keys: int
    bytes: int
    groups: dict[str, "Count"] = field(default_factory=dict)


def read_page(data: "wire.Page | wire.Matches") -> Page:
    return Page([read_entry(entry) for entry in data["entries"]], read_keys(data, "prefixes"), data.get("cursor"))


def list_page(
    settings: Settings,
    prefix: Key | None = None,
    *,
    start: Key | None = None,
    end: Key | None = None,
    delimiter: Key | None = None,
    reverse: bool = False,
    values: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
    max_age: Duration | None = None,
) -> Plan[Page]:
    """One page of entries in byte order of their keys. `start` is included and `end` is not.

    With `values`, it holds all the large values of the page in memory. `list` fetches one at a time.
    """
    bounds = {"prefix": prefix, "start": start, "end": end, "delimiter": delimiter}
    options = given(reverse=reverse or None, values=values or None, limit=limit, cursor=cursor)
    page = yield from _find_page(settings, bounds, options, max_age)
    complete = []
    for found in page.entries:
        if entry := (yield from fetched_or_later(settings, found)):
            complete.append(entry)
    return replace(page, entries=complete)


def _find_page(
    settings: Settings, bounds: dict[str, Key | None], options: Fields, max_age: Duration | None
) -> Plan[Page]:
    """It leaves large values where they are."""
    fields = keys(**bounds) | options
    plain = (
        call(settings, operations.LIST, fields) if max_age is None else _list_aged(settings, bounds, options, max_age)
    )
    return read_page((yield from unless_large(plain, lambda: call_for_large(settings, operations.LIST, fields))))


def _list_aged(
    settings: Settings, bounds: dict[str, Key | None], options: Fields, max_age: Duration
) -> Plan["wire.Page"]:
    query = {name + "64": to_base64(to_bytes(bound)) for name, bound in bounds.items() if bound}
    query |= {name: "true" if value is True else value for name, value in options.items()}
    reply = yield from send(settings, "GET", "/?" + urlencode(query), Effect.READS, allowing_age(max_age))
    return cast("wire.Page", reply.data)


def entries(
    settings: Settings,
    prefix: Key | None = None,
    *,
    start: Key | None = None,
    end: Key | None = None,
    delimiter: Key | None = None,
    reverse: bool = False,
    values: bool = False,
    limit: int | None = None,
    max_age: Duration | None = None,
) -> Stream[Entry]:
    """The entries of all pages, each of `limit` entries. A delimiter leaves out the keys in folders."""
    bounds = {"prefix": prefix, "start": start, "end": end, "delimiter": delimiter}
    options = given(reverse=reverse or None, values=values or None, limit=limit)
    while True:
        page = yield from _find_page(settings, bounds, options, max_age)
        for found in page.entries:  # one large value at a time, so that a loop over them holds no more
            if entry := (yield from fetched_or_later(settings, found)):
                yield Item(entry)
        if not page.cursor:
            return
        options["cursor"] = page.cursor


def folders(settings: Settings, prefix: Key | None = None, *, delimiter: Key) -> Stream[str]:
    """Each distinct beginning of the keys, up to and including the first delimiter after the prefix."""
    return walk(
        lambda cursor: list_page(settings, prefix, delimiter=delimiter, limit=MAX_PAGE, cursor=cursor),
        lambda page: page.prefixes,
    )


def count(
    settings: Settings,
    prefix: Key | None = None,
    *,
    start: Key | None = None,
    end: Key | None = None,
    delimiter: Key | None = None,
) -> Plan[Count]:
    """Counts a range to its end, for which the store reads every key in it."""
    fields = keys(prefix=prefix, start=start, end=end, delimiter=delimiter)
    replies = yield from parts(settings, operations.COUNT, fields)
    groups: dict[str, Count] = {}
    for group in (group for reply in replies for group in reply.get("groups") or ()):
        folder = to_key(read_bytes(group, "prefix") or b"")
        so_far = groups.get(folder, Count(0, 0))
        groups[folder] = Count(so_far.keys + group["keys"], so_far.bytes + group["bytes"])
    return Count(sum(reply["keys"] for reply in replies), sum(reply["bytes"] for reply in replies), groups)


def purge(settings: Settings, prefix: Key | None = None, *, all: bool = False, receipts: bool = False) -> Plan[int]:
    """Deletes the keys under a prefix, all keys, or the receipts of idempotency keys, and tells how many.

    It is not atomic, so after an error some may be gone.
    """
    fields = keys(prefix=prefix) | given(all=all or None, receipts=receipts or None)
    return sum(reply["deleted"] for reply in (yield from parts(settings, operations.PURGE, fields)))
