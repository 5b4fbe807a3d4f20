"""The journal of a run: the steps that it takes, and for which conversation.

A run's state is in its journal's file name, so changing it takes a rename and no free space.
"""

from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from dsh_gc.base.paths import join
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.places import OWN_PREFIX, own_folder
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import (
    AddEntries,
    Append,
    Change,
    ConversationPart,
    Create,
    Move,
    Regroup,
    RemoveEntries,
    Replace,
    Step,
    Trashing,
)

VOLUME_TRASH = OWN_PREFIX + "-trash"

S = TypeVar("S", bound=Step)


class State(StrEnum):
    OPEN = "open"  # files are on their way in or out; whoever finds this puts them back
    KEPT = "kept"  # the run is done, and can be undone
    EXPIRING = "expiring"  # deleting has begun, so there is no way back


@dataclass(frozen=True, eq=False, kw_only=True)
class Journal:
    home: str
    run: str
    state: State
    command: Command
    time: int
    keep_until: int
    ignore_mentions: bool
    steps: Sequence[Change] = ()
    folders: Sequence[str] = ()  # its part of the trash on each volume
    conversations: Sequence[ConversationPart] = ()
    undoing: frozenset[str] = frozenset()  # while it is open: the conversations, unless it is all
    takes_files: bool = False  # a purge that was to take all that only its sessions need
    is_stuck: bool = False  # an undo could not finish, so the run does not expire by itself
    # Of the folders that the run may leave empty and remove.
    folder_modes: Mapping[str, int] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return join(journal_folder(self.home), f"{self.run}.{self.state}.json")

    def of(self, kind: type[S]) -> list[S]:
        return [step for step in self.steps if isinstance(step, kind)]

    @property
    def paths(self) -> set[str]:
        """Of the files and session folders that it moves or writes."""
        edits = AddEntries | RemoveEntries | Regroup
        return {step.path for step in self.steps if not isinstance(step, edits)}

    @cached_property
    def logs(self) -> set[str]:
        """Those that it creates, extends or replaces."""
        targets = {step.target for step in self.of(Replace)}
        return targets.union(step.path for step in self.steps if step.writes_log)

    @property
    def entries(self) -> list[StorageEntry]:
        """Those that it removes."""
        return [entry for step in self.of(RemoveEntries) for entry in step.entries]

    @property
    def sessions(self) -> set[str]:
        """Those of its conversations."""
        return {session for one in self.conversations for session in one.sessions}

    @cached_property
    def takes_sessions(self) -> bool:
        moves_sessions = any(move.kind is Kind.SESSION for move in self.of(Move))
        return moves_sessions or self.command.takes_sessions

    @cached_property
    def given_up(self) -> set[str]:
        """The paths of all that it took from conversations which it shrank."""
        if self.command is Command.TIDY:
            logs = {step.path for step in self.of(Replace)}
            return {path for one in self.conversations if one.paths & logs for path in one.paths}
        return self.paths if self.command is Command.SHRINK else set()

    @property
    def changes_sessions(self) -> bool:
        """Whether undoing it touches what a running DSH has in memory."""
        return self.takes_sessions or self.writes_sessions

    @property
    def writes_sessions(self) -> bool:
        return bool(self.logs) or self.is_final

    @property
    def is_final(self) -> bool:
        """Nobody may undo it, so after a kill it goes forward."""
        return self.command is Command.REDACT

    @property
    def keeps_logs(self) -> bool:
        """Whether its trash is one for what was said in its conversations."""
        return self.takes_sessions or bool(self.of(Replace))

    @property
    def has_edits(self) -> bool:
        """Whether there is something to undo that is not in the trash."""
        is_import = self.command.brings_logs and bool(self.conversations)
        return is_import or any(isinstance(step, Append | RemoveEntries) for step in self.steps)

    def is_due(self, now: int) -> bool:
        """Whether its time in the trash is up."""
        if self.state == State.KEPT:
            return self.keep_until <= now and not self.is_stuck
        return self.state == State.EXPIRING

    def part(self, ids: Container[str]) -> "Journal":
        """The same run, as if it had been about these conversations alone. Never to be stored."""
        own = [one for one in self.conversations if one.id in ids]
        paths = self.paths.difference(*(one.paths for one in own))
        sessions = self.sessions.union(entry.session for entry in self.entries)
        sessions.difference_update(*(one.sessions for one in own))
        return replace(self, steps=self._steps_without(paths, sessions), conversations=own)

    def without(self, ids: Container[str], paths: Container[str] = ()) -> "Journal":
        """What is still to undo, once these conversations and files no longer can be."""
        sessions = {id for one in self.conversations if one.id in ids for id in one.sessions}
        staying = [one for one in self.conversations if one.id not in ids]
        return replace(self, steps=self._steps_without(paths, sessions), conversations=staying)

    def leaving(self, ids: Container[str]) -> "Journal":
        """Another run has undone these conversations. Their earlier logs only wait to expire."""
        paths = {path for one in self.conversations if one.id in ids for path in one.paths}
        steps = [
            replace(step, stands=True) if isinstance(step, Replace) and step.path in paths else step
            for step in self.steps
        ]
        return replace(self, steps=steps).without(ids)

    def after_undoing(
        self, part: "Journal", left: Sequence[Trashing], waiting: Sequence[StorageEntry]
    ) -> "Journal":
        """What is still to undo, when all of `part` is back but for these files and entries."""
        paths, sessions = {item.path for item in left}, {entry.session for entry in waiting}
        whole = [
            one
            for one in part.conversations
            if one.sessions.isdisjoint(sessions) and one.paths.isdisjoint(paths)
        ]
        # A move stays listed until its conversation is whole: it shows who came back without whom.
        undone = part.paths.difference(move.path for move in part.of(Move))
        undone = undone.union(*(one.paths for one in whole)) - paths
        steps = self._steps_without(undone, ())
        for n, step in enumerate(steps):
            if isinstance(step, RemoveEntries):
                stay = {entry.session for entry in waiting if entry.storage == step.path}
                back = {entry.session for entry in part.entries} - stay
                steps[n] = replace(step, entries=[e for e in step.entries if e.session not in back])
            elif isinstance(step, Replace) and step.path in paths:  # its run expires as usual
                steps[n] = replace(step, stands=True)
        is_stuck = waiting or any(isinstance(item, Move) for item in left)
        rest = replace(
            self, steps=steps, is_stuck=bool(is_stuck or (self.is_stuck and self.undoing))
        )
        return rest.without({one.id for one in whole})

    def forgetting(self, paths: Set[str]) -> "Journal":
        """With no word of these files, nor of an added conversation whose logs are among them."""
        gone = [
            one for one in self.conversations if (own := one.paths & self.logs) and own <= paths
        ]
        ids = {one.id for one in gone}
        theirs = {step.path for step in self.of(Create)} & set().union(*(one.paths for one in gone))
        theirs.difference_update(*(one.paths for one in self.conversations if one.id not in ids))
        return self.without(ids, theirs | paths)

    def renewing(self, contents: Mapping[Content, Content]) -> "Journal":
        """The same, once these beginnings of logs have become others."""
        steps = [
            replace(one, old=contents.get(one.old, one.old), new=contents.get(one.new, one.new))
            if isinstance(one, Replace)
            else one
            for one in self.steps
        ]
        return self if steps == list(self.steps) else replace(self, steps=steps)

    def _steps_without(self, paths: Container[str], sessions: Container[str]) -> list[Change]:
        return list(filter(None, (step.without(paths, sessions) for step in self.steps)))


def journal_folder(home: str) -> str:
    return join(own_folder(home), "journals")


def home_trash(home: str) -> str:
    return join(own_folder(home), "trash")
