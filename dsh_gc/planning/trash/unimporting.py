"""The plan that undoes an import."""

from collections.abc import Container, Mapping
from dataclasses import replace

from dsh_gc.base.paths import parent
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import CacheRecords, SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Create, Move
from dsh_gc.model.settings import Purge
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Selection


def imported_conversations(
    mark: Mark, journal: Journal, present: Mapping[str, str | None]
) -> tuple[list[Conversation], list[Session]]:
    """Those that are as the import left them, and the sessions that have gone on since."""
    created = {step.path: step.digest for step in journal.of(Create) if step.writes_log}
    untouched = {path for path, digest in created.items() if present.get(path) == digest}
    folders = set(map(parent, created))
    listed = {one.id: one for one in mark.survey.sessions if one.listed and one.path in folders}
    conversations, changed = [], []
    for conversation in journal.conversations:
        ids = dict.fromkeys([conversation.id, *sorted(conversation.sessions)])  # the head first
        sessions = tuple(listed[id] for id in ids if id in listed)
        gone_on = [one for one in sessions if one.log.path not in untouched]
        changed += gone_on
        if sessions and not gone_on:
            conversations.append(Conversation(sessions))
    return conversations, changed


def plan_undoing_import(
    mark: Mark,
    conversations: list[Conversation],
    created: Container[str],
    records: CacheRecords,
    entries: SessionEntries,
) -> Plan:
    """A purge of what it added: the archive may be gone by now, so nothing is deleted.

    Where a mark is not sure that nothing else needs their files, those are left to a sweep, and
    a second mark has nothing to tell.
    """
    purge = Purge(
        ids=[conversation.head.id for conversation in conversations], logs_only=bool(mark.refusals)
    )
    selection = Selection(conversations, [], {}, False, [], [])
    plan = plan_purge(mark, purge, selection, records, entries, Workspaces())
    steps = [step for step in plan.steps if not isinstance(step, Move) or step.path in created]
    return replace(
        plan, command=Command.UNDO_IMPORT, steps=steps, refusals=(), marks_again=not mark.refusals
    )
