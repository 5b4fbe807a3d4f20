"""One run, from a plan to its end.

The worst interleaving: we mark, a user pastes an old orphan again, DSH finds the object in place
and logs a reference, and we move the object. Three things stand in its way. The paste changes
the inode, which is checked just before the rename. The second mark sees the reference, and puts
the object back. And if the reference is logged later still, the next run does the same.
What a purge in a running DSH needs on top of that is in `dsh/host/live.py`.
"""

import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.filesystem import is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import is_disk_full, reason
from dsh_gc.dsh.host import live_side
from dsh_gc.execute import disk
from dsh_gc.execute.backwards import revert
from dsh_gc.execute.forwards import take
from dsh_gc.execute.interrupt import deferred_interrupt
from dsh_gc.execute.journals import close_if_empty, open_journal, set_state, with_places_in_trash
from dsh_gc.execute.site import Site
from dsh_gc.execute.steps import handler_of
from dsh_gc.execute.volumes import has_room
from dsh_gc.journal.runs import in_trash
from dsh_gc.model import margins
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Stored
from dsh_gc.model.runs.journal import Journal, State, journal_folder
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Change, Delete, Move, Stage
from dsh_gc.model.runs.trash_steps import Erase, Expire, PutBack
from dsh_gc.model.watcher import Watcher

MarkAgain = Callable[[], Mark]


def carry_out(
    plan: Plan, site: Site, mark_again: MarkAgain, without_trash: Callable[[Plan], Plan | None]
) -> None:
    """The caller holds the lock, and has held it since before the plan's mark.

    `without_trash` gives the plan for a disk that has no room for a journal, if there is one.
    """
    if plan.refusals:
        raise RefusedError(Message("refused", outcome=Message("nothing_removed")), plan.refusals)
    with deferred_interrupt() as site.stop, closing(site.reader):
        try:
            plan = _clear(plan, site)
            if plan.needs_journal and not site.stop.is_set():
                _change(plan, site, mark_again, without_trash)
        finally:
            site.receipt.interrupted = site.stop.is_set()


def _clear(plan: Plan, site: Site) -> Plan:
    """Take the steps that need no journal, and return what is left to do."""
    trash, emptying = plan.mark.survey.trash, [*plan.of(Expire), *plan.of(Erase)]
    # Deleting one name of a file changes its other names, and some of those are to be moved.
    leaving = {file.identity for step in plan.of(Delete) for file in step.files}
    leaving.update(node.file.identity for node in (trash.stored if emptying else ()))
    linked = (file for move in plan.of(Move) for file in move.files if file.links > 1)
    siblings = [file for file in linked if file.identity in leaving and is_unchanged(file)]

    site.stuck_runs.update(one.journal.run for one in plan.mark.wanted_back)
    take(plan.at(Stage.CLEAR), site)
    site.guard.accept(siblings)

    steps = [step for step in plan.steps if step.stage is not Stage.CLEAR]
    erased = sum(isinstance(step, Erase) for step in site.receipt.done)
    expired = sum(step.journal.run in site.receipt.expired_runs for step in plan.of(Expire))
    if erased + expired < len(emptying):  # then they still have to wait
        steps = [step for step in steps if not (isinstance(step, Move) and step.is_released)]
    return replace(plan, steps=[*plan.at(Stage.CLEAR), *steps])


def _change(
    plan: Plan, site: Site, mark_again: MarkAgain, without_trash: Callable[[Plan], Plan | None]
) -> None:
    is_full = not has_room(plan)
    if is_full and (other := without_trash(plan)):
        return _without_journal(other, site, mark_again)
    try:
        plan = with_places_in_trash(plan, site.receipt.run)
        for step in plan.of(Change):  # a revert must find nothing listed that was there before
            if step.writes_log:
                handler_of(step, site).check()
        journal = open_journal(plan, site)
    except OSError as error:
        if is_disk_full(error) and (other := without_trash(plan)):
            return _without_journal(other, site, mark_again)
        why = Message("journal_not_written", why=reason(error))
        if is_disk_full(error) and (plan.of(Move) or plan.entries):
            why = Message("no_room_for_journal", why=reason(error))
        return site.receipt.fail(journal_folder(site.places.home), why)
    return _under_journal(plan, journal, site, mark_again)


