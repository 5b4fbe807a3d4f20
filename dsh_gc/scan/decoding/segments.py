"""DSH's SQLite session backend, whose older events lie in archives beside the database."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.logs.sessions import COLD_FOLDER, SEGMENT_DATABASE
from dsh_gc.model.home.nodes import ColdArchive, Findings
from dsh_gc.scan.decoding.frames import MAGIC

if TYPE_CHECKING:
    import sqlite3

_TEXT, _ZSTD, _ARCHIVED = 0, 1, 254  # an event's codec


def read_segments(
    connection: "sqlite3.Connection", has_archives: bool
) -> tuple[tuple[ColdArchive, ...], int]:
    """The archives that the database relies on, and how many events are in no form that we read."""
    listing = (
        "SELECT segment_id, CAST(archive AS TEXT), CAST(sha256 AS BLOB), bytes FROM cold_segments"
    )
    rows = connection.execute(listing).fetchall() if has_archives else []
    archived = {segment for segment, *_ in rows}
    others = connection.execute(
        """SELECT segment_id, codec, count(*) FROM events
           WHERE codec IS NOT ? AND (codec IS NOT ? OR substr(data, 1, 4) IS NOT ?)
           GROUP BY 1, 2""",
        [_TEXT, _ZSTD, MAGIC],
    )
    unreadable = sum(
        n for segment, codec, n in others if codec != _ARCHIVED or segment not in archived
    )
    archives = (ColdArchive(_text(name), _hex(digest), size) for _, name, digest, size in rows)
    return tuple(archives), unreadable


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def _hex(digest: bytes | None) -> str:
    return digest.hex() if digest and len(digest) == 32 else _text(digest).lower()


def check_archives(findings: Mapping[str, Findings], files: Iterable[File]) -> Iterator[Problem]:
    """The archives were read as roots. Only their database can tell that they were whole."""
    expected = [(path, archive) for path, found in findings.items() for archive in found.archives]
    sizes = {file.path: file.size for file in files} if expected else {}
    for database, archive in expected:
        # A backup beside the database shares its archives.
        owners = (database, os.path.join(parent(database), SEGMENT_DATABASE[-1]))
        paths = [os.path.join(one + COLD_FOLDER, archive.name + ".jsonl.zst") for one in owners]
        if not (path := next((one for one in paths if one in sizes), None)):
            yield Problem(Cause.DAMAGED, paths[0], Message("cold_archive_absent"))
        elif path in findings and (findings[path].content_digest, sizes[path]) != archive[1:]:
            yield Problem(Cause.DAMAGED, path, Message("cold_archive_changed"))
