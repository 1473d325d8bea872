"""Batches. One is cut into parts that fit a request, and its members are sent again one by one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from ._entries import read_entry
from ._errors import RingKVError, after_doubt, has_code, is_passing, read_error
from ._generated import operations
from ._groups import members_of, post_group, read_result
from ._keys import send_put
from ._large import ALLOWING_LARGE, call_for_large, fetched
from ._sending import Plan, Settings, as_unavailable, rest
from ._wire import MAX_IDEMPOTENCY_KEY, MAX_MEMBERS, MAX_REQUEST, given, to_bytes, to_json
from .ops import Op

if TYPE_CHECKING:
    from ._generated import wire

_MEMBERS_BUDGET = MAX_REQUEST - 2048
"""The bytes of a request that its members may take. The rest is for the idempotency key."""


@dataclass
class _Slot:
    """A member, and all that is known of it so far."""

    op: Op
    size: int
    outcome: Any
    in_doubt: bool = False
    """Whether some request may have applied it without saying so."""

    @property
    def is_open(self) -> bool:
        """Whether the store has yet to give it a result or a refusal."""
        return isinstance(self.outcome, RingKVError) and (self.outcome.status >= 500 or is_passing(self.outcome))

    def record(self, outcome: Any, reply_was_lost: bool = False) -> None:
        self.outcome = outcome
        if self.op.writes and (reply_was_lost or has_code(outcome, "outcome_unknown")):
            self.in_doubt = True

    def report(self) -> Any:
        if self.in_doubt and isinstance(self.outcome, RingKVError):
            return after_doubt(self.outcome)
        if has_code(self.outcome, "outcome_unknown"):  # of a read, since a write would be in doubt
            return as_unavailable(self.outcome)
        return self.outcome


def batch(settings: Settings, ops: Iterable[Op], *, idempotency_key: str | None = None) -> Plan[list[Any]]:
    """Runs any number of independent members from `ringkv.ops`, in order for each key.

    Each result is what the method of that name returns, or else the RingKVError that it would raise.
    Members are sent again by the same rule as whole requests.

    A batch that does not fit one request goes in parts, under the idempotency keys KEY, KEY#1 and so on. The call
    raises only if the first fails as a whole. Once the store has failed a member, later parts are not sent and get
    `unavailable`. A get or touch that meets a large value is repeated alone. If a later member on its key could change
    or see its result, it keeps the error `large_value`.
    """
    unsent = RingKVError("unavailable", "not sent, because an earlier part of the batch failed")
    slots = [_Slot(op, _size_of(op), unsent) for op in members_of("batch", ops)]
    parts = _cut(slots)
    for part, key in zip(parts, _idempotency_keys(idempotency_key, len(parts)), strict=True):
        try:
            yield from _run_part(settings, part, key)
        except RingKVError as failure:
            if part is parts[0]:
                raise
            for slot in part:
                slot.record(failure)
            break
        if any(slot.is_open for slot in part):  # later members on its key must not overtake it
            break
    for place, slot in enumerate(slots):
        if has_code(slot.outcome, "large_value") and not _has_been_overtaken(slot.op, slots[place + 1 :]):
            yield from _run_allowing_large(settings, slot, idempotency_key and f"{idempotency_key}@{place}")
    return [slot.report() for slot in slots]


def _size_of(op: Op) -> int:
    """A put that has to be staged fits no request."""
    return MAX_REQUEST if op._source is not None else len(to_json(op.fields())) + 1


def _cut(slots: list[_Slot]) -> list[list[_Slot]]:
    """Fills each part to the limits of a request. A put that fits none is a part of its own."""
    parts: list[list[_Slot]] = [[]]
    size = 0
    for place, slot in enumerate(slots):
        if slot.size > _MEMBERS_BUDGET and slot.op.kind != "put":
            message = f"member {place} takes {slot.size} bytes, and the limit is {_MEMBERS_BUDGET}"
            raise RingKVError("too_large", message, member=place)
        is_full = len(parts[-1]) == MAX_MEMBERS or size + slot.size > _MEMBERS_BUDGET
        if parts[-1] and is_full:
            parts.append([])
            size = 0
        parts[-1].append(slot)
        size += slot.size
    return parts


def _idempotency_keys(key: str | None, parts: int) -> list[str | None]:
    """KEY for the first part, then KEY#1 and so on."""
    if not key or parts == 1:
        return [key] * parts
    later = [f"{key}#{number}" for number in range(1, parts)]
    if len(to_bytes(later[-1])) > MAX_IDEMPOTENCY_KEY:
        message = f"the idempotency key, with the number of the batch's last part, is above {MAX_IDEMPOTENCY_KEY} bytes"
        raise RingKVError("too_large", message)
    return [key, *later]


