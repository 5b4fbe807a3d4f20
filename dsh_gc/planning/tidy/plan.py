"""The plan of `tidy`: a purge, a shrink, a sweep and the trash's expiry, as one run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.clock import Clock
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.plan import Plan, PurgeNotes
from dsh_gc.model.runs.steps import Create, Move, RemoveEntries, RequireTags, Step
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.planning.common import entry_removals
from dsh_gc.planning.trash.deferral import with_disposal
from dsh_gc.planning.trash.retention import Disposal, due


def really_due(mark: Mark, clock: Clock) -> list[TrashedRun]:
    def has_had_its_time(run: TrashedRun) -> bool:
        journal = run.journal
        span = timedelta(microseconds=max(journal.keep_until - journal.time, 0) // 1000)
        return journal.state == State.EXPIRING or clock.has_passed(span, since=journal.time)

    return list(filter(has_had_its_time, due(mark)))


def plan_tidy(mark: Mark, parts: Sequence[Plan], disposal: Disposal, is_delayed: bool) -> Plan:
    """Each part was planned as if the others did nothing, so none takes what another leaves."""
    settings, purged = mark.survey.settings, [one for part in parts for one in part.notes.purged]
    # Expiry alone spares all that a damaged log may need.
    passed = [one for one in mark.refusals if one.is_damage and not settings.policy.has_rules]
    refusals = (*mark.refusals, *(one for part in parts for one in part.refusals))
    warnings = (*mark.warnings, *(one for part in parts for one in part.warnings))
    ids = frozenset(id for part in parts for one in part.conversations for id in one.sessions)
    checks = [RequireTags(ids, ids & mark.survey.tags.archived)] if ids else []
    entries = entry_removals(one for part in parts for one in part.entries)
    plan = Plan(
        command=Command.TIDY,
        mark=mark,
        steps=[*_merged(parts), *checks, *entries],
        conversations=[one for part in parts for one in part.conversations],
        folders=sorted({one for part in parts for one in part.folders}, reverse=True),
        export=next((part.export for part in parts if part.export), None),
        refusals=tuple(one for one in dict.fromkeys(refusals) if one not in passed),
        shortfalls=[one for part in parts for one in part.shortfalls],
        warnings=tuple(dict.fromkeys([*warnings, *(one.as_warning() for one in passed)])),
        takes_files=bool(purged),
        terms=[repr(settings.policy)],
        notes=PurgeNotes(purged=purged),
    )
    plan = with_disposal(plan, disposal)
    # A preview that a shrink needs may be there already, as garbage or as a purged session's.
    needed = {step.path for step in plan.of(Create)}
    steps = [one for one in plan.steps if not (isinstance(one, Move) and one.path in needed)]
    delay = Problem(Cause.WARNING, settings.home, Message("clock_is_doubted"))
    return replace(plan, steps=steps, spared=[*plan.spared, *([delay] if is_delayed else [])])


def _merged(parts: Sequence[Plan]) -> Iterator[Step]:
    """With `all-caches`, a sweep and a purge can both take one cached image."""
    moved = set()
    for step in (step for part in parts for step in part.steps):
        if isinstance(step, Move):
            if step.path not in moved:
                yield replace(step, may_fail=True)
            moved.add(step.path)
        elif not isinstance(step, RemoveEntries):
            yield step
