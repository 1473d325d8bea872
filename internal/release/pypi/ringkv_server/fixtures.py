"""The fixtures that pytest finds by itself once this package is installed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from ringkv_server import Server, start

if TYPE_CHECKING:
    from ringkv import RingKV


@pytest.fixture
def kv_server() -> Iterator[Server]:
    """An empty store of the test's own, with its `url` and `token`."""
    with start() as server:
        yield server


@pytest.fixture
def kv(kv_server: Server) -> Iterator[RingKV]:
    """A client of that store. It needs the package ringkv."""
    # pytest loads this module in every run, also where the client is not installed.
    from ringkv import RingKV

    with RingKV(kv_server.url, kv_server.token) as client:
        yield client
