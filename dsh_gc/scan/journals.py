"""Reading the journals of earlier runs, and seeing what their trash still has."""

import os
import re
from collections.abc import Iterable

from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import entries
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.journal import Journal, Moved, State, journal_folder
from dsh_gc.model.journal_format import decode
from dsh_gc.model.nodes import Spill
from dsh_gc.model.places import RUN_ID
from dsh_gc.model.trash import TrashedRun

_NAME = re.compile(rf"({RUN_ID})\.(open|kept|expiring)\.json")


def read_runs(home: str) -> tuple[list[TrashedRun], list[Problem]]:
    """Every run that still has a trash, oldest first, and the journals that cannot be used."""
    journals, problems = [], []
    for entry in entries(journal_folder(home)):
        if name := _NAME.fullmatch(entry.name):
            try:
                with open(entry.path, "rb") as file:
                    journals.append(decode(file.read(), home, name[1], State(name[2])))
            except FileNotFoundError:
                pass
            except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
                message = Message(Code.JOURNAL_UNUSABLE)
                problems.append(Problem(Cause.WARNING, entry.path, message))
    journals.sort(key=lambda journal: (journal.time, journal.run))
    return [_list_run(journal) for journal in journals], problems


def require_listed(runs: Iterable[TrashedRun]) -> None:
    for run in runs:
        if run.error:
            raise run.error


def _list_run(journal: Journal) -> TrashedRun:
    try:
        return TrashedRun(journal, in_trash(journal), unplugged_trash(journal))
    except OSError as error:  # another run can be undone all the same
        return TrashedRun(journal, (), None, error)


def in_trash(journal: Journal) -> list[Moved]:
    present = {entry.path for folder in journal.folders for entry in entries(folder)}
    return [item for item in journal.moves if item.trashed in present]


def unplugged_trash(journal: Journal) -> str | None:
    """A trash whose drive seems to be unplugged. One in a temp folder may simply be gone."""
    folders = {parent(item.trashed) for item in journal.moves if item.kind != Spill.kind}
    trashes = (os.path.dirname(folder) for folder in sorted(folders))
    return next((trash for trash in trashes if not entries(os.path.dirname(trash))), None)
