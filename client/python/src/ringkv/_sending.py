"""Plans, and the rule for sending a request again.

A plan is a generator that yields steps and returns its result. Whoever carries it out answers a `Request`
with the response or with httpx's exception, a `TokenNeeded` with a token or an error, and a `Pause` with None
once it has slept. `_transfers` has the steps of large values.
A stream is a plan that also yields an `Item` for each thing that its caller iterates over.
"""

import json
import os
import random
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, cast

import httpx

from ._bearer import AsyncTokenSource, Bearer, TokenNeeded
from ._errors import ForeignReplyError, RingKVError, after_doubt, has_code, is_passing, read_error
from ._generated import operations
from ._operation import Effect, Operation
from ._reading import Data, Fields
from ._transfers import FileWork, Transfer
from ._wire import LARGE_BODY, MAX_REQUEST, Duration, to_json, to_seconds

if TYPE_CHECKING:
    from ._generated import wire

T = TypeVar("T")
Part = TypeVar("Part", bound=Data)

_LOCAL_URL = "http://127.0.0.1:8085"
_FIRST_REST = 0.05
_LONGEST_REST = 5.0
_GATEWAY_REFUSALS = {413: "too_large", 429: "throttled"}
_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


@dataclass(frozen=True)
class Settings:
    url: str
    bearer: Bearer
    timeout: float
    attempts: int
    max_fetch: int

    @classmethod
    def of(
        cls, url: str | None, token: str | AsyncTokenSource | None, timeout: Duration, attempts: int, max_fetch: int
    ) -> "Settings":
        """Checks a caller's settings. No message shows the URL or the token, since either may hold a secret."""
        url = (os.environ.get("KV_URL") or _LOCAL_URL) if url is None else url
        bearer = Bearer(os.environ.get("KV_TOKEN", "") if token is None else token)
        seconds = to_seconds("timeout", timeout)
        if not _is_base_url(url):
            raise ValueError(
                "the URL must look like https://host/stage or http://127.0.0.1:8085, with no user or query"
            )
        if not seconds > 0 or attempts < 1:
            raise ValueError("timeout and attempts must be above zero")
        if max_fetch < 0:
            raise ValueError("max_fetch must be a number of bytes")
        return cls(url.rstrip("/"), bearer, seconds, attempts, max_fetch)

    def resolve(self, signed_url: str) -> str:
        """One that starts with a slash is under the store's own URL, with its stage or base path."""
        return self.url + signed_url if signed_url.startswith("/") else signed_url

    def hurried(self, timeout: float, attempts: int) -> "Settings":
        return replace(self, timeout=min(self.timeout, timeout), attempts=min(self.attempts, attempts))


def _is_base_url(url: str) -> bool:
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return parts.scheme in ("http", "https") and bool(parts.host) and not parts.userinfo and not set(url) & set("?#")


@dataclass(frozen=True)
class Request:
    """The arguments of httpx's `request`."""

    method: str
    url: str
    headers: dict[str, str] = field(repr=False)
    content: bytes | None = field(repr=False)
    timeout: float
    follow_redirects: bool = False


class MemberRequest(Request):
    """One whose body could also be a member of a batch. It may be answered with a `SharedAnswer`."""


@dataclass(frozen=True)
class Pause:
    seconds: float
    began: float = field(default_factory=time.monotonic, compare=False)

    def seconds_left(self) -> float:
        """Those who share a pause end it together."""
        return self.began + self.seconds - time.monotonic()


@dataclass(frozen=True)
class Item(Generic[T]):
    value: T


Step = Request | TokenNeeded | Pause | Transfer | FileWork
Answer = object
Plan = Generator[Step, Answer, T]
Stream = Generator[Step | Item[T], Answer, None]


@dataclass(frozen=True)
class Reply(Generic[T]):
    data: T
    headers: httpx.Headers
    after_doubt: bool
    """Whether an earlier attempt may have written."""


