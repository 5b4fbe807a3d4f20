"""What DSH knows and no log says: whether it runs, and what its storages hold."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem

CacheRecords = Mapping[str, Sequence[File]]


class Running(NamedTuple):
    """A DSH that uses the home, and so may have references that are in no log yet."""

    evidence: Message
    since: int | None
    is_hidden: bool = False  # by an agent's sandbox, which hides the temp folder too


class Activity(NamedTuple):
    """The processes that may be using the temp folder, whichever home they serve."""

    starts: Mapping[int, int] = {}  # of those asked about that exist
    first_dsh: int | None = None  # when the oldest running DSH started
    is_hidden: bool = False  # some DSH's start cannot be seen, as from an agent's sandbox


class StorageEntry(NamedTuple):
    """One mention of a session in a storage, with all that is needed to put it back."""

    session: str
    storage: str
    place: tuple[str, ...]  # the keys that lead to the list or table that holds it
    position: int
    key: str
    value: Any  # a table's record; for a member of a workspace, that workspace's path
    # In place of `value`, for the legacy cache: the record's text, compressed, and its length.
    packed: str = ""
    size: int = 0

    @property
    def held(self) -> int:
        """How much of its size the journal takes, until the run expires."""
        return min(len(self.packed), self.size)

    @property
    def content(self) -> str:
        """All but its position, which shifts as other sessions come and go."""
        value = blake3(self.packed.encode()).hexdigest() if self.packed else self.value
        return json.dumps([self.storage, self.place, self.key, value], sort_keys=True)


class Membership(NamedTuple):
    """One edit of a registry: these sessions leave their workspaces, and take these places."""

    storage: str
    sessions: frozenset[str]
    entries: Sequence[StorageEntry]
    make: Sequence[str] = ()  # folders that get a workspace first
    drop: Sequence[str] = ()  # folders that lose theirs, if it is then empty


@dataclass
class SessionTags:
    """What the user has said about sessions, in DSH."""

    archived: set[str] = field(default_factory=set)
    pinned: set[str] = field(default_factory=set)
    scheduled: set[str] = field(default_factory=set)
    schedule_version: int = 1  # a task of a later one must not be added
    projects: set[str] = field(default_factory=set)  # the folders of DSH's workspaces
    unreadable: list[Problem] = field(default_factory=list)  # if any, the rest may be incomplete


class SessionEntries(NamedTuple):
    """The entries that some sessions have in DSH's storages."""

    entries: Sequence[StorageEntry] = ()
    warnings: Sequence[Problem] = ()  # of storages that cannot be read, and are left alone


def by_storage(entries: Iterable[StorageEntry]) -> list[tuple[str, list[StorageEntry]]]:
    found: dict[str, list[StorageEntry]] = {}
    for entry in entries:
        found.setdefault(entry.storage, []).append(entry)
    return sorted(found.items())
