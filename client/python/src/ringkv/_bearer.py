"""The token that a client sends, and when it asks the caller's function for another."""

import asyncio
import base64
import inspect
import json
import math
import os
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from ._errors import RingKVError

TokenSource = Callable[[], str]
AsyncTokenSource = Callable[[], str | Awaitable[str]]

_RENEW_BEFORE = 60
"""How many seconds before a JWT expires a new one is asked for, unless its life is short."""
_TURN_POLL = 0.02


@dataclass(frozen=True)
class TokenNeeded:
    """The step of a plan that needs a new token. `refused` is one that the store has just refused, or ""."""

    refused: str = field(repr=False)
    timeout: float


@dataclass(frozen=True)
class _Held:
    token: str = field(default="", repr=False)
    expires: float = 0
    """It is 0 unless the token is a JWT."""
    renew_at: float = math.inf

    @classmethod
    def of(cls, token: str) -> "_Held":
        """Leaves a JWT that has expired by this machine's clock to the store to judge."""
        expires = _expiry_of(token)
        left = expires - time.time()
        return cls(token, expires, expires - min(_RENEW_BEFORE, left / 2) if left > 0 else math.inf)


class Bearer:
    """Threads, event loops and forks may share it. Each process asks the function one question at a time."""

    def __init__(self, token: str | AsyncTokenSource) -> None:
        self._source = token if callable(token) else None
        self._held = _Held() if callable(token) else _Held(_clean(token))
        self._turns: dict[int, threading.Lock] = {}

    def at_hand(self, refused: str) -> str | None:
        """The token to send, or None if the function has to be asked first."""
        held = self._held
        is_good = held.token not in ("", refused) and time.time() < held.renew_at
        return held.token if is_good or self._source is None else None

    def renew(self, step: TokenNeeded) -> str | RingKVError:
        """Requests that were refused together cause one question."""
        assert self._source
        turn = self._turn()
        if not turn.acquire(timeout=step.timeout):
            return self._after_failure(step, _too_late())
        try:
            return self.at_hand(step.refused) or self._keep(self._source())
        except Exception as cause:
            return self._after_failure(step, _cannot_get(cause))
        finally:
            turn.release()

    async def renew_async(self, step: TokenNeeded) -> str | RingKVError:
        try:
            return await asyncio.wait_for(self._ask_in_turn(step), step.timeout)
        except asyncio.TimeoutError:
            return self._after_failure(step, _too_late())

    async def _ask_in_turn(self, step: TokenNeeded) -> str | RingKVError:
        assert self._source
        turn = self._turn()
        while not turn.acquire(blocking=False):  # asyncio's own lock would serve only one loop
            await asyncio.sleep(_TURN_POLL)
        try:
            if token := self.at_hand(step.refused):
                return token
            answer = await asyncio.to_thread(self._source)  # a plain function may block
            return self._keep(await answer if inspect.isawaitable(answer) else answer)
        except Exception as cause:
            return self._after_failure(step, _cannot_get(cause))
        finally:
            turn.release()

    def _turn(self) -> threading.Lock:
        """A child must not wait for a lock that a thread of its parent held at the fork."""
        return self._turns.setdefault(os.getpid(), threading.Lock())

    def _keep(self, answer: object) -> str:
        if inspect.iscoroutine(answer):
            answer.close()
            raise TypeError("the function is async, which only AsyncRingKV can await")
        token = _clean(answer)
        if not token:  # which would pass for a request with no token
            raise ValueError("it is empty")
        self._held = _Held.of(token)
        return token

    def _after_failure(self, step: TokenNeeded, error: RingKVError) -> str | RingKVError:
        """While the last JWT still works, the function has time to recover."""
        held = self._held
        if held.token == step.refused or time.time() >= held.expires:
            return error
        self._held = _Held.of(held.token)
        return held.token


def _too_late() -> RingKVError:
    return RingKVError("unavailable", "no token came in time")


def _cannot_get(cause: Exception) -> RingKVError:
    error = RingKVError("unauthorized", f"cannot get a token: {str(cause) or type(cause).__name__}")
    error.__cause__ = cause
    return error


def _clean(token: object) -> str:
    if not isinstance(token, str):
        raise TypeError(f"the token must be a str, not {type(token).__name__}")
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("the token holds a character that a header cannot carry, such as a line break")
    return token


def _expiry_of(token: str) -> float:
    """A JWT's `exp`, or 0 for any other token."""
    try:
        _, payload, _ = token.split(".")
        return float(json.loads(base64.urlsafe_b64decode(payload + "=="))["exp"])
    except (ValueError, LookupError, TypeError):
        return 0
