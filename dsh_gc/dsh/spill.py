"""Spill files: tool output too large for a log, at `<root>/session-<owner>/<id>-<name>`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute, describe, entries, is_link

_FOLDER = re.compile(r"session-([0-9a-f]{12})")
_FILE = re.compile(r"([0-9a-f]{12})-.+", re.DOTALL)
_WRITTEN_BY_DSH = re.compile(r"[0-9a-f]{12}-[A-Za-z0-9._~-]+")
_TEMP_ROOT = re.compile(r"dsh-spill-[A-Za-z0-9]{6}")


def spill_key(folder_name: str, name: str) -> str | None:
    """A spill's owner and id, 12 hex digits each, which name it wherever its root has moved."""
    if (folder := _FOLDER.fullmatch(folder_name)) and (file := _FILE.fullmatch(name)):
        return folder[1] + file[1]
    return None


def key_of(path: str) -> str | None:
    return spill_key(*path.split(os.sep)[-2:])


def is_written_by_dsh(name: str) -> bool:
    return _WRITTEN_BY_DSH.fullmatch(name) is not None and ".sync-conflict-" not in name


def is_temp_root(name: str) -> bool:
    return _TEMP_ROOT.fullmatch(name) is not None


def temp_roots() -> list[str]:
    """The default spill roots of every DSH process, of this home or any other."""
    # Node's rule. Python's own probes by writing, and so picks another folder on a full disk.
    names = ("TEMP", "TMP") if sys.platform == "win32" else ("TMPDIR", "TMP", "TEMP")
    temp = next(filter(None, map(os.environ.get, names)), "/tmp")
    with suppress(OSError):
        return [e.path for e in entries(absolute(temp)) if is_temp_root(e.name) and not is_link(e)]
    return []


def list_spills(root: str) -> Iterator[File]:
    for folder in entries(root):
        if _FOLDER.fullmatch(folder.name) and not is_link(folder):
            for entry in entries(folder.path):
                if _FILE.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
                    with suppress(FileNotFoundError):
                        yield describe(entry.path)
