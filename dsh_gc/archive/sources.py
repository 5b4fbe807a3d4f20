"""Reading the bytes for a new file: from a file, a zip or a tar."""

import zipfile
from collections.abc import Generator, Iterator
from itertools import islice
from typing import IO

from dsh_gc.archive.recoding import recoded
from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.model.runs.steps import Source
from dsh_gc.scan.decoding.archives import DECODING_ERRORS
from dsh_gc.scan.decoding.frames import LimitError
from dsh_gc.scan.decoding.members import Member, content_of, members_of
from dsh_gc.scan.decoding.streams import chunks_of


class SourceReader:
    """The latest archive stays open where it is, since a tar can only be read forwards."""

    def __init__(self) -> None:
        self._members: Generator[Member, None, None] | None = None
        self._path, self._next = "", 0
        self._zips: dict[str, zipfile.ZipFile] = {}

    def read(self, source: Source) -> Iterator[bytes]:
        """Raises OSError, whatever is wrong."""
        if source.member is None:
            with open(source.path, "rb", opener=regular) as file:
                yield from chunks_of(file)
            return
        try:
            if isinstance(source.member, int):
                yield from content_of(self._find(source.path, source.member))
                return
            with self.open_member(source.path, source.member) as member:
                yield from (
                    recoded(member, source.recoding) if source.recoding else chunks_of(member)
                )
        except (LimitError, KeyError, *DECODING_ERRORS) as error:
            self.close()
            raise ObstacleError(Message("source_changed")) from error

    def open_member(self, path: str, name: str) -> IO[bytes]:
        if path not in self._zips:
            self._zips[path] = zipfile.ZipFile(path)
        return self._zips[path].open(name)

    def close(self) -> None:
        while self._zips:
            self._zips.popitem()[1].close()
        if self._members:
            self._members.close()
            self._members = None

    def _find(self, path: str, position: int) -> Member:
        if not self._members or self._path != path or position < self._next:
            self.close()
            self._members, self._path, self._next = members_of(path), path, 0
        skipped, self._next = position - self._next, position + 1
        for member in islice(self._members, skipped, None):
            return member
        raise EOFError(path)
