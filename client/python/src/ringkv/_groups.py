"""Transactions, and what batches share with them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from ._entries import Counter, Entry, Stored, read_as, read_entry
from ._errors import RingKVError
from ._generated import operations
from ._large import ALLOWING_LARGE, fetched
from ._operation import Operation
from ._reading import read_record
from ._sending import Plan, Reply, Settings, post
from ._uploading import stage
from ._wire import given
from .ops import Op

if TYPE_CHECKING:
    from ._generated import wire

Group = TypeVar("Group", "wire.Results", "wire.Outcomes")


def txn(settings: Settings, ops: Iterable[Op], *, idempotency_key: str | None = None) -> Plan[list[Any]]:
    """Runs members from `ringkv.ops` in order, all or none. Each result is what the method of that name returns.

    Once it has committed, it does not fail for a large value that it cannot fetch: that entry comes without its value.
    If it puts, gets or touches a large value, a second call under the same `idempotency_key` raises
    `idempotency_mismatch`, and writes nothing.
    """
    members = []
    for op in members_of("txn", ops):
        members.append((yield from stage(settings, op)))
    reply = yield from _send_txn(settings, members, idempotency_key)
    results = []
    for op, data in zip(members, reply.data["results"], strict=True):
        result = read_result(op, data)
        results.append((yield from _fetched_if_possible(settings, result)) if isinstance(result, Entry) else result)
    return results


def _send_txn(settings: Settings, members: list[Op], idempotency_key: str | None) -> Plan["Reply[wire.Results]"]:
    """A refusal names one member, so the transaction goes again for each that meets a large value."""
    members = members.copy()
    changed = set()
    while True:
        try:
            return (yield from post_group(settings, operations.TXN, members, idempotency_key))
        except RingKVError as error:
            place = error.member if error.code == "large_value" else None
            if place is None or place in changed or members[place].kind not in ALLOWING_LARGE:
                raise
        op = members[place]
        members[place] = replace(op, _options=op._options | ALLOWING_LARGE[op.kind])
        changed.add(place)


def _fetched_if_possible(settings: Settings, entry: Entry) -> Plan[Entry]:
    """The transaction has committed, which an error would hide. So an entry comes without a value out of reach."""
    try:
        return (yield from fetched(settings, entry))
    except RingKVError:
        return replace(entry, _url=None)


def members_of(kind: str, ops: Iterable[Op]) -> list[Op]:
    members = list(ops)
    if not all(isinstance(op, Op) for op in members):
        raise TypeError(f'the members of a {kind} come from ringkv.ops, as in [ops.put("key", "value")]')
    return members


def post_group(
    settings: Settings, operation: Operation[Group], members: list[Op], idempotency_key: str | None
) -> Plan[Reply[Group]]:
    fields = {"ops": [op.fields() for op in members]} | given(idempotency_key=idempotency_key)
    reply = yield from post(settings, operation, fields)
    results = len(reply.data.get("results") or ())
    if results != len(members):
        raise RingKVError("outcome_unknown", f"the reply has {results} results for {len(members)} operations")
    return reply


def read_result(op: Op, data: "wire.Result | None") -> Any:
    if data is None or op.kind in ("delete", "check"):
        return None
    if op.kind == "put":
        return read_record(Stored, data)
    return read_as(Counter, data) if op.kind == "incr" else read_entry(data)
