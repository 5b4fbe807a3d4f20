"""A run's trash, from its journal being written to its last file being deleted."""

import os
import stat
from contextlib import suppress
from dataclasses import replace
from functools import cache
from threading import Event

from dsh_gc.base.filesystem import entries, is_users_own
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import is_disk_full
from dsh_gc.execute import disk
from dsh_gc.execute.additions import require_room
from dsh_gc.execute.moves import Move
from dsh_gc.execute.volumes import Trashes
from dsh_gc.journal.format import encode
from dsh_gc.journal.runs import in_trash, unplugged_trash
from dsh_gc.model.margins import nanoseconds
from dsh_gc.model.runs.journal import VOLUME_TRASH, Journal, Moved, State, home_trash
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import Erasure


def open_run(plan: Plan, receipt: Receipt) -> tuple[Journal, list[Move]]:
    """Write and sync the journal. Nothing has moved yet."""
    survey = plan.mark.survey
    home = survey.settings.home
    disk.make_folder(home_trash(home))
    trashes, is_safe = Trashes(survey.places), cache(_make_private)
    moves: list[Move] = []
    for move in plan.moves:
        if (trash := trashes.of(move)) and is_safe(trash):
            trashed = f"{trash}{os.sep}{receipt.run}{os.sep}{len(moves)}"
            moves.append(Move(move, Moved(move.kind, move.path, trashed, move.frees)))
        else:
            receipt.fail(move.path, Message("no_place_for_trash"))

    modes = {}
    for folder in plan.folders:
        with suppress(OSError):
            modes[folder] = stat.S_IMODE(os.stat(folder).st_mode)
    journal = Journal(
        home=home,
        run=receipt.run,
        state=State.OPEN,
        command=plan.command,
        time=survey.now,
        keep_until=survey.now + nanoseconds(plan.keep),
        ignore_mentions=survey.settings.ignore_mentions,
        moves=[item for _, item in moves],
        creations=[new.creation for new in plan.new_files],
        appends=plan.appends,
        folder_modes=modes,
        entries=plan.entries,
        conversations=plan.conversations,
        entries_for=plan.entries_for,
        takes_files=plan.takes_files,
    )
    require_room(journal)
    write_journal(journal)
    for folder in journal.folders:
        try:
            disk.make_folder(folder)
        except OSError as error:
            if is_disk_full(error):
                close_if_empty(replace(journal, entries=(), appends=(), conversations=()))
                raise
            for item in (item for _, item in moves if parent(item.trashed) == folder):
                receipt.fail(item.origin, error)
            moves = [one for one in moves if parent(one.item.trashed) != folder]
    return journal, moves


def _make_private(trash: str) -> bool:
    """In a shared folder, another user could have put something in the trash's place."""
    if not os.path.basename(trash).startswith(VOLUME_TRASH + "-"):
        return True
    disk.make_folder(trash)
    return is_users_own(trash) and not os.path.islink(trash)


def write_journal(journal: Journal) -> None:
    disk.make_folder(os.path.dirname(journal.path))
    disk.write_atomically(journal.path, [encode(journal)])


def set_state(journal: Journal, state: State) -> Journal:
    changed = replace(journal, state=state)
    if state != journal.state:
        disk.rename(journal.path, changed.path)
        disk.sync_folder(os.path.dirname(changed.path))
    return changed


def is_within_reach(journal: Journal, receipt: Receipt) -> bool:
    """An absent trash must not be taken for an empty one, or its journal would be dropped."""
    if trash := unplugged_trash(journal):
        receipt.fail(trash, Message("trash_unplugged", run=journal.run))
    return not trash


def close_if_empty(journal: Journal) -> bool:
    """Drop the journal of a run that has nothing left to undo."""
    if (journal.has_edits and journal.state != State.EXPIRING) or in_trash(journal):
        return False
    for folder in journal.folders:
        disk.sync_folder(folder)
        disk.remove_if_empty(folder)
        if os.path.basename(trash := os.path.dirname(folder)).startswith(VOLUME_TRASH):
            disk.remove_if_empty(trash)
    disk.delete_file(journal.path)
    return True


def expire(journal: Journal, receipt: Receipt, stop: Event) -> None:
    """Delete a run's trash for good."""
    try:
        if stop.is_set() or not is_within_reach(journal, receipt):
            return
        journal = set_state(journal, State.EXPIRING)
        receipt.is_past_undoing |= journal.run == receipt.run
        ours = {item.trashed for item in journal.moves}
        receipt.gone.update(item.origin for item in journal.moves)
        for entry in (entry for folder in journal.folders for entry in entries(folder)):
            if stop.is_set():
                return
            try:
                if entry.path in ours:
                    disk.delete_entry(entry, receipt.count_deletion)
            except OSError as error:
                receipt.fail(entry.path, error)
        if close_if_empty(journal):
            receipt.expired_runs.append(journal.run)
            receipt.freed_bytes += sum(entry.held for entry in journal.entries)
    except OSError as error:
        receipt.fail(journal.path, error)


def erase(erasure: Erasure, receipt: Receipt) -> None:
    """Delete some of a run's conversations for good.

    This must work on a full disk, so no write has to succeed before the end. Sessions go before
    their files, and so an undo after a kill brings back none that lacks any.
    """
    journal, ids = erasure.part
    path = journal.path
    try:
        if not is_within_reach(journal, receipt):
            return
        with suppress(OSError):  # in format 1, only the logs that are to go say whose an item is
            write_journal(journal)
        present = {entry.path: entry for folder in journal.folders for entry in entries(folder)}
        receipt.gone.update(item.origin for item in erasure.items)
        for path in (item.trashed for item in erasure.items if item.trashed in present):
            disk.delete_entry(present[path], receipt.count_deletion)
        path = journal.path
        rewrite_journal(journal.without(ids, erasure.items))
        receipt.erased += sorted(ids)
    except OSError as error:
        receipt.fail(path, error)


def rewrite_journal(journal: Journal) -> None:
    if not close_if_empty(journal):
        write_journal(journal)
