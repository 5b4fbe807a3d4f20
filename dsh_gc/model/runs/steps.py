"""The steps that plans are lists of. `execute/steps/` has how each is checked, done and reverted.

A run's journal is the list of those that it takes under it.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple, Self

from dsh_gc.base.files import File
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import UNKNOWN, Content, Source


class Stage(Enum):
    CLEAR = auto()  # before the journal is written, so that it works on a full disk
    CHANGE = auto()
    COMMIT = auto()  # only once a second mark has agreed with the first


class Step:
    __slots__ = ()
    stage: Stage = Stage.CHANGE

    def fingerprint(self) -> Iterable[str]:
        """Its part of the plan's id."""
        return ()

    def without(self, paths: Container[str], sessions: Container[str]) -> Self | None:
        """What is left of it, if these paths and the entries of these sessions are left alone."""
        return self


@dataclass(frozen=True, slots=True)
class Change(Step):
    """A step that is about one file, or one session's folder."""

    path: str
    _: KW_ONLY
    stage: Stage = Stage.CHANGE

    @property
    def writes_log(self) -> bool:
        return False

    def without(self, paths: Container[str], sessions: Container[str]) -> Self | None:
        return None if self.path in paths else self


@dataclass(frozen=True, slots=True)
class Removal(Change):
    kind: Kind
    frees: int
    files: tuple[File, ...] = ()  # as they were marked. If any has changed, it all stays
    is_secret: bool = field(default=False, kw_only=True)  # its path is a digest of a secret

    def fingerprint(self) -> Iterable[str]:
        if self.is_secret:
            return (f"{self.kind}\0{file.inode}\0{file.modified}" for file in self.files)
        return self.path, *(f"{file.path}\0{file.size}\0{file.modified}" for file in self.files)


@dataclass(frozen=True, slots=True)
class Delete(Removal):
    """For good, and without the trash."""


@dataclass(frozen=True, slots=True)
class Trashing(Removal):
    """A step that leaves something in the trash."""

    depth: int = 0  # as its kind's, unless its place is unusual
    trashed: str = ""  # its place there, which it is given when the journal is written


@dataclass(frozen=True, slots=True)
class Move(Trashing):
    """To the trash, by a rename."""

    is_released: bool = False  # it waited only for trash that this run deletes
    may_fail: bool = False  # even in a run that writes logs, since none of those depends on it


@dataclass(frozen=True, slots=True, kw_only=True)
class Replace(Trashing):
    """Swap a session's log for other bytes. The old log goes to the trash, and keeps its files.

    With it go its older generations, which are the rest of `files`, and its cache records.
    """

    target: str  # where the new log is: at `path`, unless the session's folder changes too
    old: Content
    new: Content
    records: tuple[str, ...] = ()
    stands: bool = False  # an undo had to leave it, so a bare `undo` passes over it
    source: Source = UNKNOWN

    @property
    def size(self) -> int:
        return self.new.size

    @property
    def writes_log(self) -> bool:
        return True

    def fingerprint(self) -> Iterable[str]:
        return *Removal.fingerprint(self), f"{self.target}\0{self.new.digest}"


@dataclass(frozen=True, slots=True)
class Create(Change):
    """A new file. It takes the place of nothing, unless that is a cache or is set aside.

    It may soon be the only copy, so it is reverted only if its run did not finish. Even then an
    attachment stays, since DSH may rely on it already.
    """

    kind: Kind
    digest: str
    mode: int
    source: Source = UNKNOWN
    set_aside: str | None = None
    link_to: str | None = None  # a file to share the bytes with, where the volume allows it
    size: int = 0

    @property
    def writes_log(self) -> bool:
        return self.kind is Kind.SESSION

    def fingerprint(self) -> Iterable[str]:
        return [f"{self.path}\0{self.digest}"]


@dataclass(frozen=True, slots=True)
class Overwrite(Change):
    """Give a file other bytes, in one rename. The old ones are kept nowhere."""

    is_log: bool = False  # that DSH may have open
    file: File | None = None  # as it was planned. A journal has neither this nor what follows
    new: Content = Content("", 0)  # noqa: RUF009
    source: Source = UNKNOWN

    @property
    def size(self) -> int:
        return self.new.size

    @property
    def writes_log(self) -> bool:
        return self.is_log

    def fingerprint(self) -> Iterable[str]:
        return [f"{self.path}\0{self.new.digest}"]


