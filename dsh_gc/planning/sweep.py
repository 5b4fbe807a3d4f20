"""The plans of `sweep` and `trash empty`."""

from dsh_gc.journal import State
from dsh_gc.marking import Mark, Verdict, garbage_sizes
from dsh_gc.nodes import Staging, Variant
from dsh_gc.planning.plan import Plan, due, removals

_DERIVED = (Variant.kind, Staging.kind)


def plan_sweep(mark: Mark) -> Plan:
    garbage = removals(mark.verdicts[Verdict.GARBAGE], garbage_sizes(mark))
    return Plan(
        command="sweep",
        mark=mark,
        refusals=mark.refusals,
        warnings=mark.warnings,
        expiring=due(mark),
        deletions=[removal for removal in garbage if removal.kind in _DERIVED],
        moves=[removal for removal in garbage if removal.kind not in _DERIVED],
    )


def plan_emptying(mark: Mark) -> Plan:
    return Plan(
        command="trash empty",
        mark=mark,
        refusals=mark.refusals,
        warnings=mark.warnings,
        expiring=[journal for journal in mark.survey.trash.journals if journal.state != State.OPEN],
    )
