"""The load of test/bench's BenchmarkMergingAsyncio.

For each line of "SIDE CALLS SECONDS" it makes that many gets at a time for that long, and prints their number a second.
"""

import asyncio
import sys
import time

from ringkv import AsyncRingKV

VALUE = "v" * 100
KEYS = [f"users:{n}" for n in range(64)]


async def rate(kv, at_a_time, seconds):
    wave = KEYS[:at_a_time]
    start = time.perf_counter()
    calls = 0
    while not calls or time.perf_counter() - start < seconds:
        entries = await asyncio.gather(*map(kv.get, wave)) if at_a_time > 1 else [await kv.get(wave[0])]
        assert all(entry.text == VALUE for entry in entries)
        calls += len(wave)
    return calls / (time.perf_counter() - start)


async def main():
    async with AsyncRingKV() as merging, AsyncRingKV(auto_batch=False) as single:
        sides = {"merged-get": merging, "single-get": single}
        for key in KEYS:
            await single.put(key, VALUE)
        for line in sys.stdin:
            side, at_a_time, seconds = line.split()
            print(await rate(sides[side], int(at_a_time), float(seconds)), flush=True)


asyncio.run(main())
