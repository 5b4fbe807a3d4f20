"""What a damaged log can hide: references, and whose subagent it is. It hides no session."""

from collections.abc import Iterator

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import segments
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import generation, is_compressed, is_log_name
from dsh_gc.model.home.nodes import Findings, Session
from dsh_gc.model.home.survey import Survey


def outdated_copies(survey: Survey) -> set[str]:
    """The damaged copies of logs that are intact where DSH lists them, and at least as far on."""
    if not any(problem.cause == Cause.DAMAGED for problem in survey.problems):
        return set()
    intact = {one.id: one for one in survey.sessions if one.listed and one.is_intact}
    copies = [(root.file, root.findings[0], "") for root in survey.others]
    for session in survey.sessions:
        copies += (
            (*one, session.id)
            for one in session.contents
            if not (session.listed and one[0] == session.log)
        )
    return {
        file.path
        for file, found, owner in copies
        if found.is_damaged and is_log_name(_name(file)) and not found.is_archive
        if (own := intact.get(found.header.id if found.header else owner))
        if _is_behind(file, found, own)
    }


def _is_behind(copy: File, found: Findings, own: Session) -> bool:
    """Where the copy's end cannot be read, only its length shows that it has nothing more."""
    if (found.last_event or 0) > (own.log_findings.last_event or 0):
        return False
    if found.last_event and not found.is_cut:
        return True
    is_same_format = _name(own.log) in _name(copy) or generation(_name(copy)) is None
    may_be_packed = not (found.header or is_compressed(_name(own.log)))
    return is_same_format and not may_be_packed and copy.size <= own.log.size


def _name(file: File) -> str:
    return segments(file.path)[-1]


def unknown_lineage(survey: Survey) -> Iterator[Problem]:
    """A log without a header may be anyone's subagent, and so make that one recent or pinned."""
    for session in () if survey.settings.salvage else survey.sessions:
        if session.listed and not session.header and session.log.size:
            yield Problem(Cause.DAMAGED, session.log.path, Message("lineage_unknown"))
