"""DSH's own indexes of sessions: the workspace registry, caches, feedback and schedules."""

import json
import os
import re
import uuid
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import entries, glance, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.dsh.names import session_id
from dsh_gc.dsh.storages.entries import ARCHIVED, PINNED, SESSIONS, TASKS, WORKSPACES
from dsh_gc.dsh.storages.legacy_cache import LegacyCache
from dsh_gc.model.home.host import CacheRecords, Membership, SessionEntries, StorageEntry
from dsh_gc.model.home.tasks import session_of

UNIT_VERSIONS = {"workspace": (2,), "schedule": (1, 2), "message_feedback": (0,)}
LEGACY_CACHE = "session_projcache"
_ORDER = ("global", "workspaceIds")
_RECORD_VERSIONS = range(3, 8)  # those that DSH loads


class Storage:
    """One JSON storage, edited in memory. Every field that we do not know stays as it is."""

    def __init__(self, path: str) -> None:
        """Raises OSError or ValueError unless the file can be read."""
        self.path, self.name = path, os.path.basename(path)
        try:
            self._document = json.loads(read_file(path))
        except RecursionError as error:
            raise ValueError(path) from error

    @property
    def is_known(self) -> bool:
        return self._version in UNIT_VERSIONS[self.name.removesuffix(".json")]

    @property
    def _version(self) -> object:
        return self._at(("unit",), dict).get("version")

    def chunks(self) -> Iterator[bytes]:
        text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        yield text.encode(errors="backslashreplace")  # a lone surrogate stays a JSON escape

    def entries(self, sessions: Container[str]) -> Iterator[StorageEntry]:
        return (entry for entry in self._entries() if entry.session in sessions)

    def _entries(self) -> Iterator[StorageEntry]:
        if self.name == "workspace.json":
            lists: dict[tuple[str, ...], Any] = {ARCHIVED: None, PINNED: None}
            for place, workspace_path in (lists | self._memberships()).items():
                for position, id in enumerate(self._at(place, list)):
                    yield StorageEntry(str(id), self.path, place, position, str(id), workspace_path)
            return
        place = TASKS if self.name == "schedule.json" else SESSIONS
        for position, (key, record) in enumerate(self._at(place, dict).items()):
            session = _session_of(record) if place == TASKS else key
            yield StorageEntry(session, self.path, place, position, key, record)

    def remove(self, sessions: Container[str]) -> None:
        for entry in reversed(list(self.entries(sessions))):
            if self.name == "workspace.json":
                del self._at(entry.place, list)[entry.position]
            else:
                del self._at(entry.place, dict)[entry.key]

    def restore(self, removed: Iterable[StorageEntry]) -> bool:
        """Merge entries into today's content, and say whether any was absent."""
        # DSH rejects a registry that lists a session in two workspaces, so any one counts.
        present = {(entry.place[:2], entry.key) for entry in self._entries()}
        distinct = {(entry.place[:2], entry.key): entry for entry in removed}
        absent = [entry for key, entry in distinct.items() if key not in present]
        workspaces = {str(path): place for place, path in self._memberships().items()}
        for entry in absent:
            if entry.place == TASKS and "target" in entry.value and self._version == 1:
                raise ValueError(self.path)  # the DSH that wrote this would open no task at all
            if self.name != "workspace.json":
                table = self._made(entry.place, dict)
                rows = list(table.items())
                rows.insert(entry.position, (entry.key, entry.value))
                table.clear()
                table.update(rows)
            elif entry.place in (ARCHIVED, PINNED):
                self._made(entry.place, list).insert(entry.position, entry.key)
            else:  # a workspace may have been removed and added again, under a new id
                place = workspaces.get(entry.value, entry.place)
                self._at(place, list).insert(entry.position, entry.key)
        return bool(absent)

    def regroup(self, edit: Membership) -> bool:
        """Returns whether that changed anything."""
        before = list(self.chunks())
        for place in self._memberships():
            members = self._at(place, list)
            members[:] = [id for id in members if id not in edit.sessions]
        needed = {entry.value for entry in edit.entries}.difference(self._memberships().values())
        for folder in sorted(needed.intersection(edit.make)):
            self._make_workspace(folder)
        self.restore(edit.entries)
        for place, folder in self._memberships().items():
            if folder in edit.drop and not self._at(place, list):
                del self._at(WORKSPACES, dict)[place[2]]
                order = self._at(_ORDER, list)
                order[:] = [id for id in order if id != place[2]]
        return list(self.chunks()) != before

    def _make_workspace(self, folder: str) -> None:
        id, now = str(uuid.uuid4()), datetime.now(UTC).isoformat(timespec="milliseconds")
        times = dict.fromkeys(("createdAt", "updatedAt"), now.replace("+00:00", "Z"))
        title = os.path.basename(folder) or folder
        self._made(_ORDER, list).insert(0, id)
        self._made(WORKSPACES, dict)[id] = {
            "path": folder,
            "title": title,
            "sessionIds": [],
            **times,
        }

    def _memberships(self) -> dict[tuple[str, ...], Any]:
        return {
            (*WORKSPACES, id, "sessionIds"): self._at((*WORKSPACES, id, "path"), str)
            for id in self._at(WORKSPACES, dict)
        }

    def _made(self, place: tuple[str, ...], kind: type) -> Any:
        """The list or table at a place, new if need be. Raises ValueError if it cannot be there."""
        above = self._document.get(place[0])
        if not isinstance(above, dict) or not isinstance(above.setdefault(place[1], kind()), kind):
            raise ValueError(self.path)
        return above[place[1]]

    def _at(self, place: tuple[str, ...], kind: type) -> Any:
        """The value at a place, or an empty one that is part of nothing."""
        value = self._document
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, kind) else kind()


