"""The workspace files that sessions wrote, as they are on disk today."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dsh_gc.dsh.writes import Write, read_writes
from dsh_gc.errors import Problem, RefusedError, reason
from dsh_gc.files import File, absolute, can_be_path, describe, is_inside, resolves_inside
from dsh_gc.nodes import Session
from dsh_gc.scan.frames import FrameWalk, LimitError, is_zstd
from dsh_gc.scan.streams import chunks_of, stream_of

# A longer line is skipped. If it wrote a file, that file then looks changed, and stays.
_LONGEST_LINE = 32 << 20


class Written(NamedTuple):
    path: str
    session: Session
    file: File | None = None  # set only if the session made it, and it is still just that
    obstacle: str = ""


def inspect_written(
    purged: Sequence[Session], others: Sequence[Session], home: str
) -> list[Written]:
    history: dict[str, list[tuple[Write, Session]]] = {}
    for session in purged:
        for write in _writes(session, strict=False):
            if write.succeeded:
                history.setdefault(_real(write.path), []).append((write, session))
    found = {key: _inspect(calls, home) for key, calls in sorted(history.items())}
    if any(written.file for written in found.values()):
        for session in others:
            for key in {_real(write.path) for write in _writes(session, strict=True)}:
                if key in found and found[key].file:
                    obstacle = "a surviving session also wrote it"
                    found[key] = found[key]._replace(file=None, obstacle=obstacle)
    return list(found.values())


def _inspect(calls: Iterable[tuple[Write, Session]], home: str) -> Written:
    calls = sorted(calls, key=lambda call: call[0].time)
    own = [(write, session) for write, session in calls if not write.inherited]
    creations = [(write, session) for write, session in own if write.created]
    creation, session = (creations or own or calls)[-1]
    path = absolute(creation.path) if os.path.isabs(creation.path) else creation.path
    if not creations:
        was_inherited = any(write.created for write, _ in calls) or not own
        obstacle = "its parent wrote it" if was_inherited else "it was only edited or overwritten"
        return Written(path, session, obstacle=obstacle)
    text = None
    for write, _ in own:
        text = write.applied_to(text)
    try:
        if misplaced := _misplaced(path, creation, session, home):
            return Written(path, session, obstacle=misplaced)
        file = describe(path)
        if text is None or not _holds(file, text.encode(errors="replace")):
            return Written(path, session, obstacle="it has changed since")
        return Written(path, session, file)
    except FileNotFoundError:
        return Written(path, session, obstacle="it is already gone")
    except OSError as error:
        return Written(path, session, obstacle=f"it cannot be read: {reason(error)}")


def _misplaced(path: str, creation: Write, session: Session, home: str) -> str | None:
    if not all(os.path.isabs(one) and can_be_path(one) for one in (session.project or "", path)):
        return "the session's directory is not on this machine"
    project = absolute(session.project or "")
    if not is_inside(os.path.dirname(path), project):
        return "it is outside the session's directory"
    direct = os.path.join(os.path.realpath(project), os.path.relpath(path, project))
    if {_real(path), _real(creation.path)} != {os.path.normcase(direct)}:
        return "it is reached through a link"
    if os.path.isabs(creation.created or "") and _real(creation.created or "") != _real(path):
        return "it is reached through a link"
    if resolves_inside(path, home):
        return "it is inside the DSH home"
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return "it is not a regular file"
    return None


def _holds(file: File, content: bytes) -> bool:
    if file.size != len(content):
        return False
    with open(file.path, "rb") as opened:
        return opened.read() == content


def _real(path: str) -> str:
    return os.path.normcase(absolute(os.path.realpath(path))) if os.path.isabs(path) else path


def _writes(session: Session, *, strict: bool) -> list[Write]:
    try:
        return read_writes(session.header, _lines(session.log.path))
    except LimitError:  # the mark has refused it already
        return []
    except OSError as error:
        if strict:
            problem = Problem.unreadable(session.log.path, error)
            raise RefusedError("A surviving log cannot be read.", [problem]) from None
        return []


def _lines(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        text = stream_of(FrameWalk(file) if is_zstd(file.peek(4)) else chunks_of(file))
        starts_line = True
        while line := text.readline(_LONGEST_LINE):
            if starts_line and len(line) < _LONGEST_LINE:
                yield line
            starts_line = line.endswith(b"\n")
