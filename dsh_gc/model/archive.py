"""Conversations as an archive holds them. A file is known by the name of its member there."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from dsh_gc.base.files import File
from dsh_gc.base.problems import Problem
from dsh_gc.model.runs.sources import Source

MANIFEST = "manifest.json"
# An archive's directory and its manifest are all of it that is held in memory.
MOST_MEMBERS, LARGEST_MANIFEST = 250_000, 128 << 20


class Member(NamedTuple):
    digest: str
    size: int


class PackedSession(NamedTuple):
    id: str
    files: Mapping[str, str]  # the member for each path in its folder, with forward slashes
    is_damaged: bool = False


class PackedAttachment(NamedTuple):
    digest: str
    is_image: bool
    names: Sequence[str]  # of a file's links
    member: str


class PackedSpill(NamedTuple):
    path: str  # where it was, which is how logs name it
    member: str


class EntryKind(StrEnum):
    ARCHIVED = "archived"
    PINNED = "pinned"
    WORKSPACE = "workspace"
    TASK = "task"
    FEEDBACK = "feedback"


class PackedEntry(NamedTuple):
    """An entry of DSH's storages, apart from where any home has it."""

    session: str
    kind: EntryKind
    position: int
    key: str
    value: Any


class PackedConversation(NamedTuple):
    id: str
    title: str | None
    project: str | None
    sessions: Sequence[PackedSession]  # every parent before its children
    attachments: Sequence[PackedAttachment] = ()
    spills: Sequence[PackedSpill] = ()
    entries: Sequence[PackedEntry] = ()
    missing: Sequence[str] = ()  # the digests of attachments that it needs, and that are not here


class Export(NamedTuple):
    """An archive that is to be written."""

    path: str
    conversations: Sequence[PackedConversation]
    sources: Mapping[str, File]  # by member
    warnings: Sequence[Problem]
    spares: Mapping[str, Sequence[str]] = {}  # by digest: other files that should have those bytes

    @property
    def size(self) -> int:
        return sum(file.size for file in self.sources.values())


class Exported(NamedTuple):
    path: str
    size: int
    warnings: Sequence[Problem] = ()  # of what proved to be corrupt


class Archive(NamedTuple):
    """One that has been read to its end, and found whole."""

    path: str
    conversations: Sequence[PackedConversation]
    members: Mapping[str, Member]
    entries: Mapping[str, str]  # each member's name in the zip, which zipping it again may change

    def source(self, member: str) -> Source:
        return Source(self.path, self.entries[member])