def _session_of(task: Any) -> str:
    with suppress(LookupError, TypeError, AttributeError):
        return session_of(task) or ""
    return ""


def empty_storage(path: str) -> bytes:
    """As DSH starts one. It fills a registry that is not initialised from the sessions' headers."""
    unit = os.path.basename(path).removesuffix(".json")
    state = {"initialized": False, "workspaceIds": []} if unit == "workspace" else None
    document = {"unit": {"name": unit, "version": UNIT_VERSIONS[unit][0]}, "global": state}
    return json.dumps(document | {"tables": {}}, indent=2).encode() + b"\n"


def open_storage(path: str) -> Storage | LegacyCache:
    return LegacyCache(path) if is_legacy_cache(path) else Storage(path)


def is_legacy_cache(path: str) -> bool:
    return os.path.basename(path) == f"{LEGACY_CACHE}.json"


def storage_files(folders: Iterable[str], units: Iterable[str]) -> list[str]:
    paths = (os.path.join(folder, f"{unit}.json") for folder in folders for unit in units)
    return list(filter(os.path.lexists, paths))


def read_entries(paths: Iterable[str], sessions: Container[str]) -> SessionEntries:
    found: list[StorageEntry] = []
    warnings = []
    for path in paths:
        try:
            if (storage := open_storage(path)).is_known:
                found += storage.entries(sessions)
            else:
                warnings.append(Problem(Cause.WARNING, path, Message("storage_unknown_version")))
        except (OSError, ValueError) as error:
            why = reason(error) if isinstance(error, OSError) else Message("not_json")
            warnings.append(Problem(Cause.WARNING, path, Message("storage_unreadable", why=why)))
    return SessionEntries(found, warnings)


def list_cache_records(folders: Iterable[str], ids: Container[str] | None = None) -> CacheRecords:
    """The projection cache's files, which hold titles and first prompts, by session id."""
    records: dict[str, list[File]] = {}
    for folder in folders:
        for entry in entries(os.path.join(folder, "session_projcache", "sessions")):
            name, suffix, rest = entry.name.partition(".json")
            id = session_id(name)
            is_wanted = suffix and rest[:5] in ("", ".bak.") and (ids is None or id in ids)
            if is_wanted and entry.is_file(follow_symlinks=False):
                with suppress(FileNotFoundError):  # a running DSH replaces them
                    records.setdefault(id, []).append(glance(entry.path))
    return records


def record_places(folders: Iterable[str], id: str) -> list[str]:
    """Where DSH would look for this session's record, wherever one does no harm.

    DSH takes over the old cache only while the new one is empty, so that must stay empty.
    """
    places = []
    for folder in folders if re.fullmatch(r"[\w-]+", id, re.ASCII) else ():
        records = os.path.join(folder, "session_projcache", "sessions")
        if not storage_files([folder], [LEGACY_CACHE]) or _has_any(records):
            places.append(os.path.join(records, f"{id}.json"))
    return places


def _has_any(folder: str) -> bool:
    with suppress(OSError), os.scandir(folder) as found:
        return any(found)
    return False


def cached_title(files: Iterable[File]) -> str | None:
    """What DSH's own list shows."""
    for file in files:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if isinstance(
                title := json.loads(read_file(file.path))["record"]["rows"]["title"]["val"], str
            ):
                return title
    return None


def read_cache_record(file: File) -> object:
    """As DSH would load it when it starts, or None if it would not."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        document = json.loads(read_file(file.path))
        record = document["record"]
        is_whole = all(isinstance(record[key], dict) for key in ("identity", "rows"))
        if file.path.endswith(".json") and document["version"] in _RECORD_VERSIONS and is_whole:
            return record
    return None
