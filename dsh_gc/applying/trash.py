"""A run's trash, from its journal being written to its last file being deleted."""

import os
import stat
from contextlib import suppress
from dataclasses import replace
from threading import Event

from dsh_gc.applying import disk
from dsh_gc.applying.additions import require_room
from dsh_gc.applying.moves import Move
from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import entries, resolves_inside
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor
from dsh_gc.model.journal import VOLUME_TRASH, Journal, Moved, State, home_trash
from dsh_gc.model.journal_format import encode
from dsh_gc.model.margins import nanoseconds
from dsh_gc.model.nodes import Link, Spill
from dsh_gc.model.plan import Plan, Removal
from dsh_gc.model.receipt import Receipt
from dsh_gc.scan.journals import in_trash, unplugged_trash


def open_run(plan: Plan, receipt: Receipt) -> tuple[Journal, list[Move]]:
    """Write and sync the journal. Nothing has moved yet."""
    survey = plan.mark.survey
    home = survey.settings.home
    disk.make_folder(main_trash := home_trash(home))
    home_device = os.stat(main_trash).st_dev
    beside: dict[tuple[str, int], str | None] = {}
    moves: list[Move] = []
    for move in plan.moves:
        trash: str | None = main_trash
        if move.files[0].device != home_device:
            key = (os.path.dirname(move.path), move.depth)
            if key not in beside:
                beside[key] = _trash_beside(move, survey.places.session_roots)
            trash = beside[key]
        if trash is None:
            receipt.fail(move.path, Message(Code.NO_PLACE_FOR_TRASH))
            continue
        trashed = f"{trash}{os.sep}{receipt.run}{os.sep}{len(moves)}"
        moves.append(Move(move, Moved(move.kind, move.path, trashed, move.frees)))

    modes = {}
    for folder in {
        os.path.dirname(m.path) for m in plan.moves if m.kind in (Link.kind, Spill.kind)
    }:
        with suppress(OSError):
            modes[folder] = stat.S_IMODE(os.stat(folder).st_mode)
    journal = Journal(
        home=home,
        run=receipt.run,
        state=State.OPEN,
        command=plan.command,
        time=survey.now,
        keep_until=survey.now + nanoseconds(survey.settings.keep),
        ignore_mentions=survey.settings.ignore_mentions,
        moves=[item for _, item in moves],
        creations=[new.creation for new in plan.new_files],
        appends=plan.appends,
        folder_modes=modes,
        entries=plan.entries,
        conversations=plan.conversations,
    )
    require_room(journal)
    write_journal(journal)
    for folder in journal.folders:
        with suppress(OSError):  # then each move into it fails, and is reported
            disk.make_folder(folder)
    return journal, moves


def _trash_beside(move: Removal, session_roots: list[str]) -> str | None:
    """A place on the file's own volume. In a session root, a trash would break DSH's list."""
    folder = ancestor(os.path.realpath(move.path), move.depth)
    while any(resolves_inside(folder, root) for root in session_roots):
        if folder == (folder := os.path.dirname(folder)):
            return None
    with suppress(OSError):
        if os.stat(folder).st_dev == move.files[0].device:
            return os.path.join(folder, VOLUME_TRASH)
    return None


def write_journal(journal: Journal) -> None:
    disk.make_folder(os.path.dirname(journal.path))
    disk.write_atomically(journal.path, encode(journal))


def set_state(journal: Journal, state: State) -> Journal:
    changed = replace(journal, state=state)
    if state != journal.state:
        disk.rename(journal.path, changed.path)
        disk.sync_folder(os.path.dirname(changed.path))
    return changed


def is_within_reach(journal: Journal, receipt: Receipt) -> bool:
    """An absent trash must not be taken for an empty one, or its journal would be dropped."""
    if trash := unplugged_trash(journal):
        receipt.fail(trash, Message(Code.TRASH_UNPLUGGED, run=journal.run))
    return not trash


def close_if_empty(journal: Journal) -> bool:
    """Drop the journal of a run that has nothing left to undo."""
    if in_trash(journal) or (journal.appends and journal.state != State.EXPIRING):
        return False
    for folder in journal.folders:
        disk.sync_folder(folder)
        disk.remove_if_empty(folder)
        if os.path.basename(trash := os.path.dirname(folder)) == VOLUME_TRASH:
            disk.remove_if_empty(trash)
    disk.delete_file(journal.path)
    return True


def expire(journal: Journal, receipt: Receipt, stop: Event) -> None:
    """Delete a run's trash for good."""
    try:
        if stop.is_set() or not is_within_reach(journal, receipt):
            return
        journal = set_state(journal, State.EXPIRING)
        ours = {item.trashed for item in journal.moves}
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
    except OSError as error:
        receipt.fail(journal.path, error)
