"""Which problems mean that the roots may be incomplete, so that nothing may be removed."""

from collections.abc import Iterator
from itertools import chain
from operator import attrgetter

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.damage import outdated_copies
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Root
from dsh_gc.model.home.survey import Survey


def judge(survey: Survey) -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
    """Sort problems into refusals and warnings."""
    settings = survey.settings
    passed = {
        Cause.WARNING: True,
        Cause.DAMAGED: settings.salvage,
        Cause.UNVERIFIED: settings.trust_roots,
    }
    refusals, warnings, outdated = [], [], outdated_copies(survey)
    for problem in (*survey.problems, *_absent_logs(survey), *_duplicates(survey)):
        if problem.doubt in settings.trust:
            continue
        is_waived = settings.waived and problem.waiver in settings.waived
        if (
            passed.get(problem.cause)
            or is_waived
            or (problem.is_damage and problem.path in outdated)
        ):
            warnings.append(problem.as_warning())
        else:
            refusals.append(problem)
    order = attrgetter("cause", "path", "code")
    return tuple(sorted(refusals, key=order)), tuple(sorted(warnings, key=order))


def _absent_logs(survey: Survey) -> Iterator[Problem]:
    """Logs that may be another home's say nothing of where this one has its own."""
    runs, home = {run.journal.run for run in survey.trash.runs}, survey.settings.home
    trashed = (s for s in survey.trash.sessions if s.run in runs or is_inside(s.path, home))
    roots: list[Root] = [*survey.sessions, *survey.others]
    ours = chain((root for root in roots if survey.is_own(root.path)), trashed)
    bins = survey.places.shared_bins
    own = (root for root in ours if not any(is_inside(root.path, bin) for bin in bins))
    has_logs = any(found.holds_logs for root in own for found in root.findings)
    if (survey.store.objects or survey.store.links) and not has_logs:
        yield Problem(Cause.UNVERIFIED, home, Message("no_logs"))


def _duplicates(survey: Survey) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for session in survey.sessions:
        if session.listed and first.setdefault(session.id, session.path) != session.path:
            message = Message("duplicate_session", other=first[session.id])
            yield Problem(Cause.WARNING, session.path, message)


def refusals_to_add(mark: Mark) -> tuple[Problem, ...]:
    """A run that removes nothing needs to know where sessions are, not what they refer to."""
    return tuple(
        problem
        for problem in mark.refusals
        if problem.cause in (Cause.UNVERIFIED, Cause.UNREADABLE)
        if problem.code not in ("no_logs", "store_outside_home", "hidden_by_sandbox")
    )
