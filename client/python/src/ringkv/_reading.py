"""How the fields of a reply become Python's values."""

import base64
import dataclasses
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

Fields = dict[str, Any]
Data = Mapping[str, Any]
"""Any object in a reply. `_generated/wire.pyi` has the type of each."""
Record = TypeVar("Record")


def to_key(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def read_bytes(data: Data, name: str) -> bytes | None:
    """A field that may have come in its 64 form."""
    if name + "64" in data:
        return base64.b64decode(data[name + "64"])
    text: str | None = data.get(name)
    return None if text is None else text.encode()


def read_keys(data: Data, name: str) -> list[str]:
    """A list of keys that may have come in its 64 form."""
    return [*(data.get(name) or ()), *(to_key(base64.b64decode(key)) for key in data.get(name + "64") or ())]


def read_time(text: str) -> datetime:
    """Reads RFC 3339, down to the microsecond. Python 3.10 takes neither Z nor nine digits."""
    microseconds = re.sub(r"\.(\d+)", lambda match: "." + match[1][:6].ljust(6, "0"), text)
    return datetime.fromisoformat(microseconds.replace("Z", "+00:00"))


def read_record(kind: type[Record], data: Data, **ready: Any) -> Record:
    """Fills a dataclass from the fields of the same names, and passes over those of later releases."""
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        name = field.name
        if name in ready:
            continue
        if name + "64" in data:
            ready[name] = to_key(base64.b64decode(data[name + "64"]))
        elif name in data:
            is_time = name in ("modified", "expires", "created", "at", "grace_until")
            ready[name] = read_time(data[name]) if is_time else data[name]
    return kind(**ready)
