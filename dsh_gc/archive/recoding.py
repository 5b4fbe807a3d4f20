"""A log from an archive, in the compression of the home that takes it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import IO

import zstandard

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.framing import frame
from dsh_gc.dsh.logs.sessions import parse_header
from dsh_gc.model.runs.steps import Recoding
from dsh_gc.scan.decoding.frames import LONGEST_HEADER, MAX_WINDOW
from dsh_gc.scan.decoding.streams import chunks_of, pieces_in, pieces_of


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
        raise ObstacleError(Message("needs_compressed_logs")) from None


def starts_with_bytes(path: str, log: IO[bytes]) -> bool:
    with open(path, "rb", opener=regular) as file:
        return all(file.read(len(chunk)) == chunk for chunk in chunks_of(log))


def starts_with_events(path: str, log: IO[bytes], is_compressed: bool) -> bool:
    """In any compression and spelling, since DSH's own export writes each event anew."""
    text = recoded(log, Recoding(compresses=False)) if is_compressed else chunks_of(log)
    theirs, ours = pieces_in(text), pieces_of(path)
    if parse_header(next(theirs, b"")) != parse_header(next(ours, b"")):
        return False
    untorn = (one for one, more in pairwise(chain(theirs, [b""])) if more or one.endswith(b"\n"))
    pairs = ((line, next(ours, b"")) for line in untorn)
    return all(one == other or _event(one) == _event(other) for one, other in pairs)


def _event(line: bytes) -> object:
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        event = json.loads(line)
        event.pop("sourceEventSeqs", None)  # which a log writes as ranges
        return event
    return line
