"""The client for asyncio."""

import asyncio
import functools
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing
from typing import Any, Concatenate, ParamSpec, TypeVar

import httpx

from . import (
    _batch,
    _downloading,
    _groups,
    _indexes,
    _journals,
    _keys,
    _limiter,
    _ranges,
    _server,
    _tokens,
    _trust,
    _watching,
)
from ._bearer import AsyncTokenSource, TokenNeeded
from ._connections import AsyncConnections
from ._lease import Holder, Lease, acquire
from ._merging import AutoBatch, Merger
from ._mirror import ErrorCallback, Mirror, MirrorCallback
from ._replica import Replica
from ._sending import Answer, Item, Pause, Plan, Request, Settings, Step, Stream
from ._transfers import FileWork, Transfer, broken_off
from ._wire import DEFAULT_MAX_FETCH, Duration, Key

P = ParamSpec("P")
T = TypeVar("T")


def _returning(
    plan: Callable[Concatenate[Settings, P], Plan[T]],
) -> Callable[Concatenate["AsyncRingKV", P], Coroutine[Any, Any, T]]:
    @functools.wraps(plan)
    async def method(self: "AsyncRingKV", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(plan(self._settings, *args, **kwargs))

    return method


def _iterating(
    stream: Callable[Concatenate[Settings, P], Stream[T]],
) -> Callable[Concatenate["AsyncRingKV", P], AsyncGenerator[T, None]]:
    @functools.wraps(stream)
    async def method(self: "AsyncRingKV", /, *args: P.args, **kwargs: P.kwargs) -> AsyncGenerator[T, None]:
        steps = stream(self._settings, *args, **kwargs)
        answer = None
        while True:
            try:
                step = steps.send(answer)
            except StopIteration:
                return
            if isinstance(step, Item):
                answer = None
                yield step.value
            else:
                answer = await self._take(step)

    return method


class AsyncLock(Holder):
    """A held lock. `lost` is set when `held` turns false, which is before the lease ends."""

    def __init__(self, lease: Lease) -> None:
        super().__init__(lease)
        self.lost = asyncio.Event()


class AsyncRingKV:
    """`RingKV` for asyncio: the same settings and methods, to be awaited or used with `async for`.

    A function that is given as `token` may be async. A plain one is called in a thread. Files are read and written
    in a thread too.

    The gets that begin in one turn of the event loop go as one request. With `auto_batch="all"` so do the writes
    of single keys, and with False nothing does. Each call keeps its own result, error and retries, and can be
    cancelled alone. But merged writes can share a journal's revision, and one lost reply gives them all
    `outcome_unknown`. A call goes by itself if it has an `idempotency_key`, a `revision` or a `max_age`, or is long.

    Event loops may share it, and each has up to 100 connections. An httpx client that is given as `http_client`
    serves only one loop.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | AsyncTokenSource | None = None,
        *,
        timeout: Duration = 30,
        attempts: int = 6,
        max_fetch: int = DEFAULT_MAX_FETCH,
        auto_batch: AutoBatch = "reads",
        http_client: httpx.AsyncClient | Callable[[], httpx.AsyncClient] | None = None,
    ) -> None:
        self._settings = Settings.of(url, token, timeout, attempts, max_fetch)
        self._connections = AsyncConnections(self._settings.url, http_client)
        self._merger = Merger(auto_batch, self._send_alone)

    async def close(self) -> None:
        """Closes this event loop's connections. Those of another loop close when it ends."""
        await self._connections.close()

    async def __aenter__(self) -> "AsyncRingKV":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _take(self, step: Step) -> Answer:
        if isinstance(step, Pause):
            await asyncio.sleep(step.seconds_left())
            return None
        if isinstance(step, TokenNeeded):
            return await self._settings.bearer.renew_async(step)
        if isinstance(step, FileWork):
            return await step.run_async()
        if isinstance(step, Transfer):
            try:
                return await self._connections.transfer(step)
            except httpx.RequestError as error:
                return broken_off(error)
        return await self._merger.send(step)

    async def _send_alone(self, request: Request) -> httpx.Response | httpx.RequestError:
        try:
            return await self._connections.send(request)
        except httpx.RequestError as error:
            return error

    async def _run(self, plan: Plan[T]) -> T:
        answer = None
        with closing(plan):  # so that one which is cut short closes its files
            while True:
                try:
                    step = plan.send(answer)
                except StopIteration as end:
                    result: T = end.value
                    return result
                answer = await self._take(step)

    @asynccontextmanager
    async def lock(self, key: Key, *, ttl: Duration = 30, wait: Duration | None = None) -> AsyncIterator[AsyncLock]:
        """Waits for a lock, renews its lease of `ttl` from a task, and releases it. It is not reentrant.

        Raises `condition_failed` if another still holds it after `wait`, and `lock_lost` at the end of
        the block if it was lost meanwhile. The lease cannot be renewed while the event loop is blocked.
        """
        lease = await self._run(acquire(self._settings, key, ttl, wait))
        lock = AsyncLock(lease)

        async def watch_clock() -> None:  # apart from the renewal, whose request may hang
            while left := lease.time_left():
                await asyncio.sleep(left)

        tasks = [asyncio.create_task(work) for work in (self._run(lease.renew()), watch_clock())]
        for task in tasks:
            task.add_done_callback(lambda _: lock.lost.set())
        try:
            yield lock
        finally:
            for task in tasks:
                task.cancel()
            held = await self._run(lease.release())
        if not held:
            raise lease.lost_error()

    @asynccontextmanager
    async def mirror(
        self,
        prefix: Key,
        *,
        poll: Duration = 1,
        on_change: MirrorCallback | None = None,
        on_error: ErrorCallback | None = None,
    ) -> AsyncIterator[Mirror]:
        """Loads the keys under a journaled prefix, and keeps that copy current from a task until the block ends.

        That task calls `on_change` after changes or a reload, and `on_error` with each failure.
        """
        replica = Replica(self._settings, prefix, poll)
        await self._run(replica.load())
        mirror = Mirror(replica, on_change, on_error)

        async def follow() -> None:
            while True:
                await self._run(mirror._update())

        task = asyncio.create_task(follow())
        try:
            yield mirror
        finally:
            task.cancel()
            await asyncio.wait([task])

    get = _returning(_keys.get)
    download = _returning(_downloading.download)
    put = _returning(_keys.put)
    delete = _returning(_keys.delete)
    incr = _returning(_keys.incr)
    touch = _returning(_keys.touch)
    patch = _returning(_keys.patch)
    check = _returning(_keys.check)
    update = _returning(_keys.update)
    txn = _returning(_groups.txn)
    batch = _returning(_batch.batch)
    list = _iterating(_ranges.entries)
    list_page = _returning(_ranges.list_page)
    folders = _iterating(_ranges.folders)
    count = _returning(_ranges.count)
    purge = _returning(_ranges.purge)
    query = _iterating(_indexes.query)
    query_page = _returning(_indexes.query_page)
    query_count = _returning(_indexes.query_count)
    create_index = _returning(_indexes.create_index)
    indexes = _returning(_indexes.indexes)
    drop_index = _returning(_indexes.drop_index)
    history = _iterating(_journals.history)
    history_page = _returning(_journals.history_page)
    changes = _returning(_journals.changes)
    watch = _iterating(_watching.watch)
    revert = _returning(_journals.revert)
    create_journal = _returning(_journals.create_journal)
    journals = _returning(_journals.journals)
    drop_journal = _returning(_journals.drop_journal)
    erase_history = _returning(_journals.erase_history)
    limit = _returning(_limiter.limit)
    create_token = _returning(_tokens.create_token)
    tokens = _returning(_tokens.tokens)
    rotate_token = _returning(_tokens.rotate_token)
    revoke_token = _returning(_tokens.revoke_token)
    mint_token = _returning(_tokens.mint_token)
    end_token = _returning(_tokens.end_token)
    whoami = _returning(_tokens.whoami)
    create_trust = _returning(_trust.create_trust)
    trusts = _returning(_trust.trusts)
    drop_trust = _returning(_trust.drop_trust)
    health = _returning(_server.health)
    ring = _returning(_server.ring)
    maintain = _returning(_server.maintain)
