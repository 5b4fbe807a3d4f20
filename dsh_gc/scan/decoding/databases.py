"""The text in a SQLite database, row by row, with its zstd blobs decoded."""

import io
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import IO

from dsh_gc.base.databases import connect, tables_of
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.model.home.nodes import ColdArchive
from dsh_gc.scan.decoding.frames import FrameWalk, is_zstd
from dsh_gc.scan.decoding.segments import read_segments
from dsh_gc.scan.decoding.streams import chunks_of

MAGIC = b"SQLite format 3\0"

_DSH_APPLICATION = b"DSHP"
_SESSION_DATABASE = re.compile(r"sessions?\.(db|sqlite)", re.IGNORECASE)
_ID_COLUMNS = ("session_id", "id", "key")


def is_session_database_name(name: str) -> bool:
    return _SESSION_DATABASE.match(name) is not None


class Database:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        path = getattr(file, "name", None)
        self._path = path if isinstance(path, str) else None  # a member of an archive has none
        # Behind a link, its write-ahead log is somewhere that the index does not watch.
        self.is_repeatable = not (self._path and os.path.islink(self._path))
        file.seek(68)
        self.holds_sessions = file.read(4) == _DSH_APPLICATION or is_session_database_name(name)
        self.is_of_dsh = self.holds_sessions  # and not just a plugin's, with tables of such names
        self.session_ids: set[str] = set()  # in its table `sessions`
        self.named_ids: set[str] = set()  # in any other table about sessions, as of a search index
        self.archives: tuple[ColdArchive, ...] = ()
        self.damage: Message | None = None

    def __iter__(self) -> Iterator[bytes]:
        try:
            with connect(self._path or self._file, exact=self.holds_sessions) as connection:
                yield from self._tables(connection)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            self.damage = Message("database_damaged", text=str(error))
        except ObstacleError as error:
            if self.holds_sessions:
                raise
            yield from self._without_a_copy(error.message)

    def _without_a_copy(self, why: Message) -> Iterator[bytes]:
        self.damage, self.is_repeatable = Message("database_searched_as_bytes", why=why), False
        if self._path and os.path.isfile(log := os.path.realpath(self._path) + "-wal"):
            with open(log, "rb") as file:
                yield from chunks_of(file)

    def _tables(self, connection: sqlite3.Connection) -> Iterator[bytes]:
        tables = tables_of(connection)
        self.holds_sessions |= {"sessions", "events"} <= tables.keys()
        self.is_of_dsh |= {"seq", "data"}.issubset(tables.get("events", ()))
        for table, columns in tables.items():
            try:
                yield from self._rows(connection, table, columns)
            except sqlite3.Error as error:
                self.damage = Message("table_damaged", table=table, text=str(error))
        if {"segment_id", "codec", "data"}.issubset(tables.get("events", ())):
            self.archives, unreadable = read_segments(connection, "cold_segments" in tables)
            if unreadable:
                self.damage = Message("events_unreadable", count=unreadable)

    def _rows(
        self, connection: sqlite3.Connection, table: str, columns: list[str]
    ) -> Iterator[bytes]:
        id_column = next((columns.index(name) for name in _ID_COLUMNS if name in columns), 0)
        ids = self.session_ids if table == "sessions" else self.named_ids
        quoted = table.replace('"', '""')
        for row in connection.execute(f'SELECT * FROM "{quoted}"'):
            if table.endswith("sessions") and isinstance(row[id_column], bytes):
                ids.add(row[id_column].decode(errors="replace"))
            for value in (value for value in row if isinstance(value, bytes)):
                if is_zstd(value):
                    walk = FrameWalk(io.BytesIO(value))
                    yield from walk
                    if flaw := walk.damage or walk.tear:  # no crash tears a row
                        self.damage = Message("value_damaged", table=table, flaw=flaw)
                else:
                    yield value
                yield b"\n"
