"""What is the Python client's own. test/clients/cases.json has what all clients share."""

import os
import pickle
import random
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from unittest import mock

import httpx
from harness import Line, refusal, scripted, until

from ringkv import AsyncRingKV, Count, RingKV, RingKVError, ops


class ClientCase(unittest.TestCase):
    def setUp(self):
        self.line = Line()
        self.addCleanup(self.line.close)
        self.kv = self.line.client()
        self.kv.purge(all=True)
        self.line.requests.clear()

    def fails(self, code, method, *args, **named):
        with self.assertRaises(RingKVError) as caught:
            method(*args, **named)
        self.assertEqual(caught.exception.code, code)
        return caught.exception


class Settings(unittest.TestCase):
    def test_bad_settings_are_named_and_secrets_are_not(self):
        for settings, cause in [
            ({"url": "127.0.0.1:8085"}, "must look like"),
            ({"url": "http://me:secret@127.0.0.1"}, "no user"),
            ({"url": "http://127.0.0.1/?secret"}, "no user or query"),
            ({"token": "secret\nmore"}, "line break"),
            ({"timeout": 0}, "above zero"),
            ({"attempts": 0}, "above zero"),
        ]:
            with self.subTest(settings), self.assertRaisesRegex(ValueError, cause) as caught:
                RingKV(**settings)
            self.assertNotIn("secret", str(caught.exception))

    def test_with_no_url_it_calls_the_local_server(self):
        with mock.patch.dict(os.environ, KV_URL=""):
            kv, line = scripted({})
        kv.delete("k")
        self.assertEqual(line.requests[0].url, "http://127.0.0.1:8085/_/delete")

    def test_both_clients_have_the_same_methods(self):
        def methods(client):
            return {name: getattr(m, "__wrapped__", None) for name, m in vars(client).items() if name[0] != "_"}

        blocks = {"lock": None, "mirror": None}
        self.assertEqual(methods(RingKV) | blocks, methods(AsyncRingKV) | blocks)

    def test_a_redirect_is_not_followed_with_the_token(self):
        line = Line()
        line.interfere = lambda request: httpx.Response(307, headers={"Location": "/elsewhere"})
        with self.assertRaisesRegex(RingKVError, "check the URL"):
            RingKV(http_client=httpx.Client(transport=line, follow_redirects=True)).get("k")
        self.assertEqual(len(line.requests), 1)


