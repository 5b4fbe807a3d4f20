"""What earlier runs have in the trash today."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dsh_gc.base.files import File
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Node, Session, Stored
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.deferred import Deferred
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.steps import Move, Replace, Trashing


class TrashedRun(NamedTuple):
    journal: Journal
    items: Sequence[Trashing]  # those that are in the trash now
    unplugged: str | None  # a trash of this run whose drive is not there
    error: OSError | None = None  # why its trash could not be listed: it must not pass for empty
    lost: Sequence[Trashing] = ()  # neither in the trash nor at their origin

    @property
    def sessions(self) -> int:
        return sum(item.kind == Kind.SESSION for item in self.items)

    @property
    def is_deletion(self) -> bool:
        """Any other run changed conversations that are still in DSH."""
        command = self.journal.command
        return command.takes_sessions or (command.removes and not self.journal.of(Replace))

    @property
    def only_added(self) -> bool:
        """Then it has nothing in the trash but the way to take that back."""
        return self.journal.command.removes_nothing and not self.items

    @property
    def bytes(self) -> int:
        held = sum(entry.held for entry in self.journal.entries)
        return held + sum(item.frees for item in self.items)

    def added(self, in_place: Iterable[Session]) -> list[Session]:
        """The heads of the conversations whose logs it wrote."""
        journal = self.journal
        purged = {move.path for move in journal.of(Move) if move.kind is Kind.SESSION}
        ids = {one.id for one in journal.conversations if journal.logs and not one.paths & purged}
        return [session for session in in_place if session.listed and session.id in ids]

    def can_be_undone(self, in_place: Iterable[Session]) -> bool:
        """An import or a revival is past it once each of its conversations has gone on, or gone."""
        if (journal := self.journal).is_final:
            return False
        if self.only_added and journal.state == State.KEPT:
            return any((one.last_event or 0) <= journal.time for one in self.added(in_place))
        stand = self.items and all(isinstance(one, Replace) and one.stands for one in self.items)
        return journal.state != State.EXPIRING and not (stand and journal.command.brings_logs)


class Stray(NamedTuple):
    """A run's folder in a trash, with no journal to say what its files are."""

    run: str
    folder: File  # summed up
    sessions: Sequence[tuple[Session, str | None]]  # each with its place, if its header tells
    is_shared: bool  # in the temp folder, where it may be any home's


class Trashed(NamedTuple):
    journal: Journal
    item: Move


class RunPart(NamedTuple):
    """Some of a run's conversations."""

    journal: Journal
    ids: frozenset[str]
    logs: frozenset[str] = frozenset()  # and earlier logs, of single sessions among the others


# What in the trash is sound, while its likes in the home are not, with those.
# A path stands for what a session has beside its logs.
SoleCopies = Mapping[Node | str, Sequence[Node]]


@dataclass(frozen=True)
class Trash:
    runs: Sequence[TrashedRun] = ()  # oldest first
    stored: Mapping[Stored, Trashed] = field(default_factory=dict)
    sessions: Sequence[Session] = ()  # and earlier logs, which keep their files just the same
    strays: Sequence[Stray] = ()
    deferred: Deferred = field(default_factory=dict)
    now: int = 0

    @property
    def purged(self) -> list[Session]:
        return [session for session in self.sessions if not session.is_earlier_log]

    def heads(self, run: str) -> list[Session]:
        """The head of each conversation in a run."""
        sessions = [session for session in self.purged if session.run == run]
        ids = {session.id for session in sessions}
        return [one for one in sessions if not (one.is_subagent and one.parent in ids)]

    def conversation(self, head: Session) -> Conversation:
        """A session with the subagents that went to the trash with it, if it is there."""
        sessions = dict.fromkeys([head])
        pending = [head] if head.run else []
        for parent in pending:
            children = [
                one for one in self._subagents.get((head.run, parent.id), ()) if one not in sessions
            ]
            sessions |= dict.fromkeys(children)
            pending += children
        return Conversation(tuple(sessions))

    @cached_property
    def _subagents(self) -> dict[tuple[str | None, str | None], list[Session]]:
        by_parent: dict[tuple[str | None, str | None], list[Session]] = {}
        for session in self.purged:
            if session.is_subagent:
                by_parent.setdefault((session.run, session.parent), []).append(session)
        return by_parent

    @property
    def run_by_session(self) -> dict[str, str]:
        return {session.id: session.run or "" for session in self.purged}

    @property
    def awaiting_entries(self) -> dict[str, str]:
        """Sessions that are out of the trash while their pins or tasks are not, with the run."""
        trashed = {(session.id, session.run) for session in self.purged}
        return {
            entry.session: journal.run
            for journal, *_ in self.runs
            if journal.takes_sessions and (journal.is_stuck or journal.state == State.OPEN)
            for entry in journal.entries
            if (entry.session, journal.run) not in trashed
        }

    @property
    def interrupted(self) -> set[Command]:
        """The commands of the runs that did not finish."""
        return {run.journal.command for run in self.runs if run.journal.state == State.OPEN}
