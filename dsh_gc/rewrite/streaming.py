"""The log rewriter. It holds one event at a time, and `seq` never changes."""

import json
import os
from collections import deque
from collections.abc import Container, Generator, Iterable, Iterator
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import chain, islice, takewhile
from typing import IO

import zstandard

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.base.threads import ahead
from dsh_gc.dsh.logs.framing import encoder, frame
from dsh_gc.dsh.logs.lines import line_of
from dsh_gc.model.runs.sources import Rewrite
from dsh_gc.scan.decoding.frames import CHUNK, MAX_WINDOW, FrameWalk, LimitError, is_zstd
from dsh_gc.scan.decoding.streams import LONGEST_LINE, chunks_of, spooled, stream_of

# The text in a frame, and zstd's level. Large frames pack better, but one damaged byte costs a
# whole frame.
_QUICK, _USUAL, _PACKED = (32 << 10, 1), (32 << 10, 3), (1 << 20, 9)


def rewritten(log: IO[bytes], rewrite: Rewrite) -> Iterator[bytes]:
    """Raises ObstacleError if any of what is to be taken cannot be read."""
    lines = whole_lines(log, CHUNK, bulk=_QUICK[0]) if rewrite.only_recodes else whole_lines(log)
    header = next(lines, b"")
    if rewrite.header:
        fields = (json.loads(header) | dict(rewrite.header)).items()
        header = line_of({key: value for key, value in fields if value is not None})
    events: Iterator[bytes] = islice(lines, rewrite.events)
    events = chain(map(rewrite.edit, events) if rewrite.edit else events, [rewrite.ending])
    if not rewrite.compresses:
        yield from chain([header], events)
        return
    yield from frame([header])  # DSH wants it alone
    size, level = _PACKED if rewrite.packs else _QUICK if rewrite.only_recodes else _USUAL
    numbered, using = enumerate(filter(None, events), 1), encoder(level)
    for first in numbered:
        yield from frame(_one_frame(chain([first], numbered), size, rewrite.breaks), using)


def _one_frame(
    lines: Iterator[tuple[int, bytes]], room: int, breaks: Container[int]
) -> Iterator[bytes]:
    for number, line in lines:
        yield line
        if ((room := room - len(line)) <= 0 or number in breaks) and line.endswith(b"\n"):
            return


def is_compressed(log: IO[bytes]) -> bool:
    """By its first bytes. It is left at its start."""
    log.seek(0)
    head = log.read(4)
    log.seek(0)
    return is_zstd(head)


def whole_lines(log: IO[bytes], split_at: int | None = None, bulk: int = 0) -> Iterator[bytes]:
    """As DSH reads them: the whole lines of a torn tail count, and damage is an error.

    So are zeros at the end, which a scan passes over. A line that is longer than `split_at` comes
    in pieces. With `bulk`, all lines but the first come in runs of about that many bytes.
    """
    if not is_compressed(log):
        blocks = chunks_of(log)  # which a zip may have to inflate
        with closing(ahead(blocks)) if bulk else nullcontext(blocks) as chunks:
            yield from _whole(chunks, split_at, bulk)
        return
    walk = FrameWalk(log)
    chunks = iter(walk)
    try:
        is_whole = yield from _whole(takewhile(lambda _: not walk.is_cut, chunks), split_at, bulk)
        deque(takewhile(lambda _: not walk.damage, chunks), maxlen=0)  # does a frame follow a cut?
    except LimitError as error:
        raise ObstacleError(error.message) from None
    if walk.damage or walk.warning or not (is_whole or walk.tear):
        raise ObstacleError(Message("log_is_damaged"))


def _whole(
    chunks: Iterable[bytes], split_at: int | None, bulk: int
) -> Generator[bytes, None, bool]:
    """Returns whether the last line was whole too. No part of one is given before its end."""
    longest, text, run = split_at or LONGEST_LINE, stream_of(chunks), 0
    while True:
        lines, piece = text.read(run), text.readline(longest)
        run = bulk
        if piece.endswith(b"\n"):
            yield lines + piece
            continue
        if end := lines.rfind(b"\n") + 1:
            yield lines[:end]
        if len(piece) < longest:
            return not (lines[end:] or piece)
        if not split_at:
            raise ObstacleError(Message("event_too_long", mebibytes=LONGEST_LINE >> 20))
        with spooled(_rest_of_line(lines[end:] + piece, text)) as line:
            line.seek(-1, os.SEEK_END)
            if line.read() != b"\n":
                return False
            line.seek(0)
            yield from iter(partial(line.read, longest), b"")


def _rest_of_line(piece: bytes, text: IO[bytes]) -> Iterator[bytes]:
    while piece:
        yield piece
        piece = b"" if piece.endswith(b"\n") else text.readline(CHUNK)


def skimmed_lines(log: IO[bytes]) -> Iterator[bytes]:
    """Quicker, for a reader that may miss some: it ends at damage, and passes over longer lines."""
    text, starts_line = stream_of(skimmed(log, is_compressed(log))), True
    while piece := text.readline(LONGEST_LINE):
        if starts_line and piece.endswith(b"\n"):
            yield piece
        starts_line = piece.endswith(b"\n")


def skimmed(log: IO[bytes], compressed: bool) -> Iterator[bytes]:
    """Its text from where it stands, up to any damage."""
    if compressed:
        decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
        log = decoder.stream_reader(log, read_across_frames=True, closefd=False)
    with suppress(zstandard.ZstdError):
        yield from chunks_of(log)