class Values(ClientCase):
    def test_random_keys_and_values_come_back(self):
        draw = random.Random(17)
        pieces = [b"/", b"%", b"\x00", b"\xff", b"\xed\xa0\x80", "é\ufffd".encode(), b'"', b"\\", b"a" * 50]
        stored = {b"".join(draw.choices(pieces, k=4)): b"".join(draw.choices(pieces, k=n)) for n in range(200)}
        self.kv.batch(ops.put(key, value) for key, value in stored.items())
        listed = list(self.kv.list(values=True, limit=64))
        self.assertEqual([(entry.key_bytes, entry.value) for entry in listed], sorted(stored.items()))
        self.assertEqual(self.kv.batch(ops.get(entry.key) for entry in listed), listed)

    def test_json(self):
        for value in [None, 0, True, 2**70, [1.5, "\ud800é"], {"a": {}}]:
            self.kv.put("k", value)
            entry = self.kv.get("k")
            self.assertEqual((entry.json(), entry.type), (value, "application/json"))
        self.kv.put("k", "0.10")
        self.assertEqual(str(self.kv.get("k").json(parse_float=Decimal)), "0.10")

    def test_what_cannot_be_stored_is_refused_before_it_is_sent(self):
        self.fails("invalid", self.kv.put, "k", float("nan"))
        self.fails("invalid", self.kv.put, "k", "\ud800")
        self.fails("invalid", self.kv.get, "\ud800")
        self.fails("invalid", self.kv.put, "k", "v", expires=datetime(2100, 1, 1))  # noqa: DTZ001
        self.fails("invalid", self.kv.limit, "k", max=1, window="soon")
        self.fails("too_large", self.kv.txn, [ops.put(key, b"\xff" * 2**21) for key in "ab"])
        self.fails("too_large", self.kv.batch, [ops.put("k", "v"), ops.patch("k", {"a": "v" * 5_000_000})])
        self.assertRaises(TypeError, self.kv.put, "k", object())
        self.assertRaises(TypeError, self.kv.get, 7)
        for group in (self.kv.txn, self.kv.batch):
            self.assertRaisesRegex(TypeError, "ringkv.ops", group, [{"op": "get", "key": "k"}])
        self.assertEqual(self.line.requests, [])

    def test_a_value_that_was_left_out_is_not_an_empty_one(self):
        self.kv.put("k", "")
        self.assertEqual(self.kv.get("k").value, b"")
        (entry,) = self.kv.list()
        self.assertFalse(entry.has_value)
        self.assertRaisesRegex(ValueError, "values=True", lambda: entry.text)

    def test_durations_and_times(self):
        for ttl in [3600, 3600.0, timedelta(hours=1), "1h"]:
            self.kv.put("k", "v", ttl=ttl)
            entry = self.kv.get("k")
            self.assertAlmostEqual(entry.expires - entry.modified, timedelta(hours=1), delta=timedelta(seconds=30))
        then = datetime(2100, 1, 1, 0, 0, 0, 120000, timezone(timedelta(hours=2)))
        self.kv.put("k", "v", expires=then)
        self.assertEqual(self.kv.get("k").expires, then)

    def test_reads_that_allow_an_age(self):
        self.kv.put(b"a//\xff", b"\xfe", ttl="1h", meta={"by": "é"})
        exact, aged = self.kv.get(b"a//\xff"), self.kv.get(b"a//\xff", max_age="1m30s")
        for name in ["key", "value", "version", "expires", "meta"]:
            self.assertEqual(getattr(aged, name), getattr(exact, name))
        self.assertEqual(list(self.kv.list(b"a//\xff", values=True, limit=5, max_age=90)), [exact])
        self.assertEqual([r.headers["Cache-Control"] for r in self.line.requests[-2:]], ["max-age=90"] * 2)
        self.assertIsNone(self.kv.get("none", max_age=90))

    def test_an_error_tells_what_is_there_and_survives_pickling(self):
        self.kv.put("k", "first")
        error = pickle.loads(pickle.dumps(self.fails("condition_failed", self.kv.put, "k", "v", if_="absent")))
        self.assertEqual((error.code, error.status, error.current.text), ("condition_failed", 412, "first"))

    def test_update_loses_no_write(self):
        self.kv.put("k", [], ttl="1h", meta={"m": 1})
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: self.kv.update("k", lambda entry: [*entry.json(), n]), range(12)))
        entry = self.kv.get("k")
        self.assertEqual((sorted(entry.json()), entry.meta), (list(range(12)), {"m": 1}))
        self.assertIsNotNone(entry.expires)

    def test_limit(self):
        verdicts = [self.kv.limit("rate", max=5, window="1h", cost=cost) for cost in (1, 3, 2, 1, 1)]
        self.assertEqual([(bool(v), v.remaining) for v in verdicts], [(1, 4), (1, 1), (0, 1), (1, 0), (0, 0)])
        self.assertEqual(len(self.line.requests), 5)
        self.assertEqual({v.reset_at for v in verdicts}, {self.kv.get("rate").expires})
        self.assertFalse(self.kv.limit("closed", max=0, window=1))


class Ranges(ClientCase):
    def test_folders_and_counts(self):
        self.kv.batch(ops.put(key, "12") for key in [b"a/1", b"a/2", b"b", b"\xff/1"])
        self.assertEqual(list(self.kv.folders(delimiter="/")), ["a/", "\udcff/"])
        self.assertEqual([entry.key for entry in self.kv.list(delimiter="/")], ["b"])
        self.assertEqual(self.kv.count(delimiter="/"), Count(4, 8, {"a/": Count(2, 4), "\udcff/": Count(1, 2)}))

    def test_an_index_on_several_fields(self):
        self.kv.batch(ops.put(f"o:{n}", {"user": "ab"[n % 2], "at": n}) for n in range(6))
        self.assertEqual(self.kv.create_index("orders", fields=("user", "at"), prefix="o:").fields, ["user", "at"])
        self.addCleanup(self.kv.drop_index, "orders")
        until(lambda: self.kv.indexes()[0].state == "ready")
        self.assertEqual(
            [e.key for e in self.kv.query("orders", eq=["a"], reverse=True, limit=2)], ["o:4", "o:2", "o:0"]
        )
        self.assertEqual(self.kv.query_count("orders", eq=["b"], start=3), 2)

    def test_an_index_with_escapes_shows_its_fields_as_they_were_given(self):
        one = self.kv.create_index("one", r"a\.b", prefix="e:", escapes=True)
        self.addCleanup(self.kv.drop_index, "one")
        two = self.kv.create_index("two", fields=[r"a\.b", "c"], prefix="e:", escapes=True)
        self.addCleanup(self.kv.drop_index, "two")
        self.assertEqual([one.field, one.escapes, two.fields], [r"a\.b", True, [r"a\.b", "c"]])

    def test_parts_add_up(self):
        def part(keys, **more):
            return {"keys": keys, "bytes": 1, "groups": [{"prefix": "a/", "keys": keys, "bytes": 1}]} | more

        kv, line = scripted(part(2, cursor="c"), part(3))
        self.assertEqual(kv.count(delimiter="/"), Count(5, 2, {"a/": Count(5, 2)}))
        self.assertEqual(line.bodies(), [{"delimiter": "/"}, {"delimiter": "/", "cursor": "c"}])
        self.assertEqual(scripted({"deleted": 2, "cursor": "c"}, {"deleted": 3})[0].purge("p"), 5)
        self.assertEqual(scripted({"count": 2, "cursor": "c"}, {"count": 3})[0].query_count("i"), 5)
        kv, _ = scripted({"entries": [], "cursor": "c"}, {"entries": [], "prefixes": ["a/"]})
        self.assertEqual(list(kv.folders(delimiter="/")), ["a/"])

    def test_a_token_is_rotated(self):
        first = self.kv.create_token("python", "read", prefix=b"\xff", default_ttl=60)
        self.addCleanup(self.kv.revoke_token, "python")
        second = self.kv.rotate_token("python", grace=0)
        self.assertNotIn(second.token, repr(second))
        self.assertEqual(self.line.client(token=second.token).whoami().prefix, "\udcff")
        self.fails("unauthorized", self.line.client(token=first.token).whoami)
        self.assertGreater(self.kv.rotate_token("python").grace_until, datetime.now(timezone.utc))


