"""`deferred.json`, in format 1."""

from contextlib import suppress
from typing import Literal

from msgspec import Struct

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.paths import join
from dsh_gc.base.records import decode_record, encode_record
from dsh_gc.model.home.places import own_folder
from dsh_gc.model.runs.deferred import Deferred


class _Stored(Struct):
    format: Literal[1]
    files: dict[str, list[str]]


def deferred_path(home: str) -> str:
    return join(own_folder(home), "deferred.json")


def encode_deferred(deferred: Deferred) -> bytes:
    return encode_record(_Stored(1, {key: list(ids) for key, ids in deferred.items()}))


def read_deferred(home: str) -> Deferred:
    with suppress(OSError, ValueError):
        return decode_record(read_file(deferred_path(home)), _Stored).files
    return {}
