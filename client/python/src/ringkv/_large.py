"""Requests that may meet a large value, and the fetching of one.

Each goes in its plain form first, which every release of the store knows. Only after `large_value` does it go again,
and ask for a URL in place of the value, or for no value.
"""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from ._entries import Entry, read_entry
from ._errors import RingKVError, has_code
from ._generated import operations
from ._operation import Operation
from ._reading import Fields
from ._sending import Plan, Settings, call, rest
from ._transfers import Download, Receiver
from ._wire import given, keys

T = TypeVar("T")

ALLOWING_LARGE: dict[str, Fields] = {"get": {"urls": True}, "list": {"urls": True}, "touch": {"values": False}}
"""What an operation that replies with a value needs in order to meet a large one."""


def unless_large(plain: Plan[T], otherwise: Callable[[], Plan[T]]) -> Plan[T]:
    try:
        return (yield from plain)
    except RingKVError as error:
        if error.code != "large_value":
            raise
    return (yield from otherwise())


def call_for_large(settings: Settings, operation: Operation[T], fields: Fields) -> Plan[T]:
    return call(settings, operation, fields | ALLOWING_LARGE[operation.name])


def call_allowing_large(settings: Settings, operation: Operation[T], fields: Fields) -> Plan[T]:
    return unless_large(call(settings, operation, fields), lambda: call_for_large(settings, operation, fields))


def call_touch(settings: Settings, fields: Fields) -> Plan[Entry]:
    """A touch of a large value leaves the receipt of its second form, which a caller's repeat has to match."""
    try:
        return read_entry((yield from call_allowing_large(settings, operations.TOUCH, fields)))
    except RingKVError as error:
        if error.code != "idempotency_mismatch":
            raise
        mismatch = error
    try:
        return read_entry((yield from call_for_large(settings, operations.TOUCH, fields)))
    except RingKVError as error:
        if error.code == "invalid":  # as a release refuses that form
            raise mismatch from None
        raise


def fetched(settings: Settings, entry: Entry, revision: int | None = None) -> Plan[Entry]:
    """The entry with its value, if that is large. `revision` is the one at which the entry was read."""
    if entry._url is None:
        return entry
    if entry.size > settings.max_fetch:
        message = f"the value of {entry.key!r} is {entry.size} bytes, and max_fetch is {settings.max_fetch}"
        raise RingKVError("large_value", message + "; stream it with download, or raise max_fetch")
    value = io.BytesIO()
    yield from receive(settings, entry, value.write, revision)
    return replace(entry, _value=value.getvalue(), _url=None)


def fetched_or_later(settings: Settings, entry: Entry) -> Plan[Entry | None]:
    """As `fetched`, but reads the key again if it has changed while its URL expired. None means that it is gone."""
    try:
        return (yield from fetched(settings, entry))
    except RingKVError as error:
        if error.code != "condition_failed":
            raise
    later = yield from _find_again(settings, entry, None)
    return later and (yield from fetched(settings, later))


def receive(settings: Settings, entry: Entry, write: Callable[[bytes], object], revision: int | None) -> Plan[None]:
    """Writes exactly the bytes of a large value, or raises. Only attempts that bring nothing new count as failures."""
    receiver = Receiver(entry.size, write)
    url = cast(str, entry._url)
    failures = 0
    while True:
        start = receiver.received
        # The store checks a value for damage only when it sends all of it, so there a download starts anew.
        is_resumable = 0 < start < entry.size and not url.startswith("/")
        headers = {"Range": f"bytes={start}-"} if is_resumable else {}
        failure = yield Download(settings.resolve(url), settings.timeout, headers, receiver)
        if not isinstance(failure, RingKVError):
            return
        failures = 1 if receiver.received > start else failures + 1
        if failure.code == "forbidden" and failures < max(settings.attempts, 2):
            url = yield from _renew(settings, entry, revision)
        elif failure.code == "unavailable" and failures < settings.attempts:
            yield rest(failures)
        else:
            raise failure


def _renew(settings: Settings, entry: Entry, revision: int | None) -> Plan[str]:
    """Another URL for the same bytes, since one works for only five minutes."""
    later = yield from _find_again(settings, entry, revision)
    if later and later._url and later.version == entry.version:
        return later._url
    raise RingKVError("condition_failed", "the value's URL has expired, and the key has changed meanwhile")


def _find_again(settings: Settings, entry: Entry, revision: int | None) -> Plan[Entry | None]:
    fields = keys(key=entry.key) | given(revision=revision)
    try:
        return read_entry((yield from call_for_large(settings, operations.GET, fields)))
    except RingKVError as error:
        if has_code(error, "not_found"):
            return None
        raise
