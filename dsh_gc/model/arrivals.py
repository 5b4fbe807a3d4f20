"""The conversations of an archive, as files of the home that is to take them."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.model.export import PackedConversation
from dsh_gc.model.nodes import Header
from dsh_gc.model.plan import NewFile, Plan


class Target(NamedTuple):
    """Where and how a home takes new sessions."""

    session_root: str
    compresses: bool
    store: str


class ArrivingSession(NamedTuple):
    header: Header
    # Its logs last, and the newest of those first: DSH reads that one. If it is here already,
    # only those that it lacks, or has otherwise.
    files: Sequence[NewFile]
    existing: str | None  # the folder of a session that has its id
    is_contained: bool  # that session has every event of this one's newest log
    blockers: Sequence[str]  # what stands where its other files need a folder


class Arrival(NamedTuple):
    conversation: PackedConversation
    sessions: Sequence[ArrivingSession] = ()
    files: Sequence[NewFile] = ()  # attachments and spill, each object before its links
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
