"""The one exception, and what its codes mean to a caller that may send again."""

from typing import TYPE_CHECKING, Any

from ._entries import Entry, entry_if_any

if TYPE_CHECKING:
    from ._generated import wire

_CODES_BY_STATUS = {
    400: "invalid",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "duplicate exists out_of_range not_a_number not_an_object index_not_ready journal_not_ready",
    410: "gone",
    412: "condition_failed lock_lost",
    413: "too_large large_value",
    422: "idempotency_mismatch",
    429: "throttled rate_limited",
    503: "unavailable",
    504: "outcome_unknown",
    507: "store_full",
}
_STATUS = {code: status for status, codes in _CODES_BY_STATUS.items() for code in codes.split()}


class RingKVError(Exception):
    """A refusal or a failure. Match on `code`; the message is for people.

    `unavailable` always means that nothing was written, and `outcome_unknown` that it may have been.
    `status` is the reply's or, where there was none, the one that goes with the code. `current` is the
    entry that stood in the way, `member` the place of the member at fault, and `index` the unique index
    behind `duplicate`. After `rate_limited`, `retry_after` is the seconds until the caller may write again.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        current: Entry | None = None,
        member: int | None = None,
        index: str | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.status = status or _STATUS.get(code, 500)
        self.current = current
        self.member = member
        self.index = index
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class ForeignReplyError(RingKVError):
    """A reply that is not the store's, such as a gateway's."""


def read_error(data: "wire.Error", status: int | None = None) -> RingKVError:
    return RingKVError(
        data["code"],
        data["error"],
        status=status,
        current=entry_if_any(data.get("current")),
        member=data.get("member"),
        index=data.get("index"),
        retry_after=data.get("retry_after"),
    )


def has_code(outcome: Any, *codes: str) -> bool:
    return isinstance(outcome, RingKVError) and outcome.code in codes


def is_passing(error: RingKVError) -> bool:
    """Whether nothing was written, and trying again may help."""
    return error.code in ("unavailable", "throttled")


def after_doubt(error: RingKVError) -> RingKVError:
    """What to report of a write that failed so, when an earlier attempt may have applied it.

    Only an answer about the data settles the doubt, since the store gives a repeat its first answer.
    """
    is_answer = error.status in (404, 409, 412) and not isinstance(error, ForeignReplyError)
    if is_answer or error.code in ("outcome_unknown", "idempotency_mismatch"):
        return error
    doubt = RingKVError(
        "outcome_unknown", f"an earlier attempt may have applied the write, and the last failed: {error}"
    )
    doubt.__cause__ = error
    return doubt
