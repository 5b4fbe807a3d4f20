"""The plan that undoes an import."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dsh_gc.base.paths import parent
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import CacheRecords, SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Change, ConversationPart, Create, Move, Replace
from dsh_gc.model.settings import Purge
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Selection


class Imported(NamedTuple):
    """The parts of an import, by what its undo does with them."""

    added: list[Conversation]  # as it left them, so they go to the trash
    extended: list[tuple[Session, Replace]]  # likewise, so they get their earlier log back
    gone_on: list[Session]  # their conversations stay


def imported_conversations(
    mark: Mark, journal: Journal, present: Mapping[str, str | None]
) -> Imported:
    replaced = {step.path: step for step in journal.of(Replace)}
    written = {step.path: step.digest for step in journal.of(Create) if step.writes_log}
    written |= {path: step.new.digest for path, step in replaced.items()}
    untouched = {path for path, digest in written.items() if present.get(path) == digest}
    folders = set(map(parent, written))
    listed = {one.id: one for one in mark.survey.sessions if one.listed and one.path in folders}
    found = Imported([], [], [])
    for conversation in journal.conversations:
        ids = dict.fromkeys([conversation.id, *sorted(conversation.sessions)])  # the head first
        sessions = [listed[id] for id in ids if id in listed and id in conversation.sessions]
        if gone_on := [one for one in sessions if one.log.path not in untouched]:
            found.gone_on.extend(gone_on)
            continue
        found.extended.extend((s, replaced[s.log.path]) for s in sessions if s.log.path in replaced)
        if added := tuple(one for one in sessions if one.log.path not in replaced):
            found.added.append(Conversation(added))
    return found


def plan_undoing_import(
    mark: Mark,
    conversations: list[Conversation],
    created: Container[str],
    records: CacheRecords,
    entries: SessionEntries,
    restorations: Mapping[Session, Sequence[Change]],
) -> Plan:
    """A purge of what it added: the archive may be gone by now, so nothing is deleted.

    Where a mark is not sure that nothing else needs their files, those are left to a sweep, and
    a second mark has nothing to tell.
    """
    heads = [conversation.head.id for conversation in conversations]
    purge = Purge(ids=[*heads, *(one.id for one in restorations)], logs_only=bool(mark.refusals))
    selection = Selection(conversations, [], {}, False, [], [])
    plan = plan_purge(mark, purge, selection, records, entries, Workspaces())
    steps = [step for step in plan.steps if not isinstance(step, Move) or step.path in created]
    parts = (
        ConversationPart(one.id, one.project, frozenset([one.id]), frozenset(s.path for s in own))
        for one, own in restorations.items()
    )
    return replace(
        plan,
        command=Command.UNDO_IMPORT,
        steps=[*(step for own in restorations.values() for step in own), *steps],
        conversations=[*plan.conversations, *parts],
        refusals=(),
        marks_again=not mark.refusals,
    )
