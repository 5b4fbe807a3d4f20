"""Which problems mean that the roots may be incomplete, so that nothing may be removed."""

from collections.abc import Iterator

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.nodes import Root
from dsh_gc.model.survey import Survey


def judge(survey: Survey) -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
    """Sort problems into refusals and warnings."""
    settings = survey.settings
    refusals, warnings = [], []
    for problem in (*survey.problems, *_absent_logs(survey), *_duplicates(survey)):
        if problem.cause == Cause.UNVERIFIED and settings.trust_roots:
            continue
        if problem.cause == Cause.WARNING or (problem.cause == Cause.DAMAGED and settings.salvage):
            warnings.append(problem.as_warning())
        else:
            refusals.append(problem)
    return tuple(sorted(refusals)), tuple(sorted(warnings))


def _absent_logs(survey: Survey) -> Iterator[Problem]:
    # A trash on another volume may be shared, and one without a journal another home's.
    runs, home = {run.journal.run for run in survey.trash.runs}, survey.settings.home
    trashed = (s for s in survey.trash.sessions if s.run in runs or is_inside(s.path, home))
    roots: list[Root] = [*survey.sessions, *trashed, *survey.others]
    has_logs = any(found.holds_logs for root in roots for found in root.findings)
    if (survey.store.objects or survey.store.links) and not has_logs:
        message = Message(Code.NO_LOGS)
        yield Problem(Cause.UNVERIFIED, survey.settings.home, message)


def _duplicates(survey: Survey) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for session in survey.sessions:
        if session.listed and first.setdefault(session.id, session.path) != session.path:
            message = Message(Code.DUPLICATE_SESSION, other=first[session.id])
            yield Problem(Cause.WARNING, session.path, message)
