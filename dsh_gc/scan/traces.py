"""What sessions leave outside the graph: in DSH's storages, and in workspaces."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.dsh.storages import StorageEntry, open_storages
from dsh_gc.errors import Cause, Problem
from dsh_gc.nodes import Session
from dsh_gc.scan.survey import Survey
from dsh_gc.scan.written import Written, inspect_written


class Traces(NamedTuple):
    entries: Sequence[StorageEntry]
    written: Sequence[Written]
    warnings: Sequence[Problem]


def find_traces(survey: Survey, sessions: Sequence[Session], written_files: bool) -> Traces:
    ids = {session.id for session in sessions}
    entries: list[StorageEntry] = []
    warnings: list[Problem] = []
    for storage in open_storages(survey.places.storages, warnings):
        if storage.is_known:
            entries += (entry for entry in storage.entries() if entry.session in ids)
        else:
            detail = "has a version that dsh-gc does not know, so it is left alone"
            warnings.append(Problem(Cause.WARNING, storage.path, detail))
    if not written_files:
        return Traces(entries, (), warnings)
    chosen = set(sessions)
    others = [one for one in (*survey.sessions, *survey.trash.sessions) if one not in chosen]
    return Traces(entries, inspect_written(sessions, others, survey.settings.home), warnings)
