"""Finding files by their SHA-256, in folders and zips."""

import hashlib
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import IO

from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.model.plan import Source
from dsh_gc.scan.frames import LimitError
from dsh_gc.scan.streams import Budget, chunks_of

_UNREADABLE = (
    EOFError,
    IndexError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
)


def find_copies(digests: Iterable[str], places: Iterable[str]) -> dict[str, Source]:
    """The first file with each of these digests, in the order of finding."""
    wanted, found = set(digests), {}
    with closing(SourceReader()) as reader:
        for source in (source for place in places for source in _candidates(place)):
            if not wanted:
                break
            hasher = hashlib.sha256()
            with suppress(OSError):
                for chunk in reader.read(source):
                    hasher.update(chunk)
                if (digest := hasher.hexdigest()) in wanted:
                    wanted.remove(digest)
                    found[digest] = source
    return found


def digests_at(paths: Iterable[str]) -> dict[str, str | None]:
    """The digest of whatever is at each path: None for what is no file that can be read."""
    digests: dict[str, str | None] = dict.fromkeys(filter(os.path.lexists, paths))
    for path in filter(os.path.isfile, digests):
        with suppress(OSError):
            digests[path] = content_digest(path)
    return digests


class SourceReader:
    """The latest zip stays open, since opening one reads its whole directory."""

    def __init__(self) -> None:
        self._archive: zipfile.ZipFile | None = None
        self._path = ""

    def read(self, source: Source) -> Iterator[bytes]:
        """Raises OSError, whatever is wrong."""
        try:
            with self._open(source) as file:
                yield from chunks_of(file)
        except _UNREADABLE as error:
            raise ObstacleError(Message(Code.SOURCE_CHANGED)) from error

    def close(self) -> None:
        if self._archive:
            self._archive.close()
            self._archive = None

    def _open(self, source: Source) -> IO[bytes]:
        if source.member is None:
            return open(source.path, "rb")
        if not self._archive or self._path != source.path:
            self.close()
            self._archive, self._path = zipfile.ZipFile(source.path), source.path
        return self._archive.open(self._archive.infolist()[source.member])


def _candidates(place: str) -> Iterator[Source]:
    below = (os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names)
    for path in filter(os.path.isfile, below if os.path.isdir(place) else [place]):
        yield Source(path)
        with suppress(OSError, LimitError, *_UNREADABLE):
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
            Budget(path, os.path.getsize(path)).foresee(sum(one.file_size for one in members))
            yield from (Source(path, n) for n, one in enumerate(members) if not one.is_dir())
