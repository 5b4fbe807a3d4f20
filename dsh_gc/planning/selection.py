"""Which conversations a purge is about."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.base.errors import UsageError
from dsh_gc.base.paths import plain
from dsh_gc.mark.families import Lineage, freed_by, orphaned
from dsh_gc.model import margins
from dsh_gc.model.families import Family
from dsh_gc.model.host import CacheRecords
from dsh_gc.model.ids import match_sessions
from dsh_gc.model.mark import Mark
from dsh_gc.model.plan import Skipped
from dsh_gc.model.settings import Purge


class Selection(NamedTuple):
    families: list[Family]
    skipped: list[Skipped]
    already_purged: dict[str, str]
    has_orphans: bool


def select(mark: Mark, lineage: Lineage, purge: Purge, records: CacheRecords) -> Selection:
    survey = mark.survey
    named, already_purged = _resolve(mark, lineage, purge.ids)
    families = lineage.families(named if purge.ids else None)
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
    reasons = {family: _protection(mark, family, named) for family in families}
    return Selection(
        [family for family in families if not reasons[family]],
        [Skipped(family.head, reason) for family, reason in reasons.items() if reason],
        already_purged,
        not orphans.isdisjoint(families),
    )


def _resolve(mark: Mark, lineage: Lineage, given: Sequence[str]) -> tuple[set[str], dict[str, str]]:
    """An id is only ever looked up among the sessions found, so none becomes a path."""
    survey = mark.survey
    trashed = {session.id: session.run or "" for session in survey.trash.sessions}
    elsewhere = {session.id: session.path for session in survey.sessions if not session.listed}
    named, already_purged = set(), {}
    for text in given:
        matches = match_sessions(text, [*lineage.copies, *trashed, *elsewhere])
        if not matches:
            raise UsageError(f"No session has the id {text!r}. To see the ids: dsh-gc usage")
        if len(matches) > 1:
            some = ", ".join(matches[:4]) + (", ..." if len(matches) > 4 else "")
            raise UsageError(
                f"{text!r} fits {len(matches)} sessions ({some}). Give more of the id."
            )
        id = matches[0]
        if id in lineage.copies:
            named.add(id)
        elif id in trashed:
            already_purged[id] = trashed[id]
        else:
            raise UsageError(
                f"Session {id} is not where DSH lists sessions, but at {plain(elsewhere[id])}. "
                "Remove it with whatever put it there, then run: dsh-gc sweep"
            )
    return named, already_purged


def _protection(mark: Mark, family: Family, named: set[str]) -> str | None:
    tags = mark.survey.tags
    unnamed = family.ids - named
    for state, ids in (("pinned", tags.pinned), ("scheduled", tags.scheduled)):
        if family.head.id in unnamed & ids:
            return f"it is {state}; name it by its id to purge it"
        if protected := sorted(unnamed & ids):
            return f"its subagent {protected[0]} is {state}; name both to purge them"
    if tags.unreadable and family.head.id not in named:
        return f"it may be pinned or scheduled, and {plain(tags.unreadable[0])} cannot be read"
    return None
