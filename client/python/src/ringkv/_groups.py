"""Transactions, and what batches share with them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from ._entries import Counter, Stored, read_as, read_entry
from ._errors import RingKVError
from ._generated import operations
from ._operation import Operation
from ._reading import read_record
from ._sending import Plan, Reply, Settings, post
from ._wire import given
from .ops import Op

if TYPE_CHECKING:
    from ._generated import wire

Group = TypeVar("Group", "wire.Results", "wire.Outcomes")


def txn(settings: Settings, ops: Iterable[Op], *, idempotency_key: str | None = None) -> Plan[list[Any]]:
    """Runs members from `ringkv.ops` in order, all or none. Each result is what the method of that name returns."""
    members = members_of("txn", ops)
    reply = yield from post_group(settings, operations.TXN, members, idempotency_key)
    return [read_result(op, data) for op, data in zip(members, reply.data["results"], strict=True)]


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