Rest = Callable[[int, str], Pause]
"""A function like `rest`."""


@dataclass(frozen=True)
class SharedAnswer:
    """What came of a request that went as a member of a batch: its own outcome, or the failure of the whole."""

    answer: Reply[Any] | RingKVError | httpx.Response | httpx.RequestError
    rest: Rest
    """Gives all the members the same pause, so that they go again together."""


def effect_of(operation: Operation[object], fields: Fields) -> Effect:
    """What a request with these fields can do if it arrives twice."""
    effect = operation.effect
    if effect is Effect.AS_ITS_MEMBERS:
        only_reads = all(operations.MEMBERS[member["op"]].effect is Effect.READS for member in fields["ops"])
        effect = Effect.READS if only_reads else Effect.WRITES
    if effect is Effect.READS or any(fields.get(name) for name in operation.reads_with):
        return Effect.READS
    return Effect.WRITES_ONCE if fields.get("idempotency_key") else effect


def call(settings: Settings, operation: Operation[T], fields: Fields) -> Plan[T]:
    """Runs an operation, and returns its `data`."""
    return (yield from post(settings, operation, fields)).data


def post(settings: Settings, operation: Operation[T], fields: Fields) -> Plan[Reply[T]]:
    """Sends an operation in its JSON form, where no gateway touches a key."""
    body = to_json(fields)
    if len(body) > MAX_REQUEST:
        raise RingKVError("too_large", f"the request is {len(body)} bytes, and the limit is {MAX_REQUEST}")
    can_be_member = "op" in fields and "idempotency_key" not in fields and "revision" not in fields
    kind = MemberRequest if can_be_member else Request
    effect = effect_of(operation, fields)
    return (yield from send(settings, "POST", "/_/" + operation.name, effect, content_type(body), body, kind))


def content_type(body: bytes) -> dict[str, str]:
    return {"Content-Type": "application/octet-stream" if len(body) > LARGE_BODY else "application/json"}


def send(
    settings: Settings,
    method: str,
    path: str,
    effect: Effect,
    headers: dict[str, str],
    body: bytes | None = None,
    kind: type[Request] = Request,
) -> Plan[Reply[Any]]:
    """Returns the first success. A request goes again if it surely did not happen, or if twice does no harm."""
    headers = headers | {"Accept": "*/*"}  # without it, sam local leaves a binary reply in base64
    request = kind(method, settings.url + path, headers, body, settings.timeout)
    in_doubt = False
    attempt = 1
    while True:
        tried = yield from _attempt(settings, request, effect)
        outcome = tried.outcome
        if not isinstance(outcome, RingKVError):
            return replace(outcome, after_doubt=True) if in_doubt else outcome
        unknown = outcome.code == "outcome_unknown"
        if unknown and effect is Effect.READS:
            outcome = as_unavailable(outcome)
        in_doubt = in_doubt or (unknown and effect is not Effect.READS)
        again = is_passing(outcome) or (unknown and effect is Effect.WRITES_ONCE)
        if not again or attempt >= settings.attempts:
            raise after_doubt(outcome) if in_doubt else outcome
        yield (tried.shared_rest or rest)(attempt, tried.retry_after)
        attempt += 1


class _Attempt(NamedTuple):
    outcome: Reply[Any] | RingKVError
    retry_after: str = ""
    shared_rest: Rest | None = None


def _attempt(settings: Settings, request: Request, effect: Effect) -> Plan[_Attempt]:
    """Sends a request, and once more if there is another token for one that was refused."""
    token = yield from _token(settings, refused="")
    first = yield from _send_with(token, request, effect)
    if isinstance(token, str) and has_code(first.outcome, "unauthorized"):
        renewed = yield from _token(settings, refused=token)
        if renewed != token:
            return (yield from _send_with(renewed, request, effect))
    return first


