"""Which conversations fit, for `list`, `purge` and `export` alike."""

from collections.abc import Iterable, Iterator
from itertools import chain

from dsh_gc.base.codes import Code
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.families import Lineage
from dsh_gc.mark.graph import reach
from dsh_gc.model.host import CacheRecords
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import CACHE_RECORD, Attachment, Session, Spill, Unsent
from dsh_gc.model.settings import Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.matching import Matches, match


def find_matches(
    mark: Mark, selectors: Selectors, records: CacheRecords, watcher: Watcher
) -> Matches:
    """Logs are read again only for the conversations that every other selector has left."""
    matches = match(mark, Lineage(mark), selectors, records)
    if selectors.empty:
        from dsh_gc.scan.texts import is_empty

        empty = [family for family in matches.families if all(map(is_empty, family.sessions))]
        matches = matches._replace(families=empty)
    if selectors.containing:
        matches = _containing(mark, matches, selectors.containing, watcher)
    return matches


def _containing(mark: Mark, matches: Matches, text: str, watcher: Watcher) -> Matches:
    """Whoever looks for a password must also hear of the copies that no purge would take."""
    from dsh_gc.scan.texts import files_containing

    own = {family: _text_files(mark, family.sessions) for family in matches.families}
    elsewhere = dict(_outside_conversations(mark))
    files = {*chain(*own.values()), *elsewhere}
    found, warnings = files_containing(text, files, mark.survey.settings.jobs, watcher)
    warnings += (
        Problem(Cause.WARNING, file.path, message)
        for file, message in elsewhere.items()
        if file.path in found
    )
    families = [family for family in own if any(file.path in found for file in own[family])]
    return matches._replace(families=families, warnings=[*sorted(warnings), *matches.warnings])


def _text_files(mark: Mark, sessions: Iterable[Session]) -> list[File]:
    """The files in their folders, and the spill and shell output that they reach."""
    reached = reach(mark.graph, sessions, mark.strong)
    logs = (file for node in reached if isinstance(node, Session) for file in node.files)
    return [*logs, *(node.file for node in reached if isinstance(node, Spill))]


def _outside_conversations(mark: Mark) -> Iterator[tuple[File, Message]]:
    survey = mark.survey
    of_listed = set(_text_files(mark, (session for session in survey.sessions if session.listed)))
    trashed = [file for session in survey.trash.sessions for file in session.files]
    trashed += (node.file for node in survey.trash.stored if not isinstance(node, Attachment))
    trashed += (describe(run.journal.path) for run in survey.trash.runs if run.journal.entries)
    yield from ((file, Message(Code.TEXT_IN_TRASH)) for file in trashed)
    others = [file for session in survey.sessions if not session.listed for file in session.files]
    others += (root.file for root in survey.others if not isinstance(root, Unsent))
    others += (spill.file for spill in survey.spills if spill.ours or spill in mark.live)
    others += (node.file for node in survey.leftovers if node.kind == CACHE_RECORD)
    yield from ((file, Message(Code.TEXT_ELSEWHERE)) for file in others if file not in of_listed)
