"""Reading a SQLite database without writing beside it, as opening it in place would."""

import os
import shutil
import sqlite3
import tempfile
import urllib.parse
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO

from dsh_gc.base.filesystem import describe, is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason

_SIDECARS = ("-wal", "-journal")


@contextmanager
def connect(source: str | IO[bytes], *, exact: bool) -> Iterator[sqlite3.Connection]:
    """Text comes as bytes. Unless `exact`, one that is being written may be read torn."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="dsh-gc-"))
            is_torn = not _copy(source, copy := os.path.join(folder, "copy"))
            connection, in_place = sqlite3.connect(copy), None
        except OSError as error:  # a full disk must not stop the tool that frees it
            if not isinstance(source, str) or _has_sidecar(source):
                raise ObstacleError(Message("no_database_copy", why=reason(error))) from error
            is_torn, in_place = False, describe(source, follow=True)
            connection = sqlite3.connect(
                f"file:{urllib.parse.quote(os.fsencode(source))}?immutable=1", uri=True
            )
        with closing(connection):
            connection.text_factory = bytes
            yield connection
        if exact and (is_torn or (in_place and not is_unchanged(in_place, follow=True))):
            raise ObstacleError(Message("database_still_changing"))


def _has_sidecar(path: str) -> bool:
    sidecars = (os.path.realpath(path) + suffix for suffix in _SIDECARS)
    return any(os.path.exists(one) and os.path.getsize(one) for one in sidecars)


def _copy(source: str | IO[bytes], copy: str) -> bool:
    """Returns whether it and its write-ahead log were copied as they were at one instant."""
    if not isinstance(source, str):
        source.seek(0)
        with open(copy, "wb") as target:
            shutil.copyfileobj(source, target)
        return True
    for _ in range(5):
        before = describe(source, follow=True)
        shutil.copyfile(source, copy)
        for suffix in _SIDECARS:
            with suppress(FileNotFoundError):
                os.unlink(copy + suffix)
            with suppress(FileNotFoundError):
                shutil.copyfile(os.path.realpath(source) + suffix, copy + suffix)
        if is_unchanged(before, follow=True):  # no checkpoint moved rows between the two
            return True
    return False


def tables_of(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """The columns of each table that has rows of its own."""
    tables: dict[str, list[str]] = {}
    names = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    for (name,) in connection.execute(names).fetchall():
        columns = connection.execute("SELECT name FROM pragma_table_info(?)", [name.decode()])
        tables[name.decode()] = [column.decode() for (column,) in columns]
    return tables
