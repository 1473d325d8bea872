"""The lock's plans on a fake clock, and both clients' locks on the store."""

import asyncio
import json
import threading
import unittest
from unittest import mock

import httpx
from harness import PATIENCE, Line, refusal, until

from ringkv import AsyncRingKV, RingKV, RingKVError, ops
from ringkv._lease import acquire
from ringkv._sending import Pause, Settings

ENTRY = {"key": "job", "version": "v1", "size": 1, "modified": "2030-01-01T00:00:00Z"}
TAKEN = {"results": [ENTRY, ENTRY | {"count": 7}]}


class OnAFakeClock(unittest.TestCase):
    def setUp(self):
        self.now, self.sent = 0, []
        clock = mock.patch("time.monotonic", lambda: self.now)
        clock.start()
        self.addCleanup(clock.stop)

    def carry_out(self, plan, *replies):
        """Each reply is the seconds that it takes, and its data or a Response. After them, requests time out."""
        replies, answer = list(replies), None
        while True:
            try:
                step = plan.send(answer)
            except StopIteration as end:
                return end.value
            if isinstance(step, Pause):
                self.now, answer = self.now + step.seconds, None
                continue
            self.sent.append((self.now, json.loads(step.content)))
            takes, answer = replies.pop(0) if replies else (step.timeout, httpx.ReadTimeout("cut off"))
            self.now += takes
            if isinstance(answer, dict):
                answer = httpx.Response(200, json={"data": answer})

    def take(self, *replies, wait=None):
        return self.carry_out(acquire(Settings.of(None, None, 30, 6, 0), "job", "1m", wait), *replies)

    def test_the_lease_is_timed_from_the_first_send(self):
        lease = self.take((5, httpx.ReadError("lost")), (5, TAKEN))
        self.assertAlmostEqual(self.now + lease.time_left(), 48)
        self.assertEqual(self.sent[0][1], self.sent[1][1])
        self.assertEqual([op["key"] for op in self.sent[0][1]["ops"]], ["job", "job:fence"])

    def test_a_lock_that_took_too_long_to_get_is_confirmed_first(self):
        expired = (0, refusal(412, "condition_failed"))
        self.assertRaises(RingKVError, self.take, (70, TAKEN), expired, wait=0)
        self.assertAlmostEqual(self.take((50, TAKEN), (1, ENTRY)).time_left(), 47)

    def test_a_holder_that_is_cut_off_stops_trusting_its_lease_before_the_end(self):
        lease = self.take((0, TAKEN))
        self.carry_out(lease.renew(), (1, ENTRY), (0, refusal(503, "unavailable")), (2, ENTRY))
        self.assertEqual([at for at, _ in self.sent], [0, 20, 40, 43, 63, 81])
        self.assertEqual(lease.time_left(), 0)
        self.assertFalse(self.carry_out(lease.release(), (0, {})))

    def test_a_waiter_reads_until_the_lock_is_free(self):
        held, free = (0, refusal(412, "condition_failed")), (0, refusal(404, "not_found"))
        self.assertEqual(self.take(held, (0, ENTRY), (0, ENTRY), free, (0, TAKEN)).fence, 7)
        first, *reads, second = (body for _, body in self.sent)
        self.assertEqual([read["op"] for read in reads], ["get"] * 3)
        self.assertNotEqual(first["idempotency_key"], second["idempotency_key"])


class Blocking(unittest.TestCase):
    def setUp(self):
        self.kv = RingKV()
        self.addCleanup(self.kv.close)
        self.kv.purge("job")

    def test_it_excludes_renews_and_releases(self):
        with self.kv.lock("job", ttl=4) as lock:
            taken = self.kv.get("job")
            with self.assertRaises(RingKVError) as caught, self.kv.lock("job", wait=0.1):
                self.fail("two hold the lock")
            self.assertEqual(caught.exception.current.version, taken.version)
            until(lambda: self.kv.get("job").expires > taken.expires)
            self.kv.txn([lock.guard, ops.put("job:result", "done")])
        self.assertEqual((lock.fence, lock.held, self.kv.get("job")), (1, False, None))
        self.assertRaises(RingKVError, self.kv.txn, [lock.guard])

    def test_an_exception_passes_through_and_frees_the_lock(self):
        with self.assertRaises(KeyError), self.kv.lock("job"):
            raise KeyError
        with self.kv.lock("job", wait=0) as lock:
            self.assertEqual(lock.fence, 2)

    def test_a_lock_that_another_took_is_reported_and_left_to_it(self):
        with self.assertRaisesRegex(RingKVError, "lock_lost"), self.kv.lock("job"):
            self.kv.put("job", "another")
        self.assertEqual(self.kv.get("job").text, "another")

    def test_the_holder_is_told_while_its_renewal_hangs(self):
        line, told = Line(), threading.Event()
        self.addCleanup(line.close)
        self.addCleanup(told.set)
        line.interfere = lambda request: request.url.path == "/_/touch" and told.wait() and httpx.Response(504)
        with self.assertRaisesRegex(RingKVError, "lock_lost"), line.client().lock("job", ttl=2) as lock:
            self.assertTrue(lock.lost.wait(PATIENCE))


class Awaited(unittest.IsolatedAsyncioTestCase):
    async def test_tasks_take_turns(self):
        turns = []

        async def work():
            async with kv.lock("async-job") as lock:
                turns.append(lock.fence)
                await asyncio.sleep(0.01)
                turns.append(lock.fence)

        async with AsyncRingKV() as kv:
            await asyncio.gather(*(work() for _ in range(3)))
        self.assertEqual(turns, [1, 1, 2, 2, 3, 3])

    async def test_cancelling_the_holder_frees_the_lock(self):
        holding = asyncio.Event()

        async def hold():
            async with kv.lock("cancelled-job"):
                holding.set()
                await asyncio.sleep(PATIENCE)

        async with AsyncRingKV() as kv:
            holder = asyncio.create_task(hold())
            await holding.wait()
            holder.cancel()
            await asyncio.wait([holder])
            self.assertIsNone(await kv.get("cancelled-job"))
