"""Which conversations fit the selectors that a mark alone can answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import fold
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.lineage import Lineage, freed_by, orphaned
from dsh_gc.model import margins
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.ids import match_sessions
from dsh_gc.model.settings import Selectors

_NEAREST = 3


class Matches(NamedTuple):
    conversations: list[Conversation]
    named: set[str]  # the listed sessions that were given by id
    trashed: dict[str, str]  # those that were given and are in the trash, with their runs
    in_databases: dict[str, str]  # those that were given and have no log, with their databases
    warnings: Sequence[Problem] = ()
    search: TextSearch | None = None
    loose: Sequence[Conversation] = ()  # left out, since they do not have the exact text


def match(mark: Mark, lineage: Lineage, selectors: Selectors, records: CacheRecords) -> Matches:
    survey = mark.survey
    trashed = survey.trash.run_by_session
    elsewhere = {session.id: session.path for session in survey.sessions if not session.listed}
    held = held_by_databases(survey)
    known = {*lineage.copies, *trashed, *elsewhere, *held}
    try:
        given = [resolve_id(text, known) for text in selectors.ids]
        excepted = {resolve_id(text, known) for text in selectors.except_ids}
        for id in given:
            if id not in lineage.copies and id not in trashed and id not in held:
                raise UsageError(Message("session_not_listed", id=id, path=elsewhere[id]))
    except UsageError as error:
        if mark.refusals:
            error.add_postscript(Message("see_refusals"))
        raise
    named = lineage.copies.keys() & given
    conversations = lineage.conversations(named) if given else lineage.all_conversations
    if selectors.orphaned_subagents:
        conversations = orphaned(mark, conversations)
    spared = {one.id for one in members(lineage.conversations(lineage.copies.keys() & excepted))}
    conversations = [
        conversation for conversation in conversations if spared.isdisjoint(conversation.ids)
    ]
    conversations = [
        conversation
        for conversation in conversations
        if all(_fits(mark, conversation, selectors, records))
    ]
    projects = tuple(sorted({conversation.head.project or "" for conversation in conversations}))
    warnings = []
    if selectors.project and len(projects) > 1:
        message = Message("several_projects", projects=projects)
        warnings.append(Problem(Cause.WARNING, survey.settings.home, message))
    if selectors.project and not conversations:
        warnings += _unknown_project(mark, lineage, selectors.project)
    return Matches(
        conversations,
        named,
        {id: trashed[id] for id in given if id in trashed and id not in named},
        {id: held[id] for id in given if id in held and id not in named},
        warnings,
    )


def _unknown_project(mark: Mark, lineage: Lineage, wanted: str) -> Iterator[Problem]:
    projects = sorted(
        {conversation.head.project or "" for conversation in lineage.all_conversations} - {""}
    )
    if projects and not any(_is_project(project, wanted) for project in projects):

        def likeness(project: str) -> float:
            return SequenceMatcher(None, _folders(project)[-1], _folders(wanted)[-1]).ratio()

        nearest = tuple(sorted(projects, key=likeness, reverse=True)[:_NEAREST])
        message = Message("unknown_project", project=wanted, nearest=nearest)
        yield Problem(Cause.WARNING, mark.survey.settings.home, message)


def resolve_id(text: str, known: Iterable[str]) -> str:
    """An id is only ever looked up among the sessions found, so none becomes a path."""
    matches = match_sessions(text, known)
    if not matches:
        raise UsageError(Message("unknown_session", id=text))
    if len(matches) > 1:
        some = (*matches[:4], "...") if len(matches) > 4 else tuple(matches)
        raise UsageError(Message("ambiguous_session", id=text, count=len(matches), some=some))
    return matches[0]


def _fits(
    mark: Mark, conversation: Conversation, wanted: Selectors, records: CacheRecords
) -> Iterator[bool]:
    """The answer of each selector, the dearest last. An unknown age fits none that asks for it."""
    head, last = conversation.head, conversation.last_event
    copies = [one for one in conversation.sessions if one.id == head.id]
    # Damage may hide which copy DSH would use, and then each must fit.
    is_sure = all(one.is_intact and not one.log_findings.is_cut for one in copies)
    speakers = [head] if is_sure else copies
    if wanted.archived:
        yield head.id in mark.survey.tags.archived
    if wanted.project:
        yield all(_is_project(one.project or "", wanted.project) for one in speakers)
    if wanted.title:
        yield all(_words(wanted.title) in _words(one.title or "") for one in speakers)
    if wanted.older_than is not None:
        yield last is not None and last < mark.survey.now - margins.nanoseconds(wanted.older_than)
    if wanted.before:
        yield last is not None and last < _nanoseconds(wanted.before)
    if wanted.after:
        yield last is not None and last >= _nanoseconds(wanted.after)
    if wanted.larger_than is not None:
        yield freed_by(mark, conversation.sessions, records) > wanted.larger_than


def _is_project(project: str, wanted: str) -> bool:
    folders = _folders(project)
    return bool(project) and _folders(wanted) in (folders, folders[-1:])


def _folders(path: str) -> list[str]:
    """With either slash, since a home may have come from another system."""
    return re.split(r"[\\/]+", fold(path).rstrip("\\/"))


def _words(text: str) -> str:
    """As a title is shown, and so copied."""
    return " ".join(fold(text).split())


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 10**6) * 1000
