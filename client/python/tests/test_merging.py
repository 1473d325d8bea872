"""Calls that begin in one turn of the event loop."""

import asyncio
import json
import random
import unittest
from dataclasses import asdict, dataclass, is_dataclass

import httpx
from harness import PATIENCE, refusal

from ringkv import AsyncRingKV, Grant, RingKV, RingKVError, ops


class AsyncLine(httpx.AsyncHTTPTransport):
    """Notes each request, as "get" or "batch of 3". `interfere` may answer one in the store's place."""

    def __init__(self, interfere=None):
        super().__init__()
        self.sent = []
        self.interfere = interfere

    async def handle_async_request(self, request):
        op = request.url.path.rpartition("/")[2] if request.method == "POST" else request.method
        self.sent.append(f"batch of {len(json.loads(request.content)['ops'])}" if op == "batch" else op)
        return await (self.interfere or self.pass_on)(request)

    async def pass_on(self, request):
        return await super().handle_async_request(request)


def always(status, **content):
    async def interfere(request):
        return httpx.Response(status, **content)

    return interfere


async def texts_of(kv, keys):
    return [entry.text for entry in await asyncio.gather(*map(kv.get, keys))]


async def codes_of(*calls):
    return [getattr(outcome, "code", "ok") for outcome in await asyncio.gather(*calls, return_exceptions=True)]


class Case(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.store = RingKV()
        self.addCleanup(self.store.close)

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)

    def client(self, line, **settings):
        http_client = httpx.AsyncClient(transport=line)
        self.addAsyncCleanup(http_client.aclose)
        return AsyncRingKV(http_client=http_client, **settings)

    def stored(self, prefix, count, value=None):
        """Stores some keys, each with its own name as its value unless one is given."""
        keys = [f"{prefix}:{n}" for n in range(count)]
        self.store.batch(ops.put(key, value or key) for key in keys)
        return keys


