"""Forks, event loops, proxies and connections that have rested."""

import asyncio
import gc
import json
import os
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import httpx
from asgiref.sync import async_to_sync
from harness import PATIENCE, in_a_fork, until

from ringkv import AsyncRingKV, RingKV


class Witness(ThreadingHTTPServer):
    """Stands in for the store or a proxy. Each get's value is the port that its connection came from."""

    def __init__(self, test):
        super().__init__(("127.0.0.1", 0), WitnessHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.targets = []
        self.open_connections = set()
        self.before_reply = lambda: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)


class WitnessHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.open_connections.add(self)
        try:
            super().handle()
        finally:
            self.server.open_connections.remove(self)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.targets.append(self.path)
        self.server.before_reply()
        entry = {"key": "k", "version": "v", "size": 5, "modified": "2030-01-01T00:00:00Z"}
        body = json.dumps({"data": entry | {"value": str(self.client_address[1])}}).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    def log_message(self, *args):
        pass


class Forks(unittest.TestCase):
    def test_a_child_opens_its_own_connection_and_leaves_its_parents_open(self):
        with RingKV(Witness(self).url) as kv, mock.patch("time.time", lambda: 0):
            port = kv.get("k").text

            def child():
                with kv:
                    return kv.get("k").text

            self.assertNotEqual(in_a_fork(child), port)
            self.assertEqual(kv.get("k").text, port)

    def test_a_fork_in_mid_request(self):
        store = Witness(self)
        forked = threading.Event()
        store.before_reply = lambda: len(store.targets) > 1 or forked.wait(PATIENCE)
        with RingKV(store.url) as kv, ThreadPoolExecutor(1) as pool:
            under_way = pool.submit(kv.get, "k")
            until(lambda: store.targets)
            childs_port = in_a_fork(lambda: kv.get("k").text)
            forked.set()
            self.assertNotEqual(under_way.result().text, childs_port)

    def test_a_child_of_a_running_loop_opens_its_own_connection(self):
        kv = AsyncRingKV(Witness(self).url)

        async def parent():
            port = (await kv.get("k")).text
            self.assertNotEqual(in_a_fork(lambda: asyncio.run(kv.get("k")).text), port)
            self.assertEqual((await kv.get("k")).text, port)

        with mock.patch("time.time", lambda: 0):
            asyncio.run(parent())

    def test_a_callers_httpx_client_is_refused_in_a_child_and_a_function_serves(self):
        url = Witness(self).url
        with httpx.Client() as http:
            kv = RingKV(url, http_client=http)
            in_a_fork(lambda: kv.get("k"))  # the parent has not used it yet
            kv.get("k")
            self.assertRaisesRegex(RuntimeError, "pass a function", in_a_fork, lambda: kv.get("k"))
        with RingKV(url, http_client=lambda: httpx.Client()) as kv:
            port = kv.get("k").text
            self.assertNotEqual(in_a_fork(lambda: kv.get("k").text), port)

    def test_a_child_neither_holds_nor_releases_its_parents_lock(self):
        with RingKV() as kv:
            holding = kv.lock("inherited", ttl=300)
            lock = holding.__enter__()

            def child():
                seen = [lock.lost.is_set(), lock.held]
                kv.txn([lock.guard])
                holding.__exit__(None, None, None)
                return seen

            seen = in_a_fork(child)
            kv.txn([lock.guard])
            self.assertEqual([*seen, lock.held], [True, False, True])
            holding.__exit__(None, None, None)
            self.assertIsNone(kv.get("inherited"))


class EventLoops(unittest.TestCase):
    def test_one_client_serves_loop_after_loop(self):
        kv = AsyncRingKV()
        counts = [asyncio.run(kv.incr("loops")).count for _ in range(3)]
        counts += [async_to_sync(kv.incr)("loops").count for _ in range(3)]
        self.assertEqual(counts, [1, 2, 3, 4, 5, 6])

    def test_one_client_serves_loops_in_several_threads(self):
        kv = AsyncRingKV()

        async def five():
            return await asyncio.gather(*(kv.incr("threads") for _ in range(5)))

        with ThreadPoolExecutor(4) as pool:
            counters = [counter for some in pool.map(lambda _: asyncio.run(five()), range(8)) for counter in some]
        self.assertEqual(sorted(counter.count for counter in counters), list(range(1, 41)))

    def test_a_loop_closes_its_connections_as_it_ends(self):
        store = Witness(self)
        kv = AsyncRingKV(store.url)
        with warnings.catch_warnings(record=True) as caught:
            gc.collect()
            warnings.simplefilter("always")
            for _ in range(3):
                asyncio.run(kv.get("k"))
            until(lambda: not store.open_connections)
            gc.collect()
        self.assertEqual([str(warning.message) for warning in caught], [])

    def test_a_callers_httpx_client_is_refused_on_a_second_loop_before_it_writes(self):
        kv = AsyncRingKV(http_client=httpx.AsyncClient(limits=httpx.Limits(max_keepalive_connections=0)))
        asyncio.run(kv.incr("callers"))
        self.assertRaisesRegex(RuntimeError, "pass a function", asyncio.run, kv.incr("callers"))
        with RingKV() as witness:
            self.assertEqual(witness.get("callers").text, "1")


