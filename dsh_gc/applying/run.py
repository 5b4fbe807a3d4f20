"""One run, from a plan to its end.

The worst interleaving: we mark, a user pastes an old orphan again, DSH finds the object in place
and logs a reference, and we move the object. Three things stand in its way. The paste changes
the inode, which is checked just before the rename. The second mark sees the reference, and puts
the object back. And if the reference is logged later still, the next run does the same.
"""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from threading import Event

from dsh_gc import margins
from dsh_gc.applying import disk
from dsh_gc.applying.interrupt import deferred_interrupt
from dsh_gc.applying.moves import ChangeGuard, Move, move_families, move_files
from dsh_gc.applying.receipt import Receipt
from dsh_gc.applying.restore import put_back, undo_run
from dsh_gc.applying.trash import close_if_empty, expire, open_run, set_state
from dsh_gc.dsh.storages import Storage
from dsh_gc.errors import Error, reason
from dsh_gc.files import is_unchanged
from dsh_gc.journal import Journal, State, journal_folder
from dsh_gc.nodes import Session
from dsh_gc.planning.plan import CACHE_RECORD, WRITTEN_FILE, Plan
from dsh_gc.scan.trash import Trashed
from dsh_gc.watcher import Watcher

# Marks again and says what is wanted back. It raises if that mark is not to be trusted.
SecondMark = Callable[[], Sequence[Trashed]]


def carry_out(
    plan: Plan, second_mark: SecondMark, stuck: Collection[str], receipt: Receipt, watcher: Watcher
) -> None:
    """`stuck` names the runs whose trash holds something referenced that would not go back."""
    guard = ChangeGuard()
    with deferred_interrupt() as stop:
        _free_space(plan, stuck, guard, receipt, stop)
        if plan.moves and not stop.is_set():
            _fill_trash(plan, second_mark, guard, receipt, watcher, stop)
        receipt.interrupted = stop.is_set()


def _fill_trash(
    plan: Plan,
    second_mark: SecondMark,
    guard: ChangeGuard,
    receipt: Receipt,
    watcher: Watcher,
    stop: Event,
) -> None:
    survey = plan.mark.survey
    try:
        journal, moves = open_run(plan, receipt)
    except OSError as error:
        folder = journal_folder(survey.settings.home)
        receipt.fail(folder, f"{reason(error)}; without a journal, nothing was moved")
        return
    try:
        watcher.reached("journalled")
        _move(plan, moves, guard, receipt, stop)
        watcher.reached("moved")
        time.sleep(margins.SETTLE.total_seconds())
        stuck = put_back(second_mark(), receipt)
        watcher.reached("marked again")
        finished = _commit(journal, receipt)
    except BaseException:
        with suppress(OSError):  # then the journal stays open, and the next run goes on from it
            undo_run(journal, survey.places, receipt)
        raise
    if finished and not survey.settings.keep and journal.run not in stuck:
        expire(finished, receipt, stop)
    held = journal.held()
    receipt.trashed_files = len(held)
    receipt.trashed_bytes = sum(item.frees for item in held)
    receipt.keep_until = journal.keep_until if held else None


def _free_space(
    plan: Plan, stuck: Collection[str], guard: ChangeGuard, receipt: Receipt, stop: Event
) -> None:
    """Delete what needs no journal. This comes first, so that it works on a full disk."""
    leaving = {file.identity for removal in plan.deletions for file in removal.files}
    if plan.expiring:
        leaving |= {node.file.identity for node in plan.mark.survey.trash.stored}
    linked = (file for move in plan.moves for file in move.files if file.links > 1)
    siblings = [file for file in linked if file.identity in leaving and is_unchanged(file)]

    deleting = ChangeGuard()
    for removal in plan.deletions:
        try:
            if not stop.is_set() and deleting.allows(removal.files[0]):
                receipt.count_deletion(disk.delete_file(removal.path))
        except OSError as error:
            receipt.fail(removal.path, error)
    for journal in plan.expiring:
        if journal.run not in stuck:
            expire(journal, receipt, stop)
    guard.accept(siblings)


def _move(plan: Plan, moves: list[Move], guard: ChangeGuard, receipt: Receipt, stop: Event) -> None:
    staying = move_families(plan.purged, moves, guard, receipt, stop)
    needed = {path for purged in staying for path in purged.needs}
    # Any of the families may have had a hand in a written file, so all of them must have gone.
    passed_over = {Session.kind, CACHE_RECORD, *([WRITTEN_FILE] if staying else [])}
    files = (
        move for move in moves if move[0].kind not in passed_over and move[0].path not in needed
    )
    # A purge stops only between families: one that has gone takes its files along.
    move_files(files, guard, receipt, Event() if plan.purged else stop)


def _commit(journal: Journal, receipt: Receipt) -> Journal | None:
    """Returns the journal, unless nothing is in the trash after all."""
    gone = set(receipt.purged_sessions)
    for path in sorted({entry.storage for entry in journal.entries}):
        try:
            storage = Storage(path)
        except ValueError:
            raise Error(f"{path} changed during the purge. Try again.") from None
        if storage.remove(gone):
            disk.write_atomically(path, storage.encode())
    for folder in journal.folder_modes:
        disk.remove_if_empty(folder)
    return None if close_if_empty(journal) else set_state(journal, State.FINISHED)
