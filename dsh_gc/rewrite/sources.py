"""Reading the bytes for a new file: from a file, a zip or a tar."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.base.threads import ahead
from dsh_gc.model.runs.sources import Content, Copy, Source
from dsh_gc.rewrite.streaming import rewritten
from dsh_gc.scan.decoding.archives import DECODING_ERRORS
from dsh_gc.scan.decoding.frames import CHUNK, LimitError
from dsh_gc.scan.decoding.members import Member, content_of, members_of
from dsh_gc.scan.decoding.streams import BLOCK, Budget, chunks_of, spooled


class SourceReader:
    """The latest archive stays open where it is, since a tar can only be read forwards."""

    def __init__(self) -> None:
        self._members: Generator[Member, None, None] | None = None
        self._path, self._next = "", 0
        self._zips: dict[str, zipfile.ZipFile] = {}

    def read(self, source: Source) -> Iterator[bytes]:
        """Raises OSError, whatever is wrong."""
        if source.content is not None:
            yield source.content
        elif source.make:
            yield from source.make()
        elif isinstance(source.member, int) and not source.rewrite:
            with self._failing_as_changed():
                yield from content_of(self._find(source.path, source.member))
        else:
            with self.open(source) as file:
                if source.rewrite:
                    yield from rewritten(file, source.rewrite)
                    return
                yield (first := file.read(BLOCK))
                if len(first) == BLOCK:  # then it is worth a thread
                    yield from ahead(chunks_of(file, size=BLOCK))

    def measure(self, source: Source) -> Content:
        """A log that is still to be rewritten is made now, and again when it is written."""
        hasher, size = hashlib.sha256(), 0
        for chunk in self._within_limits(source):
            hasher.update(chunk)
            size += len(chunk)
        return Content(hasher.hexdigest(), size)

    def copied(self, source: Source) -> Source:
        """The same bytes, made now and never again. They wait in the temp folder."""
        with ExitStack() as unless_whole:
            file = unless_whole.enter_context(tempfile.TemporaryFile())
            file.writelines(self._within_limits(source))
            file.flush()
            unless_whole.pop_all()
        return Source(source.path, copy=Copy(file))

    @contextmanager
    def open(self, source: Source) -> Iterator[IO[bytes]]:
        """Its bytes before any rewrite."""
        path, member = source.path, source.member
        if source.copy:
            source.copy.file.seek(0)
            yield source.copy.file
        elif member is None:
            with open(path, "rb", opener=regular) as file:
                yield file
        elif isinstance(member, int):
            with self._failing_as_changed(), spooled(content_of(self._find(path, member))) as copy:
                yield copy
        else:
            with self._failing_as_changed():
                if path not in self._zips:
                    self._zips[path] = zipfile.ZipFile(path)
                with self._zips[path].open(member) as content:
                    content.MAX_SEEK_READ = CHUNK  # type: ignore[attr-defined]  # it reads to seek
                    yield content

    def close(self) -> None:
        while self._zips:
            self._zips.popitem()[1].close()
        if self._members:
            self._members.close()
            self._members = None

    def _within_limits(self, source: Source) -> Iterator[bytes]:
        try:
            yield from Budget(source.path, os.path.getsize(source.path)).metered(self.read(source))
        except LimitError as error:
            raise ObstacleError(error.message) from None

    @contextmanager
    def _failing_as_changed(self) -> Iterator[None]:
        try:
            yield
        except ObstacleError:
            raise
        except (LimitError, KeyError, *DECODING_ERRORS) as error:
            self.close()
            raise ObstacleError(Message("source_changed")) from error

    def _find(self, path: str, position: int) -> Member:
        if not self._members or self._path != path or position < self._next:
            self.close()
            self._members, self._path, self._next = members_of(path), path, 0
        skipped, self._next = position - self._next, position + 1
        for member in islice(self._members, skipped, None):
            return member
        raise EOFError(path)
