"""Reading pins, archive marks and schedules. A storage that makes no sense is never "none"."""

import json
import os
from typing import Any

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.config.storage_places import tags_unreadable
from dsh_gc.dsh.storages.files import UNIT_VERSIONS
from dsh_gc.model.home.host import SessionTags
from dsh_gc.model.home.places import Places, StoragePlace
from dsh_gc.model.home.tasks import session_of

_TABLES = {"workspace": "workspaces", "schedule": "tasks"}


def read_tags(places: Places) -> SessionTags:
    tags = SessionTags(unreadable=list(places.tag_problems))
    archives, versions = [], []
    for place in places.tag_storages:
        if not os.path.lexists(place.path):
            continue
        try:
            version, state, table = (_from_database if place.is_database else _from_file)(place)
            if place.unit == "schedule":
                tags.scheduled.update(filter(None, map(session_of, table.values())))
                versions.append(version)
            else:
                state = {} if state is None and not table else state  # nothing is registered yet
                tags.pinned.update(_texts(state.get("pinnedSessionIds", [])))
                archives.append(set(_texts(state.get("archivedSessionIds", []))))
                tags.projects.update(str(one.get("path")) for one in table.values())
        except OSError as error:
            why = Message("unreadable", why=reason(error))
            tags.unreadable.append(tags_unreadable(place.path, why))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            tags.unreadable.append(tags_unreadable(place.path, Message("wrong_shape")))
    # Where profiles have different registries, one may be stale. Only what all say is certain.
    tags.archived = set.intersection(*archives) if archives else set()
    tags.schedule_version = 2 if versions and all(one == 2 for one in versions) else 1
    return tags


def _texts(values: object) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(one, str) for one in values):
        raise TypeError(values)
    return values


def _from_file(place: StoragePlace) -> tuple[object, Any, Any]:
    """The unit's version, its global record, and its table."""
    document, name = json.loads(read_file(place.path)), _TABLES[place.unit]
    state, tables = document["global"], document["tables"]
    if (version := document["unit"]["version"]) not in UNIT_VERSIONS[place.unit]:
        # Another version may have its tags elsewhere, so that absence says nothing.
        is_as_we_know = name in tables if place.unit == "schedule" else "pinnedSessionIds" in state
        if not is_as_we_know:
            raise LookupError(place.unit)
    return version, state, tables.get(name, {})


def _from_database(place: StoragePlace) -> tuple[object, Any, Any]:
    import sqlite3

    from dsh_gc.base.databases import connect, tables_of

    if not os.path.isfile(place.path):
        raise ObstacleError(Message("not_a_regular_file"))
    name = f"u_{place.unit}_{_TABLES[place.unit]}"
    try:
        with connect(place.path, exact=True) as database:
            query = "SELECT value FROM unit_globals WHERE unit = ?"
            states = [json.loads(value) for (value,) in database.execute(query, [place.unit])]
            has_table = name in tables_of(database)
            rows = database.execute(f"SELECT key, value FROM {name}") if has_table else ()
            table = {key: json.loads(value) for key, value in rows}
    except sqlite3.Error as error:
        raise ObstacleError(Message("system_error", text=str(error))) from error
    return None, states[0] if place.unit == "workspace" else None, table
