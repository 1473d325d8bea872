"""The steps of a plan that move a large value: to or from a signed URL, and to or from a file."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from typing import Any

import httpx

from ._errors import RingKVError
from ._sources import PIECE, Body


@dataclass(frozen=True)
class FileWork:
    """Work that blocks. Under asyncio it runs in a thread, unless it has a form of its own there."""

    run: Callable[[], Any]
    own_async: Callable[[], Awaitable[Any]] | None = None

    async def run_async(self) -> Any:
        return await (self.own_async() if self.own_async else asyncio.to_thread(self.run))


@dataclass(frozen=True)
class _Signed:
    """One attempt, which ends after `timeout` without progress. It is answered with None, or with its failure."""

    url: str = field(repr=False)
    timeout: float

    def _request(self, method: str, headers: dict[str, str], content: Any = None) -> httpx.Request:
        """It is built apart from any client, so that it gets none of a client's headers, such as a token."""
        extensions = {"timeout": httpx.Timeout(self.timeout).as_dict()}
        return httpx.Request(method, self.url, headers=headers, content=content, extensions=extensions)


@dataclass(frozen=True)
class Upload(_Signed):
    headers: dict[str, str]
    body: Body

    def over(self, client: httpx.Client) -> RingKVError | None:
        return self._read(client.send(self._put(self.body.pieces()), auth=None, follow_redirects=False))

    async def over_async(self, client: httpx.AsyncClient) -> RingKVError | None:
        async def pieces() -> AsyncIterator[bytes]:
            source = self.body.pieces()
            while piece := await asyncio.to_thread(next, source, b""):
                yield piece

        return self._read(await client.send(self._put(pieces()), auth=None, follow_redirects=False))

    def _put(self, pieces: Iterable[bytes] | AsyncIterator[bytes]) -> httpx.Request:
        headers = {name.lower(): value for name, value in self.headers.items()}
        return self._request("PUT", headers | {"content-length": str(self.body.size)}, pieces)

    @staticmethod
    def _read(response: httpx.Response) -> RingKVError | None:
        # The URL takes bytes once, so this is how S3 and the store answer after an attempt whose reply was lost.
        has_its_bytes = response.status_code == 412 or (response.status_code == 409 and '"exists"' in response.text)
        return None if response.status_code == 200 or has_its_bytes else _refusal(response)


@dataclass
class Receiver:
    """Passes each byte of a value on once, over all attempts."""

    size: int
    write: Callable[[bytes], object]
    received: int = 0
    _at: int = 0
    """How far into the value this attempt is."""

    def begin(self, status: int) -> None:
        self._at = self.received if status == 206 else 0

    def add(self, piece: bytes) -> None:
        new = piece[max(self.received - self._at, 0) :]
        self._at += len(piece)
        if self._at > self.size:
            raise RingKVError("internal", f"the signed URL gave more than the value's {self.size} bytes")
        if new:
            self.write(new)
            self.received += len(new)

    def shortfall(self) -> RingKVError | None:
        if self._at == self.size:
            return None
        return RingKVError("unavailable", f"the transfer broke off: it ended after {self._at} of {self.size} bytes")


@dataclass(frozen=True)
class Download(_Signed):
    headers: dict[str, str]
    receiver: Receiver

    def over(self, client: httpx.Client) -> RingKVError | None:
        request = self._request("GET", self.headers)
        with closing(client.send(request, stream=True, auth=None, follow_redirects=False)) as response:
            if response.status_code not in (200, 206):
                response.read()
                return _refusal(response)
            self.receiver.begin(response.status_code)
            for piece in response.iter_bytes(PIECE):
                self.receiver.add(piece)
        return self.receiver.shortfall()

    async def over_async(self, client: httpx.AsyncClient) -> RingKVError | None:
        request = self._request("GET", self.headers)
        async with aclosing(await client.send(request, stream=True, auth=None, follow_redirects=False)) as response:
            if response.status_code not in (200, 206):
                await response.aread()
                return _refusal(response)
            self.receiver.begin(response.status_code)
            async for piece in response.aiter_bytes(PIECE):
                await asyncio.to_thread(self.receiver.add, piece)
        return self.receiver.shortfall()


Transfer = Upload | Download


def broken_off(cause: httpx.RequestError) -> RingKVError:
    """No key changes by a transfer, so its outcome is never in doubt."""
    error = RingKVError("unavailable", f"the transfer broke off: {str(cause) or type(cause).__name__}")
    error.__cause__ = cause
    return error


def _refusal(response: httpx.Response) -> RingKVError:
    """Only the refusal's code is shown, since S3 repeats the URL's signature in the rest."""
    status = response.status_code
    found = re.search(r'(?:<Code>|"code": ?")(\w+)', response.text)
    reason = found[1] if found else "no code"
    message = f"the signed URL answered {status} ({reason})"
    if reason == "store_full":
        return RingKVError(reason, message)
    # S3 answers 409 while another attempt is under way, and 400 to one that stalled.
    if status >= 500 or status in (408, 409, 429) or reason == "RequestTimeout":
        return RingKVError("unavailable", message)
    # Its 404 must not pass for a missing key.
    return RingKVError("forbidden" if status in (403, 404) else "invalid", message)
