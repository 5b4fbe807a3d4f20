"""The host that is nothing but its files: a DSH that is stopped, or is to be left alone."""

import os
from collections.abc import Container, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from dsh_gc.base.errors import Error
from dsh_gc.base.filesystem import describe
from dsh_gc.base.messages import Message
from dsh_gc.dsh.host import Host, leases
from dsh_gc.dsh.host.running import find_activity, find_running
from dsh_gc.dsh.storages.entries import storage_folders
from dsh_gc.dsh.storages.files import (
    LEGACY_CACHE,
    UNIT_VERSIONS,
    Storage,
    cached_title,
    empty_storage,
    is_legacy_cache,
    list_cache_records,
    open_storage,
    read_entries,
    record_places,
    storage_files,
)
from dsh_gc.dsh.storages.legacy_cache import LegacyCache
from dsh_gc.dsh.storages.tags import read_tags
from dsh_gc.model.home.host import (
    Activity,
    CacheRecords,
    Membership,
    Running,
    SessionEntries,
    SessionTags,
    StorageEntry,
    by_storage,
)
from dsh_gc.model.home.places import Places


class Writer(Protocol):
    """How a storage's file is changed. Every write to a home is made in `execute`."""

    def write_atomically(self, path: str, chunks: Iterable[bytes]) -> None: ...

    def discard_staged(self, folder: str) -> object: ...

    def make_folder(self, path: str) -> None: ...


class StoppedHost(Host):
    """A running DSH would overwrite these edits, so callers ask `running` first."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def running(self, places: Places) -> Running | None:
        return find_running(places)

    def activity(self, pids: Iterable[int]) -> Activity:
        return find_activity(pids)

    def tags(self, places: Places) -> SessionTags:
        return read_tags(places)

    def cache_records(self, places: Places, ids: Container[str] | None = None) -> CacheRecords:
        return list_cache_records(places.storages, ids)

    def record_places(self, places: Places, id: str) -> list[str]:
        return record_places(storage_folders(places, "workspace"), id)

    def title(self, places: Places, id: str) -> str | None:
        return cached_title(self.cache_records(places, {id}).get(id, ()))

    def entries(self, places: Places, ids: Container[str]) -> SessionEntries:
        return read_entries(storage_files(places.storages, (*UNIT_VERSIONS, LEGACY_CACHE)), ids)

    def cache_entries(self, places: Places, ids: Container[str], before: float) -> SessionEntries:
        paths = filter(os.path.exists, storage_files(places.storages, [LEGACY_CACHE]))
        return read_entries(
            (one for one in paths if describe(one, follow=True).touched < before), ids
        )

    def lease(self, folder: str) -> AbstractContextManager[None]:
        return leases.lease(folder)

    def remove(self, entries: Sequence[StorageEntry], leaving: Iterable[str]) -> None:
        sessions = {entry.session for entry in entries}.union(leaving)
        for path, expected in by_storage(entries):
            if storage := require_unchanged(path, expected, sessions):
                storage.remove(sessions)
                self._writer.write_atomically(path, storage.chunks())

    def amend(self, before: Sequence[StorageEntry], after: Sequence[StorageEntry]) -> None:
        path, sessions = before[0].storage, {entry.session for entry in before}
        self._writer.discard_staged(os.path.dirname(path))
        if storage := require_unchanged(path, before, sessions):
            storage.remove(sessions)
            storage.restore(after)
            self._writer.write_atomically(path, storage.chunks())

    def add(self, entries: Sequence[StorageEntry]) -> dict[str, Message | OSError]:
        for path in {one.storage for one in entries}:
            if not os.path.lexists(path):
                self._writer.make_folder(os.path.dirname(path))
                self._writer.write_atomically(path, [empty_storage(path)])
        return self.restore(entries)

    def restore(self, entries: Sequence[StorageEntry]) -> dict[str, Message | OSError]:
        failures: dict[str, Message | OSError] = {}
        for path, removed in by_storage(entries):
            try:
                self._writer.discard_staged(os.path.dirname(path))
                storage = open_storage(path)
                if not storage.is_known:
                    failures[path] = Message("storage_now_unknown")
                elif storage.restore(removed):
                    self._writer.write_atomically(path, storage.chunks())
            except FileNotFoundError:
                if not is_legacy_cache(path):  # which nobody misses
                    failures[path] = Message("storage_now_absent")
            except ValueError:
                failures[path] = Message("storage_now_invalid")
            except OSError as error:
                failures[path] = error
        return failures

    def regroup(self, edit: Membership) -> Message | None:
        """Where there is no registry yet, DSH makes one from the sessions' headers."""
        try:
            self._writer.discard_staged(os.path.dirname(edit.storage))
            if not (storage := Storage(edit.storage)).is_known:
                return Message("storage_now_unknown")
            if storage.regroup(edit):
                self._writer.write_atomically(edit.storage, storage.chunks())
        except FileNotFoundError:
            pass
        except ValueError:
            return Message("storage_now_invalid")
        return None


def require_unchanged(
    path: str, expected: Sequence[StorageEntry], sessions: Container[str]
) -> Storage | LegacyCache | None:
    """Only what is in the journal could ever be put back. Returns the storage, if it has any."""
    try:
        storage = open_storage(path)
    except ValueError:
        raise Error(Message("storage_changed", path=path)) from None
    present = {entry.content for entry in storage.entries(sessions)}
    if not present.issubset(entry.content for entry in expected):
        raise Error(Message("storage_changed", path=path))
    return storage if present else None
