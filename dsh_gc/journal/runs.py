"""Reading the journals of earlier runs, and seeing what their trash still has."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.journal.format import decode_journal
from dsh_gc.model.home.places import RUN_ID, Places
from dsh_gc.model.kinds import Trait
from dsh_gc.model.runs.journal import Journal, State, journal_folder
from dsh_gc.model.runs.steps import Move, Trashing
from dsh_gc.model.runs.trash import TrashedRun

_NAME = re.compile(rf"({RUN_ID})\.(open|kept|expiring)\.json")


def read_runs(home: str) -> tuple[list[TrashedRun], list[Problem]]:
    """Every run that still has a trash, oldest first, and the journals that cannot be used."""
    journals, problems = [], []
    for entry in entries(journal_folder(home)):
        if name := _NAME.fullmatch(entry.name):
            try:
                journals.append(
                    decode_journal(read_file(entry.path), home, name[1], State(name[2]))
                )
            except FileNotFoundError:
                pass
            except (OSError, ValueError, IndexError):
                message = Message("journal_unusable")
                problems.append(Problem(Cause.WARNING, entry.path, message))
    journals.sort(key=lambda journal: (journal.time, journal.run))
    return [_list_run(journal) for journal in journals], problems


def _list_run(journal: Journal) -> TrashedRun:
    try:
        items = in_trash(journal)
        return TrashedRun(journal, items, unplugged_trash(journal), None, lost(journal, items))
    except OSError as error:  # another run can be undone all the same
        return TrashedRun(journal, (), None, error)


def trash_entries(journal: Journal) -> dict[str, os.DirEntry[str]]:
    return {entry.path: entry for folder in journal.folders for entry in entries(folder)}


def in_trash(journal: Journal) -> list[Trashing]:
    present = trash_entries(journal)
    return [item for item in journal.of(Trashing) if item.trashed in present]


def lost(journal: Journal, trashed: Iterable[Trashing]) -> list[Trashing]:
    """What is gone from both places. DSH makes its caches again, so those are not missed."""
    present = {item.trashed for item in trashed}
    return [
        move
        for move in journal.of(Move)
        if move.trashed not in present
        and Trait.CACHE not in move.kind.traits
        and not os.path.lexists(move.path)
    ]


def runs_of_other_homes(places: Places) -> set[str]:
    """Those that have a journal, usable or not."""
    names: set[str] = set()
    for home in places.other_homes:
        with suppress(OSError):
            names.update(entry.name.partition(".")[0] for entry in entries(journal_folder(home)))
    return names


def unplugged_trash(journal: Journal) -> str | None:
    """A trash whose drive seems to be unplugged. One in a temp folder may simply be gone."""
    items = (item for item in journal.of(Trashing) if Trait.IN_TEMP not in item.kind.traits)
    folders = {parent(item.trashed) for item in items}
    trashes = (os.path.dirname(folder) for folder in sorted(folders))
    return next((trash for trash in trashes if not entries(os.path.dirname(trash))), None)