def _run_part(settings: Settings, part: list[_Slot], idempotency_key: str | None) -> Plan[None]:
    """Raises only if the first request fails as a whole."""
    if part and part[0].size > _MEMBERS_BUDGET:
        yield from _put_alone(settings, part[0], idempotency_key)
        return
    yield from _send(settings, part, idempotency_key)
    for attempt in range(1, settings.attempts):
        due = _due_again(part, keyed=bool(idempotency_key))
        if not due:
            return
        yield rest(attempt)
        # An idempotency key covers the members by their places, so then all go again.
        sent = part if idempotency_key else due
        try:
            yield from _send(settings, sent, idempotency_key)
        except RingKVError as failure:
            for slot in sent:
                if slot.is_open:
                    slot.record(failure)
            return


def _put_alone(settings: Settings, slot: _Slot, idempotency_key: str | None) -> Plan[None]:
    try:
        slot.record((yield from send_put(settings, slot.op, idempotency_key)))
    except RingKVError as error:
        slot.record(error)


def _has_been_overtaken(op: Op, later: list[_Slot]) -> bool:
    """Whether a later member on the same key would make this one mean something else, if it ran now."""
    return any(slot.op.key == op.key and (slot.op.writes or op.writes) for slot in later)


def _run_allowing_large(settings: Settings, slot: _Slot, idempotency_key: str | None) -> Plan[None]:
    """Runs a get or a touch again, alone, after it has met a large value."""
    op = slot.op
    if op.kind not in ALLOWING_LARGE:
        return
    fields = op.fields() | given(idempotency_key=idempotency_key if op.writes else None)
    try:
        data = yield from call_for_large(settings, operations.TOUCH if op.writes else operations.GET, fields)
        slot.record((yield from fetched(settings, read_entry(data))))
    except RingKVError as error:
        slot.record(None if error.code == "not_found" and not op.writes else error)


def _send(settings: Settings, slots: list[_Slot], idempotency_key: str | None) -> Plan[None]:
    reply = yield from post_group(settings, operations.BATCH, [slot.op for slot in slots], idempotency_key)
    for slot, outcome in zip(slots, reply.data["results"], strict=True):
        if slot.is_open:
            slot.record(_read_outcome(slot.op, outcome), reply_was_lost=reply.after_doubt)


def _read_outcome(op: Op, outcome: "wire.ResultReply | wire.Error") -> Any:
    if "data" in outcome:
        return read_result(op, cast("wire.ResultReply", outcome)["data"])
    if op.kind == "get" and outcome["code"] == "not_found":
        return None
    return read_error(outcome)


def _due_again(part: list[_Slot], keyed: bool) -> list[_Slot]:
    """The members that may go again. One that follows a failed member on its key goes only with it."""
    due = []
    stuck_keys = set()
    for slot in part:
        if not slot.is_open or slot.op.key in stuck_keys:
            continue
        twice_is_harmless = keyed or not slot.op.writes
        if is_passing(slot.outcome) or (twice_is_harmless and has_code(slot.outcome, "outcome_unknown")):
            due.append(slot)
        else:
            stuck_keys.add(slot.op.key)
    return due