class Rests(unittest.TestCase):
    """The wall clock alone moves here, as in a Lambda that was frozen."""

    def setUp(self):
        self.store = Witness(self)
        self.now = time.time()
        clock = mock.patch("time.time", lambda: self.now)
        clock.start()
        self.addCleanup(clock.stop)

    def check(self, port):
        first = port()
        self.now += 1
        self.assertEqual(port(), first)
        self.now += 600
        second = port()
        self.assertNotEqual(second, first)

        def reply_late():
            self.now += 600

        self.store.before_reply = reply_late
        self.assertEqual(port(), second)
        self.assertNotEqual(port(), second)
        until(lambda: len(self.store.open_connections) == 1)

    def test_blocking(self):
        with RingKV(self.store.url) as kv:
            self.check(lambda: kv.get("k").text)

    def test_asyncio(self):
        kv = AsyncRingKV(self.store.url)
        loop = asyncio.new_event_loop()
        self.addCleanup(loop.close)
        self.addCleanup(lambda: loop.run_until_complete(kv.close()))

        async def port():
            entry = await kv.get("k")
            await asyncio.sleep(0)  # for a closed connection to end
            return entry.text

        self.check(lambda: loop.run_until_complete(port()))


class Proxies(unittest.TestCase):
    def test_loopback_is_called_directly_whatever_the_variables_say(self):
        store = Witness(self)
        proxy = Witness(self)
        for variables in [
            {"HTTP_PROXY": proxy.url},
            {"all_proxy": proxy.url},
            {"ALL_PROXY": "socks://127.0.0.1:9"},
            {"HTTP_PROXY": proxy.url, "NO_PROXY": "fd00::/8"},
        ]:
            with self.subTest(variables), mock.patch.dict(os.environ, variables, clear=True):
                with RingKV(store.url) as kv:
                    kv.get("k")
                asyncio.run(AsyncRingKV(store.url).get("k"))
                self.assertEqual(proxy.targets, [])

    def test_another_host_is_called_through_the_proxy(self):
        proxy = Witness(self)
        variables = {"http_proxy": proxy.url.removeprefix("http://"), "NO_PROXY": "fd00::/8"}
        with mock.patch.dict(os.environ, variables, clear=True), RingKV("http://store.invalid") as kv:
            kv.get("k")
        self.assertEqual(proxy.targets, ["http://store.invalid/_/get"])

    def test_the_rules_of_no_proxy(self):
        from ringkv._proxy import proxy_for

        for rule, direct, proxied in [
            ("", ["localhost", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]"], ["a.test", "10.0.0.1"]),
            ("*", ["a.test", "10.0.0.1"], []),
            ("x, A.test", ["a.test", "b.a.test"], ["ba.test"]),
            (".a.test", ["b.a.test"], ["a.test"]),
            ("*.a.test", ["b.a.test"], ["a.test"]),
            ("a.test:443", ["a.test"], ["a.test:8443"]),
            ("10.0.0.0/8,fd00::/8", ["10.1.2.3", "[fd00::1]"], ["11.0.0.1", "[fe00::1]", "a.test"]),
            ("10.0.0.1:1,[fd00::1]:1,fd00::2", ["10.0.0.1:1", "[fd00::1]:1", "[fd00::2]"], ["10.0.0.1", "[fd00::1]"]),
            ("://,[,:,1/x", [], ["a.test", "10.0.0.1"]),
        ]:
            variables = {"HTTPS_PROXY": "http://127.0.0.1:9", "no_proxy": rule}
            with self.subTest(rule), mock.patch.dict(os.environ, variables, clear=True):
                self.assertEqual([host for host in direct + proxied if proxy_for("https://" + host)], proxied)
                self.assertIsNone(proxy_for("http://a.test"))

    def test_a_proxy_that_cannot_be_used_is_named_and_its_password_is_not(self):
        variables = {"HTTPS_PROXY": "socks://me:secret@127.0.0.1:9"}
        with mock.patch.dict(os.environ, variables), self.assertRaisesRegex(ValueError, "HTTPS_PROXY") as caught:
            RingKV("https://store.invalid")
        self.assertNotIn("secret", str(caught.exception))
