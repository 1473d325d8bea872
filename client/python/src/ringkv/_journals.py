"""Journals: history and undo."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from ._entries import Change, Keyed, read_change
from ._generated import operations
from ._reading import read_keys, read_record
from ._sending import Plan, Settings, Stream, call, parts, walk
from ._wire import Duration, Key, given, keys, to_seconds

if TYPE_CHECKING:
    from ._generated import wire

Moment = int | datetime | str
"""A revision, or a time, which means the last revision at or before it."""


@dataclass(frozen=True, kw_only=True)
class Journal:
    name: str
    state: Literal["starting", "ready"]
    keep: str
    revision: int = 0
    prefix: str = ""


@dataclass(frozen=True, kw_only=True)
class ChangePage:
    """Whole, consecutive revisions. Only `changes` sets `revision`, and `more` if others are ready."""

    changes: list[Change]
    cursor: str | None = None
    revision: int | None = None
    more: bool = False


@dataclass(frozen=True, kw_only=True)
class Refusal(Keyed):
    code: str


@dataclass(frozen=True)
class Reverted:
    """The keys that were put back as they were at `revision`, and those that were not."""

    reverted: list[str]
    refused: list[Refusal]
    revision: int


def _read_page(data: "wire.History | wire.Changes") -> ChangePage:
    return read_record(ChangePage, data, changes=[read_change(change) for change in data["changes"]])


def create_journal(
    settings: Settings, name: str, prefix: Key | None = None, *, keep: Duration | None = None
) -> Plan[Journal]:
    """Records every change of the keys under a prefix, from the moment that the journal is `ready`."""
    fields = given(name=name, keep=keep) | keys(prefix=prefix)
    return read_record(Journal, (yield from call(settings, operations.JOURNAL_CREATE, fields)))


def journals(settings: Settings) -> Plan[list[Journal]]:
    """The journals and their states."""
    data = yield from call(settings, operations.JOURNAL_LIST, {})
    return [read_record(Journal, journal) for journal in data["journals"]]


def drop_journal(settings: Settings, name: str) -> Plan[Journal]:
    """Drops a journal with its changes, and returns it as it was."""
    return read_record(Journal, (yield from call(settings, operations.JOURNAL_DROP, {"name": name})))


def erase_history(settings: Settings, key: Key) -> Plan[None]:
    """Removes the values, types and metas from all of a key's changes. Replace a leaked value first."""
    yield from parts(settings, operations.JOURNAL_ERASE, keys(key=key))


def history_page(
    settings: Settings,
    key: Key | None = None,
    *,
    prefix: Key | None = None,
    values: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
) -> Plan[ChangePage]:
    """One page of the changes of a key or a prefix, newest first."""
    fields = keys(key=key, prefix=prefix) | given(values=values or None, limit=limit, cursor=cursor)
    return _read_page((yield from call(settings, operations.HISTORY, fields)))


def history(
    settings: Settings,
    key: Key | None = None,
    *,
    prefix: Key | None = None,
    values: bool = False,
    limit: int | None = None,
) -> Stream[Change]:
    """All kept changes of a key or a prefix, newest first, in pages of `limit`."""
    return walk(
        lambda cursor: history_page(settings, key, prefix=prefix, values=values, limit=limit, cursor=cursor),
        lambda page: page.changes,
    )


def changes(
    settings: Settings,
    key: Key | None = None,
    *,
    prefix: Key | None = None,
    after: Moment | None = None,
    cursor: str | None = None,
    values: bool = False,
    limit: int | None = None,
    wait: Duration | None = None,
) -> Plan[ChangePage]:
    """One page of the changes after a point, oldest first, or else a cursor for now.

    `ringkv serve` holds an empty reply for `wait`, up to 25 s. A Lambda answers at once.
    """
    seconds = to_seconds("wait", wait or 0)
    fields = keys(key=key, prefix=prefix)
    fields |= given(after=after, cursor=cursor, values=values or None, limit=limit, wait=seconds or None)
    patient = replace(settings, timeout=settings.timeout + max(seconds, 0))
    return _read_page((yield from call(patient, operations.CHANGES, fields)))


def revert(
    settings: Settings,
    key: Key | None = None,
    *,
    prefix: Key | None = None,
    to: Moment | None = None,
    dry_run: bool = False,
) -> Plan[Reverted]:
    """Puts a key, or all under a prefix, back as they were. With a key and no `to`, it undoes its last change.

    It is not atomic, so after an error some may have been put back.
    """
    fields = keys(key=key, prefix=prefix) | given(to=to, dry_run=dry_run or None)
    replies = yield from parts(settings, operations.REVERT, fields)
    return Reverted(
        reverted=[key for reply in replies for key in read_keys(reply, "reverted")],
        refused=[read_record(Refusal, refusal) for reply in replies for refusal in reply.get("refused") or ()],
        revision=replies[0]["revision"],
    )