def _under_journal(plan: Plan, journal: Journal, site: Site, mark_again: MarkAgain) -> None:
    """Until the journal is renamed, any error or kill has all of this reverted."""
    site.journal = journal
    try:
        site.watcher.reached("journalled")
        take(plan.at(Stage.CHANGE), site)
        live_side(site.host).hide(site.receipt.purged_sessions)
        site.watcher.reached("moved")
        if plan.marks_again and plan.of(Move):
            mark = _second_mark(plan, mark_again, Message("second_mark_refused"))
            take([PutBack(*wanted) for wanted in mark.wanted_back], site)
        site.watcher.reached("marked again")
        take(plan.at(Stage.COMMIT), site)
        finished = _finish(journal, site)
    except BaseException:
        with suppress(OSError):  # then the journal stays open, and the next run goes on from it
            revert(journal, replace(site, watcher=Watcher()))
        raise
    if finished and not plan.keep:
        take([Expire(finished)], site)
    elif finished and (final := list(filter(plan.is_final, in_trash(finished)))):
        take([Erase(finished, frozenset(), final)], site)
    _count_trash(plan, journal, bool(finished), site.receipt)


def _second_mark(plan: Plan, mark_again: MarkAgain, refusal: Message) -> Mark:
    """It must see every reference that DSH had made by the time of our last rename.

    A DSH that cannot be asked writes those to its logs within `FLUSH_WAIT`, so we wait. The
    plugin's DSH is asked. The mark begins after that rename, and with a `flush`: the plugin lets
    every save under way finish, lists what is stored and not logged, and only then writes out every
    log. A reference is thus in that list or in a log, and waiting could add only later ones. For
    those, DSH finds no object and stores a new one.

    That says nothing of another DSH. If one has started, we do wait. One that we cannot see, as in
    a container, gets its file back from the trash by the next run. So we also wait unless all that
    was moved stays in the trash.
    """
    stays_in_trash = plan.keep and not any(map(plan.is_final, plan.of(Move)))
    mark = mark_again() if stays_in_trash and plan.mark.survey.tells_all else None
    if not (mark and mark.survey.tells_all):
        time.sleep(margins.FLUSH_WAIT.total_seconds())
        mark = mark_again()
    if refusals := plan.objections(mark.refusals):
        raise RefusedError(refusal, refusals)
    return mark


def _finish(journal: Journal, site: Site) -> Journal | None:
    """Returns the journal, unless there is nothing to undo after all."""
    if journal.writes_sessions:
        live_side(site.host).announce(site.places, journal.sessions)
    site.receipt.freed_bytes += sum(one.size - one.held for one in site.receipt.removed_entries)
    for folder in journal.folder_modes:
        disk.remove_if_empty(folder)
    stayed = {one.id for one in journal.conversations if one.sessions & site.staying_sessions}
    return None if close_if_empty(journal.without(stayed)) else set_state(journal, State.KEPT)


def _count_trash(plan: Plan, journal: Journal, is_finished: bool, receipt: Receipt) -> None:
    trashed = in_trash(journal)
    entries = journal.entries if is_finished and plan.keep else []
    receipt.trashed_files = len(trashed)
    receipt.trashed_bytes = sum(item.frees for item in trashed) + sum(one.held for one in entries)
    is_kept = os.path.lexists(replace(journal, state=State.KEPT).path)
    if is_kept and (trashed or entries or journal.logs):
        receipt.keep_until = journal.keep_until


def _without_journal(plan: Plan, site: Site, mark_again: MarkAgain) -> None:
    """Nothing can be reverted, so only the order of the steps makes a kill harmless."""
    receipt = site.receipt
    take(plan.at(Stage.CHANGE), site)
    try:
        mark = _second_mark(plan, mark_again, Message("files_left_unsure"))
        site.staying_paths.update(node.file.path for node in mark.live if isinstance(node, Stored))
        take(plan.at(Stage.COMMIT), site)
        for folder in plan.folders:
            disk.remove_if_empty(folder)
        again, site.to_retry = site.to_retry, []  # now that there is room
        take((step for step, _ in again), site)
    except Error as error:  # DSH may have started
        if not receipt.purged_sessions:
            raise
        receipt.fail(site.places.home, error.message)
    receipt.freed_bytes += sum(entry.size for entry in receipt.removed_entries)
    for step, why in site.to_retry:
        receipt.fail(step.path, Message("entries_left", why=why))
