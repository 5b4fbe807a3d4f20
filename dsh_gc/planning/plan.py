"""A plan: the value that a preview shows and that `--apply` carries out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from blake3 import blake3

from dsh_gc.dsh.storages import StorageEntry
from dsh_gc.errors import Problem
from dsh_gc.families import Family
from dsh_gc.files import File, plain
from dsh_gc.journal import Journal, State
from dsh_gc.marking import Mark
from dsh_gc.nodes import Link, Root, Session, Spill, Stored
from dsh_gc.settings import Settings

CACHE_RECORD = "cache_record"
WRITTEN_FILE = "written_file"


class Removal(NamedTuple):
    """One file, or one session's folder."""

    kind: str
    path: str
    files: tuple[File, ...]  # as they were marked; if any has changed, it all stays
    frees: int
    depth: int  # how many folders up a trash may be made, if it is on a volume of its own


class PurgedFamily(NamedTuple):
    family: Family
    frees: int  # if it alone were purged
    records: frozenset[str]  # in the projection cache: no sweep would ever take these
    needs: frozenset[str]  # the paths that must stay if the family cannot go


class Survivor(NamedTuple):
    """Something of the purged sessions that outlives them."""

    what: Stored | Root
    reason: str
    holders: Sequence[Root] = ()


class Skipped(NamedTuple):
    what: Session | str  # or a path
    reason: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan:
    command: str
    mark: Mark
    refusals: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    expiring: Sequence[Journal]  # runs whose trash is deleted
    deletions: Sequence[Removal] = ()  # derived files, which skip the trash
    moves: Sequence[Removal] = ()  # to the trash, in this order
    purged: Sequence[PurgedFamily] = ()
    entries: Sequence[StorageEntry] = ()
    survivors: Sequence[Survivor] = ()
    skipped: Sequence[Skipped] = ()
    has_orphans: bool = False
    already_purged: Mapping[str, str] = field(default_factory=dict)  # ids, with their runs

    @cached_property
    def id(self) -> str:
        """The BLAKE3 of all that the plan removes, and of how soon."""
        settings = self.mark.survey.settings
        lines = [self.command, settings.home, str(settings.keep)]
        lines += [journal.run for journal in self.expiring]
        lines += sorted(
            f"{file.path}\0{file.size}\0{file.modified}"
            for removal in (*self.deletions, *self.moves)
            for file in removal.files
        )
        return blake3("\0".join(lines).encode(errors="surrogatepass")).hexdigest()

    @property
    def paths(self) -> list[str]:
        """The files and session folders that leave their place."""
        return sorted(plain(removal.path) for removal in (*self.deletions, *self.moves))

    @property
    def frees(self) -> int:
        """The bytes that this frees, once it has all left the trash."""
        return sum(removal.frees for removal in (*self.deletions, *self.moves))

    @property
    def is_empty(self) -> bool:
        return not (self.expiring or self.deletions or self.moves)

    @property
    def needs_dsh_stopped(self) -> bool:
        return needs_dsh_stopped(self.command, self.mark.survey.settings)


def needs_dsh_stopped(command: str, settings: Settings) -> bool:
    """Only a sweep into the trash is safe from the references that DSH holds in memory."""
    return command != "sweep" or not settings.keep


def removals(nodes: Iterable[Stored], sizes: Iterable[int]) -> list[Removal]:
    return [
        Removal(node.kind, node.file.path, (node.file,), frees, _DEPTHS.get(node.kind, 3))
        for node, frees in zip(nodes, sizes, strict=True)
    ]


# Up to the store or the spill root: `files/ab/<digest>/<name>`, `session-…/<name>`.
_DEPTHS = {Link.kind: 4, Spill.kind: 2}


def depth_below(path: str, folder: str) -> int:
    return path.count(os.sep) - folder.rstrip(os.sep).count(os.sep)


def due(mark: Mark) -> list[Journal]:
    """The runs whose time in the trash is up."""
    return [
        journal
        for journal in mark.survey.trash.journals
        if journal.state == State.EXPIRING
        or (journal.state == State.FINISHED and journal.keep_until <= mark.survey.now)
    ]
