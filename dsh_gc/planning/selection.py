"""Which conversations a purge is about."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.families import Lineage, freed_by, orphaned
from dsh_gc.model import margins
from dsh_gc.model.families import Family
from dsh_gc.model.host import CacheRecords
from dsh_gc.model.ids import match_sessions
from dsh_gc.model.mark import Mark
from dsh_gc.model.plan import Skipped
from dsh_gc.model.settings import Purge
from dsh_gc.model.survey import Survey


class Selection(NamedTuple):
    families: list[Family]
    skipped: list[Skipped]
    already_purged: dict[str, str]
    has_orphans: bool
    refusals: list[Problem]


def select(mark: Mark, lineage: Lineage, purge: Purge, records: CacheRecords) -> Selection:
    survey = mark.survey
    bars = _bars(survey)
    try:
        named, already_purged = _resolve(mark, lineage, purge.ids, bars)
    except UsageError as error:
        if mark.refusals:
            error.add_postscript(Message(Code.SEE_REFUSALS))
        raise
    families = lineage.families(named) if purge.ids else lineage.all_families
    orphans = set(orphaned(mark, families))
    if purge.orphaned_subagents:
        families = [family for family in families if family in orphans]
    elif not purge.ids:  # a subagent whose parent is in a bin waits for it
        families = [f for f in families if not f.head.is_subagent or f in orphans]
    if purge.archived:
        families = [family for family in families if family.head.id in survey.tags.archived]
    if purge.older_than is not None:
        cutoff = survey.now - margins.nanoseconds(purge.older_than)
        families = [f for f in families if f.last_event is not None and f.last_event < cutoff]
    if purge.larger_than is not None:
        families = [f for f in families if freed_by(mark, f.sessions, records) > purge.larger_than]
    reasons = {
        family: _bar(family.ids, bars) or _protection(mark, family, named) for family in families
    }
    for family in families:
        if purge.ids and (why := _bar(family.ids, bars)):
            raise UsageError(Message(Code.CANNOT_BE_PURGED, id=family.head.id, why=why))
    needs_tags = purge.archived or any(family.ids - named for family in families)
    return Selection(
        [family for family in families if not reasons[family]],
        [Skipped(family.head, reason) for family, reason in reasons.items() if reason],
        already_purged,
        not orphans.isdisjoint(families),
        list(dict.fromkeys(survey.tags.unreadable)) if needs_tags else [],
    )


def _bars(survey: Survey) -> dict[str, Message]:
    """The sessions that cannot be purged even by name, and why."""
    waiting, held = survey.trash.awaiting_entries, held_by_databases(survey)
    return {
        **{id: Message(Code.UNDO_UNFINISHED, run=run) for id, run in waiting.items()},
        **{id: Message(Code.HELD_BY_DATABASE, path=path) for id, path in held.items()},
    }


def _bar(ids: Iterable[str], bars: Mapping[str, Message]) -> Message | None:
    return next((bars[id] for id in sorted(ids) if id in bars), None)


def _resolve(
    mark: Mark, lineage: Lineage, given: Sequence[str], bars: Mapping[str, Message]
) -> tuple[set[str], dict[str, str]]:
    """An id is only ever looked up among the sessions found, so none becomes a path."""
    survey = mark.survey
    trashed = {session.id: session.run or "" for session in survey.trash.sessions}
    elsewhere = {session.id: session.path for session in survey.sessions if not session.listed}
    named, already_purged = set(), {}
    for text in given:
        matches = match_sessions(text, [*lineage.copies, *trashed, *elsewhere, *bars])
        if not matches:
            raise UsageError(Message(Code.UNKNOWN_SESSION, id=text))
        if len(matches) > 1:
            some = (*matches[:4], "...") if len(matches) > 4 else tuple(matches)
            raise UsageError(
                Message(Code.AMBIGUOUS_SESSION, id=text, count=len(matches), some=some)
            )
        id = matches[0]
        if why := _bar([id], bars):
            raise UsageError(Message(Code.CANNOT_BE_PURGED, id=id, why=why))
        if id in lineage.copies:
            named.add(id)
        elif id in trashed:
            already_purged[id] = trashed[id]
        else:
            raise UsageError(Message(Code.SESSION_NOT_LISTED, id=id, path=elsewhere[id]))
    return named, already_purged


def _protection(mark: Mark, family: Family, named: set[str]) -> Message | None:
    tags, head = mark.survey.tags, family.head.id
    unnamed = family.ids - named
    if pinned := unnamed & tags.pinned:
        if head in pinned:
            return Message(Code.PINNED)
        return Message(Code.SUBAGENT_PINNED, id=min(pinned))
    if scheduled := unnamed & tags.scheduled:
        if head in scheduled:
            return Message(Code.SCHEDULED)
        return Message(Code.SUBAGENT_SCHEDULED, id=min(scheduled))
    if tags.unreadable and unnamed:
        return Message(Code.TAGS_UNKNOWN, path=tags.unreadable[0].path)
    return None
