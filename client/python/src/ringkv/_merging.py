"""Under asyncio, the calls that begin in one turn of the event loop go as one batch.

What is merged is one attempt of each call. The call gets its member's result as if it were the reply to a request of
its own, so each plan decides by itself whether to send it again, and what to report.
"""

import asyncio
import copy
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

import httpx

from ._errors import ForeignReplyError, RingKVError, has_code, read_error
from ._operation import Effect
from ._sending import MemberRequest, Reply, Request, SharedAnswer, content_type, read_response, rest
from ._wire import MAX_MEMBERS

AutoBatch = Literal["reads", "all", False]
Send = Callable[[Request], Awaitable[httpx.Response | httpx.RequestError]]

_MERGED_OPS: dict[AutoBatch, tuple[str, ...]] = {
    False: (),
    "reads": ("get",),
    "all": ("get", "put", "delete", "incr", "touch", "patch"),
}
_MAX_MEMBER_BYTES = 64 << 10
"""A longer call gains little from company, and would delay it."""
_MAX_BATCH_BYTES = 1 << 20


@dataclass(eq=False)
class _Call:
    """A call that waits for its attempt."""

    op: str
    body: bytes
    answer: "asyncio.Future[SharedAnswer | None]"
    """None tells the call to go by itself."""

    def settle(self, answer: SharedAnswer | None) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class _Turn:
    """The calls that begin in one turn of a loop, with the same token and time-out."""

    def __init__(self, first: Request) -> None:
        self.first = first
        self.calls: list[_Call] = []
        self.task: asyncio.Task[None] | None = None
        self._cancelled = 0

    def cancel(self, call: _Call) -> None:
        """Leaves a call out, and ends the requests once nobody waits for them."""
        call.answer.cancel()
        self._cancelled += 1
        if self.task and self._cancelled == len(self.calls):
            self.task.cancel()

    def end(self, task: "asyncio.Task[None]") -> None:
        """Leaves no call waiting, whatever has ended the task."""
        error = None if task.cancelled() else task.exception()
        for call in self.calls:
            if error and not call.answer.done():
                call.answer.set_exception(error)
            elif not call.answer.done():
                call.answer.cancel()


class Merger:
    """Sends the requests of one client. Event loops may share it, and each has its own turns."""

    def __init__(self, auto_batch: AutoBatch, send_alone: Send) -> None:
        if auto_batch not in tuple(_MERGED_OPS):
            raise ValueError('auto_batch must be "reads", "all" or False')
        self._ops = _MERGED_OPS[auto_batch]
        self._send_alone = send_alone
        self._open: dict[object, _Turn] = {}

    async def send(self, request: Request) -> SharedAnswer | httpx.Response | httpx.RequestError:
        """Sends a request once, with the others of its turn if it can be a member and there are any."""
        op = request.url.rpartition("/")[2]
        body = request.content or b""
        if isinstance(request, MemberRequest) and op in self._ops and len(body) <= _MAX_MEMBER_BYTES:
            shared = await self._join(request, _Call(op, body, asyncio.get_running_loop().create_future()))
            if shared:
                return shared
        return await self._send_alone(request)

    async def _join(self, request: Request, call: _Call) -> SharedAnswer | None:
        alike = (call.answer.get_loop(), request.headers.get("Authorization"), request.timeout)
        turn = self._open.get(alike) or _Turn(request)
        turn.calls.append(call)
        try:
            if len(turn.calls) == 1:
                await self._hold_open(alike, turn)
            return await call.answer
        except asyncio.CancelledError:
            turn.cancel(call)
            raise

    async def _hold_open(self, alike: object, turn: _Turn) -> None:
        """The first call lets the other ready tasks run. It has their calls sent even if it is cancelled itself."""
        self._open[alike] = turn
        try:
            await asyncio.sleep(0)
        finally:
            del self._open[alike]
            if len(turn.calls) == 1:
                turn.calls[0].settle(None)
            else:
                turn.task = asyncio.create_task(self._send_turn(turn))
                turn.task.add_done_callback(turn.end)

    async def _send_turn(self, turn: _Turn) -> None:
        """A call that one batch cannot serve gets a place in a second, and then goes by itself."""

        async def send_part(part: list[_Call]) -> None:
            unserved = await self._send_batch(turn.first, part)
            _let_go_alone(await self._send_batch(turn.first, unserved))

        await asyncio.gather(*map(send_part, _cut(turn.calls)))

    async def _send_batch(self, like: Request, calls: list[_Call]) -> list[_Call]:
        """Returns the calls that it could not serve. None of them has been applied."""
        calls = [call for call in calls if not call.answer.done()]
        if len(calls) < 2:
            _let_go_alone(calls)
            return []
        members = _members_of(calls)
        answer = await self._send_alone(_batch_request(like, members))
        shared_rest = functools.cache(rest)
        outcome = read_response(answer, Effect.WRITES) if isinstance(answer, httpx.Response) else None
        if isinstance(outcome, Reply):
            return _hand_out(members, outcome, lambda own: SharedAnswer(own, shared_rest))
        may_have_written = isinstance(outcome, ForeignReplyError) and any(call.op != "get" for call in calls)
        if outcome and (outcome.code == "too_large" or (outcome.code == "invalid" and not may_have_written)):
            # By itself, the member at fault gets an error that speaks of no batch.
            _let_go_alone(calls if outcome.member is None else members[outcome.member])
            return calls
        if has_code(outcome, "unauthorized") and "Authorization" not in like.headers:
            self._ops = ()  # a public rule allows a get, but no batch
            _let_go_alone(calls)
            return []
        for call in calls:
            call.settle(SharedAnswer(answer, shared_rest))
        return []


