"""The logs that DSH lists, or should, and will not open."""

from collections.abc import Collection, Iterator, Sequence

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import is_same_folder
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, parent, segments
from dsh_gc.base.problems import Cause
from dsh_gc.dsh.logs.sessions import is_project_name, session_folder
from dsh_gc.dsh.logs.validity import CHECKED_IN_FULL, is_known_format
from dsh_gc.dsh.names import generation, is_compressed, log_version
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.model.answers.check import Unopenable
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.places import Places
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.lookups.validity import log_fault
from dsh_gc.scan.pool import read_each


def unopenable_logs(
    mark: Mark, read_data: bool, watcher: Watcher, ids: Collection[str] = ()
) -> list[Unopenable]:
    """A mark has seen their frames and headers. Only with `read_data` are their events checked."""
    survey, frozen = mark.survey, held_by_databases(mark.survey)
    sessions = [one for one in survey.sessions if one.listed and one.id not in frozen]
    sessions = [one for one in sessions if one.id in ids or not ids]
    unread = {one.path: one.message for one in survey.problems if one.cause == Cause.UNREADABLE}
    twins = {one.path: one.message for one in mark.warnings if one.code == "duplicate_session"}
    faults = {
        one: unread.get(one.log.path) or next(_seen_by_mark(one), None) or twins.get(one.path)
        for one in sessions
    }
    if read_data:
        rest = [one for one in sessions if not faults[one]]
        found = read_each(_fault_of, [one.log for one in rest], survey.settings.jobs, watcher)
        faults |= {one: found[one.log] or _misplacement(one) for one in rest}
    odd = _oddly_compressed(sessions, survey.places) if read_data else ()
    return [*(Unopenable(one, one.log.path, why) for one, why in faults.items() if why), *odd]


def partly_checked(mark: Mark) -> int:
    """How many logs are in a format whose rules are not all known."""
    logs = (session.log for session in mark.survey.sessions if session.listed)
    return sum(log_version(log.path) != CHECKED_IN_FULL for log in logs)


def _oddly_compressed(sessions: Sequence[Session], places: Places) -> Iterator[Unopenable]:
    """Only where a root has both kinds, since `dsh --patch` may have chosen either."""
    roots: dict[str, dict[str, Session]] = {}
    for session in sessions:
        for path in (file.path for file in session.files if parent(file.path) == session.path):
            if generation(segments(path)[-1]) is not None:
                roots.setdefault(ancestor(session.path, 2), {})[path] = session
    plain = {one.session_root for one in places.profiles if one.compresses is False}
    for root, logs in roots.items():
        odd = [path for path in logs if is_compressed(path) == (root in plain)]
        if len(odd) < len(logs):
            yield from (Unopenable(logs[path], path, Message("other_compression")) for path in odd)


def _seen_by_mark(session: Session) -> Iterator[Message]:
    found = session.log_findings
    yield from (flaw for cause, flaw in found.flaws if cause != Cause.OVER_LIMIT)
    if is_known_format(log_version(session.log.path)) and not (found.header or found.flaws):
        yield Message("header_rejected")


def _fault_of(log: File) -> Message | None:
    return log_fault(log.path)


def _misplacement(session: Session) -> Message | None:
    is_in_project = is_project_name(segments(session.path)[-2])
    if session.header and is_in_project and is_known_format(log_version(session.log.path)):
        folder = session_folder(ancestor(session.path, 2), session.header)
        if not is_same_folder(folder, session.path):
            return Message("log_misplaced", folder=folder)
    return None
