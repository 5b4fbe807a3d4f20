"""The plans of `sweep` and `trash empty`."""

from dsh_gc.model.commands import Command
from dsh_gc.model.journal import State
from dsh_gc.model.mark import Mark, Verdict
from dsh_gc.model.nodes import Staging, Variant
from dsh_gc.model.plan import Plan
from dsh_gc.planning.removals import due, removals

_DERIVED = (Variant.kind, Staging.kind)


def plan_sweep(mark: Mark) -> Plan:
    garbage = removals(mark.verdicts[Verdict.GARBAGE], mark.garbage_sizes)
    return Plan(
        command=Command.SWEEP,
        mark=mark,
        refusals=mark.refusals,
        warnings=mark.warnings,
        expiring=due(mark),
        deletions=[removal for removal in garbage if removal.kind in _DERIVED],
        moves=[removal for removal in garbage if removal.kind not in _DERIVED],
    )


def plan_emptying(mark: Mark) -> Plan:
    return Plan(
        command=Command.EMPTY_TRASH,
        mark=mark,
        refusals=mark.refusals,
        warnings=mark.warnings,
        expiring=[run for run in mark.survey.trash.runs if run.journal.state != State.OPEN],
    )
