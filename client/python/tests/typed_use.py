"""What a caller's type checker sees. mypy checks this file, and fails on an `ignore` that is not needed."""

from datetime import timedelta

from typing_extensions import assert_type

from ringkv import AsyncRingKV, Change, Entry, RingKV


def blocking(kv: RingKV) -> None:
    assert_type(kv.get("k"), Entry | None)
    assert_type(kv.put(b"k", {"a": 1}, ttl=timedelta(days=7), if_="absent").version, str)
    assert_type(kv.incr("n", 2).count, int)
    assert_type(next(kv.list(prefix="p", values=True)).value, bytes)
    assert_type(next(kv.watch(prefix="p")), Change)
    with kv.lock("job", ttl="30s") as lock:
        assert_type(lock.fence, int)
    with kv.mirror("flags:") as flags:
        assert_type(flags.get("flags:beta"), Entry | None)
    kv.get(7)  # type: ignore[arg-type]
    kv.put("k")  # type: ignore[call-arg]
    kv.put("k", "v", tll=5)  # type: ignore[call-arg]
    kv.create_token("t", "root")  # type: ignore[arg-type]


async def awaited(kv: AsyncRingKV) -> None:
    assert_type(await kv.get("k"), Entry | None)
    async for entry in kv.query("by-age", start=18):
        assert_type(entry, Entry)
    async with kv.lock("job") as lock:
        await lock.lost.wait()
    async with kv.mirror("flags:", on_change=lambda mirror: print(mirror.revision)) as flags:
        assert_type(flags[b"flags:beta"], Entry)
    await kv.limit("k", max=10)  # type: ignore[call-arg]
