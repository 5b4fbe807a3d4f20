"""Taking a plan's files and entries out of their places."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from threading import Event
from typing import NamedTuple

from dsh_gc.base.files import File, Identity
from dsh_gc.base.filesystem import describe, is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.execute import disk
from dsh_gc.execute.sessions import leased
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.journal import Moved
from dsh_gc.model.runs.plan import WRITTEN_FILE, Plan, Purged, Removal
from dsh_gc.model.runs.receipt import Receipt


class Move(NamedTuple):
    removal: Removal
    item: Moved


class ChangeGuard:
    """Knows whether a file is still as it was marked. An upload of the same bytes changes it."""

    def __init__(self) -> None:
        self._checked: dict[Identity, bool] = {}
        self._touched_by_us: dict[str, File] = {}

    def allows(self, file: File, *, follow: bool = False) -> bool:
        """Each inode is checked once, since removing its first link changes the others."""
        if file.links <= 1:
            return is_unchanged(self._touched_by_us.get(file.path, file), follow=follow)
        if file.identity not in self._checked:
            expected = self._touched_by_us.get(file.path, file)
            self._checked[file.identity] = is_unchanged(expected, follow=follow)
        return self._checked[file.identity]

    def accept(self, files: Iterable[File]) -> None:
        """Take these as they are now: it is we who have just changed them."""
        for file in files:
            if os.path.lexists(file.path):
                self._touched_by_us[file.path] = describe(file.path)


def move_files(moves: Iterable[Move], guard: ChangeGuard, receipt: Receipt, stop: Event) -> None:
    for removal, item in moves:
        if stop.is_set():
            return
        try:
            if guard.allows(removal.files[0]):
                disk.rename(item.origin, item.trashed)
            elif os.path.lexists(item.origin):
                receipt.fail(item.origin, Message("file_changed"))
        except OSError as error:
            receipt.fail(item.origin, error)


def move_families(
    conversations: Sequence[Purged],
    moves: Iterable[Move],
    guard: ChangeGuard,
    host: Host,
    receipt: Receipt,
    stop: Event,
) -> list[Purged]:
    """Move each conversation whole or not at all. Returns those that stay."""
    items = {item.origin: item for _, item in moves}
    staying = []
    for purged in conversations:
        moved: list[Moved] = []
        sessions = {session.path: session for session in purged.conversation.sessions}
        try:
            for path in (*sessions, *sorted(purged.records)):
                if stop.is_set():
                    raise InterruptedError
                if path not in items:
                    raise ObstacleError(Message("no_trash_for_session"))
                if path in sessions:
                    _move_session(sessions[path], items[path], guard, host)
                else:
                    disk.rename(path, items[path].trashed)
                moved.append(items[path])
        except OSError as error:
            for item in moved:
                disk.rename(item.trashed, item.origin)
            if not stop.is_set():
                receipt.fail(path, Message("family_stays", why=reason(error)))
            staying.append(purged)
        else:
            receipt.purged_sessions += sorted(purged.conversation.ids)
    return staying


def _move_session(session: Session, item: Moved, guard: ChangeGuard, host: Host) -> None:
    """The lease is given up after the rename, so a conversation of thousands needs one descriptor."""
    had_lock = os.path.lexists(os.path.join(session.path, LOCK_NAME))
    with leased(host, session.path):
        if not all(guard.allows(file, follow=True) for file in session.files):
            raise ObstacleError(Message("session_changed"))
        disk.rename(item.origin, item.trashed)
    if not had_lock and os.path.lexists(lock := os.path.join(item.trashed, LOCK_NAME)):
        with suppress(OSError):
            disk.delete_file(lock)  # taking the lease made it


def files_to_go(plan: Plan, staying: Sequence[Purged]) -> list[Removal]:
    """All that does not go with a conversation, and that no conversation needs which could not go."""
    spared = {path for purged in plan.purged for path in purged.records}
    spared.update(*(purged.needs for purged in staying))
    # A call of theirs that has no result may have had a hand in any written file.
    passed_over = (Session.kind, WRITTEN_FILE) if staying else (Session.kind,)
    return [one for one in plan.moves if one.kind not in passed_over and one.path not in spared]


def entries_to_go(plan: Plan, receipt: Receipt) -> list[StorageEntry]:
    gone = set(receipt.purged_sessions)
    return [entry for entry in plan.entries if entry.session in gone or not plan.purged]


def count_removal(entries: Sequence[StorageEntry], receipt: Receipt, *, are_kept: bool) -> None:
    receipt.removed_entries += len(entries)
    receipt.freed_bytes += sum(one.size - (one.held if are_kept else 0) for one in entries)
