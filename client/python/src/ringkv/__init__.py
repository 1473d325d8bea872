"""The client of ringkv, a serverless key-value store.

How the parts fit: each operation is written once, as a *plan*, which is a generator that yields the
requests to send and the pauses to make, and does no I/O itself (`_sending`). `RingKV` carries plans out
with blocking calls and `AsyncRingKV` with asyncio, so retries, paging and locking are the same in both.
Their connections, which never cross a fork or an event loop, are in `_connections`.
A large value goes in through `_uploading` and comes out through `_large`.
`ops` builds the members of `txn` and `batch`, and `ringkv.django` is a cache backend on `RingKV`.
"""

from . import ops
from ._async import AsyncLock, AsyncRingKV
from ._entries import Change, Counter, Entry, Stored
from ._errors import RingKVError
from ._grants import Grant
from ._indexes import Index
from ._journals import ChangePage, Journal, Refusal, Reverted
from ._limiter import Limit
from ._mirror import Mirror, ThreadMirror
from ._ranges import Count, Page
from ._server import Health, Maintenance
from ._sync import Lock, RingKV
from ._tokens import Token
from ._trust import TrustRule

__all__ = [
    "AsyncLock",
    "AsyncRingKV",
    "Change",
    "ChangePage",
    "Count",
    "Counter",
    "Entry",
    "Grant",
    "Health",
    "Index",
    "Journal",
    "Limit",
    "Lock",
    "Maintenance",
    "Mirror",
    "Page",
    "Refusal",
    "Reverted",
    "RingKV",
    "RingKVError",
    "Stored",
    "ThreadMirror",
    "Token",
    "TrustRule",
    "ops",
]
