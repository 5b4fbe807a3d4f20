"""The plan of `sweep`."""

from collections.abc import Iterable, Iterator

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.home.host import SessionEntries
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import ShellOutput, Spill, Stored
from dsh_gc.model.kinds import Trait
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Stage
from dsh_gc.planning.common import deletion, emptied_folders, entry_removals, moves_of

_NONE = SessionEntries()


def plan_sweep(mark: Mark, dead: SessionEntries = _NONE, skips_trash: bool = True) -> Plan:
    """`dead` is what the legacy cache has on sessions that exist nowhere."""
    nodes = mark.verdicts[Verdict.GARBAGE]
    garbage = moves_of(mark.survey, nodes, mark.garbage_sizes)
    steps = (
        deletion(move, Stage.CLEAR)
        if skips_trash and Trait.SKIPS_TRASH in move.kind.traits
        else move
        for move in garbage
    )
    return Plan(
        command=Command.SWEEP,
        mark=mark,
        steps=[*steps, *entry_removals(dead.entries)],
        folders=[*emptied_folders(nodes), *_ended_folders(nodes)],
        refusals=mark.refusals,
        warnings=(*mark.warnings, *dead.warnings, *_missing(mark)),
    )


def _ended_folders(garbage: Iterable[Stored]) -> list[str]:
    """The temp folders of processes that have ended."""
    spills = (node for node in garbage if isinstance(node, Spill))
    return sorted({one.root for one in spills if isinstance(one, ShellOutput) or not one.ours})


def _missing(mark: Mark) -> Iterator[Problem]:
    """A weekly sweep may be the only look that anyone takes."""
    if digests := {missing.reference.digest for missing in mark.missing}:
        message = Message("attachments_missing", count=len(digests))
        yield Problem(Cause.WARNING, mark.survey.settings.home, message)
