"""How Python's values are spelled in the API's JSON. `_reading` does the way back."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from ._errors import RingKVError
from ._reading import Fields

Key = str | bytes
"""Bytes of a key that are not UTF-8 stand in a str as surrogates, as in the names from os.listdir."""
Duration = float | timedelta | str
"""Seconds, a timedelta, or the API's strings, such as "15m", "7d" and "never"."""
Condition = str | Sequence[str]
"""One of "absent" and "present", a version, or a list of versions."""

MAX_KEY = 512
MAX_VALUE = 4 << 20
"""A value above this is large: it goes to and from a signed URL."""
MAX_LARGE_VALUE = 1 << 30
DEFAULT_MAX_FETCH = 64 << 20
MAX_REQUEST = MAX_VALUE + (64 << 10)
MAX_MEMBERS = 1000
MAX_PAGE = 1000
MAX_IDEMPOTENCY_KEY = 256
LARGE_BODY = 512 << 10
"""Above this a body goes as bytes, because a gateway escapes text, perhaps past Lambda's limit."""


def to_json(value: Any) -> bytes:
    """Compact JSON. A lone surrogate, which UTF-8 cannot hold, stays as its escape."""
    try:
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    except ValueError as error:
        raise RingKVError("invalid", f"the value cannot be written as JSON: {error}") from None
    return text.encode(errors="backslashreplace")


def to_base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def to_bytes(key: Key) -> bytes:
    if isinstance(key, bytes):
        return key
    if not isinstance(key, str):
        raise TypeError(f"a key or prefix must be str or bytes, not {type(key).__name__}")
    try:
        return key.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise RingKVError("invalid", "the key holds a lone surrogate, which is not text; pass bytes") from None


def spell(name: str, data: bytes) -> Fields:
    """The field as text if it is UTF-8, or else in its 64 form."""
    try:
        return {name: data.decode()}
    except UnicodeDecodeError:
        return {name + "64": to_base64(data)}


def keys(**named: Key | None) -> Fields:
    """The fields that hold keys or parts of keys, less those that are None."""
    spelled: Fields = {}
    for name, key in named.items():
        if key is not None:
            spelled |= spell(name, to_bytes(key))
    return spelled


def given(**named: Any) -> Fields:
    """The fields that are not None, with durations and times spelled. `if_` becomes `if`."""
    return {name.rstrip("_"): _plain(name, value) for name, value in named.items() if value is not None}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise RingKVError("invalid", f"{name} has no time zone; give it one, such as tzinfo=timezone.utc")
        return value.isoformat()
    return dict(value) if isinstance(value, Mapping) else value


_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_TERM = _NUMBER + f"({'|'.join(_SECONDS_IN)})"


def to_seconds(name: str, duration: Duration) -> float:
    """For the durations that the client has to time itself."""
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    if not isinstance(duration, str) or re.fullmatch(_NUMBER, duration):
        return float(duration)
    if not re.fullmatch(f"(?:{_TERM})+", duration):
        raise RingKVError("invalid", f'{name} must be seconds or a duration such as "15m", not {duration[:40]!r}')
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in re.findall(_TERM, duration))
