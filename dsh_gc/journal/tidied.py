"""What one tidy has to know of earlier runs: `tidied.json` and `told.json`, both in format 1."""

import os
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.paths import join
from dsh_gc.base.records import decode_record, encode_record
from dsh_gc.model.answers.tidying import Memory
from dsh_gc.model.home.places import own_folder


class _Memory(Struct):
    format: Literal[1]
    returned: dict[str, int]
    all_returned: int
    shrunk: dict[str, int]


class _Told(Struct):
    format: Literal[1]
    runs: list[str]


def memory_path(home: str) -> str:
    return join(own_folder(home), "tidied.json")


def encode_memory(memory: Memory) -> bytes:
    return encode_record(
        _Memory(1, dict(memory.returned), memory.all_returned, dict(memory.shrunk))
    )


def read_memory(home: str) -> Memory:
    """If it is damaged, any conversation may have come back when it was last written."""
    if not os.path.lexists(path := memory_path(home)):
        return Memory()
    try:
        stored = decode_record(read_file(path), _Memory)
    except (OSError, ValueError):
        return Memory(all_returned=os.lstat(path).st_mtime_ns)
    return Memory(stored.returned, stored.all_returned, stored.shrunk)


def told_path(home: str) -> str:
    return join(own_folder(home), "told.json")


def encode_told(runs: list[str]) -> bytes:
    return encode_record(_Told(1, runs))


def read_told(home: str) -> list[str]:
    """The runs that the window has shown a notice of."""
    with suppress(OSError, ValueError):
        return decode_record(read_file(told_path(home)), _Told).runs
    return []