class Merging(Case):
    async def test_auto_batch_says_what_is_merged(self):
        for settings, requests in [
            ({}, ["batch of 2", "incr", "put"]),
            ({"auto_batch": "all"}, ["batch of 4"]),
            ({"auto_batch": False}, ["get", "get", "incr", "put"]),
        ]:
            line = AsyncLine()
            kv = self.client(line, **settings)
            await asyncio.gather(kv.get("a"), kv.put("b", ""), kv.incr("c"), kv.get("d"))
            self.assertEqual(sorted(line.sent), requests)
        self.assertRaisesRegex(ValueError, "auto_batch must be", AsyncRingKV, auto_batch=True)

    async def test_a_batch_fits_a_request_and_a_lone_call_is_none(self):
        keys = self.stored("many", 1002)
        line = AsyncLine()
        kv = self.client(line, auto_batch="all")
        self.assertEqual(await texts_of(kv, keys), keys)
        await asyncio.gather(*(kv.put(key, "v" * 60_000) for key in keys[:34]))
        await kv.get("lone")
        self.assertEqual(sorted(line.sent), ["batch of 1000", "batch of 17", "batch of 17", "batch of 2", "get"])

    async def test_equal_gets_share_a_member_but_no_object_and_see_a_write_between_them(self):
        self.store.put("hot", "old", meta={"tags": []})
        line = AsyncLine()
        kv = self.client(line, auto_batch="all")
        first, second, _, third = await asyncio.gather(
            kv.get("hot"), kv.get("hot"), kv.put("hot", "new"), kv.get("hot")
        )
        self.assertEqual((first, third.text, line.sent), (second, "new", ["batch of 3"]))
        self.assertIsNot(first.meta["tags"], second.meta["tags"])

    async def test_a_call_that_cannot_be_a_member_goes_by_itself(self):
        self.store.create_journal("past", "past:")
        keys = self.stored("past", 2)
        self.store.put(keys[0], "later")
        line = AsyncLine()
        kv = self.client(line, auto_batch="all")
        gets = [*map(kv.get, keys), kv.get(keys[1], max_age=5), kv.get(keys[0], revision=1)]
        results = await asyncio.gather(*gets, kv.incr("once", idempotency_key="once"), kv.put("long", "v" * 100_000))
        self.assertEqual([entry.text for entry in results[:4]], ["later", keys[1], keys[1], keys[0]])
        self.assertEqual(sorted(line.sent), ["GET", "batch of 2", "get", "incr", "put"])

    async def test_a_malformed_call_harms_no_other(self):
        line = AsyncLine()
        kv = self.client(line, attempts=1)
        self.assertEqual(await codes_of(*map(kv.get, ["a", "", "b", "c"])), ["ok", "invalid", "ok", "ok"])
        self.assertEqual(sorted(line.sent), ["batch of 3", "batch of 4", "get"])

    async def test_gets_that_did_not_fit_the_reply_are_fetched_again(self):
        value = "v" * (2 << 20)
        keys = self.stored("long", 5, value)
        line = AsyncLine()
        self.assertTrue(await texts_of(self.client(line, attempts=1), keys) == [value] * 5)
        self.assertEqual(line.sent, ["batch of 5", "batch of 3", "get"])

    async def test_calls_that_fail_together_go_again_together(self):
        line = AsyncLine(always(503, json={"code": "unavailable", "error": "scripted"}))
        kv = self.client(line, attempts=2)
        self.assertEqual(await codes_of(*(kv.get(f"k{n}") for n in range(64))), ["unavailable"] * 64)
        self.assertLess(len(line.sent), 8, "a few may wake a turn late")

    async def test_no_write_that_may_have_run_is_sent_again(self):
        for reply, code in [(always(200, json={"data": {"results": []}}), "outcome_unknown"), (always(408), "invalid")]:
            line = AsyncLine(reply)
            kv = self.client(line, auto_batch="all")
            self.assertEqual((await codes_of(kv.incr("a"), kv.incr("b")), line.sent), ([code, code], ["batch of 2"]))

    async def test_cancelling_ends_one_call_and_the_last_ends_the_request(self):
        arrived = asyncio.Event()
        ended = asyncio.Event()

        async def hang(request):
            arrived.set()
            try:
                await asyncio.Future()
            finally:
                ended.set()

        line = AsyncLine(hang)
        kv = self.client(line, auto_batch="all")
        first, second, third = (asyncio.create_task(kv.incr("cancelled")) for _ in range(3))
        await asyncio.sleep(0)
        first.cancel()  # it holds the turn open
        await asyncio.wait_for(arrived.wait(), PATIENCE)
        second.cancel()
        await asyncio.wait([first, second])
        self.assertEqual((line.sent, third.done(), ended.is_set()), (["batch of 2"], False, False))
        third.cancel()
        await asyncio.wait_for(ended.wait(), PATIENCE)

    async def test_an_exception_of_the_transport_reaches_every_call(self):
        async def broken(request):
            raise KeyError("broken")

        kv = self.client(AsyncLine(broken))
        outcomes = await asyncio.gather(kv.get("a"), kv.get("b"), return_exceptions=True)
        self.assertEqual([type(outcome) for outcome in outcomes], [KeyError, KeyError])

    async def test_public_reads_work_although_a_batch_needs_a_token(self):
        keys = self.stored("public", 2)
        self.store.create_trust("public", public=True, grants=[Grant("read", "public:")])
        line = AsyncLine()
        kv = self.client(line, token="")
        self.assertEqual([await texts_of(kv, keys), await texts_of(kv, keys)], [keys, keys])
        self.assertEqual(line.sent, ["batch of 2", "get", "get", "get", "get"])

    async def test_a_refused_token_is_renewed_and_each_call_is_judged_by_its_grants(self):
        tokens = ["refused", self.store.create_token("reader", grants=[Grant("read", "a")]).token]
        kv = self.client(AsyncLine(), token=lambda: tokens.pop(0))
        self.assertEqual(await codes_of(kv.get("a"), kv.get("b")), ["ok", "forbidden"])

    async def test_each_event_loop_has_its_own_turns(self):
        keys = self.stored("loops", 20)
        kv = AsyncRingKV()
        runs = [asyncio.to_thread(asyncio.run, texts_of(kv, keys)) for _ in range(4)]
        self.assertEqual(await asyncio.gather(*runs), [keys] * 4)


