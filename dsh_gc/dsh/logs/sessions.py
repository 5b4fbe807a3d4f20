"""Session folders, their logs, and the header that opens each log."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from dsh_gc.base.filesystem import entries
from dsh_gc.dsh.names import generation
from dsh_gc.model.home.nodes import Header

LOCK_NAME = "session.lock"
# The SQLite backend's database, below its root, and how the folder of its archives ends.
SEGMENT_DATABASE, COLD_FOLDER = (".segments", "sessions.sqlite"), ".cold"
_YEAR_9000 = 221_845_392_000_000


def parse_header(line: bytes) -> Header | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or fields.get("type") != "session":
        return None

    def typed(key: str, kind: type) -> Any:
        return fields[key] if isinstance(fields.get(key), kind) else None

    if not typed("id", str):
        return None
    return Header(
        id=fields["id"],
        created=event_time(fields.get("createdAt")),
        cwd=typed("cwd", str),
        parent=typed("parentSession", str),
        is_subagent=fields.get("origin") == "subagent",
        is_seeded=bool(fields.get("isSeeded")),
        seed_length=typed("seedLength", int) or 0,
    )


def event_time(milliseconds: object) -> int | None:
    """A time from a log, in nanoseconds, if it is a plausible one."""
    if isinstance(milliseconds, int) and 0 < milliseconds < _YEAR_9000:
        return milliseconds * 1_000_000
    return None


def is_project_name(name: str) -> bool:
    return name == "_no-cwd" or (name.startswith("--") and name.endswith("--"))


def session_folder(root: str, header: Header) -> str:
    """Where DSH looks for the session with this header."""
    project = "_no-cwd"
    if header.cwd:
        key = _escaped(re.sub(r"[/\\:]+", "-", header.cwd)).lstrip("-") or "root"
        project = f"--{key[:251]}--"
    name = header.id.replace(".", "~002E") if header.id in (".", "..") else _escaped(header.id)
    return os.path.join(root, project, name)


def _escaped(text: str) -> str:
    def units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]", units, text)


def session_folders(root: str) -> Iterator[str]:
    """Each folder where a session may be: in a project's folder, or directly in a flat root."""
    for entry in _subfolders(root):
        if is_project_name(entry.name):
            yield from (session.path for session in _subfolders(entry.path))
        else:
            yield entry.path


def _subfolders(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError):  # the scan reports folders that cannot be listed
        return [entry for entry in entries(folder) if entry.is_dir()]
    return []


def listed_logs(roots: Iterable[str]) -> Iterator[str]:
    """Every log that DSH would find in these session roots."""
    for folder in (folder for root in roots for folder in session_folders(root)):
        yield from (entry.path for entry in entries(folder) if generation(entry.name) is not None)
