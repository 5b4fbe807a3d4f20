"""The conversations that were selected, with what a user picks them by."""

from collections.abc import Callable
from typing import Any

from dsh_gc.dsh.names import fold
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.lineage import freed_by
from dsh_gc.model.answers.listing import ConversationList, Listed, Order
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.planning.selection import Selection

_KEYS: dict[Order, Callable[[Listed], Any]] = {
    Order.ACTIVITY: lambda row: -(row.conversation.last_event or 0),
    Order.SIZE: lambda row: -row.frees,
    Order.TITLE: lambda row: fold(row.conversation.head.title or ""),
    Order.PROJECT: lambda row: fold(row.conversation.head.project or ""),
}


def describe_selection(
    mark: Mark, selection: Selection, records: CacheRecords, order: Order
) -> ConversationList:
    survey, tags = mark.survey, mark.survey.tags
    rows = [
        Listed(
            conversation,
            freed_by(mark, conversation.sessions, records),
            conversation.head.id in tags.archived,
            not tags.pinned.isdisjoint(conversation.ids),
            not tags.scheduled.isdisjoint(conversation.ids),
        )
        for conversation in selection.conversations
    ]
    rows.sort(key=lambda row: (_KEYS[order](row), _KEYS[Order.ACTIVITY](row)))
    unknown_tags = (one.as_warning() for one in tags.unreadable if one not in selection.refusals)
    listed = {session.id for session in survey.sessions if session.listed}
    return ConversationList(
        mark,
        rows,
        freed_by(mark, members(selection.conversations), records),
        selection.already_purged,
        len(held_by_databases(survey).keys() - listed),
        [*selection.warnings, *mark.warnings, *dict.fromkeys(unknown_tags)],
        [*mark.refusals, *selection.refusals],
        selection.search,
    )
