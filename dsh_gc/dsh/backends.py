"""Which backend has the storages of pins, archive marks and schedules.

Here the last patch must win, as in DSH: what an earlier backend left behind is stale.
"""

import os
from collections.abc import Iterable

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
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
        row = last.get(plugin)
        paths = possible_paths(row.setting(key), places.home) if row else None
        is_by_variable = row is not None and "process.env" in str(row.setting(key))
        default = os.path.join(places.home, "storages")
        if backend == "json" and (not row or (paths == [default] and not is_by_variable)):
            if os.path.lexists(default):  # DSH makes it on the first write
                _add(places, unit, [default], is_database=False)
        elif paths and not (is_by_variable and backend == "json" and _lack_a_registry(paths)):
            _add(places, unit, paths, is_database=backend == "sqlite")
        elif culprit := row or domain:
            why = Message(Code.STORAGE_PLACE_UNKNOWN, unit=unit)
            places.tag_problems.append(tags_unreadable(culprit.patch, why))


def _lack_a_registry(folders: Iterable[str]) -> bool:
    """Then DSH may well have another value of the variable than we do."""
    return not any(os.path.exists(os.path.join(folder, "workspace.json")) for folder in folders)


def tags_unreadable(path: str, why: Message) -> Problem:
    return Problem(Cause.UNREADABLE, path, Message(Code.TAGS_UNREADABLE, why=why))


def _backend(domain: Row, unit: str) -> str:
    """Empty if it is set by code, or is no name."""
    routes = domain.setting("routes") or {}
    name = routes.get(unit, domain.setting("backend") or "json") if type(routes) is dict else None
    return name if type(name) is str else ""


def _add(places: Places, unit: str, paths: list[str], is_database: bool) -> None:
    for path in paths:
        file = path if is_database else os.path.join(path, f"{unit}.json")
        if not os.path.exists(path):
            places.tag_problems.append(tags_unreadable(path, Message(Code.STORAGE_ABSENT)))
        elif (place := StoragePlace(unit, file, is_database)) not in places.tag_storages:
            places.tag_storages.append(place)
