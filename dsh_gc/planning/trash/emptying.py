"""The plan of `trash empty`: all of the trash, one run, or some conversations."""

from collections.abc import Sequence

from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.trash import RunPart, SoleCopies
from dsh_gc.planning.trash.deferral import with_disposal
from dsh_gc.planning.trash.parts import parts_to_delete
from dsh_gc.planning.trash.retention import dispose_of, due
from dsh_gc.planning.trash.undo import find_run, undos_ended


def plan_emptying(
    mark: Mark, sole: SoleCopies, run: str | None = None, sessions: Sequence[str] = ()
) -> Plan:
    named = None if run is None else find_run(mark.survey.trash.runs, run)
    runs = [one for one in mark.survey.trash.runs if one.journal.state != State.OPEN]
    runs = [one for one in runs if not named or one.journal is named]
    parts: list[RunPart] = []
    warnings = list(mark.warnings)
    if sessions:
        found, in_place = parts_to_delete(mark, sessions, named)
        purges = {one.journal.run for one in runs if one.journal.keeps_logs}
        runs, parts = [], [part for part in found if part.journal.run in purges]
        warnings += in_place
    if named and not sessions:
        earlier = (one for one in mark.survey.trash.runs if one.journal.time < named.time)
        warnings += undos_ended(earlier, (item for one in runs for item in one.items))
    disposal = dispose_of(mark, [*runs, *due(mark)], sole, parts)
    waits_for_repair = any(one.code == "damage_may_need_it" for one in disposal.spared)
    goes_on = disposal.steps or not waits_for_repair
    passed = [one for one in mark.refusals if one.is_damage and goes_on]
    plan = Plan(
        command=Command.EMPTY_TRASH,
        mark=mark,
        shortfalls=[(problem.path, problem.message) for problem in disposal.spared],
        keeps_trash=False,
        refusals=tuple(one for one in mark.refusals if one not in passed),
        warnings=(*warnings, *(one.as_warning() for one in passed)),
    )
    return with_disposal(plan, disposal)
