"""The places that a running DSH really uses, added to those of its configuration."""

import os

from dsh_gc.base.filesystem import is_same_folder
from dsh_gc.base.paths import ancestor
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.config.patches import patches_by_profile
from dsh_gc.dsh.config.storage_places import TAG_UNITS
from dsh_gc.dsh.spill import is_temp_folder
from dsh_gc.model.home.live import LiveRoots
from dsh_gc.model.home.places import Places, Profile, StoragePlace


def add_live_roots(places: Places, roots: LiveRoots) -> None:
    """What other profiles and overridden rows set still counts, and so do their warnings."""
    sessions = _include(places.session_roots, roots.sessions)
    store_home = _include(places.store_homes, ancestor(roots.store, 2))
    places.store_homes.sort(key=lambda home: home == store_home)  # a repair writes to the last
    if roots.spill and not is_temp_folder(os.path.basename(roots.spill)):
        _include(places.spill_roots, roots.spill)
    for path in roots.storages.values():
        _include(places.storages, os.path.dirname(path))
    places.tag_storages = [
        StoragePlace(unit, path, False)
        for unit, path in roots.storages.items()
        if unit in TAG_UNITS
    ]
    places.tag_problems = []

    can_offload = all(one.can_offload for one in places.profiles if one.name == roots.profile)
    places.profiles = [one for one in places.profiles if one.name != roots.profile]
    places.profiles.append(
        Profile(roots.profile, sessions, roots.compresses, places.stores[-1], can_offload)
    )
    patches = patches_by_profile(places.home, []).get(roots.profile, [])
    places.problems[:] = [
        one for one in places.problems if not (one.path in patches and _is_evaluated(one, roots))
    ]


def _include(folders: list[str], folder: str) -> str:
    """Returns its spelling in that list."""
    same = (one for one in folders if one == folder or is_same_folder(one, folder))
    if not (known := next(same, None)):
        folders.append(folder)
    return known or folder


def _is_evaluated(problem: Problem, roots: LiveRoots) -> bool:
    value = dict(problem.message.parameters).get("value")
    return problem.code == "place_set_by_code" and value in roots.expressions
