"""Which of DSH's workspaces a conversation joins, so that the sidebar has it under its project."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.storages.entries import kind_of, placed, storage_folders
from dsh_gc.model.archive import EntryKind, PackedEntry
from dsh_gc.model.home.host import StorageEntry, by_storage
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.runs.steps import Regroup


class Joining(NamedTuple):
    session: str
    real_folder: str | None  # if its project is here, and so can have a workspace made
    spellings: Sequence[str | None] = ()  # otherwise it joins one of these, if DSH has that
    position: int = 0


def regroupings(
    survey: Survey, joinings: Iterable[Joining], had: Sequence[StorageEntry]
) -> tuple[list[Regroup], list[Problem]]:
    """A registry that cannot be read has its own warning."""
    known, wanted = survey.tags.projects, []
    for id, real, spellings, position in sorted(joinings, key=lambda one: one.position):
        if folder := real or next((one for one in spellings if one in known), None):
            wanted.append(PackedEntry(id, EntryKind.WORKSPACE, position, id, folder))
    folders = storage_folders(survey.places, "workspace")
    if wanted and not folders:
        return [], [Problem(Cause.WARNING, survey.places.home, Message("not_regrouped"))]
    ids, made = (
        frozenset(one.session for one in wanted),
        sorted({one.value for one in wanted} - known),
    )
    before = [one for one in had if one.session in ids and kind_of(one) is EntryKind.WORKSPACE]
    unreadable = {problem.path for problem in survey.tags.unreadable}
    return [
        Regroup(path, ids, [one for one in before if one.storage == path], after, made)
        for path, after in by_storage(placed(one, folder) for folder in folders for one in wanted)
        if path not in unreadable
    ], []
