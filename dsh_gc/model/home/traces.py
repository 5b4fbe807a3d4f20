"""Which sessions exist anywhere: in a session root, a bin, an archive, a database or the trash."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from dsh_gc.base.paths import segments
from dsh_gc.base.problems import Problem
from dsh_gc.model.home.nodes import OtherRoot, Root, Session
from dsh_gc.model.home.survey import Survey


def session_traces(
    sessions: Sequence[Session], others: Sequence[OtherRoot], problems: Iterable[Problem]
) -> set[str]:
    traces = {session.id for session in sessions}
    roots: list[Root] = [*sessions, *others]
    traces.update(*(found.session_ids for root in roots for found in root.findings))
    # One that cannot be read, or that a plugin stores in its own way, shows only in a path.
    paths = [root.path for root in others if not root.path.endswith("session.lock")]
    for path in (*paths, *(problem.path for problem in problems)):
        traces.update(part.partition(".")[0] for part in segments(path))
    return traces


def traces_in(survey: Survey) -> set[str]:
    sessions = [*survey.sessions, *survey.trash.sessions]
    return session_traces(sessions, survey.others, survey.problems)


class AllBut:
    """Every id that is not among these. They are gathered only if there is anything to ask."""

    def __init__(self, gather: Callable[[], set[str]]) -> None:
        self._ids = cache(gather)

    def __contains__(self, id: object) -> bool:
        return id not in self._ids()
