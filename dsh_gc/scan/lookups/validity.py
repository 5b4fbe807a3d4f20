"""Reading a log as DSH does when it opens one, to see why it would not."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import IO, Any

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.validity import first_fault, is_known_format
from dsh_gc.dsh.logs.writing import listable_header
from dsh_gc.dsh.names import is_compressed, log_version
from dsh_gc.scan.decoding.frames import (
    FrameWalk,
    LimitError,
    UnprovenError,
    decode_whole,
    first_record,
)
from dsh_gc.scan.decoding.streams import LONGEST_LINE, chunks_of, pieces_in


def log_fault(path: str) -> Message | None:
    """None also where it cannot be told: in an unknown format, and past one of our limits."""
    version, is_plain = log_version(path), not is_compressed(path)
    if not is_known_format(version):
        return None
    try:
        with open(path, "rb", opener=regular) as file:
            if not listable_header(first := first_record(file, not is_plain), version):
                return Message("header_rejected")
            file.seek(0)
            return _fault_of_events(file, json.loads(first), is_plain)
    except ObstacleError as error:
        return error.message
    except OSError as error:
        return Message("unreadable", why=reason(error))
    except LimitError:
        return None


def _fault_of_events(file: IO[bytes], header: dict[str, Any], is_plain: bool) -> Message | None:
    if is_plain:
        return first_fault(header, _events(chunks_of(file), may_be_torn=True), is_plain)
    with suppress(UnprovenError):
        return first_fault(header, _events(decode_whole(file.read), may_be_torn=False), is_plain)
    walk = FrameWalk(file)
    chunks = iter(walk)
    text = takewhile(lambda _: not walk.is_cut, chunks)  # or the walk would end the torn line
    fault = first_fault(header, _events(text, may_be_torn=True), is_plain)
    deque(chunks, maxlen=0)  # a cut is damage if a frame follows it
    return walk.damage or walk.warning or fault  # DSH does not pass over zeros at the end


def _events(chunks: Iterable[bytes], may_be_torn: bool) -> Iterator[bytes]:
    lines = pieces_in(chunks)
    next(lines, b"")  # the header
    for line in lines:
        if line.endswith(b"\n"):
            yield line
        elif len(line) == LONGEST_LINE:
            raise LimitError(Message("log_not_intact"))
        elif not may_be_torn:
            raise ObstacleError(Message("event_cut"))
