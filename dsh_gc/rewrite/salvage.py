"""What is left of a log that DSH will not open."""

import json
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import IO, Any, NamedTuple

import zstandard

from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.logs.relocation import placeless
from dsh_gc.dsh.logs.validity import first_fault
from dsh_gc.dsh.logs.writing import listable_header
from dsh_gc.rewrite.checking import REWRITTEN_FORMAT
from dsh_gc.rewrite.streaming import is_compressed
from dsh_gc.scan.decoding.frames import FrameWalk, first_record
from dsh_gc.scan.decoding.streams import chunks_of, pieces_in


class Beginning(NamedTuple):
    """The events that DSH accepts, up to the end of a turn."""

    events: int = 0
    turns: int = 0
    time: int = 0  # of the last
    has_message: bool = False


class Remains:
    """What comes out of a damaged frame may be garbled, so only its number and time are trusted."""

    def __init__(self, log: IO[bytes]) -> None:
        walk = FrameWalk(log)
        deque(walk if is_compressed(log) else (), maxlen=0)
        self._log, self._unproven = log, walk.unproven
        # A frame is damaged in the last block that it gives, unless only its checksum shows it.
        ends = (max(one.start, one.stop - 1 - zstandard.BLOCKSIZE_MAX) for one in self._unproven)
        self.beginning, self._accepted = _beginning(log, next(ends, None))
        self.turns = 0  # as far as any event that can be read tells
        self.has_lost_its_end = False
        for is_sure, line in self._events():
            self.has_lost_its_end = not (is_sure and event_type(line) and line.endswith(b"\n"))
            if event_type(line) in ("turn/start", "turn/end"):
                with suppress(*NOT_UNDERSTOOD):
                    self.turns = max(self.turns, int(json.loads(line)["data"]["turn"]))

        self.has_lost_its_end |= bool(walk.warning)  # zeros

    def turns_if_all_is_in(self, copy: Iterable[bytes]) -> int | None:
        """Of a sound log's events, if they have every one that can still be read here."""
        exact, times, turns = array("q"), array("q"), 0
        for line in copy:
            turns += event_type(line) == "turn/start"
            _, digest, time = _traces(line) or (0, 0, 0)
            exact.append(digest)
            times.append(time)
        for is_sure, line in self._events():
            if traces := _traces(line):
                seq, digest, time = traces
                is_exact = (
                    is_sure and seq != self._accepted
                )  # the event that DSH rejects may differ
                if seq >= len(exact) or (exact[seq] != digest if is_exact else times[seq] != time):
                    return None
        return turns

    def _events(self) -> Iterator[tuple[bool, bytes]]:
        """Each line that can be read, and whether it is from a sound frame."""
        doubts = iter(self._unproven)
        doubt = next(doubts, None)
        for offset, line in _lines(self._log):
            while doubt and doubt.stop <= offset - len(line):
                doubt = next(doubts, None)
            yield not (doubt and doubt.start < offset), line


def _traces(line: bytes) -> tuple[int, int, int] | None:
    """An event's `seq`, and hashes of all that it says and of its time."""
    with suppress(*NOT_UNDERSTOOD):
        event: Any = placeless(line)
        return abs(int(event["seq"])), hash(json.dumps(event, sort_keys=True)), hash(event["time"])
    return None


def _lines(log: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """All that can be read, each with the offset of its end in the text."""
    offset = 0
    for line in pieces_in(FrameWalk(log) if is_compressed(log) else chunks_of(log)):
        yield (offset := offset + len(line)), line


def _beginning(log: IO[bytes], end: int | None) -> tuple[Beginning, int]:
    """And how many events DSH accepts in all."""
    header = first_record(log, is_compressed(log))
    best = now = Beginning()

    def events() -> Iterator[bytes]:
        """Being asked for the next means that the last was accepted."""
        nonlocal best, now
        lines, is_in_turn = takewhile(lambda one: end is None or one[0] <= end, _lines(log)), False
        next(lines, None)
        for _, line in takewhile(lambda one: one[1].endswith(b"\n"), lines):
            yield line
            kind = event_type(line)
            is_in_turn = kind == "turn/start" or (is_in_turn and kind != "turn/end")
            turns, has_message = (
                now.turns + (kind == "turn/end"),
                now.has_message or kind == "user/message",
            )
            now = Beginning(now.events + 1, turns, _time(line) or now.time, has_message)
            if (
                not is_in_turn and kind != "agent/inbox/spliced"
            ):  # the prompt of a turn that is lost
                best = now

    if listable_header(header, REWRITTEN_FORMAT):
        first_fault(json.loads(header), events(), is_plain=False)
    return best, now.events


def _time(line: bytes) -> int:
    with suppress(*NOT_UNDERSTOOD):
        return int(json.loads(line)["time"])
    return 0
