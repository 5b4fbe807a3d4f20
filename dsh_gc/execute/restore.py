"""Taking things out of the trash: files that are wanted again, a conversation, or a whole run."""

import filecmp
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from dsh_gc.base.filesystem import content_digest, entries
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside, segments
from dsh_gc.base.problems import Cause, ObstacleError, Problem, reason
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.dsh.logs.sessions import session_folders
from dsh_gc.dsh.names import generation, session_at
from dsh_gc.execute import disk
from dsh_gc.execute.additions import arrived, clear_staged, take_back
from dsh_gc.execute.sessions import clear_husk
from dsh_gc.execute.trash import close_if_empty, is_within_reach, set_state, write_journal
from dsh_gc.journal.runs import in_trash, lost
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.nodes import (
    CACHE_RECORD,
    TEMP_KINDS,
    FileObject,
    Image,
    Link,
    Session,
    Variant,
)
from dsh_gc.model.home.places import Places, staged_name
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, Moved, State
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import Trashed
from dsh_gc.model.watcher import Watcher


class _Waiting(NamedTuple):
    entries: list[StorageEntry]
    may_be_cured: bool  # by trying again


def put_back(wanted: Iterable[Trashed], receipt: Receipt) -> set[str]:
    """Returns the runs that still hold something wanted, and so must not expire."""
    stuck = set()
    for journal, item in wanted:
        try:
            _restore(journal, item, receipt)
        except OSError as error:
            receipt.fail(item.origin, Message("stuck_in_trash", why=reason(error)))
            stuck.add(journal.run)
    return stuck


def undo_run(
    journal: Journal,
    places: Places,
    host: Host,
    receipt: Receipt,
    watcher: Watcher,
    only: frozenset[str] = frozenset(),
) -> None:
    """Put back a run, or `only` some of its conversations."""
    if journal.state == State.OPEN:
        rest = roll_back(journal, places, host, receipt, watcher)
        if not rest or not journal.undoing or journal.undoing == only:
            return
        journal = rest
    if is_within_reach(journal, receipt):
        in_trash(journal)  # if that fails, the run must not be left open
        if journal.creations or journal.undoing != only:
            write_journal(journal := replace(journal, creations=(), undoing=only))
        roll_back(set_state(journal, State.OPEN), places, host, receipt, watcher)


def recover(
    journal: Journal, places: Places, host: Host, receipt: Receipt, watcher: Watcher
) -> None:
    """Put back a run that was killed, but for the conversations that an import had finished.

    Those have been in DSH's list since, and whoever saw them there may have deleted the archive.
    """
    whole = arrived(journal) if journal.command is Command.IMPORT else set()
    if not whole:
        roll_back(journal, places, host, receipt, watcher)
        return
    message = Message("import_interrupted", run=journal.run, count=len(whole))
    receipt.warnings.append(Problem(Cause.WARNING, journal.home, message))
    clear_staged(journal)
    if rest := frozenset(one.id for one in journal.conversations) - whole:
        roll_back(replace(journal, undoing=rest), places, host, receipt, watcher)
    else:
        set_state(journal, State.FINISHED)


def roll_back(
    journal: Journal, places: Places, host: Host, receipt: Receipt, watcher: Watcher
) -> Journal | None:
    """Put back an open run, and return its journal if that is then finished and not empty.

    Attachments, then sessions, then their entries: no session is ever back without its files.
    Repeating any part is harmless, so this also recovers a run that was killed, in or out.
    """
    if not is_within_reach(journal, receipt):
        return None
    part = journal.part(journal.undoing) if journal.undoing else journal
    if journal.run not in receipt.undone_runs:
        receipt.undone_runs.append(journal.run)
    watcher.reached("reopened")

    trashed = in_trash(part)
    sessions = [item for item in trashed if item.kind == Session.kind]
    is_done = _restore_all(
        journal, (item for item in trashed if item.kind != Session.kind), receipt
    )
    watcher.reached("files back")
    if is_done:
        is_done = _restore_all(
            journal, _without_duplicates(journal, sessions, places, receipt), receipt
        )
    else:
        for item in sessions:
            receipt.fail(item.origin, Message("waits_for_attachments"))
    watcher.reached("sessions back")

    left = in_trash(part)
    subagents = part.sessions.difference(one.id for one in part.conversations)
    receipt.restored_subagents += len(subagents & _session_ids(sessions) - _session_ids(left))
    gone = lost(part, left)
    _report(gone, receipt)
    waiting = _restore_entries(part, left, gone, host, receipt)
    is_done &= take_back(part, places, host, receipt) and not waiting.may_be_cured
    is_done &= _announce(part, places, host, receipt)
    if left or waiting.entries or not is_done:
        receipt.unfinished_runs.append(journal.run)
    rest = journal.after_undoing(part, left, waiting.entries)
    if not is_done or close_if_empty(rest):
        return None
    write_journal(rest)
    return set_state(rest, State.FINISHED)