class Beginning(NamedTuple):
    """A part of a log by which an earlier run is undone, before and after that is overwritten."""

    log: str
    old: Content
    new: Content


@dataclass(frozen=True, slots=True)
class Renew(Change):
    """Bring the journals in the folder at its path up to date, as far as this run has got."""

    beginnings: Sequence[Beginning]
    deleted: Sequence[str]  # out of their trash


@dataclass(frozen=True, slots=True)
class Amend(Change):
    """Change or drop entries of the storage at its path. No journal has them."""

    before: Sequence[StorageEntry]  # all that their sessions have there
    after: Sequence[StorageEntry]

    def fingerprint(self) -> Iterable[str]:
        return *(one.key for one in self.before), *(one.content for one in self.after)


@dataclass(frozen=True, slots=True)
class Append(Change):
    """Add events to a session's log."""

    length: int  # of the log without them
    content: bytes

    @property
    def writes_log(self) -> bool:
        return True

    def fingerprint(self) -> Iterable[str]:
        return [f"{self.path}\0{self.length}\0{self.content.hex()}"]


@dataclass(frozen=True, slots=True)
class RemoveEntries(Change):
    """From the storage at its path."""

    entries: Sequence[StorageEntry]

    def fingerprint(self) -> Iterable[str]:
        return (entry.content for entry in self.entries)

    def without(self, paths: Container[str], sessions: Container[str]) -> Self | None:
        entries = [entry for entry in self.entries if entry.session not in sessions]
        return replace(self, entries=entries) if entries else None


@dataclass(frozen=True, slots=True)
class AddEntries(Change):
    """To the storage at its path. A journal has only `sessions`."""

    sessions: frozenset[str]  # those that had no entries before, so that all theirs can go again
    entries: Sequence[StorageEntry] = ()

    def fingerprint(self) -> Iterable[str]:
        return (entry.content for entry in self.entries)

    def without(self, paths: Container[str], sessions: Container[str]) -> Self | None:
        gone = {id for id in self.sessions if id in sessions}
        return (
            None if gone and gone == self.sessions else replace(self, sessions=self.sessions - gone)
        )


@dataclass(frozen=True, slots=True)
class Regroup(Change):
    """Put sessions into other workspaces, in the registry at its path."""

    sessions: frozenset[str]
    before: Sequence[StorageEntry]  # their places in workspaces, if they have any
    after: Sequence[StorageEntry]
    made: Sequence[str] = ()  # the folders that get a workspace for them

    def fingerprint(self) -> Iterable[str]:
        return (entry.content for entry in self.after)

    def without(self, paths: Container[str], sessions: Container[str]) -> Self | None:
        ids = frozenset(id for id in self.sessions if id not in sessions)
        before, after = (
            [e for e in some if e.session in ids] for some in (self.before, self.after)
        )
        return replace(self, sessions=ids, before=before, after=after) if ids else None


class ConversationPart(NamedTuple):
    """One conversation's part of a run. A shared file is in the part of each that needs it.

    It has no title: that can be a secret, and a journal may outlive the conversation.
    """

    id: str
    project: str | None
    sessions: frozenset[str]
    paths: frozenset[str]


@dataclass(frozen=True)
class Together(Step):
    """The steps that take one conversation out of DSH: all of them, or none.

    If it has to stay, so does all else in its part of the run.
    """

    part: ConversationPart
    steps: Sequence[Removal]

    def fingerprint(self) -> Iterable[str]:
        return (line for step in self.steps for line in step.fingerprint())


@dataclass(frozen=True)
class CloseSessions(Step):
    """Have a running DSH let go of them. That writes their last events, which go with them."""

    sessions: Sequence[Session]
    entries: Sequence[StorageEntry]  # all that they may have, since only these could be put back
    prompts: Mapping[str, int]  # none of these may have had another since the mark


@dataclass(frozen=True)
class RequireTags(Step):
    """End the run if the user has pinned, scheduled or unarchived any of them since the mark."""

    sessions: frozenset[str]
    archived: frozenset[str]
    stage: Stage = Stage.COMMIT
