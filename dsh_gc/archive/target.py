"""Where a home takes new sessions. One log in the other compression breaks DSH's whole list."""

import os
from collections.abc import Iterator

from dsh_gc.base.errors import RefusedError, UsageError
from dsh_gc.base.filesystem import entries
from dsh_gc.base.messages import Message
from dsh_gc.dsh.logs.sessions import session_folders
from dsh_gc.dsh.names import generation, is_compressed
from dsh_gc.model.answers.archives import Target
from dsh_gc.model.home.places import Places, Profile


def find_target(places: Places, name: str | None) -> Target:
    names = tuple(profile.name for profile in places.profiles)
    if name is not None and name not in names:
        raise UsageError(Message("unknown_profile", name=name, names=names))
    profiles = [one for one in places.profiles if name in (None, one.name)]
    targets = set(map(_target_of, profiles))
    if len(targets) > 1:
        raise UsageError(Message("profiles_differ", names=names))
    if not (target := targets.pop()):
        raise RefusedError(Message("no_target"))
    return target


def _target_of(profile: Profile) -> Target | None:
    """The logs that are there outrank the configuration, of which `dsh --patch` may be a part."""
    if not (root := profile.session_root):
        return None
    found = {is_compressed(name) for _, name in _logs(root)}
    if len(found) > 1:
        raise RefusedError(Message("mixed_compression", path=root))
    compresses = found.pop() if found else profile.compresses
    return None if compresses is None else Target(root, compresses, profile.store)


def existing_sessions(places: Places) -> dict[str, str]:
    """Their folders, by name in lower case. Not even `--ignore` hides one: DSH would see both."""
    folders = (folder for root in places.session_roots for folder, _ in _logs(root))
    return {os.path.basename(folder).lower(): folder for folder in folders}


def _logs(root: str) -> Iterator[tuple[str, str]]:
    for folder in session_folders(root):
        names = (entry.name for entry in entries(folder))
        yield from ((folder, name) for name in names if generation(name) is not None)