def _report(gone: Iterable[Moved], receipt: Receipt) -> None:
    """This fails an undo. Another job, which only came across the run, can go on."""
    message = Message("lost_from_trash")
    for item in gone:
        if receipt.command is Command.UNDO:
            receipt.fail(item.origin, message)
        else:
            receipt.warnings.append(Problem(Cause.WARNING, item.origin, message))


def _restore_all(journal: Journal, items: Iterable[Moved], receipt: Receipt) -> bool:
    """Returns false if something failed that trying again may cure."""
    is_done = True
    for item in items:
        try:
            _restore(journal, item, receipt)
        except OSError as error:
            receipt.fail(item.origin, error)
            # The temp folder can be out of reach for good, so no session waits for that.
            is_in_temp = item.kind in TEMP_KINDS and not is_inside(item.origin, journal.home)
            is_done &= is_in_temp or isinstance(error, ObstacleError | FileExistsError)
    return is_done


def _restore(journal: Journal, item: Moved, receipt: Receipt) -> None:
    if os.path.lexists(item.origin):
        if not _is_replaced(item):
            raise ObstacleError(Message("place_taken"))
        disk.delete_file(item.trashed)
        return
    folder = os.path.dirname(item.origin)
    disk.make_folder(folder, journal.folder_modes.get(folder, 0o700))
    disk.move_back(item.trashed, item.origin, staged_name(journal.run))
    receipt.restored_files += 1
    if item.kind == Session.kind:
        receipt.restored.append(session_at(item.origin))


def _is_replaced(item: Moved) -> bool:
    """Whether what is at its place now is as good. An object's name says which bytes are right."""
    if item.kind in (Variant.kind, CACHE_RECORD):
        return True
    if filecmp.cmp(item.trashed, item.origin, shallow=False):
        return True
    is_attachment = item.kind in (Image.kind, FileObject.kind, Link.kind)
    names = segments(item.origin)[-2:]
    return is_attachment and content_digest(item.origin) == names[item.kind != Link.kind]


def _without_duplicates(
    journal: Journal, sessions: list[Moved], places: Places, receipt: Receipt
) -> list[Moved]:
    """One id in two folders would break DSH's whole list of sessions."""
    if not sessions:
        return []
    waiting = set(sessions)
    ours = {item.origin for item in journal.moves if item not in waiting}
    existing = {
        os.path.basename(folder): folder
        for root in places.session_roots
        for folder in session_folders(root)
        if folder not in ours and any(generation(e.name) is not None for e in entries(folder))
    }
    free = []
    for item in sessions:
        if other := existing.get(os.path.basename(item.origin)):
            receipt.fail(item.origin, Message("session_exists_again", other=other))
        else:
            clear_husk(item.origin)
            free.append(item)
    return free


def _restore_entries(
    part: Journal, left: Iterable[Moved], gone: Iterable[Moved], host: Host, receipt: Receipt
) -> _Waiting:
    trashed, never_back = _session_ids(left), _session_ids(gone)
    wanted = [entry for entry in part.entries if entry.session not in never_back]
    due = [entry for entry in wanted if entry.session not in trashed]
    failures = host.restore(due)
    receipt.restored_entries += sum(entry.storage not in failures for entry in due)
    for path, why in failures.items():
        receipt.fail(path, why)
    return _Waiting(
        [entry for entry in wanted if entry.session in trashed or entry.storage in failures],
        may_be_cured=any(isinstance(why, OSError) for why in failures.values()),
    )


def _announce(part: Journal, places: Places, host: Host, receipt: Receipt) -> bool:
    """If DSH has gone meanwhile, the run stays open, and the next to start finishes it."""
    try:
        live_side(host).announce(places, part.sessions | _session_ids(part.moves))
    except OSError as error:
        receipt.fail(part.home, error)
        return False
    return True


def _session_ids(items: Iterable[Moved]) -> set[str]:
    return {session_at(one.origin) for one in items if one.kind == Session.kind}
