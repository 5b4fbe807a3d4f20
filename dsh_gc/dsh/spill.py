"""Output too large for a log, and the other things that DSH leaves in the temp folder.

Spill lies at `<root>/session-<owner>/<id>-<name>`, and shell output at
`<temp>/dsh-subprocess-XXXXXX/dsh-subprocess-<pid>-<count>-<id>-<label>.log`.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute, describe, entries, is_link
from dsh_gc.model.home.nodes import ShellOutput, Spill
from dsh_gc.model.kinds import Kind

_FOLDER = re.compile(r"session-([0-9a-f]{12})")
_FILE = re.compile(r"([0-9a-f]{12})-.+", re.DOTALL)
_WRITTEN_BY_DSH = re.compile(r"[0-9a-f]{12}-[A-Za-z0-9._~-]+")
_SHELL_OUTPUT = re.compile(r"dsh-subprocess-([0-9]{1,10})-[0-9]+-([0-9a-f]{12})-.+\.log")
_OWN_ROOT = "spill"
_TEMP_FOLDER = re.compile(r"dsh-(spill|subprocess|workspace-changes)-[A-Za-z0-9]{6}")


def spill_key(folder_name: str, name: str) -> str | None:
    """A spill's owner and id, 12 hex digits each, which name it wherever its root has moved."""
    if (folder := _FOLDER.fullmatch(folder_name)) and (file := _FILE.fullmatch(name)):
        return folder[1] + file[1]
    return None


def unread_spill(file: File, origin: str | None = None) -> Spill:
    """The node for a file that is named as spill or shell output, or was at `origin`."""
    folder, name = (origin or file.path).split(os.sep)[-2:]
    if shell := _SHELL_OUTPUT.fullmatch(name):
        return ShellOutput(file, shell[2], (), False, int(shell[1]))
    return Spill(file, spill_key(folder, name) or "", (), False)


def is_written_by_dsh(spill: Spill) -> bool:
    name = os.path.basename(spill.file.path)
    is_well_named = isinstance(spill, ShellOutput) or _WRITTEN_BY_DSH.fullmatch(name) is not None
    return is_well_named and ".sync-conflict-" not in name


def is_spill_name(folder_name: str, name: str) -> bool:
    """Whether a file in a home is spill, or shell output that `own_place` has put there."""
    is_shell_output = folder_name == _OWN_ROOT and _SHELL_OUTPUT.fullmatch(name)
    return bool(is_shell_output or spill_key(folder_name, name))


def key_at(path: str) -> str | None:
    """Of the spill or shell output at a path of any system."""
    *_, folder, name = ["", *re.split(r"[\\/]+", path)]
    shell = _SHELL_OUTPUT.fullmatch(name)
    return shell[2] if shell else spill_key(folder, name)


def own_place(home: str, origin: str) -> tuple[Kind, str, str] | None:
    """The kind, key and path of a file that was at `origin`, once it is this home's alone.

    A temp folder serves every home, and the system empties it.
    """
    *_, folder, name = ["", *re.split(r"[\\/]+", origin)]
    if not (key := key_at(origin)):
        return None
    if _SHELL_OUTPUT.fullmatch(name):
        return Kind.SHELL_OUTPUT, key, os.path.join(home, _OWN_ROOT, name)
    return Kind.SPILL, key, os.path.join(home, _OWN_ROOT, folder, name)


def is_temp_folder(name: str) -> bool:
    return _TEMP_FOLDER.fullmatch(name) is not None


def temp_folder() -> str:
    """By Node's rule. Python's own probes by writing, and so picks another on a full disk."""
    names = ("TEMP", "TMP") if sys.platform == "win32" else ("TMPDIR", "TMP", "TEMP")
    return absolute(next(filter(None, map(os.environ.get, names)), "/tmp"))


def temp_folders() -> list[str]:
    """Those of every DSH process, of this home or any other."""
    with suppress(OSError):
        found = (entry for entry in entries(temp_folder()) if is_temp_folder(entry.name))
        return sorted(entry.path for entry in found if not is_link(entry) and entry.is_dir())
    return []


def list_spills(root: str) -> Iterator[File]:
    for entry in entries(root):
        if _FOLDER.fullmatch(entry.name) and not is_link(entry):
            yield from _regular(one for one in entries(entry.path) if _FILE.fullmatch(one.name))
        elif _SHELL_OUTPUT.fullmatch(entry.name):
            yield from _regular([entry])


def _regular(found: Iterable[os.DirEntry[str]]) -> Iterator[File]:
    for entry in found:
        if entry.is_file(follow_symlinks=False):
            with suppress(FileNotFoundError):
                yield describe(entry.path)
