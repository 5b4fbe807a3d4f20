"""Reading a new log back as DSH would, before it takes any log's place."""

import json
from collections import deque
from collections.abc import Iterator
from typing import IO, NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.validity import CHECKED_IN_FULL, first_fault
from dsh_gc.dsh.logs.writing import listable_header
from dsh_gc.rewrite.streaming import is_compressed, whole_lines
from dsh_gc.scan.decoding.frames import first_record

REWRITTEN_FORMAT = CHECKED_IN_FULL  # a result that cannot be checked is not written


class Reading(NamedTuple):
    events: int
    fault: Message | None  # the first reason for which DSH would not open it


def read_back(log: IO[bytes]) -> Reading:
    first, count = first_record(log, is_compressed(log)), 0
    if not listable_header(first, REWRITTEN_FORMAT):
        return Reading(0, Message("header_rejected"))

    def events() -> Iterator[bytes]:
        nonlocal count
        for count, line in enumerate(whole_lines(log)):
            if count:
                yield line

    try:
        fault = first_fault(json.loads(first), lines := events(), is_plain=False)
        deque(lines, maxlen=0)
    except ObstacleError as error:
        fault = error.message
    return Reading(count, fault)


def require_format(version: int) -> None:
    if version < REWRITTEN_FORMAT:
        raise ObstacleError(Message("format_too_old", version=version))
    if version > REWRITTEN_FORMAT:
        raise ObstacleError(Message("format_too_new", version=version))
