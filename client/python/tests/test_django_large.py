"""Pickles above 4 MiB in the cache backend. These need a store that takes large values."""

import os
import random
import unittest

from django.conf import settings

from ringkv import Grant, RingKV, RingKVError
from ringkv.django import RingKVCache

settings.configure()
BIG = {"weights": random.Random(1).randbytes(4 << 20)}


def cache_under(name, **grant):
    grants = [Grant("write", "django:", **grant)]
    token = RingKV().create_token(name, grants=grants).token
    return RingKVCache(os.environ["KV_URL"], {"KEY_PREFIX": name, "OPTIONS": {"token": token}})


class BigPickles(unittest.TestCase):
    def test_they_work_under_a_token_that_allows_them(self):
        cache = cache_under("roomy", max_size=8 << 20)
        cache.set("a", BIG)
        self.assertTrue(cache.get("a") == BIG)
        self.assertEqual((cache.add("a", BIG), cache.touch("a", 60), cache.has_key("a")), (False, True, True))
        self.assertEqual(cache.set_many({"b": BIG, "c": 1}), [])
        self.assertTrue(cache.get_many(["c", "b", "missing"]) == {"b": BIG, "c": 1})
        self.assertEqual((cache.delete("a"), cache.get("a")), (True, None))

    def test_they_are_refused_under_any_other(self):
        cache = cache_under("tight")
        with self.assertRaisesRegex(RingKVError, "max_size.*too_large"):
            cache.set("a", BIG)
        self.assertEqual(cache.set_many({"b": BIG, "c": 1}), ["b"])
