"""A local copy of a prefix: a listing, then the journal's changes from a little before it."""

import time
from datetime import datetime, timedelta, timezone
from typing import Any

from ._entries import Change, Entry
from ._errors import RingKVError
from ._journals import ChangePage
from ._keys import get
from ._ranges import list_page
from ._sending import Pause, Plan, Settings
from ._watching import Feed
from ._wire import MAX_PAGE, Duration, Key, to_seconds

_LISTING_LAG = timedelta(seconds=30)
"""How far a listing can lag a commit."""
_SWEEP_SECONDS = 60
"""How often expired entries are dropped from memory. Reads never show them."""


def is_live(entry: Entry) -> bool:
    return entry.expires is None or entry.expires > datetime.now(timezone.utc)


class Replica:
    """One thread or task updates it while others read `entries`."""

    def __init__(self, settings: Settings, prefix: Key, poll: Duration) -> None:
        self.entries: dict[str, Entry] = {}
        self.revision = 0
        self.is_behind = False
        self._settings = settings
        self._prefix = prefix
        self._poll = to_seconds("poll", poll)
        self._swept = time.monotonic()
        self._cursor: str | None = None
        """Where the copy stands in the journal. It moves only once a page has been applied in full."""
        self._feed: Feed | None = None

    def live_entries(self) -> dict[str, Entry]:
        return {key: entry for key, entry in self.entries.copy().items() if is_live(entry)}

    def load(self) -> Plan[None]:
        """Makes the first copy, and waits for a journal that is starting."""
        while True:
            try:
                return (yield from self._reload())
            except RingKVError as error:
                if error.code != "journal_not_ready":
                    raise
            yield Pause(self._poll)

    def rewind(self) -> None:
        """Forgets a page that may have been read and not applied. The next update does not wait for a change."""
        self._feed = None

    def update(self) -> Plan[bool]:
        """Applies the next page of changes, or reloads after `gone`, and tells whether anything changed."""
        if self._feed is None:
            self._feed = self._new_feed(cursor=self._cursor)
        try:
            page = yield from self._feed.next_page()
            yield from self._apply(page, self.entries)
        except RingKVError as error:
            self.rewind()
            if error.code != "gone":
                raise
            yield from self._reload()
            return True
        self._reach(page)
        if time.monotonic() > self._swept + _SWEEP_SECONDS:
            self.entries = self.live_entries()
            self._swept = time.monotonic()
        return bool(page.changes)

    def _new_feed(self, **start: Any) -> Feed:
        return Feed(settings=self._settings, poll=self._poll, prefix=self._prefix, limit=MAX_PAGE, **start)

    def _reload(self) -> Plan[None]:
        """Builds a new copy, and puts it in place once it has caught up."""
        feed = self._new_feed(after=datetime.now(timezone.utc) - _LISTING_LAG)
        # The first page comes before the listing, so a clock that is ahead loses no change made during it.
        page = yield from feed.next_page()
        entries = yield from self._list()
        yield from self._apply(page, entries)
        while page.more:
            page = yield from feed.next_page()
            yield from self._apply(page, entries)
        self.entries = entries
        self._reach(page)

    def _reach(self, page: ChangePage) -> None:
        self._cursor = page.cursor
        self.revision = page.revision or 0
        self.is_behind = page.more

    def _list(self) -> Plan[dict[str, Entry]]:
        entries: dict[str, Entry] = {}
        cursor = None
        while True:
            page = yield from list_page(self._settings, self._prefix, values=True, limit=MAX_PAGE, cursor=cursor)
            entries |= {entry.key: entry for entry in page.entries}
            cursor = page.cursor
            if not cursor:
                return entries

    def _apply(self, page: ChangePage, entries: dict[str, Entry]) -> Plan[None]:
        """Fetches all that it needs first, so that a failure leaves no page half applied."""
        latest = {change.key: change for change in page.changes}
        fetched: dict[str, Entry | None] = {}
        for key, change in latest.items():
            fetched[key] = yield from self._entry_after(change)
        for key, entry in fetched.items():
            if entry is None:
                entries.pop(key, None)
            else:
                entries[key] = entry

    def _entry_after(self, change: Change) -> Plan[Entry | None]:
        if change.entry is None or change.entry.has_value:
            return change.entry
        # An erased value is in no revision any more, so the key's present one has to serve.
        revision = None if change.erased else change.revision
        return (yield from get(self._settings, change.key, revision=revision))
