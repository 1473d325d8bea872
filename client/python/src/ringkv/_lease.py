"""The lock protocol, which the Go and JavaScript clients and `ringkv lock` share.

One txn, with an idempotency key, makes a create-only put of KEY with an expiry and increments KEY:fence.
Renewing and releasing are conditional on that put's version. A lease is timed from before its request was
first sent, so the store's copy of it always ends later than the holder believes.
"""

import os
import random
import secrets
import time

from . import ops
from ._entries import Counter, Stored
from ._errors import RingKVError, has_code
from ._groups import txn
from ._keys import delete, get, touch
from ._sending import Pause, Plan, Settings
from ._wire import Duration, Key, to_bytes, to_seconds

# These are shares of the lease. The part after _TRUSTED is the holder's time to stop.
_RENEW_AFTER = 1 / 3
_RETRY_AFTER = 1 / 20
_REQUEST_TIMEOUT = 1 / 4
_TRUSTED = 0.8

_LONGEST_POLL = 1.0


class Lease:
    """A lock that was taken. One thread or task renews it while others read it.

    It belongs to the process that took it. A forked child neither holds, renews nor releases it.
    """

    def __init__(self, settings: Settings, stored: Stored, counter: Counter, ttl: float, sent: float) -> None:
        self.key = stored.key
        self.version = stored.version
        self.fence = counter.count
        self._settings = settings
        self._ttl = ttl
        self._process = os.getpid()
        self._renewed = sent
        self._ended = False

    @property
    def inherited(self) -> bool:
        return os.getpid() != self._process

    def time_left(self) -> float:
        """For how many more seconds the holder may rely on the lock. Once it is 0, it stays so."""
        left = self._renewed + self._ttl * _TRUSTED - time.monotonic()
        if left <= 0 or self.inherited:
            self._ended = True
        return 0 if self._ended else left

    def lost_error(self) -> RingKVError:
        return RingKVError("lock_lost", f"the lock {self.key!r} is no longer held, and another may have taken it")

    def renew(self) -> Plan[None]:
        """Renews the lease until it is released or lost."""
        settings = self._settings.hurried(self._ttl * _REQUEST_TIMEOUT, attempts=1)
        while True:
            due = self._renewed + self._ttl * _RENEW_AFTER - time.monotonic()
            yield Pause(max(due, self._ttl * _RETRY_AFTER))
            sent = time.monotonic()
            if not self.time_left():
                return
            try:
                yield from touch(settings, self.key, self._ttl, if_=self.version)
                self._renewed = sent
            except RingKVError as error:
                if error.code == "condition_failed":
                    self._ended = True
                    return

    def release(self) -> Plan[bool]:
        """Tells whether the lock was held to the end. If the store cannot be reached, it is left to expire."""
        if self.inherited:
            return True  # a loss is the parent's to report
        held = self.time_left() > 0
        self._ended = True
        settings = self._settings.hurried(self._ttl * _REQUEST_TIMEOUT, attempts=3 if held else 1)
        try:
            yield from delete(settings, self.key, if_=self.version, idempotency_key=secrets.token_hex(16))
        except RingKVError as error:
            return held and error.code != "condition_failed"
        return held


def acquire(settings: Settings, key: Key, ttl: Duration, wait: Duration | None) -> Plan[Lease]:
    """Takes the lock. When `wait` has passed, it raises the store's `condition_failed`, which shows the holder."""
    seconds = to_seconds("ttl", ttl)
    name = to_bytes(key)
    give_up = time.monotonic() + (float("inf") if wait is None else to_seconds("wait", wait))
    members = [
        ops.put(name, secrets.token_hex(16), ttl=seconds, if_="absent"),
        ops.incr(name + b":fence", ttl="never"),
    ]
    while True:
        sent = time.monotonic()
        try:
            stored, counter = yield from txn(settings, members, idempotency_key=secrets.token_hex(16))
            if time.monotonic() - sent > seconds * _RENEW_AFTER:  # retries have used up much of the lease
                sent = time.monotonic()
                yield from touch(settings, name, seconds, if_=stored.version, idempotency_key=secrets.token_hex(16))
            return Lease(settings, stored, counter, seconds, sent)
        except RingKVError as error:
            if not has_code(error, "condition_failed") or time.monotonic() >= give_up:
                raise
        yield from _await_free(settings, name, give_up)


def _await_free(settings: Settings, key: bytes, give_up: float) -> Plan[None]:
    """Waits by reading, because each refused txn would leave a receipt in the store."""
    pause = 0.05
    while (left := give_up - time.monotonic()) > 0:
        yield Pause(min(pause * random.uniform(0.5, 1), left))
        if (yield from get(settings, key)) is None:
            return
        pause = min(pause * 2, _LONGEST_POLL)


class Holder:
    """What the body of a `with kv.lock(...)` sees."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    @property
    def fence(self) -> int:
        """A number that is higher than that of every earlier holder."""
        return self._lease.fence

    @property
    def held(self) -> bool:
        """False once the lock is released or lost, or a fifth of its lease is all that remains.

        It is false in a forked child too, which cannot see the renewals. `guard` works there.
        """
        return self._lease.time_left() > 0

    @property
    def guard(self) -> ops.Op:
        """A member that lets a txn commit only while this holder has the lock."""
        return ops.check(self._lease.key, self._lease.version)
