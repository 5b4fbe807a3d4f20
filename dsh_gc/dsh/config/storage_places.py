"""Which backend has the storages of pins, archive marks and schedules.

Here the last patch must win, as in DSH: what an earlier backend left behind is stale.
"""

import os
from collections.abc import Iterable

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.expressions import has_variable, possible_paths
from dsh_gc.dsh.config.patches import Row
from dsh_gc.model.home.places import Places, StoragePlace

TAG_UNITS = ("workspace", "schedule")
_BACKENDS = {"json": ("storage-json", "root"), "sqlite": ("storage-sqlite", "path")}


def add_tag_storages(places: Places, rows: Iterable[Row]) -> None:
    """`rows` are one profile's, in DSH's order."""
    plugins = ("storage-domain", "storage-json", "storage-sqlite")
    last = {id: row for row in rows for id in plugins if row.config and row.is_plugin(id)}
    default = os.path.join(places.home, "storages")
    for unit in TAG_UNITS:
        domain = last.get("storage-domain")
        backend = _backend(domain, unit) if domain else "json"
        plugin, key = _BACKENDS.get(backend, ("", ""))
        row = last.get(plugin)
        value = row.setting(key) if row else None
        paths = possible_paths(value, places.home)
        if backend == "json" and (not row or _is_default(value, paths, default)):
            if os.path.lexists(default):  # DSH makes it on the first write
                _add(places, unit, [default], is_database=False)
        elif paths and (backend == "sqlite" or _is_found(value, paths)):
            _add(places, unit, paths, is_database=backend == "sqlite")
        elif culprit := row or domain:
            why = Message("storage_place_unknown", unit=unit)
            places.tag_problems.append(tags_unreadable(culprit.patch, why))


def _is_default(value: object, paths: list[str] | None, default: str) -> bool:
    return paths == [default] and not has_variable(value)


def _is_found(value: object, folders: list[str]) -> bool:
    """With no registry at any branch, DSH may well have another value of a variable than we do."""
    registries = (os.path.join(folder, "workspace.json") for folder in folders)
    return not has_variable(value) or any(map(os.path.exists, registries))


def tags_unreadable(path: str, why: Message) -> Problem:
    return Problem(Cause.UNREADABLE, path, Message("tags_unreadable", why=why))


def _backend(domain: Row, unit: str) -> str:
    """Empty if it is set by code, or is no name."""
    routes = domain.setting("routes") or {}
    name = routes.get(unit, domain.setting("backend") or "json") if type(routes) is dict else None
    return name if type(name) is str else ""


def _add(places: Places, unit: str, paths: list[str], is_database: bool) -> None:
    for path in paths:
        file = path if is_database else os.path.join(path, f"{unit}.json")
        if not os.path.exists(path):
            places.tag_problems.append(tags_unreadable(path, Message("storage_absent")))
        elif (place := StoragePlace(unit, file, is_database)) not in places.tag_storages:
            places.tag_storages.append(place)
