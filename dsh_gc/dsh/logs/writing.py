"""Writing a log as DSH would: its name, and a header that cannot break DSH's list."""

import json
import os
from collections.abc import Iterable

from dsh_gc.base.paths import can_be_path, segments
from dsh_gc.dsh.logs.sessions import LOCK_NAME, parse_header, session_folder
from dsh_gc.dsh.names import fold, generation, is_leaf_name
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.home.places import OWN_PREFIX

# DSH does not skip a log that has these, but fails to list any session.
_RETIRED_FIELDS = ("sandboxMode", "approvalPolicy")
_LONGEST_NAME, _DEEPEST = 255, 16


def log_name(version: int, compresses: bool) -> str:
    return f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if compresses else ''}"


def listable_header(line: bytes, version: int) -> Header | None:
    """The header in this line, if DSH can list a log of this version that starts with it."""
    header = parse_header(line)
    if not header or not header.id or header.cwd == "" or line.find(b"\n") != len(line) - 1:
        return None
    try:
        fields = json.loads(line.decode())
    except ValueError:
        return None
    is_of_version = type(fields.get("version")) is int and fields["version"] == version
    is_clean = fields.keys().isdisjoint(_RETIRED_FIELDS) and isinstance(fields.get("cwd", ""), str)
    fits = len(segments(session_folder("", header))[-1]) <= _LONGEST_NAME
    return header if is_of_version and is_clean and fits else None


def is_plain_name(name: str) -> bool:
    return is_leaf_name(name) and can_be_path(name) and len(os.fsencode(name)) <= _LONGEST_NAME


def side_files(paths: Iterable[str]) -> list[str]:
    """Those that may lie beside a session's logs on any system, and are not taken for one."""
    files: set[tuple[str, ...]] = set()
    folders: set[tuple[str, ...]] = set()
    safe = []
    for path in paths:
        names = path.split("/")
        if len(names) > _DEEPEST or not all(map(is_plain_name, names)):
            continue
        key = tuple(map(fold, names))
        above = {key[:depth] for depth in range(1, len(key))}
        is_taken = key in files or key in folders or not files.isdisjoint(above)
        if not is_taken and not any(map(_is_reserved, key)):
            files.add(key)
            folders |= above
            safe.append(path)
    return safe


def _is_reserved(name: str) -> bool:
    return generation(name) is not None or name == LOCK_NAME or name.startswith(OWN_PREFIX)
