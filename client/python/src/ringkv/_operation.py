"""What the client must know of an operation. The table of them all is generated, in `_generated/operations.py`."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Data_co = TypeVar("Data_co", covariant=True)


class Effect(enum.Enum):
    """What a request can do if it arrives twice."""

    READS = enum.auto()
    WRITES_ONCE = enum.auto()
    WRITES = enum.auto()
    AS_ITS_MEMBERS = enum.auto()
    """Only in the table: a request reads if all its members do."""


@dataclass(frozen=True)
class Operation(Generic[Data_co]):
    """An operation whose reply has `data` of the given type."""

    name: str
    effect: Effect
    """That of a request with no idempotency key."""
    reads_with: Sequence[str] = ()
    """The fields, such as `dry_run`, that make it only read."""
