"""The remedy for a log that DSH will not open: a sound copy, or else its beginning."""

import hashlib
import uuid
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, join, segments
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.lines import line_of
from dsh_gc.dsh.logs.relocation import Relocation
from dsh_gc.dsh.logs.sessions import parse_header, session_folder
from dsh_gc.dsh.names import is_compressed, log_version
from dsh_gc.dsh.projects import Route
from dsh_gc.model.answers.moves import Remedy
from dsh_gc.model.home.nodes import Header, Session
from dsh_gc.model.home.places import SET_ASIDE
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Rewrite, Source
from dsh_gc.rewrite.checking import read_back, require_format
from dsh_gc.rewrite.salvage import Remains
from dsh_gc.rewrite.steps import Rewriter
from dsh_gc.rewrite.streaming import whole_lines
from dsh_gc.scan.decoding.frames import LimitError


def remedy_for(
    session: Session,
    copies: Iterable[Source],
    spills: Mapping[str, str],
    ids: Container[str],
    rewriter: Rewriter,
) -> Remedy:
    """`spills` are this home's own, and `ids` those of its sessions."""
    try:
        require_format(log_version(session.log.path))
        with open(session.log.path, "rb", opener=regular) as log:
            remains = Remains(log)
            sound = filter(None, (_rated(copy, session, remains, rewriter) for copy in copies))
            best = max(sound, key=lambda one: one[0], default=None)
        if best:
            remedy = _from_copy(session, *best[1:], spills, rewriter)
            return remedy._replace(may_lack_more=remains.has_lost_its_end)
        return _from_beginning(session, remains, ids, rewriter)
    except OSError as error:
        return Remedy(session, obstacle=reason(error))
    except LimitError as error:
        return Remedy(session, obstacle=error.message)


def _rated(
    copy: Source, session: Session, remains: Remains, rewriter: Rewriter
) -> tuple[int, Source, Header, int] | None:
    """If it is sound and has every event that can still be read: its events, itself, its turns."""
    with suppress(OSError), rewriter.reader.open(copy) as log:
        events, fault = read_back(log)
        lines = whole_lines(log)
        if fault or not (header := parse_header(next(lines))):
            return None
        if ours := session.log_findings.header:
            is_its_copy = header._replace(cwd=ours.cwd) == ours
        else:  # then only its place tells which project it is in
            is_its_copy = segments(session_folder("", header)) == segments(session.path)[-2:]
        if is_its_copy and (turns := remains.turns_if_all_is_in(lines)) is not None:
            return events, copy, header, turns
    return None


def _from_copy(
    session: Session,
    copy: Source,
    header: Header,
    turns: int,
    spills: Mapping[str, str],
    rewriter: Rewriter,
) -> Remedy:
    log, project = session.log, (session.log_findings.header or header).cwd
    routes = (
        [Route(header.cwd, project)] if header.cwd and project and header.cwd != project else []
    )
    edit = Relocation(project, routes, spills)
    source = rewriter.relocated(copy, header, edit, is_compressed(log.path))
    step = rewriter.replacement(log, source)
    place = join(session.path, SET_ASIDE, f"{step.old.digest[:12]}-{segments(log.path)[-1]}")
    aside = rewriter.creation(Kind.SESSION_FILE, place, Source(log.path))
    records = () if header.is_subagent else rewriter.cache_records(session.id, source)
    return Remedy(session, [aside, step, *records], copy.path, place, turns=turns)


def _from_beginning(
    session: Session, remains: Remains, ids: Container[str], rewriter: Rewriter
) -> Remedy:
    """A fork, as DSH makes one. Its id follows from what it has, so it is made only once."""
    events, turns, time, has_message = remains.beginning
    if not (has_message and session.header):
        raise ObstacleError(Message("nothing_to_recover"))
    seed = hashlib.sha256(f"{session.id}\0{events}\0{time}".encode(errors="replace")).digest()
    id = f"session-{uuid.UUID(bytes=seed[:16], version=4)}"
    remedy = Remedy(session, new_id=id, turns=turns, lost_turns=max(remains.turns - turns, 0))
    if id in ids:
        return remedy._replace(obstacle=Message("already_recovered", id=id))
    fields = {"id": id, "parentSession": session.id, "isSeeded": True}
    title = {
        "title": f"{session.title or ''} (2)".lstrip(),
        "messageSeqs": [],
        "source": {"kind": "user"},
    }
    ending = [
        line_of(
            {"type": "session/end-seed", "seq": events, "time": time, "data": {"inherited": True}}
        ),
        line_of({"type": "session/title", "seq": events + 1, "time": time, "data": title}),
    ]
    rewrite = Rewrite(
        is_compressed(session.log.path),
        fields | {"origin": None, "delegationDepth": 0},
        events=events,
        ending=b"".join(ending),
    )
    source = Source(session.log.path, rewrite=rewrite)
    folder = session_folder(ancestor(session.path, 2), session.header._replace(id=id))
    log = rewriter.creation(Kind.SESSION, join(folder, segments(session.log.path)[-1]), source)
    return remedy._replace(steps=[*rewriter.cache_records(id, source), log])
