"""A cache backend for Django, and so a session store.

    CACHES = {"default": {"BACKEND": "ringkv.django.RingKVCache", "LOCATION": URL, "OPTIONS": {"token": TOKEN}}}

An int of 64 bits is stored as a count, so that the store can add to it. Anything else is pickled.
"""

import functools
import hashlib
import pickle
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from asgiref.sync import sync_to_async
from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache, default_key_func

from . import Entry, RingKV, RingKVError, ops
from ._errors import has_code
from ._wire import MAX_KEY

__all__ = ["RingKVCache"]

_COUNTS = range(-(2**63), 2**63)
_LONGEST_TTL = 100 * 365 * 86400


@functools.cache
def _shared_client(url: str | None, **options: Any) -> RingKV:
    """Django makes a backend for each thread or request. They share one client."""
    return RingKV(url, **options)


def _dump(value: Any) -> bytes:
    is_count = type(value) is int and value in _COUNTS
    return str(value).encode() if is_count else pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _load(entry: Entry) -> Any:
    return pickle.loads(entry.value) if entry.value.startswith(pickle.PROTO) else int(entry.value)


class RingKVCache(BaseCache):
    """LOCATION is the store's URL. OPTIONS go to `RingKV`: `token`, `timeout`, `attempts` and `max_fetch`.

    `add` and `incr` are atomic, and the `_many` methods use batches. A key that is too long is stored under its hash.

    A pickle may be large if the token's `max_size` allows it. Raise `max_fetch` to match, or `get` raises
    `large_value`. If a pickle is too large for the token, `set` raises `too_large`, and `set_many` returns its key.
    """

    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self._url = location or None
        options = params.get("OPTIONS", {})
        self._options = {name: options[name] for name in options if name not in ("MAX_ENTRIES", "CULL_FREQUENCY")}
        # With its colons escaped, no KEY_PREFIX lies inside another.
        self._namespace = f"django:{quote(self.key_prefix, safe='')}:"

    @property
    def _kv(self) -> RingKV:
        return _shared_client(self._url, **self._options)

    def _key(self, key: Any, version: int | None) -> bytes:
        name = self.make_and_validate_key(key, version)
        if self.key_func is default_key_func:
            name = name.removeprefix(f"{self.key_prefix}:")
        whole = (self._namespace + name).encode(errors="surrogatepass")
        return whole if len(whole) <= MAX_KEY else f"{self._namespace}#{hashlib.sha256(whole).hexdigest()}".encode()

    def _ttl(self, timeout: Any) -> float | str | None:
        """The store's ttl for a timeout, or None if the entry would expire at once."""
        seconds = self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
        if seconds is None or seconds > _LONGEST_TTL:
            return "never"
        return seconds if seconds > 0 else None

    def _succeeds(self, write: Any, *args: Any, **kwargs: Any) -> bool:
        try:
            write(*args, **kwargs)
        except RingKVError as error:
            if error.code != "condition_failed":
                raise
            return False
        return True

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        entry = self._kv.get(self._key(key, version))
        return default if entry is None else _load(entry)

    def set(self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        ttl = self._ttl(timeout)
        if ttl:
            self._kv.put(self._key(key, version), _dump(value), ttl=ttl)
        else:
            self._kv.delete(self._key(key, version))

    def add(self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        ttl = self._ttl(timeout)
        if ttl:
            return self._succeeds(self._kv.put, self._key(key, version), _dump(value), ttl=ttl, if_="absent")
        return not self.has_key(key, version)

    def touch(self, key: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        ttl = self._ttl(timeout)
        if ttl:
            return self._succeeds(self._kv.touch, self._key(key, version), ttl, if_="present")
        return self.delete(key, version)

    def delete(self, key: Any, version: int | None = None) -> bool:
        return self._succeeds(self._kv.delete, self._key(key, version), if_="present")

    def has_key(self, key: Any, version: int | None = None) -> bool:
        return self._succeeds(self._kv.check, self._key(key, version), "present")

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        name = self._key(key, version)
        missing = ValueError(f"Key '{key}' not found")
        if type(delta) is int and delta in _COUNTS:
            try:
                count: int = self._kv.txn([ops.check(name, "present"), ops.incr(name, delta)])[1].count
                return count
            except RingKVError as error:
                if error.code == "condition_failed":
                    raise missing from None
                if error.code not in ("not_a_number", "out_of_range"):
                    raise
        # A float, a Decimal or a larger int is added to here, and written back only over the same version.
        sums: list[int] = []

        def added(entry: Entry | None) -> bytes:
            if entry is None:
                raise missing
            sums.append(_load(entry) + delta)
            return _dump(sums[-1])

        self._kv.update(name, added)
        return sums[-1]

    def get_many(self, keys: Iterable[Any], version: int | None = None) -> dict[Any, Any]:
        names = {self._key(key, version): key for key in keys}
        found = {}
        wanted = [ops.get(name) for name in names]
        while wanted:
            asked = wanted
            wanted = []
            for op, outcome in self._outcomes(asked):
                if has_code(outcome, "too_large") and op is not asked[0]:  # it did not fit beside the others
                    wanted.append(op)
                elif has_code(outcome, "too_large"):
                    outcome = self._kv.get(op.key)
                elif isinstance(outcome, RingKVError):
                    raise outcome
                if isinstance(outcome, Entry):
                    found[op.key] = _load(outcome)
        return {key: found[name] for name, key in names.items() if name in found}

    def set_many(self, data: dict[Any, Any], timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> list[Any]:
        """Returns the keys that could not be stored."""
        ttl = self._ttl(timeout)
        if not ttl:
            self.delete_many(data, version)
            return []
        names = {self._key(key, version): key for key in data}
        members = [ops.put(name, _dump(data[key]), ttl=ttl) for name, key in names.items()]
        return [names[op.key] for op, outcome in self._outcomes(members) if isinstance(outcome, RingKVError)]

    def delete_many(self, keys: Iterable[Any], version: int | None = None) -> None:
        for _, outcome in self._outcomes([ops.delete(self._key(key, version)) for key in keys]):
            if isinstance(outcome, RingKVError):
                raise outcome

    def _outcomes(self, members: list[ops.Op]) -> Iterator[tuple[ops.Op, Any]]:
        if members:
            yield from zip(members, self._kv.batch(members), strict=True)

    def clear(self) -> None:
        """Deletes the keys of this KEY_PREFIX, in all versions, and no others."""
        self._kv.purge(self._namespace)

    # Django builds these from aget and aset, which would be neither atomic nor one request.

    async def aincr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        return await sync_to_async(self.incr)(key, delta, version)

    async def ahas_key(self, key: Any, version: int | None = None) -> bool:
        return await sync_to_async(self.has_key)(key, version)

    async def aget_many(self, keys: Iterable[Any], version: int | None = None) -> dict[Any, Any]:
        return await sync_to_async(self.get_many)(keys, version)

    async def aset_many(
        self, data: dict[Any, Any], timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> list[Any]:
        return await sync_to_async(self.set_many)(data, timeout, version)

    async def adelete_many(self, keys: Iterable[Any], version: int | None = None) -> None:
        await sync_to_async(self.delete_many)(keys, version)
