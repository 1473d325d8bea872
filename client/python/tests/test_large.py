"""What only the Python client does with large values. These need a store on disk."""

import asyncio
import gzip
import io
import random
import tempfile
import tracemalloc
import unittest
from pathlib import Path

import httpx
from harness import Line, until

from ringkv import AsyncRingKV, RingKV, RingKVError, ops

LARGE = random.Random(1).randbytes((4 << 20) + 3)


def is_signed(request):
    return request.url.path.startswith("/_/object")


class Large(unittest.TestCase):
    def setUp(self):
        self.kv = RingKV()
        self.key = self.id()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "value"

    def holds(self, value):
        self.assertTrue(self.kv.get(self.key).value == value)

    def test_a_merged_get_or_touch_works_beside_a_small_value(self):
        self.kv.put(self.key, LARGE)
        self.kv.put("small", "small")

        async def together():
            async with AsyncRingKV(auto_batch="all") as kv:
                return await asyncio.gather(kv.get(self.key), kv.get(self.key), kv.get("small"), kv.touch(self.key, 60))

        first, second, small, touched = asyncio.run(together())
        self.assertTrue(first.value == second.value == LARGE)
        self.assertEqual((small.text, touched.size), ("small", len(LARGE)))

    def test_each_kind_of_source_is_stored_as_its_bytes(self):
        for value in (b"", b"small", LARGE[: 4 << 20], LARGE):
            self.path.write_bytes(value)
            zipped = gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(value, 0)))
            with self.path.open("rb") as file:
                for source in (self.path, file, io.BytesIO(value), zipped, iter([value[:3], b"", value[3:]])):
                    with self.subTest(size=len(value), source=type(source)):
                        self.kv.delete(self.key)
                        self.kv.put(self.key, source)
                        self.holds(value)

    def test_an_open_file_is_read_from_where_it_stands(self):
        self.path.write_bytes(b"head" + LARGE)
        with self.path.open("rb") as file:
            file.read(4)
            self.kv.txn([ops.put(self.key, file)])
        self.holds(LARGE)

    def test_asyncio_takes_an_async_iterator(self):
        async def pieces():
            yield LARGE[:9]
            yield LARGE[9:]

        async def there_and_back():
            async with AsyncRingKV() as kv:
                await kv.put(self.key, pieces())
                return await kv.download(self.key, self.path)

        self.assertEqual(asyncio.run(there_and_back()).size, len(LARGE))
        self.assertTrue(self.path.read_bytes() == LARGE)

    def test_memory_does_not_follow_the_size(self):
        with self.path.open("wb") as file:
            file.truncate(32 << 20)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.kv.put(self.key, self.path)
        self.kv.download(self.key, self.folder / "copy")
        self.assertLess(tracemalloc.get_traced_memory()[1], 8 << 20)
        self.assertEqual((self.folder / "copy").stat().st_size, 32 << 20)

    def test_bad_sources_store_nothing(self):
        with self.path.open("wb") as file:
            file.truncate((1 << 30) + 1)
        line = Line()
        kv = line.client()
        self.assertRaisesRegex(RingKVError, "1 GiB", kv.put, self.key, self.path)
        self.assertRaisesRegex(TypeError, "open for bytes", kv.put, self.key, io.StringIO("text"))
        self.assertRaisesRegex(TypeError, "gave int", kv.put, self.key, iter([1]))
        self.assertRaises(FileNotFoundError, kv.put, self.key, self.folder / "missing")
        self.assertEqual(line.requests, [])

    def test_a_source_that_has_been_read_is_not_taken_for_an_empty_one(self):
        for source in (io.BytesIO(b"once"), (piece for piece in [b"once"])):
            member = ops.put(self.key, source)
            self.kv.txn([member])
            self.assertRaisesRegex(RingKVError, "read already|at its end", self.kv.txn, [member])
            self.holds(b"once")

    def test_a_file_that_changes_its_size_is_not_stored(self):
        for later in (LARGE[:-1], LARGE + b"!"):
            self.path.write_bytes(LARGE)
            line = Line()
            line.interfere = lambda request, later=later: is_signed(request) and not self.path.write_bytes(later)
            self.assertRaisesRegex(RingKVError, "size changed", line.client().put, self.key, self.path)
            self.assertIsNone(self.kv.get(self.key))

    def test_a_signed_url_gets_nothing_of_the_callers_client(self):
        line = Line()
        client = httpx.Client(transport=line, headers={"X-Secret": "s"})
        kv = RingKV(http_client=client)
        kv.put(self.key, LARGE)
        kv.get(self.key)
        signed = [request.headers for request in line.requests if is_signed(request)]
        self.assertEqual([("X-Secret" in h, "Authorization" in h) for h in signed], [(False, False)] * 2)

    def test_a_failed_download_leaves_the_old_file(self):
        self.kv.put(self.key, LARGE)
        self.path.write_bytes(b"old")
        line = Line()
        line.interfere = lambda request: is_signed(request) and httpx.Response(200, content=LARGE[:-1])
        self.assertRaisesRegex(RingKVError, "ended after", line.client(attempts=1).download, self.key, self.path)
        self.assertIsNone(self.kv.download("missing", self.path))
        self.assertEqual([path.read_bytes() for path in self.folder.iterdir()], [b"old"])

    def test_an_expired_url_is_renewed_only_for_the_same_value(self):
        self.kv.put(self.key, LARGE)
        line = Line()

        def expire_once(meanwhile):
            def interfere(request):
                if is_signed(request):
                    line.interfere = lambda request: None
                    meanwhile()
                    return httpx.Response(403)

            line.interfere = interfere

        expire_once(lambda: None)
        self.assertTrue(line.client().get(self.key).value == LARGE)
        expire_once(lambda: self.kv.put(self.key, LARGE[::-1]))
        self.assertRaisesRegex(RingKVError, "has changed", line.client().download, self.key, io.BytesIO())
        expire_once(lambda: self.kv.put(self.key, "newer"))
        self.assertEqual([entry.text for entry in line.client().list(self.key, values=True)], ["newer"])

    def test_reads_that_allow_an_age_and_mirrors_fetch_it(self):
        self.kv.create_journal("large", self.key)
        self.kv.put(self.key, LARGE)
        self.assertTrue(self.kv.get(self.key, max_age=60).value == LARGE)
        self.assertTrue(self.kv.list_page(self.key, values=True, max_age=60).entries[0].value == LARGE)
        with self.kv.mirror(self.key) as copy:
            self.assertTrue(copy[self.key].value == LARGE)
            self.kv.put(self.key, LARGE[::-1])
            until(lambda: copy[self.key].value == LARGE[::-1])
        self.assertRaisesRegex(RingKVError, "max_fetch", RingKV(max_fetch=0).mirror, self.key)
