"""The journal of a run: all that it moves, creates and appends, and for which conversation.

A run's state is in its journal's file name, so changing it takes a rename and no free space.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.paths import join, parent
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.places import OWN_PREFIX, own_folder
from dsh_gc.model.runs.commands import Command

VOLUME_TRASH = OWN_PREFIX + "-trash"
SETTLED = "settled"  # the kind of a move whose conversation has left the trash, either way


class State(StrEnum):
    OPEN = "open"  # files are on their way in or out; whoever finds this puts them back
    FINISHED = "kept"
    EXPIRING = "expiring"  # deleting has begun, so there is no way back


class Moved(NamedTuple):
    """A file or a session's folder that goes to the trash."""

    kind: str
    origin: str
    trashed: str
    frees: int


class Creation(NamedTuple):
    """A new file. It takes the place of nothing, unless that is corrupt and is set aside.

    It may soon be the only copy, so once its run has finished, only a sweep or a purge takes it
    away. Rolling back an unfinished run removes its logs, but no attachment, on
    which DSH may rely already.
    """

    kind: str
    path: str
    digest: str  # the SHA-256 of its bytes
    mode: int
    set_aside: str | None = None

    @property
    def is_log(self) -> bool:
        return self.kind == Session.kind


class Append(NamedTuple):
    """Bytes added to a session's log."""

    path: str
    length: int  # of the log without them
    content: bytes


class ConversationItems(NamedTuple):
    """One conversation's part of a run. A shared file is in the part of each that needs it.

    It has no title: that can be a secret, and a journal may outlive the conversation.
    """

    id: str
    project: str | None
    sessions: frozenset[str]
    paths: frozenset[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Journal:
    home: str
    run: str
    state: State
    command: Command
    time: int
    keep_until: int
    ignore_mentions: bool
    moves: Sequence[Moved] = ()
    creations: Sequence[Creation] = ()
    appends: Sequence[Append] = ()
    entries: Sequence[StorageEntry] = ()  # those that the run removes
    conversations: Sequence[ConversationItems] = ()
    entries_for: Sequence[str] = ()  # sessions that had none until the run added theirs
    undoing: frozenset[str] = frozenset()  # while it is open: the conversations, unless it is all
    takes_files: bool = False  # a purge that was to take all that only its sessions need
    is_stuck: bool = False  # an undo could not finish, so the run does not expire by itself
    # Of the folders that the run may leave empty and remove.
    folder_modes: Mapping[str, int] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return join(journal_folder(self.home), f"{self.run}.{self.state}.json")

    @property
    def paths(self) -> list[str]:
        """Where in the home each item is, or was."""
        return [
            *(moved.origin for moved in self.moves),
            *(creation.path for creation in self.creations),
            *(append.path for append in self.appends),
        ]

    @property
    def folders(self) -> set[str]:
        """This run's part of the trash on each volume."""
        return {parent(moved.trashed) for moved in self.moves}

    @property
    def sessions(self) -> set[str]:
        """Those of its conversations."""
        return {session for one in self.conversations for session in one.sessions}

    @property
    def writes_logs(self) -> bool:
        """Whether it creates or extends a session's log."""
        return bool(self.appends) or any(creation.is_log for creation in self.creations)

    @property
    def changes_sessions(self) -> bool:
        """Whether undoing it touches what a running DSH has in memory."""
        moves_sessions = any(moved.kind == Session.kind for moved in self.moves)
        return moves_sessions or self.writes_logs or self.command.takes_sessions

    @property
    def has_edits(self) -> bool:
        """Whether there is something to undo that is not in the trash."""
        is_import = self.command is Command.IMPORT and bool(self.conversations)
        return bool(self.appends or self.entries) or is_import

    def is_due(self, now: int) -> bool:
        """Whether its time in the trash is up."""
        if self.state == State.FINISHED:
            return self.keep_until <= now and not self.is_stuck
        return self.state == State.EXPIRING

    def part(self, ids: Container[str]) -> "Journal":
        """The same run, as if it had been about these conversations alone. Never to be stored."""
        conversations = [one for one in self.conversations if one.id in ids]
        paths = {path for one in conversations for path in one.paths}
        sessions = {session for one in conversations for session in one.sessions}
        return replace(
            self,
            moves=[moved for moved in self.moves if moved.origin in paths],
            creations=[creation for creation in self.creations if creation.path in paths],
            appends=[append for append in self.appends if append.path in paths],
            entries=[entry for entry in self.entries if entry.session in sessions],
            conversations=conversations,
        )

    def after_undoing(
        self, part: "Journal", left: Sequence[Moved], waiting: Sequence[StorageEntry]
    ) -> "Journal":
        """What is still to undo, when all of `part` is back but for these moves and entries."""
        undone, origins = set(part.paths), {moved.origin for moved in left}
        dealt_with = {entry.session for entry in part.entries}
        unfinished = {entry.session for entry in waiting}
        whole = {
            one.id
            for one in part.conversations
            if one.sessions.isdisjoint(unfinished) and one.paths.isdisjoint(origins)
        }
        back = {path for one in part.conversations if one.id in whole for path in one.paths}
        return replace(
            self,
            moves=self._settled(back),
            creations=[creation for creation in self.creations if creation.path not in undone],
            appends=[append for append in self.appends if append.path not in undone],
            entries=[
                *(entry for entry in self.entries if entry.session not in dealt_with),
                *waiting,
            ],
            conversations=[one for one in self.conversations if one.id not in whole],
            entries_for=(),
            is_stuck=bool(left or waiting or (self.is_stuck and self.undoing)),
        )

    def without(self, ids: Container[str], deleted: Iterable[Moved] = ()) -> "Journal":
        """What is still to undo, once these conversations no longer can be."""
        sessions = {id for one in self.conversations if one.id in ids for id in one.sessions}
        return replace(
            self,
            moves=self._settled({moved.origin for moved in deleted}),
            entries=[entry for entry in self.entries if entry.session not in sessions],
            conversations=[one for one in self.conversations if one.id not in ids],
        )

    def forgetting(self, paths: Container[str]) -> "Journal":
        """With no word of these items, nor of an added conversation whose logs are among them."""
        logs = {one.path for one in self.creations if one.is_log} | {a.path for a in self.appends}
        gone = {
            one
            for one in self.conversations
            if (own := one.paths & logs) and all(path in paths for path in own)
        }
        staying = [one for one in self.conversations if one not in gone]
        theirs = set().union(*(one.paths for one in gone)).difference(*(s.paths for s in staying))
        sessions = {id for one in gone for id in one.sessions}
        return replace(
            self,
            moves=self._settled(paths),
            creations=[c for c in self.creations if c.path not in paths and c.path not in theirs],
            appends=[append for append in self.appends if append.path not in paths],
            conversations=staying,
            entries_for=[id for id in self.entries_for if id not in sessions],
        )

    def _settled(self, origins: Container[str]) -> list[Moved]:
        """Every move stays listed, since its position is its name in the trash."""
        return [
            Moved(SETTLED, one.trashed, one.trashed, 0) if one.origin in origins else one
            for one in self.moves
        ]


def journal_folder(home: str) -> str:
    return join(own_folder(home), "journals")


def home_trash(home: str) -> str:
    return join(own_folder(home), "trash")
