"""A rate limiter with a fixed window, on one counter."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from . import ops
from ._entries import Entry
from ._errors import RingKVError
from ._groups import txn
from ._keys import incr
from ._sending import Plan, Settings
from ._wire import Duration, Key, to_seconds

_CLOCK_SLACK = timedelta(seconds=1)
"""How far the clocks of a store's containers may differ."""


@dataclass(frozen=True)
class Limit:
    """A limiter's verdict, which is true if `allowed`. The window ends at `reset_at`."""

    allowed: bool
    remaining: int
    reset_at: datetime

    def __bool__(self) -> bool:
        return self.allowed


def limit(settings: Settings, key: Key, *, max: int, window: Duration, cost: int = 1) -> Plan[Limit]:
    """Takes `cost` from an allowance of `max` for each `window`, in one request. A refusal takes nothing.

    The first call opens the window. The key must serve nothing else.
    """
    if cost < 1:
        raise RingKVError("invalid", "cost must be 1 or more")
    length = timedelta(seconds=to_seconds("window", window))
    counter: Entry | None
    try:
        counter = yield from incr(settings, key, cost, max=max, ttl=length)
        allowed = True
    except RingKVError as error:
        if error.code != "out_of_range":
            raise
        counter = error.current
        allowed = False
    if counter is None:  # the cost is above the whole allowance
        return Limit(allowed, max, datetime.now(timezone.utc) + length)
    used = min(int(counter.value), max)
    return Limit(allowed, max - used, (yield from _window_end(settings, counter, length)))


def _window_end(settings: Settings, counter: Entry, length: timedelta) -> Plan[datetime]:
    """The counter's expiry. One that a put or a plain incr left with none, or with too late a one, gets a window."""
    if counter.expires and counter.expires - counter.modified <= length + _CLOCK_SLACK:
        return counter.expires
    # Adding 0 renews `modified`, so that the next call finds the window in order.
    members = [ops.incr(counter.key, 0, ttl=length), ops.touch(counter.key, length)]
    try:
        _, touched = yield from txn(settings, members)
    except RingKVError:  # the verdict stands, and the next call tries again
        return datetime.now(timezone.utc) + length
    ends: datetime = touched.expires
    return ends
