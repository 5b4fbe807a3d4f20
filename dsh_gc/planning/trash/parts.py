"""Single conversations in the trash: which runs hold them, and which items are theirs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.graph import reach
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import ConversationPart, Replace, Step, Trashing
from dsh_gc.model.runs.trash import RunPart
from dsh_gc.model.runs.trash_steps import PutBack, Undo
from dsh_gc.planning.matching import resolve_id


class Parts(NamedTuple):
    parts: list[RunPart]  # the oldest run first, so that subagents come back before their parents
    in_place: list[Problem]  # a warning for each that was asked for, and is in none of those runs


class _Copy(NamedTuple):
    """A conversation as one run has it. One that was imported in between can be in two."""

    journal: Journal
    conversation: ConversationPart


def parts_to_bring_back(mark: Mark, given: Sequence[str], run: Journal | None) -> Parts:
    """Of several copies, the one that went on longest. Only a purge counts, unless it is named."""
    ages = {(one.run, one.id): one.last_event or 0 for one in mark.survey.trash.purged}

    def last_events(copy: _Copy) -> list[int]:
        times = (ages.get((copy.journal.run, id), 0) for id in copy.conversation.sessions)
        return sorted(times, reverse=True)

    def latest(id: str, copies: list[_Copy]) -> list[_Copy]:
        # A subagent that only another copy of its parent has must not bring that one back too.
        return sorted(copies if id in named else _headed_by(id, copies), key=last_events)[-1:]

    journals = (one.journal for one in mark.survey.trash.runs)
    copies = _copies([run] if run else (one for one in journals if one.takes_sessions))
    named = _resolve(mark, given, copies)
    return _with_subagents(mark, named, copies, latest)


def parts_to_delete(mark: Mark, given: Sequence[str], run: Journal | None) -> Parts:
    """Every copy and earlier log, and never more than the conversations that are named."""
    trash = mark.survey.trash
    journals = [run] if run else [one.journal for one in trash.runs if one.journal.keeps_logs]
    copies = _copies(journals)
    named = _resolve(mark, given, copies)
    for id in named:
        if id in copies and not _headed_by(id, copies[id]):
            head = copies[id][-1].conversation.id
            raise UsageError(Message("part_of_conversation", id=id, head=head))
    found, in_place = _with_subagents(mark, named, copies, _headed_by)
    heads = {part.journal: part.ids for part in found}
    gone = {id for journal, ids in heads.items() for id in journal.part(ids).sessions}
    gone.difference_update(one.id for one in mark.survey.sessions if one.listed)
    logs = frozenset(one.path for one in trash.sessions if one.is_earlier_log and one.id in gone)
    parts = [
        RunPart(one, heads.get(one, frozenset()), logs)
        for one in journals
        if one in heads or any(step.trashed in logs for step in one.of(Replace))
    ]
    return Parts(parts, in_place)


def _headed_by(id: str, copies: list[_Copy]) -> list[_Copy]:
    return [copy for copy in copies if copy.conversation.id == id]


def _copies(journals: Iterable[Journal]) -> dict[str, list[_Copy]]:
    """By the id of each session."""
    copies: dict[str, list[_Copy]] = {}
    for journal in journals:
        for conversation in journal.conversations:
            for id in conversation.sessions:
                copies.setdefault(id, []).append(_Copy(journal, conversation))
    return copies


def _resolve(mark: Mark, given: Sequence[str], in_runs: Iterable[str]) -> list[str]:
    found = {*in_runs, *(session.id for session in mark.survey.sessions if session.listed)}
    known = found.union(session.id for session in mark.survey.trash.purged)
    named = list(dict.fromkeys(resolve_id(text, known) for text in given))
    for id in named:
        if id not in found:
            raise UsageError(Message("not_in_that_run", id=id))
    return named


def _with_subagents(
    mark: Mark,
    named: Sequence[str],
    copies: Mapping[str, list[_Copy]],
    choose: Callable[[str, list[_Copy]], list[_Copy]],
) -> Parts:
    """A subagent that was purged before its parent is a conversation of an earlier run."""
    listed = {session.id: session for session in mark.survey.sessions if session.listed}
    children: dict[str | None, list[str]] = {}
    for session in mark.survey.trash.purged:
        if session.is_subagent and session.id not in listed:
            children.setdefault(session.parent, []).append(session.id)
    chosen: dict[Journal, set[str]] = {}
    wanted, seen = list(named), set(named)
    for id in wanted:
        for journal, conversation in choose(id, copies.get(id, [])):
            chosen.setdefault(journal, set()).add(conversation.id)
            seen |= conversation.sessions
            below = {child for one in conversation.sessions for child in children.get(one, ())}
            wanted += below - seen
            seen |= below
    journals = sorted(chosen, key=lambda journal: journal.time)
    return Parts(
        [RunPart(journal, frozenset(chosen[journal])) for journal in journals],
        [_in_place(mark, listed[id]) for id in named if id not in copies],
    )


def _in_place(mark: Mark, session: Session) -> Problem:
    logs = (
        one for one in mark.survey.trash.sessions if one.is_earlier_log and one.id == session.id
    )
    run = max((one.run or "" for one in logs), default="")
    why = Message("undo_needs_run", run=run) if run else Message("not_in_trash")
    return Problem(Cause.WARNING, session.path, why)


def other_copies(mark: Mark, parts: Sequence[RunPart]) -> Iterator[Problem]:
    """A warning for each copy of these conversations that stays in the trash."""
    runs = {id: journal.run for journal, ids, _ in parts for id in ids}
    for session in mark.survey.trash.purged:
        if session.run and runs.get(session.id, session.run) != session.run:
            message = Message("other_copy_stays", id=session.id, run=session.run)
            yield Problem(Cause.WARNING, mark.survey.settings.home, message)


def plan_undoing_parts(mark: Mark, parts: Sequence[RunPart]) -> list[Step]:
    """First the files that their sessions need from other runs."""
    trash = mark.survey.trash
    own = {item.trashed for journal, ids, _ in parts for item in journal.part(ids).of(Trashing)}
    reached = reach(mark.graph, (one for one in trash.sessions if one.path in own), STRONG)
    needed = (one for node, one in trash.stored.items() if node in reached)
    return [
        *(PutBack(*one) for one in needed if one.item.trashed not in own),
        *(Undo(part.journal, part.ids, is_asked_for=True) for part in parts),
    ]
