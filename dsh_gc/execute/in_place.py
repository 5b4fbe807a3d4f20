"""Deleting for good with no journal and no trash, for a disk that has room for neither.

Nothing can be put back, so the order alone makes a kill harmless:

1. Subagents go before their parents, so the same command still selects what is left of a conversation.
   A session's newest log goes last, so DSH never falls back on an older one.
2. DSH's storages are edited next. It tolerates the entries of a session that is gone.
3. The home is marked again. Only then go the files that nothing needs, links before objects.
   If they are left, they are orphans for a sweep: with `--all-temp`, those in the temp folder.
4. An edit that step 2 had no room for is made now.
"""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from threading import Event

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.filesystem import entries
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, is_disk_full, reason
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.names import generation
from dsh_gc.execute import disk
from dsh_gc.execute.moves import ChangeGuard, count_removal, entries_to_go, files_to_go
from dsh_gc.model import margins
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import RUNTIME, TEMP_FOLDER, Session, Stored
from dsh_gc.model.runs.plan import Plan, Purged, Removal
from dsh_gc.model.runs.receipt import Receipt


@dataclass
class InPlace:
    plan: Plan
    mark_again: Callable[[], Mark]
    host: Host
    receipt: Receipt
    guard: ChangeGuard
    stop: Event

    def delete(self) -> None:
        receipt, failures = self.receipt, {}
        receipt.gone.update(move.path for move in self.plan.moves)
        staying = [purged for purged in self.plan.purged if not self._delete_family(purged)]
        waiting = entries_to_go(self.plan, receipt)
        if self.plan.purged:
            failures = self._edit_storages(waiting)
            waiting = [entry for entry in waiting if entry.storage in failures]
        try:
            self._delete_files(files_to_go(self.plan, staying))
            failures = self._edit_storages(waiting)
        except Error as error:  # DSH may have started
            if not receipt.purged_sessions:
                raise
            receipt.fail(self.plan.mark.survey.settings.home, error.message)
        for path, why in failures.items():
            receipt.fail(path, Message("entries_left", why=why))

    def _delete_family(self, purged: Purged) -> bool:
        sessions = purged.conversation.sessions
        path = sessions[0].path
        if self.stop.is_set():
            return False
        try:
            if not all(self.guard.allows(f, follow=True) for one in sessions for f in one.files):
                raise ObstacleError(Message("session_changed"))
            for session in reversed(sessions):
                path = session.path
                self._delete_session(session)
                self.receipt.purged_sessions.append(session.id)
        except OSError as error:
            self.receipt.fail(path, error)
            return False
        for record in sorted(purged.records):
            self._delete(record)
        return True

    def _delete_session(self, session: Session) -> None:
        with ExitStack() as lease:
            try:
                lease.enter_context(self.host.lease(session.path))
            except OSError as error:
                if not is_disk_full(error):  # then DSH could not make the lock either
                    raise
            for entry in sorted(entries(session.path), key=lambda one: _rank(one.name)):
                disk.delete_entry(entry, self.receipt.count_deletion)
        disk.remove_if_empty(session.path)

    def _delete_files(self, removals: Iterable[Removal]) -> None:
        time.sleep(margins.FLUSH_WAIT.total_seconds())
        mark = self.mark_again()
        if refusals := self.plan.objections(mark.refusals):
            raise RefusedError(Message("files_left_unsure"), refusals)
        needed = {node.file.path for node in mark.live if isinstance(node, Stored)}
        for removal in removals:
            if self.stop.is_set() and not self.plan.purged:
                return
            if removal.path not in needed and self.guard.allows(removal.files[0]):
                self._delete(removal.path, is_folder=removal.kind in (RUNTIME, TEMP_FOLDER))
            elif removal.path not in needed and os.path.lexists(removal.path):
                self.receipt.fail(removal.path, Message("file_changed"))
        for folder in self.plan.folders:
            disk.remove_if_empty(folder)

    def _delete(self, path: str, is_folder: bool = False) -> None:
        try:
            if is_folder:
                disk.delete_folder(path, self.receipt.count_deletion)
            else:
                self.receipt.count_deletion(disk.delete_file(path))
        except OSError as error:
            self.receipt.fail(path, error)

    def _edit_storages(self, removed: list[StorageEntry]) -> dict[str, Message]:
        """One at a time, so that the room that one lacks does not stop the next."""
        failures = {}
        for path in sorted({entry.storage for entry in removed}):
            part = [entry for entry in removed if entry.storage == path]
            try:
                self.host.remove(part)
                count_removal(part, self.receipt, are_kept=False)
            except OSError as error:
                failures[path] = reason(error)
            except Error as error:
                failures[path] = error.message
        return failures


def _rank(name: str) -> tuple[bool, int]:
    """Other files, then the logs from the oldest, and the lock that guards them."""
    version = generation(name)
    return name == LOCK_NAME, -1 if version is None else version
