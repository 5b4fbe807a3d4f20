"""Single conversations in the trash: which runs hold them, and which items are theirs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import segments
from dsh_gc.mark.graph import reach
from dsh_gc.mark.verdicts import with_links
from dsh_gc.model.graph import STRONG
from dsh_gc.model.journal import ConversationItems, Journal
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import CACHE_RECORD, Root, Session
from dsh_gc.model.plan import WRITTEN_FILE
from dsh_gc.model.trash import RunPart, Trashed
from dsh_gc.planning.matching import resolve_id


class Parts(NamedTuple):
    parts: list[RunPart]  # the oldest run first, so that subagents come back before their parents
    in_place: list[Session]  # asked for, and in none of those runs


def find_parts(mark: Mark, given: Sequence[str], run: Journal | None, *, to_delete: bool) -> Parts:
    """Their families, with any subagent that was purged before its parent.

    Of a conversation that was purged twice, the later copy comes back, and both are deleted.
    """
    survey = mark.survey
    journals = [run] if run else [one.journal for one in survey.trash.runs]
    journals = [
        _by_conversation(mark, one) for one in journals if run or one.command.takes_sessions
    ]
    holders: dict[str, list[tuple[Journal, ConversationItems]]] = {}
    for journal in journals:
        for conversation in journal.conversations:
            for id in conversation.sessions:
                holders.setdefault(id, []).append((journal, conversation))
    listed = {session.id: session for session in survey.sessions if session.listed}
    trashed = {session.id for session in survey.trash.sessions}
    named = [resolve_id(text, {*holders, *listed, *trashed}) for text in given]
    for id in named:
        if id not in holders and id not in listed:
            raise UsageError(Message(Code.NOT_IN_THAT_RUN, id=id))
        if to_delete and id in holders and all(one.id != id for _, one in holders[id]):
            raise UsageError(Message(Code.PART_OF_CONVERSATION, id=id, head=holders[id][-1][1].id))

    children: dict[str | None, list[str]] = {}
    for session in survey.trash.sessions:
        if session.is_subagent and session.id not in listed:
            children.setdefault(session.parent, []).append(session.id)
    chosen: dict[Journal, set[str]] = {journal: set() for journal in journals}
    wanted, seen = list(named), set(named)
    for id in wanted:
        found = holders.get(id, [])
        for journal, one in (
            [pair for pair in found if pair[1].id == id] if to_delete else found[-1:]
        ):
            chosen[journal].add(one.id)
            below = {child for parent in one.sessions for child in children.get(parent, ())}
            wanted += below - seen
            seen |= below
    return Parts(
        [RunPart(journal, frozenset(ids)) for journal, ids in chosen.items() if ids],
        [listed[id] for id in dict.fromkeys(named) if id not in holders],
    )


def sessions_of(mark: Mark, parts: Iterable[RunPart]) -> list[Session]:
    paths = {moved.trashed for journal, ids in parts for moved in journal.part(ids).moves}
    return [session for session in mark.survey.trash.sessions if session.path in paths]


def needed_from_other_runs(mark: Mark, parts: Sequence[RunPart]) -> list[Trashed]:
    own = {moved.trashed for journal, ids in parts for moved in journal.part(ids).moves}
    reached = reach(mark.graph, sessions_of(mark, parts), STRONG)
    return [
        trashed
        for node, trashed in mark.survey.trash.stored.items()
        if node in reached and trashed.item.trashed not in own
    ]


def _by_conversation(mark: Mark, journal: Journal) -> Journal:
    """Format 1 does not say whose its items are. The graph does."""
    if journal.conversations or not journal.command.takes_sessions:
        return journal
    return replace(journal, conversations=list(_conversations(mark, journal)))


def _conversations(mark: Mark, journal: Journal) -> Iterator[ConversationItems]:
    trash = mark.survey.trash
    origins = {moved.trashed: moved.origin for moved in journal.moves}
    records = [moved.origin for moved in journal.moves if moved.kind == CACHE_RECORD]
    # Nothing tells whose these are, so they are everyone's.
    written = {moved.origin for moved in journal.moves if moved.kind == WRITTEN_FILE}
    for head in trash.conversations(journal.run):
        family = trash.family(head)
        reached = with_links(mark.graph, reach(mark.graph, family.sessions, STRONG))
        places = (node.path if isinstance(node, Root) else node.file.path for node in reached)
        paths = {origins[place] for place in places if place in origins}
        names = tuple(f"{segments(origins[one.path])[-1]}.json" for one in family.sessions)
        paths.update(record for record in records if segments(record)[-1].startswith(names))
        ids = frozenset(family.ids)
        yield ConversationItems(head.id, head.project, ids, frozenset(paths | written))
