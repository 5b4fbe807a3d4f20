"""One run, from a plan to its end.

The worst interleaving: we mark, a user pastes an old orphan again, DSH finds the object in place
and logs a reference, and we move the object. Three things stand in its way. The paste changes
the inode, which is checked just before the rename. The second mark sees the reference, and puts
the object back. And if the reference is logged later still, the next run does the same.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from dsh_gc.applying import disk
from dsh_gc.applying.additions import add
from dsh_gc.applying.interrupt import deferred_interrupt
from dsh_gc.applying.moves import ChangeGuard, Move, move_families, move_files
from dsh_gc.applying.restore import put_back, roll_back
from dsh_gc.applying.trash import close_if_empty, expire, open_run, set_state
from dsh_gc.base.codes import Code
from dsh_gc.base.errors import RefusedError
from dsh_gc.base.filesystem import is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.host import Host
from dsh_gc.model import margins
from dsh_gc.model.journal import Journal, State, journal_folder
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Session
from dsh_gc.model.plan import CACHE_RECORD, WRITTEN_FILE, Plan
from dsh_gc.model.receipt import Receipt
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.journals import in_trash


def carry_out(
    plan: Plan, mark_again: Callable[[], Mark], host: Host, receipt: Receipt, watcher: Watcher
) -> None:
    """The caller holds the lock, and has held it since before the plan's mark."""
    if plan.refusals:
        raise RefusedError(
            Message(Code.REFUSED, outcome=Message(Code.NOTHING_REMOVED)), plan.refusals
        )
    with deferred_interrupt() as stop:
        steps = _Steps(plan, mark_again, host, receipt, watcher, stop)
        steps.free_space()
        if plan.needs_journal and not stop.is_set():
            steps.change_under_journal()
        receipt.interrupted = stop.is_set()


@dataclass
class _Steps:
    plan: Plan
    mark_again: Callable[[], Mark]
    host: Host
    receipt: Receipt
    watcher: Watcher
    stop: Event
    guard: ChangeGuard = field(default_factory=ChangeGuard)

    def free_space(self) -> None:
        """Delete what needs no journal. This comes first, so that it works on a full disk."""
        plan, receipt = self.plan, self.receipt
        leaving = {file.identity for removal in plan.deletions for file in removal.files}
        if plan.expiring:
            leaving |= {node.file.identity for node in plan.mark.survey.trash.stored}
        linked = (file for move in plan.moves for file in move.files if file.links > 1)
        siblings = [file for file in linked if file.identity in leaving and is_unchanged(file)]

        deleting = ChangeGuard()
        for removal in plan.deletions:
            try:
                if not self.stop.is_set() and deleting.allows(removal.files[0]):
                    receipt.count_deletion(disk.delete_file(removal.path))
            except OSError as error:
                receipt.fail(removal.path, error)
        stuck = {trashed.journal.run for trashed in plan.mark.wanted_back}
        for run in plan.expiring:
            if run.journal.run not in stuck:
                expire(run.journal, receipt, self.stop)
        self.guard.accept(siblings)

    def change_under_journal(self) -> None:
        survey, receipt = self.plan.mark.survey, self.receipt
        try:
            journal, moves = open_run(self.plan, receipt)
        except OSError as error:
            folder = journal_folder(survey.settings.home)
            receipt.fail(folder, Message(Code.JOURNAL_NOT_WRITTEN, why=reason(error)))
            return
        try:
            self.watcher.reached("journalled")
            add(journal, self.plan.new_files, self.host, receipt, self.stop)
            self._move(moves)
            self.watcher.reached("moved")
            stuck = self._save_what_is_referenced() if self.plan.moves else set()
            self.watcher.reached("marked again")
            finished = self._commit(journal)
        except BaseException:
            with suppress(OSError):  # then the journal stays open, and the next run goes on from it
                roll_back(journal, survey.places, self.host, receipt, Watcher())
            raise
        if finished and not survey.settings.keep and journal.run not in stuck:
            expire(finished, receipt, self.stop)
        trashed = in_trash(journal)
        receipt.trashed_files = len(trashed)
        receipt.trashed_bytes = sum(item.frees for item in trashed)
        receipt.keep_until = journal.keep_until if trashed else None

    def _move(self, moves: list[Move]) -> None:
        plan = self.plan
        staying = move_families(plan.purged, moves, self.guard, self.host, self.receipt, self.stop)
        needed = {path for purged in staying for path in purged.needs}
        passed_over = {Session.kind, CACHE_RECORD}
        if staying:  # a call of theirs that has no result may have had a hand in any written file
            passed_over.add(WRITTEN_FILE)
        files = (m for m in moves if m.item.kind not in passed_over and m.item.origin not in needed)
        # A purge stops only between families: one that has gone takes its files along.
        move_files(files, self.guard, self.receipt, Event() if plan.purged else self.stop)

    def _save_what_is_referenced(self) -> set[str]:
        """Returns the runs whose trash has something referenced that would not go back."""
        time.sleep(margins.SETTLE.total_seconds())
        mark = self.mark_again()
        if mark.refusals:
            raise RefusedError(Message(Code.SECOND_MARK_REFUSED), mark.refusals)
        return put_back(mark.wanted_back, self.receipt)

    def _commit(self, journal: Journal) -> Journal | None:
        """Returns the journal, unless there is nothing to undo after all."""
        gone = set(self.receipt.purged_sessions)
        self.host.remove([entry for entry in journal.entries if entry.session in gone])
        for folder in journal.folder_modes:
            disk.remove_if_empty(folder)
        return None if close_if_empty(journal) else set_state(journal, State.FINISHED)
