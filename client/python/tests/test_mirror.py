"""Mirrors, against the store."""

import asyncio
import json
import queue
import unittest

from harness import PATIENCE, Line, in_a_fork, refusal, until

from ringkv import AsyncRingKV, RingKV, RingKVError, ops

LARGE = "v" * 40_000


def texts(mirror):
    return {key: entry.text for key, entry in mirror.items()}


class Mirrors(unittest.TestCase):
    def setUp(self):
        self.kv = RingKV()
        self.addCleanup(self.kv.close)
        self.kv.purge(all=True)
        self.kv.put("m:older", "than the journal")
        self.create_journal()
        self.addCleanup(self.kv.drop_journal, "m")

    def create_journal(self):
        self.kv.create_journal("m", "m:")
        until(lambda: self.kv.journals()[0].state == "ready")

    def test_it_loads_and_follows(self):
        self.kv.batch([ops.put(b"m:\xff", "bytes"), ops.put("m:large", LARGE), ops.put("other", "v")])
        seen = queue.Queue()
        with self.kv.mirror("m:", on_change=lambda mirror: seen.put(texts(mirror))) as mirror:
            self.assertEqual(texts(mirror), {"m:older": "than the journal", "m:\udcff": "bytes", "m:large": LARGE})
            self.assertEqual([mirror[b"m:\xff"].text, mirror.get("other"), len(mirror)], ["bytes", None, 3])
            self.kv.txn([ops.delete("m:older"), ops.delete(b"m:\xff"), ops.put("m:large", LARGE + "2")])
            self.assertEqual(seen.get(timeout=PATIENCE), {"m:large": LARGE + "2"})
            self.assertEqual(mirror.revision, self.kv.journals()[0].revision)

    def test_an_entry_that_expires_is_gone_with_no_change(self):
        with self.kv.mirror("m:") as mirror:
            self.kv.touch("m:older", 0.2)
            until(lambda: "m:older" not in mirror)
            self.assertEqual(list(mirror), [])

    def test_it_reloads_after_gone(self):
        with self.kv.mirror("m:", poll=0.01, on_error=lambda error: None) as mirror:
            self.kv.drop_journal("m")
            self.kv.txn([ops.delete("m:older"), ops.put("m:unrecorded", "v")])
            self.create_journal()
            until(lambda: texts(mirror) == {"m:unrecorded": "v"})
            self.kv.put("m:later", "v")
            until(lambda: "m:later" in mirror)

    def test_a_failure_is_told_and_loses_no_change(self):
        line = Line()
        self.addCleanup(line.close)
        errors = queue.Queue()
        failures = [refusal(500, "internal")]

        def fail_the_first_fetch(request):
            return failures.pop() if failures and json.loads(request.content).get("op") == "get" else None

        line.interfere = fail_the_first_fetch
        with line.client().mirror("m:", on_error=errors.put) as mirror:
            self.kv.txn([ops.put("m:a", "small"), ops.put("m:large", LARGE)])
            self.assertEqual(errors.get(timeout=PATIENCE).code, "internal")
            until(lambda: "m:large" in mirror)
            self.assertEqual([mirror["m:a"].text, mirror["m:large"].text], ["small", LARGE])

    def test_a_callback_that_raises_does_not_end_it(self):
        with self.assertLogs("ringkv") as log, self.kv.mirror("m:", on_change=lambda mirror: 1 / 0) as mirror:
            self.kv.put("m:a", "v")
            until(lambda: log.records)
            self.kv.put("m:b", "v")
            until(lambda: "m:b" in mirror and len(log.records) == 2)

    def test_a_prefix_under_no_journal_is_refused(self):
        self.assertRaisesRegex(RingKVError, "not_found", self.kv.mirror, "elsewhere:")

    def test_a_forked_child_catches_up_before_its_first_read_and_follows(self):
        with self.kv.mirror("m:") as mirror:

            def child():
                self.kv.put("m:first", "v")
                was_current = "m:first" in mirror
                self.kv.put("m:second", "v")
                until(lambda: "m:second" in mirror)
                return was_current

            self.assertTrue(in_a_fork(child))
            until(lambda: "m:second" in mirror)

    def test_asyncio(self):
        async def main():
            changed = asyncio.Event()
            async with AsyncRingKV() as kv, kv.mirror("m:", on_change=lambda mirror: changed.set()) as mirror:
                self.assertEqual(list(mirror), ["m:older"])
                await kv.put("m:older", LARGE)
                await asyncio.wait_for(changed.wait(), PATIENCE)
            self.assertEqual(texts(mirror), {"m:older": LARGE})
            self.assertEqual(asyncio.all_tasks(), {asyncio.current_task()})

        asyncio.run(main())
