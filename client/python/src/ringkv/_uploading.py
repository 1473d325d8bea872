"""Brings a put's value to where the put can name it: a large one to a signed URL, and any other into memory."""

import io
from contextlib import ExitStack
from dataclasses import replace
from typing import cast

from ._errors import RingKVError
from ._generated import operations
from ._sending import Plan, Settings, call, rest
from ._sources import Body, open_body, open_body_async, refuse_past_limit
from ._transfers import FileWork, Upload
from ._wire import MAX_VALUE, keys
from .ops import Op


def stage(settings: Settings, op: Op, *, check_first: bool = False) -> Plan[Op]:
    """The operation with a value that fits a request, or with the id of an upload in its place.

    A put that is refused leaves its upload unfinished, and a caller may have only so many of those.
    With `check_first`, its condition is therefore checked before the transfer too.
    """
    if op._source is None:
        return op
    source = io.BytesIO(op._source) if isinstance(op._source, bytes) else op._source
    with ExitStack() as opened:
        opening = FileWork(lambda: open_body(source, opened), lambda: open_body_async(source, opened))
        body = cast(Body, (yield opening))
        if body.size <= MAX_VALUE:
            return replace(op, _source=None, _value=cast(bytes, (yield FileWork(body.read))))
        refuse_past_limit(body.size)
        if check_first and "if" in op._options:
            yield from call(settings, operations.CHECK, keys(key=op.key) | {"if": op._options["if"]})
        target = yield from call(settings, operations.UPLOAD, keys(key=op.key) | {"size": body.size})
        yield from _transfer(
            settings, Upload(settings.resolve(target["url"]), settings.timeout, target["headers"], body)
        )
    return replace(op, _source=None, _options=op._options | {"upload": target["upload"]})


def _transfer(settings: Settings, upload: Upload) -> Plan[None]:
    attempt = 1
    while isinstance(failure := (yield upload), RingKVError):
        if failure.code != "unavailable" or attempt >= settings.attempts:
            raise failure
        yield rest(attempt)
        attempt += 1
