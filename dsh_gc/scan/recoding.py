"""A log from an archive, in the compression of the home that takes it."""

from collections.abc import Iterator
from typing import IO

import zstandard

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs import frame
from dsh_gc.model.plan import Recoding
from dsh_gc.scan.frames import MAX_WINDOW
from dsh_gc.scan.streams import chunks_of

LONGEST_HEADER = 64 << 10


def first_record(log: IO[bytes], is_compressed: bool) -> bytes:
    """The first line, or all of the first frame: DSH wants the header alone in it."""
    if not is_compressed:
        return log.readline(LONGEST_HEADER)
    decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
    try:
        return decoder.stream_reader(log, read_across_frames=False).read(LONGEST_HEADER)
    except zstandard.ZstdError:
        return b""


def whole_lines_length(log: IO[bytes]) -> int:
    """DSH drops the torn last line of a plain log. Inside a frame it would be corruption."""
    length = position = 0
    for chunk in chunks_of(log):
        if b"\n" in chunk:
            length = position + chunk.rindex(b"\n") + 1
        position += len(chunk)
    return length


def recoded(log: IO[bytes], recoding: Recoding) -> Iterator[bytes]:
    if recoding.compresses:
        header = log.readline(LONGEST_HEADER)
        yield from frame([header])
        yield from frame(chunks_of(log, recoding.length - len(header)))
        return
    decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
    try:
        yield from chunks_of(decoder.stream_reader(log, read_across_frames=True))
    except zstandard.ZstdError:
        raise ObstacleError(Message(Code.LOG_NOT_INTACT)) from None
