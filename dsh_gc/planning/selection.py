"""Of the conversations that fit, those that a purge may take."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import above
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.damage import unknown_lineage
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.lineage import freed_by, orphaned
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.runs.plan import Skipped
from dsh_gc.model.settings import Purge, Selectors
from dsh_gc.planning.matching import Matches


class Selection(NamedTuple):
    conversations: list[Conversation]
    skipped: list[Skipped]
    already_purged: dict[str, str]
    has_orphans: bool
    refusals: list[Problem]
    warnings: list[Problem]
    search: TextSearch | None = None


def select(mark: Mark, matches: Matches, selectors: Selectors, records: CacheRecords) -> Selection:
    """To purge them."""
    unpurgeable = _unpurgeable(mark.survey)
    for id in (*matches.in_databases, *matches.trashed):
        _require_purgeable(id, [id], unpurgeable)
    for conversation in matches.conversations if selectors.ids else ():
        _require_purgeable(conversation.head.id, conversation.ids, unpurgeable)
    return _select(mark, matches, selectors, records)


def select_to_shrink(mark: Mark, matches: Matches, selectors: Selectors) -> Selection:
    """What a purge spares is spared here too. How much each frees is not known yet."""
    return _select(mark, matches, replace(selectors, free=None), {})


def select_to_read(
    mark: Mark, matches: Matches, selectors: Selectors, records: CacheRecords
) -> Selection:
    """To list or export them. Only `--free` makes that a question about purging."""
    if selectors.free is not None:
        return _select(mark, matches, selectors, records)
    refusals = _unknown_tags(mark) if selectors.archived else []
    warnings = [*matches.warnings]
    return Selection(
        matches.conversations,
        _loose(matches),
        matches.trashed,
        False,
        refusals,
        warnings,
        matches.search,
    )


def _select(mark: Mark, matches: Matches, selectors: Selectors, records: CacheRecords) -> Selection:
    conversations, named = matches.conversations, matches.named
    unpurgeable, orphans = _unpurgeable(mark.survey), set(orphaned(mark, conversations))
    waiting = {
        f for f in conversations if f.head.is_subagent and f not in orphans and not selectors.ids
    }
    reasons = {
        conversation: Message("parent_elsewhere")
        if conversation in waiting
        else _obstacle(conversation.ids, unpurgeable) or _protection(mark, conversation, named)
        for conversation in conversations
    }
    chosen, warnings = (
        [conversation for conversation in conversations if not reasons[conversation]],
        [*matches.warnings],
    )
    if selectors.free is not None:
        logs_only = isinstance(selectors, Purge) and selectors.logs_only
        chosen, freed = _oldest(mark, chosen, selectors.free, records, logs_only)
        if freed < selectors.free:
            message = Message("cannot_free_that_much", bytes=freed, wanted=selectors.free)
            warnings.append(Problem(Cause.WARNING, mark.survey.settings.home, message))
    needs_tags = selectors.archived or any(f.ids - named for f in conversations if f not in waiting)
    refusals = _unknown_tags(mark) if needs_tags else []
    if chosen and not selectors.ids:
        refusals += unknown_lineage(mark.survey)
    return Selection(
        chosen,
        [
            *(Skipped(conversation.head, why) for conversation, why in reasons.items() if why),
            *_loose(matches),
        ],
        matches.trashed,
        not orphans.isdisjoint(chosen),
        refusals,
        warnings,
        matches.search,
    )


def _loose(matches: Matches) -> list[Skipped]:
    return [Skipped(conversation.head, Message("not_exact")) for conversation in matches.loose]


def _oldest(
    mark: Mark,
    conversations: Sequence[Conversation],
    wanted: int,
    records: CacheRecords,
    logs_only: bool,
) -> tuple[list[Conversation], int]:
    """The fewest that free so much, and what they free. A shared file goes with its last holder."""
    dated = (conversation for conversation in conversations if conversation.last_event is not None)
    by_age = sorted(dated, key=lambda conversation: (conversation.last_event, conversation.head.id))

    def freed(count: int) -> int:
        return freed_by(mark, members(by_age[:count]), records, logs_only)

    count = bisect_left(range(len(by_age)), wanted, key=freed)
    return by_age[:count], freed(count)


def _unknown_tags(mark: Mark) -> list[Problem]:
    return list(dict.fromkeys(mark.survey.tags.unreadable))


def _require_purgeable(id: str, ids: Iterable[str], unpurgeable: Mapping[str, Message]) -> None:
    if why := _obstacle(ids, unpurgeable):
        raise UsageError(Message("cannot_be_purged", id=id, why=why))


def _unpurgeable(survey: Survey) -> dict[str, Message]:
    """The sessions that cannot be purged even by name, and why."""
    waiting, held = survey.trash.awaiting_entries, held_by_databases(survey)
    return {
        **{id: Message("holds_another_session", path=path) for id, path in _nests(survey)},
        **{id: Message("undo_unfinished", run=run) for id, run in waiting.items()},
        **{id: Message("held_by_database", path=path) for id, path in held.items()},
    }


def _nests(survey: Survey) -> Iterator[tuple[str, str]]:
    """Each listed session that has another in its folder, with the path of that one."""
    listed = {session.path: session.id for session in survey.sessions if session.listed}
    for session in survey.sessions:
        yield from ((listed[one], session.path) for one in above(session.path) if one in listed)


def _obstacle(ids: Iterable[str], unpurgeable: Mapping[str, Message]) -> Message | None:
    return next((unpurgeable[id] for id in sorted(ids) if id in unpurgeable), None)


def _protection(mark: Mark, conversation: Conversation, named: set[str]) -> Message | None:
    tags, head = mark.survey.tags, conversation.head.id
    unnamed = conversation.ids - named
    if pinned := unnamed & tags.pinned:
        if head in pinned:
            return Message("pinned")
        return Message("subagent_pinned", id=min(pinned))
    if scheduled := unnamed & tags.scheduled:
        if head in scheduled:
            return Message("scheduled")
        return Message("subagent_scheduled", id=min(scheduled))
    if tags.unreadable and unnamed:
        return Message("tags_unknown", path=tags.unreadable[0].path)
    return None
