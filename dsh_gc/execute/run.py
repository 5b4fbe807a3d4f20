"""One run, from a plan to its end.

The worst interleaving: we mark, a user pastes an old orphan again, DSH finds the object in place
and logs a reference, and we move the object. Three things stand in its way. The paste changes
the inode, which is checked just before the rename. The second mark sees the reference, and puts
the object back. And if the reference is logged later still, the next run does the same.
What a purge in a running DSH needs on top of that is in `dsh/host/live.py`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Event

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.filesystem import is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import is_disk_full, reason
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.execute import disk
from dsh_gc.execute.additions import add, add_entries
from dsh_gc.execute.in_place import InPlace
from dsh_gc.execute.interrupt import deferred_interrupt
from dsh_gc.execute.moves import (
    ChangeGuard,
    Move,
    count_removal,
    entries_to_go,
    files_to_go,
    move_families,
    move_files,
)
from dsh_gc.execute.restore import put_back, roll_back
from dsh_gc.execute.trash import close_if_empty, erase, expire, open_run, set_state
from dsh_gc.execute.volumes import has_room
from dsh_gc.journal.runs import in_trash
from dsh_gc.model import margins
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.journal import Journal, State, journal_folder
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import Erasure, RunPart
from dsh_gc.model.watcher import Watcher


def carry_out(
    plan: Plan, mark_again: Callable[[], Mark], host: Host, receipt: Receipt, watcher: Watcher
) -> None:
    """The caller holds the lock, and has held it since before the plan's mark."""
    if plan.refusals:
        raise RefusedError(Message("refused", outcome=Message("nothing_removed")), plan.refusals)
    with deferred_interrupt() as stop:
        steps = _Steps(plan, mark_again, host, receipt, watcher, stop)
        steps.free_space()
        if steps.plan.needs_journal and not stop.is_set():
            steps.change()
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
        if plan.expiring or plan.erasing:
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
        stuck |= put_back(plan.rescues, receipt)
        for erasure in plan.erasing:
            if erasure.part.journal.run not in stuck and not self.stop.is_set():
                erase(erasure, receipt)
        for run in plan.expiring:
            if run.journal.run not in stuck:
                expire(run.journal, receipt, self.stop)
        self.guard.accept(siblings)
        runs = {run.journal.run for run in plan.expiring}.difference(receipt.expired_runs)
        if runs or any(not erasure.part.ids.issubset(receipt.erased) for erasure in plan.erasing):
            self.plan = plan.without_released()  # what they wait for is still in the trash

    def change(self) -> None:
        """Under a journal, unless there is no room for one and nothing is to be kept anyway."""
        plan, receipt = self.plan, self.receipt
        removes = not plan.command.only_adds
        survey = plan.mark.survey  # only the trash makes a race with a running DSH harmless
        can_do_without = removes and not plan.keep and not survey.live
        in_place = InPlace(plan, self.mark_again, self.host, receipt, self.guard, self.stop)
        if can_do_without and not has_room(plan):
            in_place.delete()
            return
        folder = journal_folder(survey.settings.home)
        try:
            journal, moves = open_run(plan, receipt)
        except OSError as error:
            if can_do_without and is_disk_full(error):
                in_place.delete()
            elif removes and is_disk_full(error):
                receipt.fail(folder, Message("no_room_for_journal", why=reason(error)))
            else:
                receipt.fail(folder, Message("journal_not_written", why=reason(error)))
        else:
            self._change_under(journal, moves)

    def _change_under(self, journal: Journal, moves: list[Move]) -> None:
        survey, receipt = self.plan.mark.survey, self.receipt
        try:
            self.watcher.reached("journalled")
            add_entries(self.plan.new_entries, self.host, receipt)  # so that no log is without
            add(journal, self.plan.new_files, self.host, receipt, self.stop)
            self._close()
            self._move(moves)
            live_side(self.host).hide(receipt.purged_sessions)
            self.watcher.reached("moved")
            stuck = self._save_what_is_referenced() if self.plan.needs_second_mark else set()
            self.watcher.reached("marked again")
            finished = self._commit(journal)
        except BaseException:
            with suppress(OSError):  # then the journal stays open, and the next run goes on from it
                roll_back(journal, survey.places, self.host, receipt, Watcher())
            raise
        if finished and journal.run not in stuck:
            self._delete_final(finished)
        trashed = in_trash(journal)
        entries = finished.entries if finished and self.plan.keep else ()
        has_edits = entries or (finished and journal.writes_logs)
        receipt.trashed_files = len(trashed)
        receipt.trashed_bytes = sum(item.frees for item in trashed) + sum(e.held for e in entries)
        is_kept = (trashed or has_edits) and not receipt.is_past_undoing
        receipt.keep_until = journal.keep_until if is_kept else None

    def _delete_final(self, journal: Journal) -> None:
        if not self.plan.keep:
            expire(journal, self.receipt, self.stop)
        elif final := self.plan.final:
            items = [item for item in in_trash(journal) if item.origin in final]
            erase(Erasure(RunPart(journal, frozenset()), items), self.receipt)

    def _close(self) -> None:
        """Closing a session writes its last events, and those go with it."""
        sessions = members([purged.conversation for purged in self.plan.purged])
        survey = self.plan.mark.survey
        if sessions and survey.live:
            ids = {session.id for session in sessions}
            were_open = live_side(self.host).close(
                ids, None if survey.settings.keep else survey.live
            )
            journalled = {entry.content for entry in self.plan.entries}
            for entry in self.host.entries(survey.places, ids).entries:
                if entry.content not in journalled:  # such as a task from its last moment
                    raise Error(Message("storage_changed", path=entry.storage))
            self.guard.accept(f for one in sessions if one.id in were_open for f in one.files)
            self.watcher.reached("closed")

    def _move(self, moves: list[Move]) -> None:
        plan = self.plan
        staying = move_families(plan.purged, moves, self.guard, self.host, self.receipt, self.stop)
        going = {removal.path for removal in files_to_go(plan, staying)}
        files = (move for move in moves if move.item.origin in going)
        # A purge stops only between conversations: one that has gone takes its files along.
        move_files(files, self.guard, self.receipt, Event() if plan.purged else self.stop)

    def _save_what_is_referenced(self) -> set[str]:
        """Returns the runs whose trash has something referenced that would not go back."""
        time.sleep(margins.FLUSH_WAIT.total_seconds())
        mark = self.mark_again()
        if refusals := self.plan.objections(mark.refusals):
            raise RefusedError(Message("second_mark_refused"), refusals)
        return put_back(mark.wanted_back, self.receipt)

    def _commit(self, journal: Journal) -> Journal | None:
        """Returns the journal, unless there is nothing to undo after all."""
        removed = entries_to_go(self.plan, self.receipt)
        self.host.remove(removed)
        if journal.writes_logs:
            live_side(self.host).announce(self.plan.mark.survey.places, journal.sessions)
        count_removal(removed, self.receipt, are_kept=True)
        for folder in journal.folder_modes:
            disk.remove_if_empty(folder)
        is_closed = close_if_empty(replace(journal, entries=removed))
        return None if is_closed else set_state(journal, State.FINISHED)
