"""The workspace files that sessions wrote, as they are on disk today."""

import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute, describe, resolves_inside
from dsh_gc.base.paths import can_be_path, is_inside
from dsh_gc.base.problems import Problem, reason
from dsh_gc.dsh.logs.file_edits import Write, read_writes
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.written import Authorship, WrittenFile
from dsh_gc.scan.decoding.frames import LimitError
from dsh_gc.scan.decoding.streams import lines_of
from dsh_gc.scan.lookups.texts import search_file, search_stream
from dsh_gc.scan.lookups.wanted import Wanted


class _Call(NamedTuple):
    write: Write
    session: Session


def inspect_written(sessions: Iterable[Session], home: str) -> list[WrittenFile]:
    """Each file that a call of these sessions is known to have written."""
    history: dict[str, list[_Call]] = {}
    for session in sessions:
        with suppress(OSError):  # then nothing is known of its files
            for write in _writes(session):
                if write.succeeded:
                    history.setdefault(_real(write.path), []).append(_Call(write, session))
    return [_inspect(real_path, calls, home) for real_path, calls in sorted(history.items())]


def paths_written_by(sessions: Iterable[Session], problems: list[Problem]) -> set[str]:
    """The real path of each file that these sessions may have written."""
    paths: set[str] = set()
    for session in sessions:
        try:
            paths.update(_real(write.path) for write in _writes(session))
        except OSError as error:
            problems.append(Problem.unreadable(session.log.path, error))
    return paths


def files_written_with(sessions: Iterable[Session], wanted: Wanted) -> list[str]:
    """The files into which these sessions wrote a text, and that still have it."""
    paths: set[str] = set()
    for session in sessions:
        with suppress(OSError):
            for write in _writes(session):
                given = json.dumps(write.arguments, ensure_ascii=False).encode(errors="replace")
                if os.path.isabs(write.path) and search_stream(wanted, [given]):
                    paths.add(absolute(write.path))
    found = filter(os.path.isfile, sorted(paths))
    return [path for path in found if search_file(wanted, describe(path, follow=True)).sightings]


def _inspect(real_path: str, calls: list[_Call], home: str) -> WrittenFile:
    calls = sorted(calls, key=lambda call: call.write.time)
    own = [call for call in calls if not call.write.inherited]
    creations = [call for call in own if call.write.created]
    write, session = (creations or own or calls)[-1]
    path = absolute(write.path) if os.path.isabs(write.path) else write.path
    writers = frozenset(call.session for call in calls)
    if not creations:
        is_inherited = not own or any(call.write.created for call in calls)
        authorship = Authorship.INHERITED if is_inherited else Authorship.EDITED
        return WrittenFile(path, real_path, authorship, writers)

    written = WrittenFile(path, real_path, Authorship.CREATED, writers)
    project = session.project or ""
    if not all(os.path.isabs(one) and can_be_path(one) for one in (project, path)):
        return written
    written = written._replace(
        project=absolute(project),
        is_behind_link=_is_behind_link(path, write, absolute(project)),
        is_in_home=resolves_inside(path, home),
    )
    try:
        file, is_regular = describe(path), stat.S_ISREG(os.lstat(path).st_mode)
        is_as_written = is_regular and _is_left_by(own, file)
    except FileNotFoundError:
        return written
    except OSError as error:
        return written._replace(unreadable=reason(error))
    return written._replace(file=file, is_regular=is_regular, is_as_written=is_as_written)


def _is_behind_link(path: str, creation: Write, project: str) -> bool:
    """Whether a link below the project leads to the file, or did when it was created."""
    if not is_inside(path, project):
        return False
    direct = os.path.normcase(
        os.path.join(os.path.realpath(project), os.path.relpath(path, project))
    )
    reported = creation.created or ""
    spellings = (
        [path, creation.path, reported] if os.path.isabs(reported) else [path, creation.path]
    )
    return any(_real(spelling) != direct for spelling in spellings)


def _is_left_by(calls: Iterable[_Call], file: File) -> bool:
    text = None
    for call in calls:
        text = call.write.applied_to(text)
    if text is None or len(content := text.encode(errors="replace")) != file.size:
        return False
    with open(file.path, "rb") as opened:
        return opened.read() == content


def _real(path: str) -> str:
    return os.path.normcase(absolute(os.path.realpath(path))) if os.path.isabs(path) else path


def _writes(session: Session) -> list[Write]:
    try:
        return read_writes(session.header, lines_of(session.log.path))
    except LimitError:  # the mark has refused it already
        return []
