"""DSH's own indexes of sessions: the workspace registry, caches, feedback and schedules."""

import json
import os
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import suppress
from typing import Any

from dsh_gc.base.codes import Code
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe, entries
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.model.host import CacheRecords, SessionTags, StorageEntry

_VERSIONS = {
    "workspace.json": 2,
    "schedule.json": 1,
    "session_projcache.json": 3,
    "message_feedback.json": 0,
}
_ARCHIVED, _PINNED = ("global", "archivedSessionIds"), ("global", "pinnedSessionIds")
_WORKSPACES, _TASKS = ("tables", "workspaces"), ("tables", "tasks")
_SESSIONS = ("tables", "sessions")


class Storage:
    """One JSON storage, edited in memory. Every field that we do not know stays as it is."""

    def __init__(self, path: str) -> None:
        """Raises OSError or ValueError unless the file can be read."""
        self.path, self.name = path, os.path.basename(path)
        with open(path, "rb") as file:
            try:
                self._document = json.load(file)
            except RecursionError as error:
                raise ValueError(path) from error

    @property
    def is_known(self) -> bool:
        return bool(self._at(("unit",), dict).get("version") == _VERSIONS[self.name])

    @property
    def has_tags(self) -> bool:
        """Whether pins or schedules are where we look, even in a version we do not know."""
        section, key = _PINNED if self.name == "workspace.json" else _TASKS
        return self.is_known or key in self._at((section,), dict)

    def encode(self) -> bytes:
        text = json.dumps(self._document, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")  # a lone surrogate stays a JSON escape

    def entries(self) -> Iterator[StorageEntry]:
        if self.name == "workspace.json":
            lists: dict[tuple[str, ...], Any] = {_ARCHIVED: None, _PINNED: None}
            for place, workspace_path in (lists | self._memberships()).items():
                for position, id in enumerate(self._at(place, list)):
                    yield StorageEntry(str(id), self.path, place, position, str(id), workspace_path)
            return
        place = _TASKS if self.name == "schedule.json" else _SESSIONS
        for position, (key, record) in enumerate(self._at(place, dict).items()):
            session = self._at((*place, key, "sessionId"), str) if place == _TASKS else key
            yield StorageEntry(session, self.path, place, position, key, record)

    def remove(self, sessions: Collection[str]) -> list[StorageEntry]:
        """Drop these sessions' entries, and return them."""
        found = [entry for entry in self.entries() if entry.session in sessions]
        for entry in reversed(found):
            if self.name == "workspace.json":
                del self._at(entry.place, list)[entry.position]
            else:
                del self._at(entry.place, dict)[entry.key]
        return found

    def restore(self, removed: Iterable[StorageEntry]) -> bool:
        """Merge entries into today's content, and say whether any was absent."""
        # DSH rejects a registry that lists a session in two workspaces, so any one counts.
        present = {(entry.place[:2], entry.key) for entry in self.entries()}
        absent = [entry for entry in removed if (entry.place[:2], entry.key) not in present]
        workspaces = {str(path): place for place, path in self._memberships().items()}
        for entry in absent:
            if self.name != "workspace.json":
                table = self._at(entry.place, dict)
                rows = list(table.items())
                rows.insert(entry.position, (entry.key, entry.value))
                table.clear()
                table.update(rows)
            else:  # a workspace may have been removed and added again, under a new id
                place = workspaces.get(entry.value, entry.place)
                self._at(place, list).insert(entry.position, entry.key)
        return bool(absent)

    def _memberships(self) -> dict[tuple[str, ...], Any]:
        return {
            (*_WORKSPACES, id, "sessionIds"): self._at((*_WORKSPACES, id, "path"), str)
            for id in self._at(_WORKSPACES, dict)
        }

    def _at(self, place: tuple[str, ...], kind: type) -> Any:
        """The value at a place, or an empty one that is part of nothing."""
        value = self._document
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, kind) else kind()


def open_storages(
    folders: Iterable[str], problems: list[Problem], names: Iterable[str] = _VERSIONS
) -> Iterator[Storage]:
    for path in (os.path.join(folder, name) for folder in folders for name in names):
        try:
            yield Storage(path)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError) as error:
            why = reason(error) if isinstance(error, OSError) else Message(Code.NOT_JSON)
            problems.append(Problem(Cause.WARNING, path, Message(Code.STORAGE_UNREADABLE, why=why)))


def read_tags(folders: Iterable[str]) -> SessionTags:
    tags = SessionTags()
    sets = {_ARCHIVED: tags.archived, _PINNED: tags.pinned, _TASKS: tags.scheduled}
    problems: list[Problem] = []
    for storage in open_storages(folders, problems, ("workspace.json", "schedule.json")):
        tags.unreadable += [] if storage.has_tags else [storage.path]
        for entry in storage.entries():
            if entry.place in sets:
                sets[entry.place].add(entry.session)
    tags.unreadable += [problem.path for problem in problems]
    return tags


def list_cache_records(folders: Iterable[str], ids: Container[str] | None = None) -> CacheRecords:
    """The projection cache's files, which hold titles and first prompts, by session id."""
    records: dict[str, list[File]] = {}
    for folder in folders:
        for entry in entries(os.path.join(folder, "session_projcache", "sessions")):
            id, suffix, rest = entry.name.partition(".json")
            is_wanted = suffix and rest[:5] in ("", ".bak.") and (ids is None or id in ids)
            if is_wanted and entry.is_file(follow_symlinks=False):
                with suppress(FileNotFoundError):  # a running DSH replaces them
                    records.setdefault(id, []).append(describe(entry.path))
    return records
