"""Streaming a value of any size to a file."""

import os
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from ._entries import Entry
from ._keys import find
from ._large import receive
from ._sending import Plan, Settings
from ._transfers import FileWork
from ._wire import Key


def download(
    settings: Settings, key: Key, to: str | os.PathLike[str] | IO[bytes], *, revision: int | None = None
) -> Plan[Entry | None]:
    """Writes the key's value, whatever its size, to a path or an open file. Returns its entry without the value.

    If the key has none, it writes nothing and returns None. A file at a path is replaced only by the whole value.
    """
    entry = yield from find(settings, key, revision=revision)
    if entry is None:
        return None

    def write_to(file: IO[bytes]) -> Plan[None]:
        write = _whole_writer(file)
        if entry.has_value:
            yield FileWork(lambda: write(entry.value))
        else:
            yield from receive(settings, entry, write, revision)

    if isinstance(to, str | os.PathLike):
        yield from _fill(Path(to), write_to)
    else:
        yield from write_to(to)
    return replace(entry, _value=None, _url=None)


def _whole_writer(file: IO[bytes]) -> Callable[[bytes], None]:
    def write(data: bytes) -> None:
        while data:
            written: Any = file.write(data)  # a file with no buffer may take only some, and a plain object say nothing
            data = data[written:] if isinstance(written, int) else b""

    return write


def _fill(path: Path, write_to: Callable[[IO[bytes]], Plan[None]]) -> Plan[None]:
    if path.exists() and not path.is_file():  # such as a pipe, which must not be replaced
        with path.open("wb") as file:
            return (yield from write_to(file))
    path = path.resolve()
    partial = path.with_name(f".ringkv-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield from write_to(file)
            yield FileWork(lambda: _sync(file))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _sync(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())