def _token(settings: Settings, refused: str) -> Plan[str | RingKVError]:
    token = settings.bearer.at_hand(refused)
    if token is None:
        return cast(str | RingKVError, (yield TokenNeeded(refused, settings.timeout)))
    return token


def _send_with(token: str | RingKVError, request: Request, effect: Effect) -> Plan[_Attempt]:
    if isinstance(token, RingKVError):
        return _Attempt(token)
    authorization = {"Authorization": "Bearer " + token} if token else {}
    answer = yield replace(request, headers=request.headers | authorization)
    if isinstance(answer, SharedAnswer):
        return _read_answer(answer.answer, effect, answer.rest)
    return _read_answer(answer, effect)


def _read_answer(answer: Answer, effect: Effect, shared_rest: Rest | None = None) -> _Attempt:
    if isinstance(answer, Reply | RingKVError):
        return _Attempt(answer, "", shared_rest)
    if isinstance(answer, httpx.RequestError):
        return _Attempt(_network_error(answer), "", shared_rest)
    assert isinstance(answer, httpx.Response)
    return _Attempt(read_response(answer, effect), answer.headers.get("Retry-After", ""), shared_rest)


def as_unavailable(error: RingKVError) -> RingKVError:
    """An unknown outcome as a read sees it, which has written nothing."""
    unavailable = RingKVError("unavailable", error.message)
    unavailable.__cause__ = error.__cause__
    return unavailable


def rest(attempt: int, retry_after: str = "") -> Pause:
    """The back-off after an attempt, which counts from 1."""
    seconds = min(_FIRST_REST * 2 ** min(attempt - 1, 10), _LONGEST_REST) * random.uniform(0.5, 1)
    if retry_after.isdecimal():
        seconds = min(max(seconds, float(retry_after)), _LONGEST_REST)
    return Pause(seconds)


def _network_error(cause: httpx.RequestError) -> RingKVError:
    detail = str(cause) or type(cause).__name__
    if isinstance(cause, _NEVER_LEFT):
        error = RingKVError("unavailable", "cannot reach the store: " + detail)
    else:
        error = RingKVError("outcome_unknown", "no reply from the store: " + detail)
    error.__cause__ = cause
    return error


def read_response(response: httpx.Response, effect: Effect) -> Reply[Any] | RingKVError:
    """A reply with no code is a gateway's, so its 404 must not pass for a missing key."""
    status = response.status_code
    try:
        body = json.loads(response.content)
    except (ValueError, RecursionError):
        body = None
    match body:
        case {"data": dict(data)} if status == 200:
            return Reply(data, response.headers, after_doubt=False)
        case {"code": str(), "error": str()} if status != 200:
            return read_error(cast("wire.Error", body), status)
    if status >= 500 or status in _GATEWAY_REFUSALS:
        code = _GATEWAY_REFUSALS.get(status, "outcome_unknown")
        return ForeignReplyError(code, f"the gateway answered {status}", status=status)
    if status != 200:
        code = "invalid"
    elif effect is Effect.READS:
        code = "internal"
    else:
        code = "outcome_unknown"
    message = f"the reply, of status {status}, is not ringkv's; check the URL: {response.content[:200]!r}"
    return ForeignReplyError(code, message, status=status)


def parts(settings: Settings, operation: Operation[Part], fields: Fields) -> Plan[list[Part]]:
    """Repeats an operation while its reply has a cursor, and returns each reply's `data`."""
    replies = [(yield from call(settings, operation, fields))]
    while cursor := replies[-1].get("cursor"):
        replies.append((yield from call(settings, operation, fields | {"cursor": cursor})))
    return replies


def walk(page_at: Callable[[str | None], Plan[Any]], items_of: Callable[[Any], Iterable[T]]) -> Stream[T]:
    """Yields the items of every page. Only a page without a cursor is the last: an empty one need not be."""
    cursor = None
    while True:
        page = yield from page_at(cursor)
        for item in items_of(page):
            yield Item(item)
        cursor = page.cursor
        if not cursor:
            return
