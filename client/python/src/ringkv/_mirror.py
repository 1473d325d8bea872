"""Mirrors: what a caller reads a `Replica` through, and what keeps it updating."""

import logging
import os
import threading
from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from typing import Any

from ._entries import Entry
from ._errors import RingKVError
from ._reading import to_key
from ._replica import Replica, is_live
from ._sending import Plan, rest
from ._wire import Key, to_bytes

MirrorCallback = Callable[["Mirror"], object]
ErrorCallback = Callable[[RingKVError], object]

_log = logging.getLogger("ringkv")


class Mirror(Mapping[str, Entry]):
    """The live entries under a prefix, by their keys. Reading it sends no request."""

    def __init__(self, replica: Replica, on_change: MirrorCallback | None, on_error: ErrorCallback | None) -> None:
        self._replica = replica
        self._on_change = on_change
        self._on_error = on_error
        self._failures = 0

    @property
    def revision(self) -> int:
        """The journal's revision up to which every change is in the copy."""
        return self._current().revision

    def __getitem__(self, key: Key) -> Entry:
        entry = self._current().entries.get(to_key(to_bytes(key)))
        if entry is None or not is_live(entry):
            raise KeyError(key)
        return entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._current().live_entries())

    def __len__(self) -> int:
        return len(self._current().live_entries())

    # Mapping would look each key up again, by when it may be gone.

    def items(self) -> ItemsView[str, Entry]:
        return self._current().live_entries().items()

    def values(self) -> ValuesView[Entry]:
        return self._current().live_entries().values()

    def _current(self) -> Replica:
        return self._replica

    def _update(self) -> Plan[None]:
        """Makes one step, and tells the callbacks of it."""
        if self._failures:
            yield rest(self._failures + 3)
        try:
            changed = yield from self._replica.update()
        except RingKVError as error:
            self._failures += 1
            self._notify(self._on_error or _log_failure, error)
            return
        self._failures = 0
        if changed and self._on_change:
            self._notify(self._on_change, self)

    def _notify(self, callback: Callable[[Any], object], argument: object) -> None:
        try:
            callback(argument)
        except Exception:
            _log.exception("a mirror's callback failed")


def _log_failure(error: RingKVError) -> None:
    _log.warning("a mirror is behind until the store answers again: %s", error)


class ThreadMirror(Mirror):
    """A mirror that a thread keeps current. A forked child starts a thread of its own at its first read."""

    def __init__(
        self,
        replica: Replica,
        on_change: MirrorCallback | None,
        on_error: ErrorCallback | None,
        run: Callable[[Plan[None]], None],
    ) -> None:
        super().__init__(replica, on_change, on_error)
        self._run = run
        self._closed = False
        self._followers: dict[int, _Follower] = {}
        self._follower()

    def close(self) -> None:
        """Stops following. The copy stays readable."""
        self._closed = True

    def __enter__(self) -> "ThreadMirror":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _current(self) -> Replica:
        follower = self._follower()
        if follower is not threading.current_thread():  # a callback reads too
            follower.caught_up.wait()
        return self._replica

    def _follower(self) -> "_Follower":
        """This process's thread. Of several callers that make one at once, only the first starts it."""
        process = os.getpid()
        if process not in self._followers:
            follower = _Follower(self._follow, is_behind=bool(self._followers))
            if self._followers.setdefault(process, follower) is follower:
                follower.start()
        return self._followers[process]

    def _follow(self, caught_up: threading.Event) -> None:
        self._replica.rewind()
        try:
            while not self._closed:
                self._run(self._update())
                if self._failures or not self._replica.is_behind:
                    caught_up.set()
        finally:
            caught_up.set()

    def _notify(self, callback: Callable[[Any], object], argument: object) -> None:
        if not self._closed:
            super()._notify(callback, argument)


class _Follower(threading.Thread):
    """Reads wait for `caught_up`, since a child's copy is as old as the fork."""

    def __init__(self, follow: Callable[[threading.Event], None], is_behind: bool) -> None:
        self.caught_up = threading.Event()
        if not is_behind:
            self.caught_up.set()
        super().__init__(target=follow, args=[self.caught_up], name="ringkv mirror", daemon=True)
