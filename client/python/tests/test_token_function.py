"""A function as the token: what the shared cases cannot show, since it needs a clock, threads or a fork."""

import asyncio
import base64
import json
import os
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import httpx
from harness import PATIENCE, Line, in_a_fork, refusal

from ringkv import AsyncRingKV, RingKV, RingKVError
from ringkv.django import RingKVCache

ADMIN = os.environ["KV_TOKEN"]


def jwt(expires):
    return "e30." + base64.urlsafe_b64encode(json.dumps({"exp": expires}).encode()).decode().rstrip("=") + ".c2ln"


class Renewal(unittest.TestCase):
    def sent_at(self, answers, times):
        """The token that is sent at each time, or the code of the failure; and the number of questions."""
        source = mock.Mock(side_effect=answers)
        line = Line()
        line.interfere = lambda request: refusal(404, "not_found")
        kv = line.client(token=source)
        sent = []
        for now in times:
            with mock.patch("time.time", return_value=now):
                try:
                    kv.get("k")
                    sent.append(line.requests[-1].headers["Authorization"].removeprefix("Bearer "))
                except RingKVError as error:
                    sent.append(error.code)
        return sent, source.call_count

    def test_a_jwt_is_renewed_a_minute_before_it_expires(self):
        first, second = jwt(1300), jwt(1600)
        self.assertEqual(self.sent_at([first, second], [1000, 1239, 1240, 1241]), ([first, first, second, second], 2))

    def test_a_short_one_is_renewed_at_half_its_life(self):
        first, second = jwt(1020), jwt(1040)
        self.assertEqual(self.sent_at([first, second], [1000, 1009, 1010]), ([first, first, second], 2))

    def test_a_failing_function_has_until_the_jwt_expires(self):
        token, down = jwt(1300), OSError("down")
        sent = self.sent_at([token, down, down, down], [1000, 1240, 1269, 1270, 1300])
        self.assertEqual(sent, ([token, token, token, token, "unauthorized"], 4))

    def test_other_tokens_are_left_to_the_store_to_judge(self):
        for token in ["rkv_secret", "a.b.c", "e30.W10.x", jwt(None), jwt(999)]:
            self.assertEqual(self.sent_at([token], [1000, 10**9]), ([token, token], 1))

    def test_a_bad_answer_is_named_and_nothing_is_sent(self):
        async def awaitable():
            return ADMIN

        for source, cause in [(lambda: None, "NoneType"), (lambda: b"t", "bytes"), (awaitable, "AsyncRingKV")]:
            line = Line()
            with self.assertRaisesRegex(RingKVError, f"cannot get a token: .*{cause}"):
                line.client(token=source).get("k")
            self.assertEqual(line.requests, [])


class Sharing(unittest.TestCase):
    def test_threads_that_are_refused_together_ask_once(self):
        source = mock.Mock(side_effect=["stale", ADMIN])
        together = threading.Barrier(4, timeout=PATIENCE)

        def hold_the_stale(request):
            if request.headers["Authorization"] == "Bearer stale":
                together.wait()

        line = Line()
        line.interfere = hold_the_stale
        kv = line.client(token=source)
        with ThreadPoolExecutor(4) as pool:
            counts = list(pool.map(lambda _: kv.incr("threads").count, range(4)))
        self.assertEqual((sorted(counts), source.call_count), ([1, 2, 3, 4], 2))

    def test_tasks_ask_once_in_any_loop(self):
        for kind in (mock.Mock, mock.AsyncMock):
            source = kind(side_effect=["stale", ADMIN])
            kv = AsyncRingKV(token=source)

            async def together(kv=kv):
                return await asyncio.gather(*(kv.whoami() for _ in range(4)))

            for _ in range(2):
                self.assertEqual({caller.access for caller in asyncio.run(together())}, {"admin"})
            self.assertEqual(source.call_count, 2)

    def test_a_question_that_hangs_is_given_up(self):
        answers = [asyncio.Event().wait, mock.AsyncMock(return_value=ADMIN)]
        store = httpx.MockTransport(lambda request: refusal(404, "not_found"))

        async def source():
            return await answers.pop(0)()

        kv = AsyncRingKV(token=source, timeout=0.5, attempts=20, http_client=httpx.AsyncClient(transport=store))
        self.assertIsNone(asyncio.run(kv.get("k")))
        self.assertEqual(answers, [])

    def test_a_child_does_not_wait_for_its_parents_question(self):
        parent = os.getpid()
        asking, forked = threading.Event(), threading.Event()

        def source():
            if os.getpid() == parent:
                asking.set()
                forked.wait(PATIENCE)
            return ADMIN

        with RingKV(token=source, attempts=1) as kv, ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(kv.whoami)
            asking.wait(PATIENCE)
            try:
                self.assertEqual(in_a_fork(lambda: kv.whoami().access), "admin")
            finally:
                forked.set()
            self.assertEqual(waiting.result().access, "admin")

    def test_djangos_backends_share_one_token(self):
        source = mock.Mock(side_effect=["stale", ADMIN])
        first, second = (RingKVCache("", {"OPTIONS": {"token": source}}) for _ in range(2))
        first.set("k", 7)
        self.assertEqual((second.get("k"), source.call_count), (7, 2))