CALLS = [
    lambda kv, key, n: kv.get(key),
    lambda kv, key, n: kv.get(key),
    lambda kv, key, n: kv.put(key, n),
    lambda kv, key, n: kv.put(key, {"n": n}, meta={"n": n}, if_="absent"),
    lambda kv, key, n: kv.put(key, bytes([0xFF, n]), type="image/png", ttl="1h"),
    lambda kv, key, n: kv.delete(key),
    lambda kv, key, n: kv.delete(key, if_="present"),
    lambda kv, key, n: kv.incr(key, n, max=150),
    lambda kv, key, n: kv.touch(key, "1h"),
    lambda kv, key, n: kv.patch(key, add={"n": n}, upsert=True),
    lambda kv, key, n: kv.put(key, "", ttl="soon"),
    lambda kv, key, n: kv.get(key.ljust(513, "k")),
]


@dataclass(frozen=True)
class Fault:
    """What happens to the first attempts on a key. With no `code` it strikes whole requests, and so every key."""

    applied: bool
    code: str = ""
    status: int = 0

    def whole(self):
        if not self.status:
            raise httpx.ReadError("the connection broke")
        return httpx.Response(self.status)


FAULTS = [
    Fault(False, "unavailable"),
    Fault(False, "outcome_unknown"),
    Fault(True, "outcome_unknown"),
    Fault(False, "internal"),
    Fault(False, status=429),
    Fault(False, status=502),
    Fault(True),
]


class FaultyLine(AsyncLine):
    """`strikes` has how often the fault is still to strike each key."""

    def __init__(self, prefix):
        super().__init__(self.strike)
        self.prefix = prefix
        self.fault = None
        self.strikes = {}

    async def strike(self, request):
        sent = json.loads(request.content)
        members = sent.get("ops", [sent])
        keys = [member["key"].removeprefix(self.prefix)[:2] for member in members]
        struck = [place for place, key in enumerate(keys) if self.strikes.get(key)]
        if not struck:
            return await self.pass_on(request)
        if not self.fault.applied:
            for place in struck:
                members[place] = {"op": "get", "key": "-"}
        authorization = {"Authorization": request.headers["Authorization"]}
        url = request.url.join("batch")
        response = await self.pass_on(httpx.Request("POST", url, headers=authorization, json={"ops": members}))
        reply = json.loads(await response.aread())
        if response.status_code != 200:  # a member is malformed, and nothing has run
            return httpx.Response(response.status_code, json=reply) if "ops" in sent else await self.pass_on(request)
        for place in struck:
            self.strikes[keys[place]] -= 1
            reply["data"]["results"][place] = {"code": self.fault.code, "error": "scripted"}
        if not self.fault.code:
            return self.fault.whole()
        return httpx.Response(200, json=reply) if "ops" in sent else refusal(500, self.fault.code)

    def seen(self, outcome):
        """All that a caller can see of a result or an error, less what differs between any two writes."""
        if isinstance(outcome, RingKVError):
            return outcome.code, outcome.message, outcome.member, self.seen(outcome.current)
        if not is_dataclass(outcome):
            return outcome
        fields = asdict(outcome)
        varying = {name: bool(fields.get(name)) for name in ("version", "modified", "expires")}
        return fields | varying | {"key": outcome.key.removeprefix(self.prefix)}


class OnAgainstOff(Case):
    async def test_merging_changes_no_outcome_under_faults(self):
        await asyncio.gather(*map(self.compare, range(4)))

    async def compare(self, seed):
        draw = random.Random(seed)
        keys = [f"k{n}" for n in range(8)]
        on = FaultyLine(f"merged:{seed}:")
        off = FaultyLine(f"single:{seed}:")
        clients = {
            on: self.client(on, auto_batch="all", attempts=2),
            off: self.client(off, auto_batch=False, attempts=2),
        }
        for round_ in range(15):
            plan = [(key, draw.choice(CALLS), draw.randrange(100)) for key in keys]
            fault = draw.choice(FAULTS)
            strikes = dict.fromkeys(draw.sample(keys, 4) if fault.code else keys, draw.randrange(3))
            merged, single = [await self.run_round(clients[line], line, plan, fault, strikes) for line in (on, off)]
            self.assertEqual(merged, single, f"seed {seed}, round {round_}")
        self.assertLess(len(on.sent), len(off.sent))

    async def run_round(self, kv, line, plan, fault, strikes):
        line.fault = fault
        line.strikes = dict(strikes)
        outcomes = await asyncio.gather(
            *(call(kv, line.prefix + key, n) for key, call, n in plan), return_exceptions=True
        )
        contents = self.store.list(line.prefix, values=True)
        return [line.seen(outcome) for outcome in (*outcomes, *contents)]
