"""The index: what each file yielded last time, in the user's cache folder.

It only ever saves time. A record is used as it stands if its file is untouched, by size, inode
and both times; no program can set the change time back. Otherwise the reader gets it as a hint,
and checks the bytes. Whatever goes wrong here, the files are simply read again.

The file has the records in parts, by a hash of their paths, so that a few can be loaded without
the rest. Each part is its length, its BLAKE3 and a pickle. A last one has the placement.
"""

import io
import os
import pickle
import re
import shutil
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs
from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute, entries, regular, resolves_inside
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor
from dsh_gc.base.problems import Cause
from dsh_gc.base.version import __version__
from dsh_gc.model import margins
from dsh_gc.model.home.memory import Index, IndexRecord, Placement, Reading, Stamp
from dsh_gc.model.home.nodes import ColdArchive, Findings, Header, SpillName
from dsh_gc.model.home.references import AttachedSet


def scanning_code() -> list[Path]:
    """The standalone build carries its source for this."""
    layers = (Path(ancestor(__file__, 2), name) for name in ("base", "model", "dsh", "scan"))
    return sorted(path for layer in layers for path in layer.rglob("*.py"))


def _signature() -> bytes:
    """Other code may find other things in the same bytes, so it starts a new index."""
    code = b"".join(path.read_bytes() for path in scanning_code())
    return f"dsh-gc {__version__} index {blake3(code).hexdigest(length=16)}\n".encode()


_SIGNATURE = _signature()
_NAME = re.compile(r"[0-9a-f]{24}\.index(\.[0-9]+)?")  # a release staged it with a process id
_DELETION = re.compile(r"deletion-[0-9a-f]{16}")
_PARTS = 256
_EVERYTHING = range(_PARTS + 1)


def cache_folder() -> str:
    # Windows has no variable for this that platformdirs would heed.
    chosen = os.environ.get("DSH_GC_CACHE")
    return absolute(chosen or platformdirs.user_cache_path("dsh-gc", appauthor=False))


def can_vouch(stamp: Stamp, now: int) -> bool:
    """Whether any later write is sure to change the stamp."""
    for file in stamp:
        tick = margins.FINE_TICK if file.changed % 10**9 else margins.COARSE_TICK
        if not 0 < file.changed < now - margins.nanoseconds(tick):  # FAT has no change time
            return False
    return True


def part_of(path: str) -> int:
    return zlib.crc32(path.encode(errors="replace")) % _PARTS


def load(home: str, parts: Container[int] = _EVERYTHING) -> Index:
    return _read(_path(home), parts)


def deletions() -> set[str]:
    """Each deletion for good gives an empty file a new name."""
    return set(_files(_DELETION))


def save(home: str, index: Index, before: set[str]) -> None:
    """`before` are the deletions when the scan began."""
    path = _path(home)
    if not resolves_inside(path, home):  # a preview writes nothing there
        # First: the old one, or a half-written one, may hold titles of sessions that are gone.
        _remove(one for one in _files(_NAME) if one.startswith(path))
        _write(path, index, before)


def drop_vanished() -> list[str]:
    """From every home's index, since a home that has moved and a neighbour have our titles too.

    Returns the files that would not go.
    """
    _note_deletion()  # first, so that a scan under way either sees it or has saved already
    left, before = [], deletions()
    for path in _files(_NAME):
        records, placement = _read(path)  # empty if other code wrote it, and then it is of no use
        present = {name: one for name, one in records.items() if _is_still(name, one.stamp)}
        if not present or len(present) < len(records) or any(placement):
            left += _remove([path])
            if present:
                _write(path, Index(present), before)
    return left


def _note_deletion() -> None:
    """Renaming needs no room on the disk, so it comes first."""
    path = Path(cache_folder(), f"deletion-{os.urandom(8).hex()}")
    with suppress(OSError):
        os.makedirs(cache_folder(), 0o700, exist_ok=True)
        for earlier in deletions():
            with suppress(OSError):
                os.replace(earlier, path)
        path.touch(0o600)


def _is_still(path: str, stamp: Stamp) -> bool:
    """Whether the file that was read is there, even if it has grown."""
    try:
        return os.stat(path).st_ino == stamp[0].inode if stamp else os.path.exists(path)
    except OSError:
        return False


def _read(path: str, parts: Container[int] = _EVERYTHING) -> Index:
    """Unpickling raises many kinds of error."""
    with suppress(Exception), open(path, "rb", opener=regular) as file:
        if file.readline(100) == _SIGNATURE:
            *records, placement = _unpickled(file, parts)
            merged = {path: one for part in filter(None, records) for path, one in part.items()}
            return Index(merged, placement or Placement())
    return Index({})


def _unpickled(file: IO[bytes], parts: Container[int]) -> Iterator[Any]:
    size = os.fstat(file.fileno()).st_size
    for number in _EVERYTHING:
        length, checksum = min(int.from_bytes(file.read(8)), size), file.read(32)
        if number not in parts:
            file.seek(length, os.SEEK_CUR)
            yield None
        elif blake3(content := file.read(length)).digest() == checksum:
            yield _Unpickler(io.BytesIO(content)).load()
        else:
            raise pickle.UnpicklingError(number)


def _write(path: str, index: Index, before: set[str]) -> None:
    """Always a new file, and not synced: one that is torn fails a checksum.

    After another deletion than those `before`, it might have titles that must be gone.
    """
    if deletions() != before:
        return
    parts: list[dict[str, IndexRecord]] = [{} for _ in range(_PARTS)]
    for name, record in index.records.items():
        parts[part_of(name)][name] = record
    with suppress(OSError), ExitStack() as unless_sound:
        os.makedirs(cache_folder(), 0o700, exist_ok=True)
        room = shutil.disk_usage(cache_folder()).free - margins.LITTLE_ROOM  # for a run's journal
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            unless_sound.callback(_remove, [path])
            file.write(_SIGNATURE)
            for part in (*parts, index.placement):
                content = pickle.dumps(part, pickle.HIGHEST_PROTOCOL)
                if (room := room - len(content)) < 0:
                    return
                file.writelines([len(content).to_bytes(8), blake3(content).digest(), content])
        if deletions() == before:
            unless_sound.pop_all()


def _remove(paths: Iterable[str]) -> list[str]:
    left = []
    for path in paths:
        try:
            os.unlink(path)
        except OSError:
            left.append(path)
    return list(filter(os.path.lexists, left))


def _files(names: re.Pattern[str]) -> list[str]:
    with suppress(OSError):
        return [entry.path for entry in entries(cache_folder()) if names.fullmatch(entry.name)]
    return []


def _path(home: str) -> str:
    name = blake3(os.fsencode(os.path.normcase(os.path.realpath(home)))).hexdigest(length=12)
    return os.path.join(cache_folder(), name + ".index")


_STORED_TYPES = (
    AttachedSet,
    Cause,
    ColdArchive,
    File,
    Findings,
    Header,
    IndexRecord,
    Message,
    Placement,
    Reading,
    SpillName,
)


class _Unpickler(pickle.Unpickler):
    """Builds our own records and nothing else, so a planted index cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        for kind in _STORED_TYPES:
            if (kind.__module__, kind.__name__) == (module, name):
                return kind
        raise pickle.UnpicklingError(name)
