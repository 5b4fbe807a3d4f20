"""The plan of `sweep`."""

from collections.abc import Iterator

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.home.host import SessionEntries
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import Staging, Variant
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.planning.removals import emptied_folders, ended_folders, removals

_DERIVED = (Variant.kind, Staging.kind)
_NONE = SessionEntries()


def plan_sweep(mark: Mark, dead: SessionEntries = _NONE) -> Plan:
    """`dead` is what the legacy cache has on sessions that exist nowhere."""
    nodes = mark.verdicts[Verdict.GARBAGE]
    garbage = removals(mark.survey, nodes, mark.garbage_sizes)
    return Plan(
        command=Command.SWEEP,
        mark=mark,
        refusals=mark.refusals,
        warnings=(*mark.warnings, *dead.warnings, *_missing(mark)),
        deletions=[removal for removal in garbage if removal.kind in _DERIVED],
        moves=[removal for removal in garbage if removal.kind not in _DERIVED],
        entries=dead.entries,
        folders=[*emptied_folders(nodes), *ended_folders(nodes)],
    )


def _missing(mark: Mark) -> Iterator[Problem]:
    """A weekly sweep may be the only look that anyone takes."""
    if digests := {missing.reference.digest for missing in mark.missing}:
        message = Message("attachments_missing", count=len(digests))
        yield Problem(Cause.WARNING, mark.survey.settings.home, message)
