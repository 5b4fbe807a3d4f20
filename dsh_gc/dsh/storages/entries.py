"""Where each kind of entry is in DSH's storages. All here is pure, so that planning can use it."""

import base64
import json
from contextlib import suppress

import zstandard

from dsh_gc.base.paths import join, parent, segments
from dsh_gc.model.archive import EntryKind, PackedEntry
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.tasks import version_of

ARCHIVED, PINNED = ("global", "archivedSessionIds"), ("global", "pinnedSessionIds")
WORKSPACES, TASKS = ("tables", "workspaces"), ("tables", "tasks")
SESSIONS = ("tables", "sessions")

_PLACES = {
    EntryKind.ARCHIVED: ("workspace", ARCHIVED),
    EntryKind.PINNED: ("workspace", PINNED),
    # Each home has ids of its own for its workspaces, so the entry's value says which it is.
    EntryKind.WORKSPACE: ("workspace", (*WORKSPACES, "", "sessionIds")),
    EntryKind.TASK: ("schedule", TASKS),
    EntryKind.FEEDBACK: ("message_feedback", SESSIONS),
}


def kind_of(entry: StorageEntry) -> EntryKind | None:
    """None for a record of a cache."""
    name = segments(entry.storage)[-1]
    for kind, (unit, place) in _PLACES.items():
        if name == f"{unit}.json" and entry.place[:2] == place[:2]:
            return kind
    return None


def is_well_formed(entry: PackedEntry, schedule_version: int = 2) -> bool:
    if entry.kind is not EntryKind.TASK:
        return True
    return version_of(entry.value) in range(1, schedule_version + 1)


def placed(entry: PackedEntry, folder: str) -> StorageEntry:
    unit, place = _PLACES[entry.kind]
    storage = join(folder, f"{unit}.json")
    return StorageEntry(entry.session, storage, place, entry.position, entry.key, entry.value)


def storage_folders(places: Places, unit: str) -> list[str]:
    """Those in which DSH has this unit today as a JSON file, or will have."""
    in_use = [place for place in places.tag_storages if place.unit == unit]
    if not in_use and not places.tag_problems:
        return [join(places.home, "storages")]
    return [parent(place.path) for place in in_use if not place.is_database]


def text_of(entry: StorageEntry) -> bytes:
    """Its record, as a storage had it."""
    if entry.packed:
        with suppress(ValueError, zstandard.ZstdError):
            return zstandard.decompress(base64.b64decode(entry.packed))
    return json.dumps(entry.value, ensure_ascii=False).encode(errors="backslashreplace")
