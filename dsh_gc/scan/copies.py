"""Finding files by their SHA-256, in folders and zips."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from dsh_gc.scan.frames import LimitError
from dsh_gc.scan.streams import Budget, chunks_of

_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    LimitError,
)


class Copy(NamedTuple):
    digest: str
    path: str  # of the file, or of the zip that holds it
    read: Callable[[], Iterator[bytes]]  # good until the next copy is asked for


def find_copies(wanted: Collection[str], places: Iterable[str]) -> Iterator[Copy]:
    """Each file with a wanted digest. The caller may shrink `wanted`, which ends the search."""
    for path, read in (found for place in places for found in _candidates(place)):
        if not wanted:
            return
        hasher = hashlib.sha256()
        try:
            for chunk in read():
                hasher.update(chunk)
        except _UNREADABLE:
            continue
        if hasher.hexdigest() in wanted:
            yield Copy(hasher.hexdigest(), path, read)


def _candidates(place: str) -> Iterator[tuple[str, Callable[[], Iterator[bytes]]]]:
    below = (os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names)
    for path in filter(os.path.isfile, below if os.path.isdir(place) else [place]):
        yield path, partial(_read_file, path)
        with suppress(*_UNREADABLE), zipfile.ZipFile(path) as archive:
            Budget(path, os.path.getsize(path)).foresee(
                sum(m.file_size for m in archive.infolist())
            )
            for member in archive.infolist():
                if not member.is_dir():
                    yield path, partial(_read_member, archive, member)


def _read_file(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from chunks_of(file)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(member) as file:
        yield from chunks_of(file)
