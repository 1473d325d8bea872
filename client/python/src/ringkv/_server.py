"""The state of the store itself."""

from dataclasses import dataclass
from typing import Any

from ._generated import operations
from ._operation import Effect
from ._reading import read_record
from ._sending import Plan, Settings, call, send
from ._wire import Key, given, keys


@dataclass(frozen=True, kw_only=True)
class Health:
    status: str
    store: str
    version: str
    warning: str | None = None


@dataclass(frozen=True, kw_only=True)
class Maintenance:
    done: bool
    progress: str | None = None


def health(settings: Settings) -> Plan[Health]:
    """The server's engine and version. It needs no token."""
    return read_record(Health, (yield from send(settings, "GET", "/_/health", Effect.READS, {})).data)


def ring(settings: Settings, key: Key | None = None, *, arcs: bool = False) -> Plan[dict[str, Any]]:
    """The nodes, and the owner of a key, as the API gives them."""
    return dict((yield from call(settings, operations.RING, keys(key=key) | given(arcs=arcs or None))))


def maintain(settings: Settings) -> Plan[Maintenance]:
    """Does one bounded slice of the store's pending work."""
    return read_record(Maintenance, (yield from call(settings, operations.MAINTAIN, {})))
