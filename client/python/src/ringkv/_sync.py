"""The client that blocks."""

import functools
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Concatenate, ParamSpec, TypeVar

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
from ._bearer import TokenNeeded, TokenSource
from ._connections import Connections
from ._lease import Holder, Lease, acquire
from ._mirror import ErrorCallback, MirrorCallback, ThreadMirror
from ._replica import Replica
from ._sending import Answer, Item, Pause, Plan, Settings, Step, Stream
from ._transfers import FileWork, Transfer, broken_off
from ._wire import DEFAULT_MAX_FETCH, Duration, Key

P = ParamSpec("P")
T = TypeVar("T")


def _returning(plan: Callable[Concatenate[Settings, P], Plan[T]]) -> Callable[Concatenate["RingKV", P], T]:
    @functools.wraps(plan)
    def method(self: "RingKV", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(plan(self._settings, *args, **kwargs))

    return method


def _iterating(
    stream: Callable[Concatenate[Settings, P], Stream[T]],
) -> Callable[Concatenate["RingKV", P], Generator[T, None, None]]:
    @functools.wraps(stream)
    def method(self: "RingKV", /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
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
                answer = self._take(step)

    return method


class Lock(Holder):
    """A held lock. `lost` is set when `held` turns false, which is before the lease ends."""

    def __init__(self, lease: Lease) -> None:
        super().__init__(lease)
        self._lost = threading.Event()

    @property
    def lost(self) -> threading.Event:
        if self._lease.inherited:  # the threads that would set it stayed with the parent
            self._lost.set()
        return self._lost


class RingKV:
    """A client of one store, which threads and forks may share. The URL and the token default to KV_URL and KV_TOKEN.

    `token` may be a function. It is called for the first request, before a JWT expires, and once more after a 401.
    The client cannot interrupt it, so give it a time-out of its own. A forked child starts with its parent's token,
    and renews it by itself. With "", the client sends no token, and can make only public reads.

    A request is sent up to `attempts` times, each of which ends after `timeout` without progress.
    A read fetches a large value of up to `max_fetch` bytes into memory, and `download` streams one of any size.

    `http_client` is for proxies and certificates of your own. An httpx client is yours to close, and serves
    one process. A function that makes one is called for each connection, and so suits a program that forks.
    The transfer of a large value gets none of its headers.

    Without `http_client`, the proxy is HTTP_PROXY or HTTPS_PROXY by the URL's scheme, unless the host is in NO_PROXY
    or on loopback. ALL_PROXY is ignored. A connection is reused only within 4 seconds of its last request, so that a
    frozen Lambda does not write into one that the server has dropped.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | TokenSource | None = None,
        *,
        timeout: Duration = 30,
        attempts: int = 6,
        max_fetch: int = DEFAULT_MAX_FETCH,
        http_client: httpx.Client | Callable[[], httpx.Client] | None = None,
    ) -> None:
        self._settings = Settings.of(url, token, timeout, attempts, max_fetch)
        self._connections = Connections(self._settings.url, http_client)

    def close(self) -> None:
        """Closes the connections."""
        self._connections.close()

    def __enter__(self) -> "RingKV":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _take(self, step: Step, wake: threading.Event | None = None) -> Answer:
        if isinstance(step, Pause):
            sleep = wake.wait if wake else time.sleep
            sleep(step.seconds)
            return None
        if isinstance(step, TokenNeeded):
            return self._settings.bearer.renew(step)
        if isinstance(step, FileWork):
            return step.run()
        if isinstance(step, Transfer):
            try:
                return self._connections.transfer(step)
            except httpx.RequestError as error:
                return broken_off(error)
        try:
            return self._connections.send(step)
        except httpx.RequestError as error:
            return error

    def _run(self, plan: Plan[T], wake: threading.Event | None = None) -> T:
        """Carries out a plan, whose pauses end early once `wake` is set."""
        answer = None
        with closing(plan):  # so that one which is cut short closes its files
            while True:
                try:
                    step = plan.send(answer)
                except StopIteration as end:
                    result: T = end.value
                    return result
                answer = self._take(step, wake)

    @contextmanager
    def lock(self, key: Key, *, ttl: Duration = 30, wait: Duration | None = None) -> Iterator[Lock]:
        """Waits for a lock, renews its lease of `ttl` from a thread, and releases it. It is not reentrant.

        Raises `condition_failed` if another still holds it after `wait`, and `lock_lost` at the end of
        the block if it was lost meanwhile. Nothing interrupts the block, so in long work check `held` or `lost`.

        The lock stays with the process that took it. In a forked child, leaving the block releases nothing.
        """
        lease = self._run(acquire(self._settings, key, ttl, wait))
        lock = Lock(lease)

        def renew() -> None:
            try:
                self._run(lease.renew(), wake=lock.lost)
            finally:
                lock.lost.set()

        def watch_clock() -> None:  # apart from renew, whose request may hang
            while (left := lease.time_left()) and not lock.lost.wait(left):
                pass
            lock.lost.set()

        try:
            for work in (renew, watch_clock):
                threading.Thread(target=work, name="ringkv lock", daemon=True).start()
            yield lock
        finally:
            try:
                held = self._run(lease.release())
            finally:
                lock.lost.set()
        if not held:
            raise lease.lost_error()

    def mirror(
        self,
        prefix: Key,
        *,
        poll: Duration = 1,
        on_change: MirrorCallback | None = None,
        on_error: ErrorCallback | None = None,
    ) -> ThreadMirror:
        """Loads the keys under a journaled prefix, and keeps that copy current from a thread until it is closed.

        That thread calls `on_change` after changes or a reload, and `on_error` with each failure. The default
        `on_error` logs a warning to the logger "ringkv". While the store is out of reach the copy keeps its last
        values, and after `gone` it is loaded again.

        In a forked child, the first read waits until the copy has caught up or the store has failed.
        """
        replica = Replica(self._settings, prefix, poll)
        self._run(replica.load())
        return ThreadMirror(replica, on_change, on_error, self._run)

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
