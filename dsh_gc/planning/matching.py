"""Which conversations fit the selectors that a mark alone can answer."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple, Protocol

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import fold
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.lineage import Lineage, freed_by, orphaned
from dsh_gc.model import margins
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.archive import Archive, EntryKind, PackedConversation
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
    """The answer of each selector, the dearest last."""
    head = conversation.head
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
    yield from _fits_in_time(lambda: conversation.last_event, mark.survey.now, wanted)
    if wanted.larger_than is not None:
        yield freed_by(mark, conversation.sessions, records) > wanted.larger_than


def _fits_in_time(
    last_event: Callable[[], int | None], now: int, wanted: Selectors
) -> Iterator[bool]:
    """An unknown age fits no selector that asks for it."""
    if wanted.older_than is not None:
        yield (last := last_event()) is not None and last < now - margins.nanoseconds(
            wanted.older_than
        )
    if wanted.before:
        yield (last := last_event()) is not None and last < _nanoseconds(wanted.before)
    if wanted.after:
        yield (last := last_event()) is not None and last >= _nanoseconds(wanted.after)


class PackedFacts(Protocol):
    def size(self, packed: PackedConversation) -> int: ...
    def last_event(self, packed: PackedConversation) -> int | None: ...
    def is_empty(self, packed: PackedConversation) -> bool: ...
    def has_text(self, packed: PackedConversation, text: str, match_case: bool) -> bool: ...


def match_packed(
    archive: Archive, wanted: Selectors, facts: PackedFacts, now: int
) -> list[PackedConversation]:
    """The same for an archive's conversations. The id of a subagent means its conversation."""
    heads = {session.id: one.id for one in archive.conversations for session in one.sessions}

    def named(ids: Iterable[str]) -> Iterator[str]:
        for text in ids:
            if not match_sessions(text, heads):
                raise UsageError(Message("not_in_archive", id=text))
            yield heads[resolve_id(text, heads)]

    def fits(one: PackedConversation) -> Iterator[bool]:
        if wanted.archived:
            yield any(e.kind is EntryKind.ARCHIVED and e.session == one.id for e in one.entries)
        if wanted.project:
            yield _is_project(one.project or "", wanted.project)
        if wanted.title:
            yield _words(wanted.title) in _words(one.title or "")
        if wanted.larger_than is not None:
            yield facts.size(one) > wanted.larger_than
        yield from _fits_in_time(partial(facts.last_event, one), now, wanted)
        if wanted.empty:
            yield facts.is_empty(one)
        if wanted.containing:
            yield facts.has_text(one, wanted.containing, wanted.match_case)

    ids = set(named(wanted.ids) if wanted.ids else heads).difference(named(wanted.except_ids))
    return [one for one in archive.conversations if one.id in ids and all(fits(one))]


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
