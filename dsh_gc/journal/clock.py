"""`clock.json`, in format 1."""

import os
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.paths import join
from dsh_gc.base.records import decode_record, encode_record
from dsh_gc.model.clock import Clock, Gap, Reading
from dsh_gc.model.home.places import config_path, own_folder
from dsh_gc.model.runs.journal import journal_folder
from dsh_gc.scan import survey


class _Stored(Struct):
    format: Literal[1]
    last: Reading
    gaps: list[Gap]


def clock_path(home: str) -> str:
    return join(own_folder(home), "clock.json")


def encode_clock(clock: Clock) -> bytes:
    return encode_record(_Stored(1, clock.last, list(clock.gaps)))


def read_clock(home: str) -> Clock:
    """As it is now. With no record, all the time since the rules or the trash is in doubt."""
    now = Reading(survey.clock(), survey.uptime())
    with suppress(OSError, ValueError):
        stored = decode_record(read_file(clock_path(home)), _Stored)
        return Clock(stored.last, stored.gaps).read(now)
    known = filter(os.path.exists, (config_path(home), journal_folder(home)))
    first = min((os.stat(path).st_mtime_ns for path in known), default=now.wall)
    return Clock(Reading(first)).read(now)
