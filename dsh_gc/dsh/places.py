"""Where a home has sessions, attachments, spill and storages, by its configuration.

DSH lets the last patch win. We take the places of every patch in every profile instead: one that
is overridden today may still hold the logs of last month.
"""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import absolute, resolves_inside
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, can_be_path, plain
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.patches import Row, Script, patch_files, read_rows
from dsh_gc.model.places import Places

_STOCK_BACKEND = "@deepseek-ai/dsh-session-persistence-jsonl"
_STOCK_BACKEND_IDS = ("session-persistence-jsonl", "sessions")
_QUOTED = r"""(?:'[^'\\]*'|"[^"\\]*")"""
_HOME_PATH = re.compile(rf"dshHomePath\(\s*((?:{_QUOTED}\s*(?:,\s*)?)*)\)")


def find_places(home: str) -> Places:
    places = Places(
        home,
        session_roots=[os.path.join(home, "sessions")],
        store_homes=[home],
        storages=[os.path.join(home, "storages")],
    )
    names: dict[str, str] = {}  # a later patch finds a row by its id alone
    for path in patch_files(home, places.problems):
        for row in read_rows(path, places.problems):
            if row.id and row.name:
                names[row.id] = row.name
            _add_row(places, row._replace(name=row.name or names.get(row.id, "")), path)
    places.session_roots += _project_roots(home, places.problems)
    for paths in (places.session_roots, places.store_homes, places.storages):
        paths[:] = _distinct(paths)
    places.problems.extend(_absent_places(places))
    places.problems.extend(_shared_stores(places))
    return places


def _add_row(places: Places, row: Row, patch: str) -> None:
    def doubt(message: Message) -> None:
        places.problems.append(Problem(Cause.UNVERIFIED, patch, message))

    def take(key: str, into: list[str], essential: Message | None = None) -> None:
        value = row.config if isinstance(row.config, Script) else row.config.get(key)
        if value is None:
            return
        if path := _path(value, places.home, expand=key == "dshHome"):
            into.append(path)
        elif essential:
            if isinstance(value, Script):
                doubt(Message(Code.PLACE_SET_BY_CODE, what=essential, value=str(value)))
            else:
                doubt(Message(Code.PLACE_NOT_ABSOLUTE, what=essential, value=str(value)))

    if row.name == _STOCK_BACKEND or (not row.name and row.id in _STOCK_BACKEND_IDS):
        take("root", places.session_roots, Message(Code.THE_SESSION_ROOT))
        if row.disabled:
            doubt(Message(Code.STOCK_BACKEND_OFF))
    elif re.search("session-?persistence", f"{row.id} {row.name}") and row.disabled is not True:
        take("path", places.databases)
        doubt(Message(Code.OTHER_BACKEND, name=row.name or row.id))
    elif row.is_plugin("attachment-local"):
        take("dshHome", places.store_homes, Message(Code.THE_STORE))
    elif row.is_plugin("spill-local"):
        take("root", places.spill_roots)
    elif row.is_plugin("storage-json"):
        take("root", places.storages)


def _path(value: Any, home: str, *, expand: bool) -> str | None:
    """The path that a setting stands for, if that can be known without running DSH."""
    if isinstance(value, Script):
        if can_be_path(value) and (call := _HOME_PATH.fullmatch(value.strip())):
            parts = [part[1:-1] for part in re.findall(_QUOTED, call[1])]
            return absolute("/".join([plain(home), *parts]))
        return None
    if not isinstance(value, str) or not can_be_path(value):
        return None
    path = os.path.expanduser(value) if expand else value
    return absolute(path) if os.path.isabs(path) else None


def _distinct(paths: list[str]) -> list[str]:
    """Each folder once, by its first name."""
    names: dict[str, str] = {}
    for path in paths:
        names.setdefault(os.path.realpath(path), path)
    return list(names.values())


def _project_roots(home: str, problems: list[Problem]) -> Iterator[str]:
    """The folders that the in-project plugin has put sessions in."""
    path = os.path.join(home, "session-persistence-in-project", "roots.json")
    try:
        with open(path, "rb") as file:
            listed = json.load(file)
        for value in listed if isinstance(listed, list) else listed["roots"]:
            if root := _path(value, home, expand=False):
                yield root
            else:
                message = Message(Code.LISTED_ROOT_NOT_A_PATH, value=str(value))
                problems.append(Problem(Cause.UNVERIFIED, path, message))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        problems.append(Problem.unreadable(path, error))
    except (ValueError, LookupError, TypeError, RecursionError):
        problems.append(Problem(Cause.UNVERIFIED, path, Message(Code.ROOTS_LIST_INVALID)))


def _absent_places(places: Places) -> Iterator[Problem]:
    """DSH makes a root on first use, but one that is gone may be on an unplugged drive.

    No standing --trust-roots may hide that, so it counts as unreadable.
    """
    for root in (*places.session_roots[1:], *places.databases):
        in_project = os.path.basename(os.path.dirname(root)) == ".dsh"
        unused = resolves_inside(root, places.home) or (
            in_project and os.path.isdir(ancestor(root, 2))
        )
        if not os.path.lexists(root) and not unused:
            yield Problem(Cause.UNREADABLE, root, Message(Code.SESSION_ROOT_ABSENT))


def _shared_stores(places: Places) -> Iterator[Problem]:
    for store in places.stores:
        trees = [store, *(os.path.join(store, t) for t in ("objects", "file-objects", "files"))]
        if outside := [tree for tree in trees if not resolves_inside(tree, places.home)]:
            message = Message(Code.STORE_OUTSIDE_HOME, target=os.path.realpath(outside[0]))
            yield Problem(Cause.UNVERIFIED, outside[0], message)
