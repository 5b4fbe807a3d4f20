"""What is left of a log that DSH will not open."""

import json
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


class Remains(NamedTuple):
    beginning: Beginning
    turns: int  # as far as any event that can be read tells
    traces: set[int]  # of each such event


def remains_of(log: IO[bytes]) -> Remains:
    """What comes out of a damaged frame may be garbled, so only its number and time are trusted."""
    unproven = _unproven(log)
    # A frame is damaged in the last block that it gives, unless only its checksum shows it.
    end = (
        max(unproven[0].start, unproven[0].stop - 1 - zstandard.BLOCKSIZE_MAX) if unproven else None
    )
    beginning, accepted = _beginning(log, end)
    traces, turns, doubts = set(), 0, iter(unproven)
    doubt = next(doubts, None)
    for number, (offset, line) in enumerate(_lines(log), -1):
        while doubt and doubt.stop <= offset - len(line):
            doubt = next(doubts, None)
        is_sure = number != accepted and not (doubt and doubt.start < offset)
        with suppress(*NOT_UNDERSTOOD):
            exact, rough = traces_of(line)
            traces.add(exact if is_sure else rough)
            if event_type(line) in ("turn/start", "turn/end"):
                turns = max(turns, int(json.loads(line)["data"]["turn"]))
    return Remains(beginning, turns, traces)


def traces_of(line: bytes) -> tuple[int, int]:
    """One of all that an event says, and one of only its place in the log."""
    event: Any = placeless(line)
    return hash(json.dumps(event, sort_keys=True)), hash((int(event["seq"]), int(event["time"])))


def turns_if_it_has_all(copy: Iterable[bytes], remains: Remains) -> int | None:
    lacking, turns = set(remains.traces), 0
    for line in copy:
        turns += event_type(line) == "turn/start"
        with suppress(*NOT_UNDERSTOOD):
            lacking.difference_update(traces_of(line))
    return None if lacking else turns


def _unproven(log: IO[bytes]) -> list[range]:
    if not is_compressed(log):
        return []
    for _ in (walk := FrameWalk(log)):
        pass
    return walk.unproven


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
