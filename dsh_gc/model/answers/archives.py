"""The answers of `export` and `import`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.archive import Exported, PackedConversation
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.runs.plan import Plan, Skipped
from dsh_gc.model.runs.steps import Create


class Target(NamedTuple):
    """Where and how a home takes new sessions."""

    session_root: str
    compresses: bool
    store: str


class ArrivingSession(NamedTuple):
    header: Header
    # Its logs last, and the newest of those first: DSH reads that one. If it is here already,
    # only those that it lacks, or has otherwise.
    files: Sequence[Create]
    existing: str | None  # the folder of a session that has its id
    is_contained: bool  # that session has every event of this one's newest log
    blockers: Sequence[str]  # what stands where its other files need a folder


class Arrival(NamedTuple):
    conversation: PackedConversation
    sessions: Sequence[ArrivingSession] = ()
    files: Sequence[Create] = ()  # attachments and spill, each object before its links
    fault: Message | None = None  # why it cannot be imported
    caveats: Sequence[Message] = ()


class Import(NamedTuple):
    """The plan of an import, with what becomes of each conversation."""

    archive: str
    plan: Plan
    added: Sequence[PackedConversation]  # each with only the sessions and entries that are added
    skipped: Sequence[tuple[PackedConversation, Message]]
    faults: Sequence[tuple[PackedConversation, Message]]  # of these, the archive is still needed
    clashes: Sequence[Problem]  # and of these files, whose places other bytes have


class ExportResult(NamedTuple):
    mark: Mark
    conversations: Sequence[Conversation]
    exported: Exported | None  # None if no conversation fits
    skipped: Sequence[Skipped]
    trashed: Mapping[str, str]  # those that were asked for by id, with their runs
    warnings: Sequence[Problem]
    is_complete: bool  # none that fits or was named is left out
    search: TextSearch | None
