"""The values that are read bit by bit: a path, an open file, and an iterator of bytes."""

import asyncio
import io
import os
import stat
import tempfile
from collections.abc import AsyncIterator, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any, TypeGuard, cast

from ._errors import RingKVError
from ._wire import MAX_LARGE_VALUE, MAX_VALUE

Source = os.PathLike[str] | IO[bytes] | Iterator[bytes] | AsyncIterator[bytes]

PIECE = 256 << 10


def is_source(value: object) -> TypeGuard[Source]:
    if isinstance(value, io.TextIOBase):
        raise TypeError('a file must be open for bytes, as in open(path, "rb")')
    return isinstance(value, os.PathLike | Iterator | AsyncIterator) or callable(getattr(value, "read", None))


def refuse_past_limit(size: int) -> None:
    if size > MAX_LARGE_VALUE:
        raise RingKVError("too_large", f"the value is larger than the limit of 1 GiB ({MAX_LARGE_VALUE} bytes)")


@dataclass(frozen=True)
class Body:
    """The bytes of a file from `start` to its end, which can be read more than once."""

    file: IO[bytes]
    start: int
    size: int

    @classmethod
    def rest_of(cls, file: IO[bytes]) -> "Body":
        start = file.tell()
        file.seek(0, os.SEEK_END)
        return cls(file, start, max(file.tell() - start, 0))

    def pieces(self) -> Generator[bytes, None, None]:
        """Raises before the last piece if the file's size has changed."""
        self.file.seek(self.start)
        left = self.size
        while left:
            piece = self.file.read(min(left, PIECE))
            left -= len(piece)
            if not piece or (not left and self.file.read(1)):
                raise RingKVError("invalid", "the file's size changed while it was read; nothing was stored")
            yield piece

    def read(self) -> bytes:
        return b"".join(self.pieces())


def open_body(source: Source, opened: ExitStack) -> Body:
    """A source of unknown length is first copied to a temporary file, since an upload needs its length."""
    if isinstance(source, os.PathLike):
        source = opened.enter_context(open(source, "rb"))  # noqa: SIM115
    _refuse_used(source)
    if _tells_its_size(source):
        opened.callback(source.seek, 0, os.SEEK_END)  # after a failure too, or another put would store only its rest
        return Body.rest_of(source)
    copy = _Copy(opened)
    for piece in _pieces_of(source):
        copy.add(piece)
    return copy.body()


async def open_body_async(source: Source, opened: ExitStack) -> Body:
    if not isinstance(source, AsyncIterator):
        return await asyncio.to_thread(open_body, source, opened)
    _refuse_used(source)
    copy = _Copy(opened)
    async for piece in source:
        await asyncio.to_thread(copy.add, piece)
    return copy.body()


def _refuse_used(source: Any) -> None:
    """Such a source would be stored as an empty value."""
    if any(getattr(source, frame, True) is None for frame in ("gi_frame", "ag_frame")):
        raise RingKVError("invalid", "this generator has been read already; make a new one")
    if hasattr(source, "seekable") and source.seekable() and (start := source.tell()):
        if not source.read(1):
            raise RingKVError("invalid", "the file stands at its end; seek to its start first")
        source.seek(start)


def _tells_its_size(file: Any) -> TypeGuard[IO[bytes]]:
    """A pipe does not, nor a file under /proc. A wrapper such as gzip's would have to be read twice."""
    if isinstance(file, io.BytesIO):
        return True
    if not isinstance(getattr(file, "raw", file), io.FileIO):
        return False
    status = os.fstat(file.fileno())
    return stat.S_ISREG(status.st_mode) and status.st_size > MAX_VALUE


def _pieces_of(source: Any) -> Iterable[object]:
    if isinstance(source, AsyncIterator):
        raise TypeError("an async iterator needs AsyncRingKV")
    if hasattr(source, "read"):
        return iter(lambda: source.read(PIECE), b"")
    return cast(Iterator[object], source)


class _Copy:
    """It stays in memory unless the value is large."""

    def __init__(self, opened: ExitStack) -> None:
        self._file = opened.enter_context(tempfile.SpooledTemporaryFile(MAX_VALUE))  # noqa: SIM115

    def add(self, piece: object) -> None:
        if not isinstance(piece, bytes | bytearray | memoryview):
            raise TypeError(f"a file or an iterator must give bytes, and this one gave {type(piece).__name__}")
        self._file.write(piece)
        refuse_past_limit(self._file.tell())

    def body(self) -> Body:
        return Body(self._file, 0, self._file.tell())
