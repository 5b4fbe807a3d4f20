"""Where a home is, and which parts of it are derived from the rest."""

import os
from itertools import pairwise

from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import reason
from dsh_gc.dsh.known import other_homes
from dsh_gc.model.home.places import OWN_PREFIX, Places

_MARKERS = ("sessions", "attachments", "storages", "profiles", ".anonymous-user-id")

# These say enough about themselves to be known wherever they lie.
_DERIVED_PAIRS = {
    ("attachments", "v1"),
    ("cache", "attachments"),
    ("plugin-data", "dsh-gc"),
    ("storages", "session_projcache"),
    ("storages", "session_projcache.json"),
}

# These are derived only at the top of a home: a plugin's `logs` may well hold sessions.
_DERIVED_AT_TOP = {"dsh-runtimes", "llm-deepseek", "logs", "speech-to-text"}


def resolve_home(value: str | None, user_folder: str, cwd: str = "") -> str:
    """The home of a DSH process whose DSH_HOME is `value`."""
    if value is None or not value.strip():
        value = "~/.dsh"
    if value == "~" or value.startswith(("~/", "~\\")):
        value = os.path.join(user_folder, value[2:])
    return absolute(os.path.join(cwd, value))


def find_home(given: str | os.PathLike[str] | None) -> str:
    if given is not None and not os.fspath(given).strip():
        raise UsageError(Message("home_empty"))
    value = os.environ.get("DSH_HOME") if given is None else os.fspath(given)
    home = resolve_home(value, os.path.expanduser("~"))
    if not is_home(home):
        try:
            os.listdir(home)
            why = Message("no_home_folders")
        except OSError as error:
            why = reason(error)
        if found := tuple(map(plain, filter(is_home, other_homes(home))))[:5]:
            raise UsageError(Message("home_is_elsewhere", path=home, why=why, found=found))
        raise UsageError(Message("not_a_home", path=home, why=why))
    return home


def is_home(folder: str) -> bool:
    return _count_markers(folder) > 0


def is_derived(folder: str, name: str, home: str) -> bool:
    """Whether `name` in `folder` is known not to be a root, in the home or a copy of one."""
    if name in _DERIVED_AT_TOP:
        return folder == home or _count_markers(folder) > 1
    return _is_derived_anywhere(folder.rpartition(os.sep)[2], name)


def derived_texts(places: Places) -> list[str]:
    """What is no root and may still have words from a conversation."""
    names = ("session_projcache", "session_projcache.json")
    caches = (os.path.join(folder, name) for folder in places.storages for name in names)
    return [*caches, *(os.path.join(places.home, name) for name in ("logs", "llm-deepseek"))]


def is_derived_member(path: str) -> bool:
    """The same for a member of an archive, where the path is all there is to go by."""
    parts = ["", *path.split("/")]
    return any(
        _is_derived_anywhere(parent, name)
        or name == "node_modules"
        or (name in _DERIVED_AT_TOP and (name != "logs" or path.endswith(".log")))
        for parent, name in pairwise(parts)
    )


def _is_derived_anywhere(parent: str, name: str) -> bool:
    return (parent, name) in _DERIVED_PAIRS or name == ".git" or name.startswith(OWN_PREFIX)


def _count_markers(folder: str) -> int:
    return sum(os.path.lexists(os.path.join(folder, marker)) for marker in _MARKERS)