class Journals(ClientCase):
    def setUp(self):
        super().setUp()
        self.kv.create_journal("j", "j:", keep=timedelta(days=2))
        self.addCleanup(self.kv.drop_journal, "j")
        until(lambda: self.kv.journals()[0].state == "ready")

    def test_history_and_undo(self):
        for value in ["1", "2", "3"]:
            self.kv.put(b"j:\xff", value)
        third, second, first = self.kv.history(b"j:\xff", values=True, limit=2)
        self.assertEqual((third.entry.text, third.previous.text, first.previous), ("3", "2", None))
        self.assertEqual(self.kv.get(first.key, revision=second.revision).text, "2")
        self.assertIsNone(self.kv.get("j:none", revision=second.revision))
        self.fails("not_found", self.kv.get, "elsewhere", revision=second.revision)
        self.assertEqual(self.kv.revert(prefix="j:", to=first.revision).reverted, [first.key])
        self.assertEqual(self.kv.get(first.key).text, "1")
        self.kv.erase_history(first.key)
        self.assertEqual([change.erased for change in self.kv.history(prefix="j:")], [True] * 4)
        self.fails("gone", self.kv.get, first.key, revision=second.revision)

    def test_watch_begins_now_and_misses_nothing_across_failures(self):
        self.kv.put("j:before", "v")
        line = Line()
        self.addCleanup(line.close)
        failures = [httpx.ReadError("cut"), httpx.Response(403), refusal(500, "internal"), httpx.Response(429)]

        def interfere(request):
            if len(line.requests) == 1 or not failures:
                return None
            self.kv.put(f"j:{len(failures)}", "v")
            if isinstance(failure := failures.pop(), Exception):
                raise failure
            return failure

        line.interfere = interfere
        changes = line.client(attempts=1).watch(prefix="j:", poll=0.01)
        self.assertEqual([next(changes).key for _ in range(4)], ["j:4", "j:3", "j:2", "j:1"])
        self.kv.delete("j:1")
        self.assertEqual(next(changes).previous.text, "v")

    def test_watch_on_a_journal_that_is_starting_begins_with_its_first_change(self):
        kv, line = scripted(refusal(409, "journal_not_ready"), refusal(410, "gone"))
        self.fails("gone", next, kv.watch(prefix="j:", poll=0))
        self.assertEqual([body.get("after") for body in line.bodies()], [None, "1970-01-01T00:00:00+00:00"])

    def test_a_value_too_large_for_a_change_gets_advice_that_helps(self):
        self.kv.put("j:large", "v" * 40_000)
        (change,) = self.kv.history("j:large", values=True)
        self.assertRaisesRegex(ValueError, "reply: get the key$", lambda: change.entry.value)

    def test_watch_ends_at_gone_and_at_a_refusal(self):
        for status, code in [(410, "gone"), (401, "unauthorized")]:
            kv, _ = scripted({"changes": [], "cursor": "c", "revision": 0}, refusal(status, code))
            self.fails(code, next, kv.watch(prefix="j:"))
        self.fails("not_found", next, self.kv.watch(prefix="elsewhere:"))

    def test_watch_polls_a_store_that_does_not_wait(self):
        empty = {"changes": [], "cursor": "c", "revision": 0}
        kv, _ = scripted(empty, empty, empty, refusal(410, "gone"))
        pauses = []
        with mock.patch("time.monotonic", lambda: 0), mock.patch("time.sleep", pauses.append):
            self.fails("gone", next, kv.watch(prefix="j:", poll="2s"))
        self.assertEqual(pauses, [2, 2])
