"""Where a home takes new sessions. One log in the other compression breaks DSH's whole list."""

import os

from dsh_gc.base.errors import RefusedError, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.dsh.logs.sessions import listed_logs
from dsh_gc.dsh.names import is_compressed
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
    found = set(map(is_compressed, listed_logs([root])))
    if len(found) > 1:
        raise RefusedError(Message("mixed_compression", path=root))
    compresses = found.pop() if found else profile.compresses
    return None if compresses is None else Target(root, compresses, profile.store)


def existing_sessions(places: Places) -> dict[str, str]:
    """Their folders, by name in lower case. Not even `--ignore` hides one: DSH would see both."""
    folders = map(parent, listed_logs(places.session_roots))
    return {os.path.basename(folder).lower(): folder for folder in folders}
