"""The connections of a client.

A connection serves only the process, and under asyncio the event loop, that opened it: two processes on one
socket get each other's replies. It is also not used again after a long rest, since a write into a connection
that the server has dropped has an unknown outcome. httpx's pool knows nothing of forks or loops, and its clock
stands still while a machine is frozen. So each httpx client here carries one request at a time, and the
pooling is done above it. A transfer, whose signed URL may lead to another host, has a client of its own.
"""

import asyncio
import functools
import os
import threading
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import httpx

from ._errors import RingKVError
from ._proxy import proxy_for
from ._sending import Request
from ._transfers import Transfer

Client = TypeVar("Client", httpx.Client, httpx.AsyncClient)

_LONGEST_IDLE = 4.0
"""Seconds. The least patient of the common servers and proxies keep a connection for 5."""
_MOST_PER_LOOP = 100


@dataclass
class _Connection(Generic[Client]):
    client: Client
    last_sent: float = field(default_factory=lambda: time.time())
    """By the wall clock. A reply may lie unread for long, so the rest is timed from the request."""


class _Pool(Generic[Client]):
    """The idle connections of one process or event loop. The caller closes those that it removes."""

    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect: Callable[[], Client] = connect
        self._idle: list[_Connection[Client]] = []
        self._lock = threading.Lock()

    def take(self) -> _Connection[Client]:
        with self._lock:
            reused = self._idle.pop() if self._idle else None
        return _Connection(reused.client if reused else self._connect())

    def give_back(self, connection: _Connection[Client]) -> None:
        with self._lock:
            self._idle.append(connection)

    def remove_stale(self) -> list[Client]:
        now = time.time()
        return self._remove(lambda connection: abs(now - connection.last_sent) > _LONGEST_IDLE)

    def remove_all(self) -> list[Client]:
        return self._remove(lambda connection: True)

    def _remove(self, is_unwanted: Callable[[_Connection[Client]], bool]) -> list[Client]:
        with self._lock:
            unwanted = [connection.client for connection in self._idle if is_unwanted(connection)]
            self._idle = [connection for connection in self._idle if not is_unwanted(connection)]
        return unwanted


class _CallersClient(Generic[Client]):
    """An httpx client of the caller's. Its pool cannot be replaced, so it stays with whoever first uses it."""

    def __init__(self, client: Client) -> None:
        self._client: Client = client
        self._owner: object = None

    def used_by(self, owner: object) -> Client:
        if self._owner is None:
            self._owner = owner
        if owner != self._owner:
            raise RuntimeError(
                "http_client has connections of another process or event loop; "
                "pass a function that makes one, as in http_client=lambda: httpx.Client(...)"
            )
        return self._client


def _connector(kind: type[Client], given: Callable[[], Client] | None) -> Callable[[str], Callable[[], Client]]:
    """For each URL, a function that makes clients. Unless one is given, they differ from httpx's only in the proxy."""
    if given:
        return lambda url: given
    verify = httpx.create_ssl_context()
    return lambda url: functools.partial(kind, verify=verify, proxy=proxy_for(url), trust_env=False)


class Connections:
    """The connections of a `RingKV`, apart for each process."""

    def __init__(self, url: str, given: httpx.Client | Callable[[], httpx.Client] | None) -> None:
        self._pools: dict[int, _Pool[httpx.Client]] = {}
        self._closed = False
        self._callers = None
        if isinstance(given, httpx.Client):
            self._callers = _CallersClient(given)
        else:
            self._connector = _connector(httpx.Client, given)
            self._connect = self._connector(url)

    def transfer(self, transfer: Transfer) -> RingKVError | None:
        if self._callers:
            return transfer.over(self._callers.used_by(os.getpid()))
        with self._connector(transfer.url)() as client:
            return transfer.over(client)

    def send(self, request: Request) -> httpx.Response:
        if self._callers:
            return self._callers.used_by(os.getpid()).request(**vars(request))
        pool = self._pool()
        for client in pool.remove_stale():
            client.close()
        connection = pool.take()
        try:
            return connection.client.request(**vars(request))
        finally:
            pool.give_back(connection)
            if self._closed:
                self.close()

    def close(self) -> None:
        """A request that is under way, or comes later, closes its connection when it ends."""
        self._closed = True
        pool = self._pools.get(os.getpid())
        for client in pool.remove_all() if pool else ():
            client.close()

    def _pool(self) -> _Pool[httpx.Client]:
        process = os.getpid()
        if process not in self._pools:
            self._pools.setdefault(process, _Pool(self._connect))
        return self._pools[process]


class _LoopConnections:
    """The connections of one event loop, which closes them as it ends."""

    def __init__(self, connect: Callable[[], httpx.AsyncClient]) -> None:
        self._pool = _Pool(connect)
        self._turns = asyncio.Semaphore(_MOST_PER_LOOP)
        self._process = os.getpid()
        self._closed = False
        self._closer = self._close_with_loop()

    async def open(self) -> None:
        await anext(self._closer)

    async def _close_with_loop(self) -> AsyncGenerator[None, None]:
        """asyncio has no hook for the end of a loop, but it closes the generators that have started."""
        try:
            yield
        finally:
            if os.getpid() == self._process:
                await self.close()

    async def send(self, request: Request) -> httpx.Response:
        async with self._turns:
            while stale := self._pool.remove_stale():  # more may go stale while these close
                for client in stale:
                    await client.aclose()
            connection = self._pool.take()
            try:
                return await connection.client.request(**vars(request))
            finally:
                self._pool.give_back(connection)
                if self._closed:
                    await self.close()

    async def close(self) -> None:
        """A request that is under way, or comes later, closes its connection when it ends."""
        self._closed = True
        for client in self._pool.remove_all():
            await client.aclose()


class AsyncConnections:
    """The connections of an `AsyncRingKV`, apart for each process and event loop."""

    def __init__(self, url: str, given: httpx.AsyncClient | Callable[[], httpx.AsyncClient] | None) -> None:
        self._by_owner: dict[tuple[int, asyncio.AbstractEventLoop], _LoopConnections] = {}
        self._callers = None
        if isinstance(given, httpx.AsyncClient):
            self._callers = _CallersClient(given)
        else:
            self._connector = _connector(httpx.AsyncClient, given)
            self._connect = self._connector(url)

    async def transfer(self, transfer: Transfer) -> RingKVError | None:
        if self._callers:
            return await transfer.over_async(self._callers.used_by((os.getpid(), asyncio.get_running_loop())))
        async with self._connector(transfer.url)() as client:
            return await transfer.over_async(client)

    async def send(self, request: Request) -> httpx.Response:
        owner = (os.getpid(), asyncio.get_running_loop())
        if self._callers:
            return await self._callers.used_by(owner).request(**vars(request))
        if owner not in self._by_owner:
            self._forget_closed_loops()
            self._by_owner[owner] = _LoopConnections(self._connect)
            await self._by_owner[owner].open()
        return await self._by_owner[owner].send(request)

    async def close(self) -> None:
        connections = self._by_owner.get((os.getpid(), asyncio.get_running_loop()))
        if connections:
            await connections.close()

    def _forget_closed_loops(self) -> None:
        for process, loop in list(self._by_owner):
            if loop.is_closed():
                self._by_owner.pop((process, loop), None)
