"""Reading the journals of earlier runs, and seeing what their trash still has."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.journal.format import decode
from dsh_gc.model.home.nodes import CACHE_RECORD, TEMP_KINDS, Variant
from dsh_gc.model.home.places import RUN_ID
from dsh_gc.model.runs.deferred import Deferred, decode_deferred, deferred_path
from dsh_gc.model.runs.journal import SETTLED, Journal, Moved, State, journal_folder
from dsh_gc.model.runs.trash import TrashedRun

_NAME = re.compile(rf"({RUN_ID})\.(open|kept|expiring)\.json")


def read_runs(home: str) -> tuple[list[TrashedRun], list[Problem]]:
    """Every run that still has a trash, oldest first, and the journals that cannot be used."""
    journals, problems = [], []
    for entry in entries(journal_folder(home)):
        if name := _NAME.fullmatch(entry.name):
            try:
                journals.append(decode(read_file(entry.path), home, name[1], State(name[2])))
            except FileNotFoundError:
                pass
            except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
                message = Message("journal_unusable")
                problems.append(Problem(Cause.WARNING, entry.path, message))
    journals.sort(key=lambda journal: (journal.time, journal.run))
    return [_list_run(journal) for journal in journals], problems


def read_deferred(home: str) -> Deferred:
    with suppress(OSError):
        return decode_deferred(read_file(deferred_path(home)))
    return {}


def require_listed(runs: Iterable[TrashedRun]) -> None:
    for run in runs:
        if run.error:
            raise run.error


def _list_run(journal: Journal) -> TrashedRun:
    try:
        items = in_trash(journal)
        return TrashedRun(journal, items, unplugged_trash(journal), None, lost(journal, items))
    except OSError as error:  # another run can be undone all the same
        return TrashedRun(journal, (), None, error)


def in_trash(journal: Journal) -> list[Moved]:
    present = {entry.path for folder in journal.folders for entry in entries(folder)}
    return [item for item in journal.moves if item.trashed in present]


def lost(journal: Journal, trashed: Iterable[Moved]) -> list[Moved]:
    """What is gone from both places. DSH makes its caches again, so those are not missed."""
    present = {item.trashed for item in trashed}
    return [
        item
        for item in journal.moves
        if item.trashed not in present
        and item.kind not in (Variant.kind, CACHE_RECORD, SETTLED)
        and not os.path.lexists(item.origin)
    ]


def run_names(home: str) -> set[str]:
    """The runs that have a journal, usable or not."""
    with suppress(OSError):
        return {entry.name.partition(".")[0] for entry in entries(journal_folder(home))}
    return set()


def unplugged_trash(journal: Journal) -> str | None:
    """A trash whose drive seems to be unplugged. One in a temp folder may simply be gone."""
    folders = {parent(item.trashed) for item in journal.moves if item.kind not in TEMP_KINDS}
    trashes = (os.path.dirname(folder) for folder in sorted(folders))
    return next((trash for trash in trashes if not entries(os.path.dirname(trash))), None)
