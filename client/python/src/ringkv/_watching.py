"""Following a journal."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import TypeVar

from ._entries import Change, Entry, read_entry
from ._errors import ForeignReplyError, RingKVError, has_code, is_passing
from ._generated import operations
from ._journals import ChangePage, Moment, changes
from ._large import call_allowing_large, fetched
from ._sending import Item, Pause, Plan, Settings, Stream
from ._wire import Duration, Key, given, keys, to_seconds

T = TypeVar("T")

_LONGEST_WAIT = 25
_BEGINNING = datetime.fromtimestamp(0, timezone.utc)


@dataclass(kw_only=True)
class Feed:
    """A place in a journal, which only a page that has arrived moves on."""

    settings: Settings
    poll: float
    key: Key | None = None
    prefix: Key | None = None
    after: Moment | None = None
    cursor: str | None = None
    values: bool = True
    limit: int | None = None
    answered: bool = False
    """Until the first answer has fixed where "now" is, no request waits for a change."""
    _next_poll: float | None = None

    def next_page(self) -> Plan[ChangePage]:
        if self._next_poll is not None:
            yield Pause(max(0, self._next_poll - time.monotonic()))
            self._next_poll = None
        asked = time.monotonic()
        try:
            page = yield from changes(
                self.settings,
                self.key,
                prefix=self.prefix,
                after=self.after,
                cursor=self.cursor,
                values=self.values,
                limit=self.limit,
                wait=_LONGEST_WAIT if self.answered else 0,
            )
        except RingKVError as error:
            if error.code == "journal_not_ready" and self.after is None and self.cursor is None:
                self.after = _BEGINNING  # "now" lies before the journal's first change
            raise
        if self.answered and not page.changes and not page.more:
            self._next_poll = asked + self.poll
        self.after = None
        self.cursor = page.cursor
        self.answered = True
        return page


def watch(
    settings: Settings,
    key: Key | None = None,
    *,
    prefix: Key | None = None,
    after: Moment | None = None,
    cursor: str | None = None,
    values: bool = True,
    poll: Duration = 1,
) -> Stream[Change]:
    """Every change after a point, or from the start of the iteration, once and in order. It has no end.

    To resume later, save `change.cursor` whenever it is set, and pass it as `cursor`.

    It outlasts failures of the network, a gateway and the store. It raises `gone` if changes were lost to
    `keep` or a restore, and a refusal that asking again would not cure, such as `unauthorized`, or
    `large_value` for a value above `max_fetch`. Where the store does not hold a request until there is a
    change, it asks every `poll`.

    A value that is too large for a page takes one more request. If it has expired or been erased by then, the entry's
    `has_value` is false.
    """
    seconds = to_seconds("poll", poll)
    feed = Feed(settings=settings, poll=seconds, key=key, prefix=prefix, after=after, cursor=cursor, values=values)
    while True:
        page = yield from _outlast_failures(feed, feed.next_page)
        for change in page.changes:
            resume_at = page.cursor if change is page.changes[-1] else None
            if values:
                change = yield from _outlast_failures(feed, functools.partial(_with_values, settings, change))
            yield Item(replace(change, cursor=resume_at))


def _outlast_failures(feed: Feed, attempt: Callable[[], Plan[T]]) -> Plan[T]:
    while True:
        try:
            return (yield from attempt())
        except RingKVError as error:
            may_heal = error.status >= 500 or is_passing(error) or error.code == "journal_not_ready"
            # Before the first page, a reply that is not ringkv's more likely means a wrong URL.
            is_gateway_fault = feed.answered and isinstance(error, ForeignReplyError)
            if not (may_heal or is_gateway_fault):
                raise
        yield Pause(feed.poll)


def _with_values(settings: Settings, change: Change) -> Plan[Change]:
    """The change with the values that its page left out for their size."""
    if change.erased:
        return change
    entry = yield from _with_value(settings, change.entry, change.revision)
    previous = yield from _with_value(settings, change.previous, change.revision - 1)
    return replace(change, entry=entry, previous=previous)


def _with_value(settings: Settings, entry: Entry | None, revision: int) -> Plan[Entry | None]:
    """A value that has expired, or has been erased or trimmed since, stays out."""
    if entry is None or entry.has_value:
        return entry
    try:
        data = yield from call_allowing_large(settings, operations.GET, keys(key=entry.key) | given(revision=revision))
    except RingKVError as error:
        if has_code(error, "not_found", "gone"):
            return entry
        raise
    return (yield from fetched(settings, read_entry(data), revision))
