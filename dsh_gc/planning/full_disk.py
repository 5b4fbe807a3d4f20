"""The same plan for a disk that has no room for a journal.

Nothing can be put back, so the order alone makes a kill harmless:

1. Subagents go before their parents, so the same command still selects what is left of each
   conversation.
2. DSH's storages are edited next. It tolerates the entries of a session that is gone.
3. The home is marked again. Only then go the files that nothing needs, links before objects.
   If they are left, they are orphans for a sweep: with `--all-temp`, those in the temp folder.
"""

from dataclasses import replace

from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Change, Delete, Move, RemoveEntries, Stage, Together
from dsh_gc.planning.common import deletion


def without_trash(plan: Plan) -> Plan | None:
    """Only if nothing is to be kept anyway. Beside a running DSH, safety needs the trash."""
    has_form = all(isinstance(one, Move | Delete | RemoveEntries) for one in plan.of(Change))
    if plan.keep or plan.mark.survey.live or not has_form:
        return None
    steps = plan.at(Stage.CLEAR)
    for group in plan.of(Together):
        deletions = [deletion(move, Stage.CHANGE) for move in group.steps]
        sessions = [one for one in deletions if one.kind is Kind.SESSION]
        steps += [Together(group.part, sessions[::-1]), *deletions[len(sessions) :]]
    steps += (deletion(step, Stage.COMMIT) for step in plan.steps if isinstance(step, Move))
    stage = Stage.CHANGE if plan.conversations else Stage.COMMIT
    steps += (replace(step, stage=stage) for step in plan.of(RemoveEntries))
    return replace(plan, steps=steps)