def _let_go_alone(calls: list[_Call]) -> None:
    for call in calls:
        call.settle(None)


def _cut(calls: list[_Call]) -> list[list[_Call]]:
    """Divides calls into parts that each fit a request."""
    parts: list[list[_Call]] = []
    bytes_left = 0
    for call in calls:
        if len(call.body) > bytes_left or len(parts[-1]) == MAX_MEMBERS:
            parts.append([])
            bytes_left = _MAX_BATCH_BYTES
        parts[-1].append(call)
        bytes_left -= len(call.body)
    return parts


def _members_of(calls: list[_Call]) -> list[list[_Call]]:
    """The store runs the members on one key in turn, so equal gets share one, unless a write comes between them."""
    members = []
    gets: dict[bytes, list[_Call]] = {}
    for call in calls:
        if call.op != "get":
            gets.clear()
            members.append([call])
        elif call.body in gets:
            gets[call.body].append(call)
        else:
            gets[call.body] = [call]
            members.append(gets[call.body])
    return members


def _batch_request(like: Request, members: list[list[_Call]]) -> Request:
    body = b'{"ops":[' + b",".join(member[0].body for member in members) + b"]}"
    url = like.url.rpartition("/")[0] + "/batch"
    return Request("POST", url, like.headers | content_type(body), body, like.timeout)


def _hand_out(
    members: list[list[_Call]], reply: Reply[Any], share: Callable[[Reply[Any] | RingKVError], SharedAnswer]
) -> list[_Call]:
    """Gives each call its member's result, and returns those whose results did not fit the reply."""
    results = reply.data.get("results") or []
    if len(results) != len(members):
        doubt = {"code": "outcome_unknown", "error": f"the reply does not have {len(members)} results"}
        results = [doubt] * len(members)
    unserved = []
    for member, result in zip(members, results, strict=True):
        for call in member:
            if "data" in result:
                data = result["data"] if call is member[0] else _with_own_meta(result["data"])
                call.settle(share(Reply(data, reply.headers, after_doubt=False)))
            elif result["code"] == "too_large" and call.op != "put":  # a put's result always fits
                unserved.append(call)
            else:
                call.settle(share(read_error(result)))
    return unserved


def _with_own_meta(data: dict[str, Any]) -> dict[str, Any]:
    """`meta` is the one part of a result that a caller gets as it is, and could change."""
    return data | {"meta": copy.deepcopy(data.get("meta"))}
