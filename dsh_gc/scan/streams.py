"""Streams of chunks: making them, looking ahead in them, and bounding them."""

import io
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

from dsh_gc.scan.frames import CHUNK, LimitError

MAX_EXPANDED = 16 * 10**9
MAX_RATIO = 1000


class Budget:
    """How much one file may expand to, through all its layers."""

    def __init__(self, size: int) -> None:
        self._left = max(MAX_EXPANDED, size * MAX_RATIO)

    def foresee(self, size: int) -> None:
        if size > self._left:
            raise LimitError(
                f"expands past {MAX_EXPANDED // 10**9} GB at more than {MAX_RATIO:,} to 1"
            )

    def metered(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.foresee(len(chunk))
            self._left -= len(chunk)
            yield chunk


def chunks_of(file: IO[bytes], limit: int = sys.maxsize) -> Iterator[bytes]:
    while chunk := file.read(min(CHUNK, limit)):
        limit -= len(chunk)
        yield chunk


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
