"""How two logs of one session stand to each other."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, zip_longest

from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.logs.relocation import placeless
from dsh_gc.dsh.logs.sessions import parse_header
from dsh_gc.model.answers.archives import Standing

_OPENED = "session/end-seed"  # all that DSH adds when a conversation is only looked at
_TURNS = ("turn/start", "user/message")


def standing_of(theirs: Iterator[bytes], ours: Iterator[bytes]) -> Standing:
    """In any compression and spelling, and wherever either has been moved."""
    if not is_same_session(next(theirs, b""), next(ours, b"")):
        return Standing.UNLIKE
    for their, our in zip_longest(theirs, ours, fillvalue=b""):
        if their != our and placeless(their) != placeless(our):
            if not _goes_on(chain([their], theirs)):
                return Standing.CONTAINED
            return Standing.DIVERGED if _goes_on(chain([our], ours)) else Standing.LONGER
    return Standing.CONTAINED


def is_same_session(one: bytes, other: bytes) -> bool:
    """By their headers."""
    first, second = parse_header(one), parse_header(other)
    return bool(first and second and first._replace(cwd=None) == second._replace(cwd=None))


def _goes_on(lines: Iterable[bytes]) -> bool:
    return any(line and event_type(line) != _OPENED for line in lines)


def has_every_turn(newer: Iterable[bytes], older: Iterable[bytes]) -> bool:
    """Whether a log has all turns of an older generation. An upgrade keeps each event's time."""
    times = {_time(line) for line in older if event_type(line) in _TURNS}
    for line in newer:
        if not times:
            break
        times.discard(_time(line))
    return not times


def _time(line: bytes) -> object:
    with suppress(*NOT_UNDERSTOOD):
        return int(json.loads(line)["time"])
    return line
