"""Where a home has sessions, attachments, spill and storages, by its configuration.

DSH lets the last patch win. We take the places of every patch in every profile instead: one that
is overridden today may still hold the logs of last month.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from dsh_gc.base.filesystem import (
    entries,
    is_link,
    is_same_folder,
    read_file,
    resolved,
    resolves_inside,
)
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, locate, relative
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.expressions import possible_paths
from dsh_gc.dsh.config.live_places import add_live_roots
from dsh_gc.dsh.config.patches import Row, patches_by_profile, read_rows
from dsh_gc.dsh.config.profiles import read_profile
from dsh_gc.dsh.config.rows import add_rows
from dsh_gc.dsh.config.storage_places import add_tag_storages, tags_unreadable
from dsh_gc.dsh.known import other_homes, user_bins
from dsh_gc.model.home.live import LiveRoots
from dsh_gc.model.home.places import Places


def find_places(home: str, roots: LiveRoots | None = None) -> Places:
    places = _configured_places(home)
    if roots:
        add_live_roots(places, roots)
    places.problems.extend(_stores_outside(places))
    stores = (ancestor(os.path.realpath(store), 2) for store in places.stores)
    places.other_homes = other_homes(home, stores)
    others = list(map(_configured_places, places.other_homes))
    places.other_storages = [folder for other in others for folder in other.storages]
    places.shared_bins = list(_shared_bins(places))
    places.neighbours = [other for other in others if _reaches(other, places)]
    return places


def _configured_places(home: str) -> Places:
    places = Places(
        home,
        session_roots=[os.path.join(home, "sessions")],
        store_homes=[home],
        storages=[os.path.join(home, "storages")],
    )
    profiles = patches_by_profile(home, places.problems)
    patches = dict.fromkeys(path for profile in profiles.values() for path in profile)
    read = {path: read_rows(path, places.problems) for path in patches}
    places.tag_problems += [tags_unreadable(one.path, one.message) for one in places.problems]
    for name, profile in profiles.items():
        rows = _with_names([row for path in profile for row in read[path]])
        add_rows(places, rows)
        add_tag_storages(places, rows)
        places.profiles.append(read_profile(name, rows, home))
    places.session_roots += _project_roots(home, places.problems)
    for paths in (places.session_roots, places.databases, places.store_homes, places.storages):
        paths[:] = _distinct(paths)
    places.problems.extend(_absent_places(places))
    return places


def _shared_bins(places: Places) -> Iterator[str]:
    """Each way to one from inside this home, unless it keeps its own sessions there."""
    home = places.home
    for bin in filter(os.path.isdir, user_bins()):
        if not any(is_same_folder(bin, root) for root in places.session_roots):
            if resolves_inside(bin, home):
                yield locate(relative(resolved(bin), resolved(home)), home)
            with suppress(OSError):  # the scan reports that
                yield from (one.path for one in entries(home) if is_same_folder(one.path, bin))


def _with_names(rows: list[Row]) -> list[Row]:
    """A later patch finds a row by its id alone."""
    names = {row.id: row.name for row in rows if row.id and row.name}
    return [row._replace(name=row.name or names.get(row.id, "")) for row in rows]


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
        listed = json.loads(read_file(path))
        for value in listed if isinstance(listed, list) else listed["roots"]:
            if roots := possible_paths(value, home):
                yield from roots
            else:
                message = Message("listed_root_not_a_path", value=str(value))
                problems.append(Problem(Cause.UNVERIFIED, path, message))
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        problems.append(Problem.unreadable(path, error))
    except (ValueError, LookupError, TypeError, RecursionError):
        problems.append(Problem(Cause.UNVERIFIED, path, Message("roots_list_invalid")))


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
            yield Problem(Cause.UNREADABLE, root, Message("session_root_absent"))


def _stores_outside(places: Places) -> Iterator[Problem]:
    for store in places.stores:
        if outside := [tree for tree in _trees(store) if not resolves_inside(tree, places.home)]:
            message = Message("store_outside_home", target=os.path.realpath(outside[0]))
            yield Problem(Cause.UNVERIFIED, outside[0], message)


def _trees(store: str) -> list[str]:
    return [store, *(os.path.join(store, tree) for tree in ("objects", "file-objects", "files"))]


def _reaches(other: Places, places: Places) -> bool:
    """Whether any part of the other home's store is a part of this one's."""
    ours = [tree for store in places.stores for tree in _trees(store)]
    theirs = replace(other, store_homes=[*other.store_homes, *other.store_branches]).stores
    for tree in (tree for store in theirs for tree in _trees(store)):
        if any(is_same_folder(tree, own) for own in ours):
            return True
        with suppress(OSError):
            links = [entry.path for entry in entries(tree) if is_link(entry)]
            if any(resolves_inside(link, own) for link in links for own in ours):
                return True
    return False


def unshared(places: Places) -> Places:
    """Without the storages that may have the records of another home's sessions."""
    own = [
        folder
        for folder in places.storages
        if resolves_inside(folder, places.home)
        and not any(is_same_folder(folder, other) for other in places.other_storages)
    ]
    return replace(places, storages=own)
