"""Which backend has the storages of pins, archive marks and schedules.

Here the last patch must win, as in DSH: what an earlier backend left behind is stale.
"""

import os
from collections.abc import Iterable

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.expressions import possible_paths
from dsh_gc.dsh.patches import Row
from dsh_gc.model.places import Places, StoragePlace

TAG_UNITS = ("workspace", "schedule")
_BACKENDS = {"json": ("storage-json", "root"), "sqlite": ("storage-sqlite", "path")}


def add_tag_storages(places: Places, rows: Iterable[Row]) -> None:
    """`rows` are one profile's, in DSH's order."""
    plugins = ("storage-domain", "storage-json", "storage-sqlite")
    last = {id: row for row in rows for id in plugins if row.config and row.is_plugin(id)}
    for unit in TAG_UNITS:
        domain = last.get("storage-domain")
        backend = _backend(domain, unit) if domain else "json"
        plugin, key = _BACKENDS.get(backend, ("", ""))
        if row := last.get(plugin):
            paths = possible_paths(row.setting(key), places.home)
        else:
            paths = [os.path.join(places.home, "storages")] if backend == "json" else None
        if paths:
            _add(places, unit, paths, is_database=backend == "sqlite")
        elif culprit := row or domain:
            why = Message(Code.STORAGE_PLACE_UNKNOWN, unit=unit)
            places.tag_problems.append(tags_unreadable(culprit.patch, why))


def tags_unreadable(path: str, why: Message) -> Problem:
    return Problem(Cause.UNREADABLE, path, Message(Code.TAGS_UNREADABLE, why=why))


def _backend(domain: Row, unit: str) -> str:
    """Empty if it is set by code, or is no name."""
    routes = domain.setting("routes") or {}
    name = routes.get(unit, domain.setting("backend") or "json") if type(routes) is dict else None
    return name if type(name) is str else ""


def _add(places: Places, unit: str, paths: list[str], is_database: bool) -> None:
    for path in paths:
        # DSH makes its folder on the first write, but one outside the home may be unplugged.
        is_unused = not (is_database or os.path.lexists(path)) and is_inside(path, places.home)
        if os.path.exists(path):
            file = path if is_database else os.path.join(path, f"{unit}.json")
            if (place := StoragePlace(unit, file, is_database)) not in places.tag_storages:
                places.tag_storages.append(place)
        elif not is_unused:
            places.tag_problems.append(tags_unreadable(path, Message(Code.STORAGE_ABSENT)))
