"""Whether a project's folder is on this machine, and where else it may be."""

import os
from collections.abc import Iterable

from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute, resolved
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import can_be_path, plain
from dsh_gc.dsh.names import fold
from dsh_gc.dsh.projects import (
    across_wsl,
    folder_name,
    is_absolute_anywhere,
    is_listable,
    is_on_network,
)


def is_here(project: str) -> bool:
    """A network path is not asked: Windows would offer that host the user's credentials."""
    if is_on_network(project):
        return True
    return can_be_path(project) and is_listable(project) and os.path.isdir(project)


def folder_here(given: str) -> str:
    """A folder that the user has typed, in full."""
    if not given.strip() or not can_be_path(given):
        raise UsageError(Message("folder_invalid", path=given))
    if is_absolute_anywhere(given) and not is_listable(given):
        raise UsageError(Message("folder_of_other_system", path=given))
    return plain(absolute(os.path.expanduser(given)))


def workspace_folder(project: str, is_given: bool) -> str | None:
    """The real path, by which DSH knows a workspace. A network is asked only for the user."""
    may_ask = is_given or not is_on_network(project)
    exists = may_ask and is_here(project) and os.path.isdir(project)
    return plain(resolved(project)) if exists else None


def likely_folder(project: str, workspaces: Iterable[str]) -> str | None:
    """For a project that is not here: itself across WSL, or the one workspace of its name."""
    name = fold(folder_name(project))
    namesakes = [one for one in workspaces if fold(folder_name(one)) == name and is_here(one)]
    found = [*filter(is_here, across_wsl(project)), *(namesakes if len(namesakes) == 1 else ())]
    return found[0] if found else None
