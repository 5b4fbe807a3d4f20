"""Streams of chunks: making them, looking ahead in them, and bounding them."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.scan.decoding.frames import (
    CHUNK,
    FrameWalk,
    LimitError,
    UnprovenError,
    decode_whole,
    is_zstd,
    least_text,
)

MAX_EXPANDED = 16 * 10**9
MAX_RATIO = 1000
LONGEST_LINE = 32 << 20
BLOCK = 1 << 20  # a chunk that is worth handing to another thread


class Budget:
    """How much one file may expand to, through all its layers."""

    def __init__(self, path: str, size: int) -> None:
        self._limit = max(MAX_EXPANDED, size * MAX_RATIO)
        self._spent = 0
        # No log comes near this. A file that passes it is measured, which is quicker than decoding.
        self._path, self._suspicious = path, max(size * 100, 64 << 20)

    def foresee(self, size: int) -> None:
        self._check(self._spent + size)

    def metered(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._spent += len(chunk)
            self._check(self._spent)
            if self._spent > self._suspicious:
                self._suspicious = self._limit
                self._check(least_text(self._path))
            yield chunk

    def _check(self, expanded: int) -> None:
        if expanded > self._limit:
            gigabytes = MAX_EXPANDED // 10**9
            raise LimitError(Message("expands_too_far", gigabytes=gigabytes, ratio=MAX_RATIO))


def chunks_of(file: IO[bytes], limit: int = sys.maxsize, size: int = CHUNK) -> Iterator[bytes]:
    while chunk := file.read(min(size, limit)):
        limit -= len(chunk)
        yield chunk


def lines_of(log: str) -> Iterator[bytes]:
    """An overlong one is skipped. A file that it wrote then looks changed, and so stays."""
    starts_line = True
    for piece in pieces_of(log):
        if starts_line and len(piece) < LONGEST_LINE:
            yield piece
        starts_line = piece.endswith(b"\n")


def pieces_of(log: str) -> Iterator[bytes]:
    """All that can be read of it, even if it is damaged."""
    with open(log, "rb", opener=regular) as file:
        yield from pieces_in(FrameWalk(file) if is_zstd(file.peek(4)) else chunks_of(file))


def pieces_in(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Line by line, but an overlong line in several."""
    return iter(partial(stream_of(chunks).readline, LONGEST_LINE), b"")


def whole_lines_of(log: str) -> Iterator[bytes]:
    """Every line, for a reader that must miss none. Raises OSError unless the log is intact."""
    with open(log, "rb", opener=regular) as file:
        chunks = decode_whole(file.read) if is_zstd(file.peek(4)) else chunks_of(file)
        try:
            for line in pieces_in(chunks):
                if not line.endswith(b"\n"):
                    raise UnprovenError
                yield line
        except UnprovenError:
            raise ObstacleError(Message("log_not_intact")) from None


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first 512 bytes of a stream, and the whole stream again."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= 512:
            break
    return head[:512], chain([head], chunks)


def stream_of(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


@contextmanager
def spooled(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A copy in which one can seek."""
    with tempfile.SpooledTemporaryFile(8 << 20) as copy:
        shutil.copyfileobj(stream_of(chunks), copy)
        copy.seek(0)
        yield copy
