"""The plans of `move` and `check --recover`, from the steps that each conversation needs."""

from collections.abc import Sequence

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.storages.entries import kind_of
from dsh_gc.mark.graph import reach
from dsh_gc.mark.missing import find_missing
from dsh_gc.mark.refusals import refusals_to_add
from dsh_gc.model.answers.moves import Moved, Remedy
from dsh_gc.model.archive import EntryKind
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.host import SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan, PurgeNotes, Skipped
from dsh_gc.model.runs.steps import ConversationPart
from dsh_gc.model.runs.trash_steps import PutBack
from dsh_gc.planning.common import shortfalls
from dsh_gc.planning.selection import Selection
from dsh_gc.planning.workspaces import Joining, regroupings


def plan_move(
    mark: Mark,
    selection: Selection,
    found: Sequence[Moved],
    workspace: str,
    had: SessionEntries,
) -> Plan:
    """They go to the top of the workspace with this folder, in the order that they had."""
    moved = [one for one in found if one.steps]
    places = {e.session: e for e in had.entries if kind_of(e) is EntryKind.WORKSPACE}
    heads = [one.conversation.head.id for one in moved if not one.conversation.head.is_subagent]
    heads = [id for id in heads if id not in places or places[id].value != workspace]
    heads.sort(key=lambda id: places[id].position if id in places else 0)
    joinings = [Joining(id, workspace, (), position) for position, id in enumerate(heads)]
    joining, unjoined = regroupings(mark.survey, joinings, had.entries)
    skipped = [Skipped(one.conversation.head, one.obstacle) for one in found if one.obstacle]
    return Plan(
        command=Command.MOVE,
        mark=mark,
        steps=[*dict.fromkeys(step for one in moved for step in one.steps), *joining],
        conversations=[
            ConversationPart(
                one.head.id, one.head.project, frozenset(one.ids), frozenset(s.path for s in steps)
            )
            for one, steps, _ in moved
        ],
        refusals=(*refusals_to_add(mark), *selection.refusals),
        warnings=(*mark.warnings, *selection.warnings, *had.warnings, *unjoined),
        shortfalls=shortfalls(one for one in skipped if one.reason.code != "already_in_project"),
        notes=PurgeNotes(
            skipped=[*selection.skipped, *skipped], already_purged=selection.already_purged
        ),
    )


def plan_recovery_of_logs(
    mark: Mark, remedies: Sequence[Remedy], joinings: Sequence[Joining], warnings: Sequence[Problem]
) -> Plan:
    joining, unjoined = regroupings(mark.survey, joinings, ())
    parts = [
        ConversationPart(
            id, one.session.project, frozenset([id]), frozenset(s.path for s in one.steps)
        )
        for one in remedies
        if one.steps and (id := one.new_id or one.session.id)
    ]
    trash, copies = mark.survey.trash, {one.copy for one in remedies if one.steps}
    trashed = [one for one in trash.sessions if not copies.isdisjoint(f.path for f in one.files)]
    reached = reach(mark.graph, trashed, STRONG)
    absent = {one.reference.digest for one in find_missing(mark.survey, mark.graph, trashed)}
    if lost := absent.difference(node.digest for node in reached if isinstance(node, Attachment)):
        message = Message("attachments_missing", count=len(lost))
        warnings = [*warnings, Problem(Cause.WARNING, mark.survey.settings.home, message)]
    return Plan(
        command=Command.RECOVER,
        mark=mark,
        steps=[
            *(PutBack(*one) for node, one in trash.stored.items() if node in reached),
            *joining,
            *(step for one in remedies for step in one.steps),
        ],
        conversations=parts,
        refusals=refusals_to_add(mark) if parts else (),
        warnings=(*mark.warnings, *warnings, *unjoined),
    )
