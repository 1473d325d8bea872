"""The driver of test/clients, whose doc.go has the protocol. With --async it drives AsyncRingKV."""

import asyncio
import base64
import contextlib
import dataclasses
import inspect
import io
import json
import sys
from datetime import datetime

from ringkv import AsyncRingKV, Count, Entry, Grant, RingKV, RingKVError, ops

# The API's field for a result that the client returns bare.
WRAPPERS = {
    "list": "entries",
    "query": "entries",
    "query_count": "count",
    "history": "changes",
    "purge": "deleted",
    "trusts": "rules",
}


def method_of(kind):
    """The client's method for an operation, by the rule in doc.go."""
    noun, _, verb = kind.partition(".")
    if kind == "journal.erase":
        return "erase_history"
    if verb == "list":
        return noun + ("es" if noun.endswith("x") else "s")
    return f"{verb}_{noun}" if verb else noun


def arguments(request):
    named = {}
    for name, value in request.items():
        if name.endswith("64"):
            named[name[:-2]] = base64.b64decode(value)
        elif name == "expires":
            named[name] = datetime.fromisoformat(value.replace("Z", "+00:00"))
        elif name == "grants":
            named[name] = [Grant(**arguments(grant)) for grant in value]
        elif name != "op":
            named["if_" if name == "if" else name] = value
    return named


def in_base64(name, data):
    return {name + "64": base64.b64encode(data).decode()}


def key_in_base64(key):
    return base64.b64encode(key.encode(errors="surrogateescape")).decode()


def spelled(name, value):
    if name in ("key", "prefix"):
        return {name + "64": key_in_base64(value)}
    if name in ("prefixes", "reverted"):
        return {name + "64": [key_in_base64(key) for key in value]}
    return {name: rebuilt(value)}


def rebuilt(value):
    """A result of the client's, in the API's JSON."""
    if isinstance(value, RingKVError):
        details = {name: getattr(value, name) for name in ("current", "member", "index", "retry_after")}
        return {"error": value.message, "code": value.code} | {
            n: rebuilt(v) for n, v in details.items() if v is not None
        }
    if isinstance(value, Count):
        groups = [spelled("prefix", prefix) | rebuilt(group) for prefix, group in value.groups.items()]
        return {"keys": value.keys, "bytes": value.bytes} | ({"groups": groups} if groups else {})
    if dataclasses.is_dataclass(value):
        fields = in_base64("value", value.value) if isinstance(value, Entry) and value.has_value else {}
        for name, field in vars(value).items():
            if field is not None and not name.startswith("_"):
                fields |= spelled(name, field)
        return fields
    if isinstance(value, list | tuple):
        return [rebuilt(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value


def member_data(op, result):
    if result is None and op.kind != "get":
        return in_base64("key", op.key)
    return rebuilt(result)


def as_reply(data):
    if data is None:
        return {"error": "the client returned None", "code": "not_found"}
    return data if "code" in data else {"data": data}


async def settled(result):
    """What a method of either client comes to."""
    if inspect.isasyncgen(result):
        return [item async for item in result]
    if inspect.isgenerator(result):
        return list(result)
    return await result if inspect.isawaitable(result) else result


async def first(count, items):
    """The first items of either client's iteration."""
    step = anext if inspect.isasyncgen(items) else next
    return [await settled(step(items)) for _ in range(count)]


def in_turn(tokens, client_class):
    """A function of the client's own kind that gives each token once, and then fails."""

    async def next_token():
        return tokens.pop(0)

    return next_token if client_class is AsyncRingKV else lambda: tokens.pop(0)


class Driver:
    def __init__(self, client_class):
        self.client_class = client_class
        self.kv = self.lock = None
        self.holding = contextlib.AsyncExitStack()

    async def data(self, request):
        kind, named = request["op"], arguments(request)
        match kind:
            case "connect":
                if self.kv:
                    await settled(self.kv.close())
                if "tokens" in named:
                    named["token"] = in_turn(named.pop("tokens"), self.client_class)
                self.kv = self.client_class(**named)
            case "lock":
                blocks = self.client_class is RingKV
                enter = self.holding.enter_context if blocks else self.holding.enter_async_context
                self.lock = await settled(enter(self.kv.lock(**named)))
                return {"fence": self.lock.fence}
            case "await_lost":
                await settled(self.lock.lost.wait())
            case "unlock":
                await self.holding.aclose()
            case "watch":
                count = named.pop("count")
                changes = await first(count, self.kv.watch(**named))
                return {"changes": rebuilt(changes), "cursor": changes[-1].cursor}
            case "download":
                file = io.BytesIO()
                entry = await settled(self.kv.download(to=file, **named))
                return entry and rebuilt(entry) | in_base64("value", file.getvalue())
            case "txn" | "batch":
                members = [getattr(ops, member["op"])(**arguments(member)) for member in named.pop("ops")]
                results = await settled(getattr(self.kv, kind)(members, **named))
                results = [member_data(op, result) for op, result in zip(members, results, strict=True)]
                return {"results": results if kind == "txn" else [as_reply(result) for result in results]}
            case _:
                return await self.operation(method_of(kind), named)
        return {}

    async def operation(self, method, named):
        if method == "query" and named.pop("count", False):
            method = "query_count"
        result = rebuilt(await settled(getattr(self.kv, method)(**named)))
        if method == "list" and "delimiter" in named:
            folders = await settled(self.kv.folders(named.get("prefix"), delimiter=named["delimiter"]))
            return {"entries": result} | spelled("prefixes", folders)
        if method in WRAPPERS:
            return {WRAPPERS[method]: result}
        if isinstance(result, list):
            return {method: result}
        return {} if result is None and method != "get" else result


async def main():
    driver = Driver(AsyncRingKV if sys.argv[1:] == ["--async"] else RingKV)
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        try:
            reply = as_reply(await driver.data(json.loads(line)))
        except RingKVError as error:
            reply = rebuilt(error)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
