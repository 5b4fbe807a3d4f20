"""The places outside a home where DSH, its shells and its plugins are known to put things."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_gc.base.filesystem import absolute, entries, is_same_folder, read_file
from dsh_gc.base.paths import can_be_path, plain
from dsh_gc.dsh.logs.sessions import is_project_name, session_folders
from dsh_gc.dsh.names import generation

# In the system's folder for applications' data.
DESKTOP_HOMES = ("dsh-desktop/harness", "DSH NEXT/home")
_CHOSEN_HOME = "desktop-next-location.json"  # in such a home: the one that its user chose instead
# Plugins put sessions here whichever home they serve, and a user can still restore them.
USER_BINS = (".dsh/sessions-manager-trash", ".dsh-tui/sessions", "dsh-log-memory-backups")
PROJECT_BINS = (".agents/cleaner/trash", ".dsh/sessions")
OLD_SDK_ROOT = ".sessions"  # in a project. Other programs use that name too

# Mostly DSH makes these. Many a project has a `sessions` or a `profiles` folder.
_SIGNS_OF_A_HOME = (".anonymous-user-id", "attachments/v1", "cordis.patch.yml")


def desktop_homes() -> list[str]:
    if sys.platform == "win32":
        data = os.environ.get("APPDATA") or "~/AppData/Roaming"
    elif sys.platform == "darwin":
        data = "~/Library/Application Support"
    else:
        data = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    homes = list(_below(os.path.expanduser(data), DESKTOP_HOMES))
    for path in [os.path.join(home, _CHOSEN_HOME) for home in homes]:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if can_be_path(chosen := json.loads(read_file(path))["home"]) and os.path.isabs(chosen):
                homes.append(absolute(chosen))
    return homes


def has_conversations(home: str) -> bool:
    """By a glance at the usual place, for a hint and no more."""
    with suppress(OSError):
        folders = session_folders(os.path.join(home, "sessions"))
        return any(
            generation(one.name) is not None for folder in folders for one in entries(folder)
        )
    return False


def user_bins() -> list[str]:
    return list(_below(os.path.expanduser("~"), USER_BINS))


def known_bins(projects: Iterable[str]) -> set[str]:
    """Those that exist, for this user and in these projects."""
    bins = set(user_bins())
    for project in projects:
        if os.path.isabs(project) and can_be_path(project):
            bins.update(_below(project, PROJECT_BINS))
            bins.update(filter(_has_projects, _below(project, [OLD_SDK_ROOT])))
    return set(filter(os.path.lexists, bins))


def other_homes(home: str, hints: Iterable[str] = ()) -> list[str]:
    """Those beside this one or beside a hint, and those at the default places."""
    defaults = [os.path.expanduser(one) for one in ("~/.dsh", os.environ.get("DSH_HOME") or home)]
    candidates = [*map(absolute, defaults), *desktop_homes()]
    beside = (home, os.path.realpath(home), *hints)
    for folder in dict.fromkeys(os.path.dirname(absolute(one)) for one in beside):
        with suppress(OSError):
            candidates += sorted(entry.path for entry in entries(folder))
    found = {os.path.realpath(one): one for one in reversed(candidates) if _may_be_home(one)}
    return [one for one in sorted(found.values()) if not is_same_folder(one, home)]


def _may_be_home(folder: str) -> bool:
    with suppress(OSError):
        return os.path.isdir(folder) and (
            any(map(os.path.lexists, _below(folder, _SIGNS_OF_A_HOME)))
            or _has_projects(os.path.join(folder, "sessions"))
            or any(
                os.path.lexists(os.path.join(profile, "cordis.patch.yml"))
                for profile in entries(os.path.join(folder, "profiles"))
            )
        )
    return False


def _has_projects(folder: str) -> bool:
    with suppress(OSError):
        return any(is_project_name(entry.name) for entry in entries(folder))
    return False


def _below(folder: str, names: Iterable[str]) -> Iterator[str]:
    return (absolute(os.path.join(plain(folder), name)) for name in names)
