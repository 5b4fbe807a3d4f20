"""The log rewriter. It holds one event at a time, and `seq` never changes."""

import json
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import IO

import zstandard

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.framing import frame
from dsh_gc.dsh.logs.lines import line_of
from dsh_gc.model.runs.sources import Rewrite
from dsh_gc.scan.decoding.frames import MAX_WINDOW, FrameWalk, LimitError, is_zstd
from dsh_gc.scan.decoding.streams import LONGEST_LINE, chunks_of, pieces_in

_FRAME = 32 << 10  # of text. Larger ones pack better, but one damaged byte costs its whole frame


def rewritten(log: IO[bytes], rewrite: Rewrite) -> Iterator[bytes]:
    """Raises ObstacleError if any of what is to be taken cannot be read."""
    lines = whole_lines(log, splits_long_ones=rewrite.only_recodes)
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
    for first in filter(None, events):
        yield from frame(_one_frame(first, events))


def _one_frame(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for line in chain([first], rest):
        yield line
        if (size := size + len(line)) >= _FRAME and line.endswith(b"\n"):
            return


def is_compressed(log: IO[bytes]) -> bool:
    """By its first bytes. It is left at its start."""
    log.seek(0)
    head = log.read(4)
    log.seek(0)
    return is_zstd(head)


def whole_lines(log: IO[bytes], splits_long_ones: bool = False) -> Iterator[bytes]:
    """As DSH reads them: the whole lines of a torn tail count, and damage is an error.

    So are zeros at the end, which a scan passes over.
    """
    if not is_compressed(log):
        yield from _whole(chunks_of(log), splits_long_ones)
        return
    walk = FrameWalk(log)
    chunks = iter(walk)
    try:
        is_whole = yield from _whole(takewhile(lambda _: not walk.is_cut, chunks), splits_long_ones)
        deque(takewhile(lambda _: not walk.damage, chunks), maxlen=0)  # does a frame follow a cut?
    except LimitError as error:
        raise ObstacleError(error.message) from None
    if walk.damage or walk.warning or not (is_whole or walk.tear):
        raise ObstacleError(Message("log_is_damaged"))


def _whole(chunks: Iterable[bytes], splits_long_ones: bool) -> Generator[bytes, None, bool]:
    """Returns whether the last line was whole too."""
    is_begun = False
    for piece in pieces_in(chunks):
        is_ended, is_long = piece.endswith(b"\n"), len(piece) == LONGEST_LINE
        if not (is_ended or is_long):
            if is_begun:
                break
            return False
        if not (is_ended or splits_long_ones):
            is_begun = True
            break
        is_begun = not is_ended
        yield piece
    if is_begun:
        raise ObstacleError(Message("event_too_long", mebibytes=LONGEST_LINE >> 20))
    return True


def skimmed_lines(log: IO[bytes]) -> Iterator[bytes]:
    """Quicker, for a reader that may miss some: it ends at damage, and has no overlong line."""
    if is_compressed(log):
        decoder = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW)
        log = decoder.stream_reader(log, read_across_frames=True, closefd=False)
    with suppress(zstandard.ZstdError):
        yield from (piece for piece in pieces_in(chunks_of(log)) if piece.endswith(b"\n"))
