"""The answers of `export` and `import`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.archive import Archive, Exported, PackedConversation, PackedEntry
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.plan import Plan, Skipped
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Create, Replace


class Target(NamedTuple):
    """Where and how a home takes new sessions."""

    session_root: str
    compresses: bool
    store: str


class Standing(Enum):
    """Of a log in an archive, beside the one that its session has here."""

    CONTAINED = auto()  # ours has all its events
    LONGER = auto()  # it has all of ours, and more
    DIVERGED = auto()  # both have gone on
    UNLIKE = auto()  # they cannot be compared


class ArrivingSession(NamedTuple):
    header: Header  # as it is here, or will be
    # Its logs last, and the newest of those first: DSH reads that one. If it is here already,
    # only those that it lacks, or has otherwise.
    files: Sequence[Create]
    standing: Standing | None  # None unless it is here already
    blockers: Sequence[str]  # what stands where its other files need a folder
    log: Source | None = None  # of its newest log, if that is written
    replacement: Replace | None = None  # if it is longer


class Destination(NamedTuple):
    """A project whose folder is not on this machine."""

    origin: str  # as its logs spell it
    folder: str  # where it is mapped to, or else the same
    is_here: bool  # that folder is
    likely: str | None


class Arrival(NamedTuple):
    conversation: PackedConversation
    sessions: Sequence[ArrivingSession] = ()
    files: Sequence[Create] = ()  # attachments and spill, each object before its links
    records: Sequence[Create] = ()  # of the projection cache
    workspace: str | None = None  # the real path of its project, if that is here
    destinations: Sequence[Destination] = ()
    fault: Message | None = None  # why it cannot be imported
    caveats: Sequence[Message] = ()


class Import(NamedTuple):
    """The plan of an import, with what becomes of each conversation."""

    archive: Archive
    plan: Plan
    # Each with its project here, and with only the sessions and entries that are added.
    added: Sequence[PackedConversation]
    continued: frozenset[str]  # of those, the ones that were here and went on elsewhere
    skipped: Sequence[tuple[PackedConversation, Message]]
    faults: Sequence[tuple[PackedConversation, Message]]  # of these, the archive is still needed
    clashes: Sequence[Problem]  # and of these files, whose places other bytes have
    destinations: Sequence[Destination]
    tasks: Sequence[PackedEntry]  # the scheduled ones that are added
    tasks_left_out: Sequence[PackedEntry]

    @property
    def files(self) -> list[Create | Replace]:
        """All that it writes, but for DSH's caches."""
        new = (one for one in self.plan.of(Create) if Trait.CACHE not in one.kind.traits)
        return [*new, *(replace(one, kind=Kind.SESSION) for one in self.plan.of(Replace))]

    @property
    def size(self) -> int:
        return sum(one.size for one in self.files)

    @property
    def stranded(self) -> list[PackedConversation]:
        """Those that are added, though their turns will fail until they are moved."""
        absent = {one.folder for one in self.destinations if not one.is_here}
        return [one for one in self.added if one.project in absent]


class ExportResult(NamedTuple):
    mark: Mark
    conversations: Sequence[Conversation]
    exported: Exported | None  # None if no conversation fits
    skipped: Sequence[Skipped]
    trashed: Mapping[str, str]  # those that were asked for by id, with their runs
    warnings: Sequence[Problem]
    is_complete: bool  # none that fits or was named is left out
    search: TextSearch | None
