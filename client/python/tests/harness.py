"""What the tests share. They need an empty store at KV_URL, which test/clients starts."""

import json
import os
import pickle
import signal
import time

import httpx

from ringkv import RingKV

PATIENCE = 60


class Line(httpx.HTTPTransport):
    """A line to the store that records its requests. `interfere` may answer one itself, or raise."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.interfere = lambda request: None

    def handle_request(self, request):
        self.requests.append(request)
        return self.interfere(request) or super().handle_request(request)

    def client(self, **settings):
        return RingKV(http_client=httpx.Client(transport=self), **settings)

    def bodies(self):
        return [json.loads(request.content) for request in self.requests]


def scripted(*replies):
    """A client whose store gives these replies in turn: each the `data` of a success, or a Response."""
    line, waiting = Line(), list(replies)

    def answer(request):
        reply = waiting.pop(0)
        return reply if isinstance(reply, httpx.Response) else httpx.Response(200, json={"data": reply})

    line.interfere = answer
    return line.client(attempts=1), line


def refusal(status, code):
    return httpx.Response(status, json={"error": "scripted", "code": code})


def until(ready):
    end = time.monotonic() + PATIENCE
    while not ready():
        if time.monotonic() > end:
            raise AssertionError("the store did not get there in time")
        time.sleep(0.02)


def in_a_fork(work):
    """Runs `work` in a forked child, and returns what it returned or raises what it raised."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(PATIENCE)
            try:
                outcome = work()
            except Exception as error:
                outcome = error
            os.write(writing, pickle.dumps(outcome))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        outcome = pickle.load(pipe)
    os.waitpid(child, 0)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
