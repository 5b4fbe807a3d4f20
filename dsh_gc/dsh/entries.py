"""Where each kind of entry is in DSH's storages. All here is pure, so that planning can use it."""

from dsh_gc.base.paths import join, segments
from dsh_gc.model.export import EntryKind, PackedEntry
from dsh_gc.model.host import StorageEntry

ARCHIVED, PINNED = ("global", "archivedSessionIds"), ("global", "pinnedSessionIds")
WORKSPACES, TASKS = ("tables", "workspaces"), ("tables", "tasks")
SESSIONS = ("tables", "sessions")

_TASK_KEYS = {"sessionId", "record", "status", "lastDelivery", "deliveryHistory"}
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


def is_well_formed(entry: PackedEntry) -> bool:
    """One task of another shape keeps DSH from opening any. Its `record` is taken on trust."""
    if entry.kind is not EntryKind.TASK:
        return True
    task = entry.value
    has_status = task.get("status", "active") in ("active", "inactive")
    return has_status and isinstance(task.get("record"), dict) and _TASK_KEYS.issuperset(task)


def placed(entry: PackedEntry, folder: str) -> StorageEntry:
    unit, place = _PLACES[entry.kind]
    storage = join(folder, f"{unit}.json")
    return StorageEntry(entry.session, storage, place, entry.position, entry.key, entry.value)
