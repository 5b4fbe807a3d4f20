"""The text in a SQLite database, row by row, with its zstd blobs decoded."""

import io
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from typing import IO

from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import describe, is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.scan.frames import FrameWalk, is_zstd
from dsh_gc.scan.streams import chunks_of

MAGIC = b"SQLite format 3\0"

_DSH_APPLICATION = b"DSHP"
_SESSION_DATABASE = re.compile(r"sessions?\.(db|sqlite)", re.IGNORECASE)
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"


def is_session_database_name(name: str) -> bool:
    return _SESSION_DATABASE.match(name) is not None


class Database:
    """Read from a private copy: opening a database in place writes beside it."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        path = getattr(file, "name", None)
        self._path = path if isinstance(path, str) else None  # a member of an archive has none
        # Behind a link, its write-ahead log is somewhere that the index does not watch.
        self.is_repeatable = not (self._path and os.path.islink(self._path))
        file.seek(68)
        self.holds_sessions = file.read(4) == _DSH_APPLICATION or is_session_database_name(name)
        self.session_ids: set[str] = set()
        self.damage: Message | None = None

    def __iter__(self) -> Iterator[bytes]:
        with ExitStack() as stack:
            try:
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="dsh-gc-"))
                self._copy_to(copy := os.path.join(folder, "copy"))
            except OSError as error:
                yield from self._without_a_copy(error)
                return
            try:
                connection = stack.enter_context(closing(sqlite3.connect(copy)))
                connection.text_factory = bytes
                yield from self._tables(connection)
            except (sqlite3.Error, UnicodeDecodeError) as error:
                self.damage = Message(Code.DATABASE_DAMAGED, text=str(error))

    def _without_a_copy(self, error: OSError) -> Iterator[bytes]:
        """A full disk and some plugin's database must not stop the tool that frees the disk."""
        why = Message(Code.NO_DATABASE_COPY, why=reason(error))
        if self.holds_sessions:
            raise ObstacleError(why)
        self.damage, self.is_repeatable = Message(Code.DATABASE_SEARCHED_AS_BYTES, why=why), False
        if self._path and os.path.exists(log := os.path.realpath(self._path) + "-wal"):
            with open(log, "rb") as file:
                yield from chunks_of(file)

    def _copy_to(self, copy: str) -> None:
        """Copy the database and its write-ahead log as they were at one instant."""
        path = self._path
        if not path:
            self._file.seek(0)
            with open(copy, "wb") as target:
                shutil.copyfileobj(self._file, target)
            return
        for _ in range(5):
            before = describe(path, follow=True)
            shutil.copyfile(path, copy)
            for suffix in ("-wal", "-journal"):
                with suppress(FileNotFoundError):
                    os.unlink(copy + suffix)
                with suppress(FileNotFoundError):
                    shutil.copyfile(os.path.realpath(path) + suffix, copy + suffix)
            if is_unchanged(before, follow=True):  # no checkpoint moved rows between the two
                return
        if self.holds_sessions:
            raise ObstacleError(Message(Code.DATABASE_STILL_CHANGING))

    def _tables(self, connection: sqlite3.Connection) -> Iterator[bytes]:
        tables = [name.decode() for (name,) in connection.execute(_TABLES)]
        self.holds_sessions |= {"sessions", "events"} <= set(tables)
        for table in tables:
            try:
                yield from self._rows(connection, table)
            except sqlite3.Error as error:
                self.damage = Message(Code.TABLE_DAMAGED, table=table, text=str(error))

    def _rows(self, connection: sqlite3.Connection, table: str) -> Iterator[bytes]:
        quoted = table.replace('"', '""')
        for row in connection.execute(f'SELECT * FROM "{quoted}"'):
            for value in (value for value in row if isinstance(value, bytes)):
                if table == "sessions" and value is row[0]:
                    self.session_ids.add(value.decode(errors="replace"))
                if is_zstd(value):
                    walk = FrameWalk(io.BytesIO(value))
                    yield from walk
                    if walk.damage:
                        self.damage = Message(Code.VALUE_DAMAGED, table=table, flaw=walk.damage)
                else:
                    yield value
                yield b"\n"
