"""A mark: the verdict on every stored file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from dsh_gc.base.files import freed_sizes
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.model.home.graph import Edge, Graph
from dsh_gc.model.home.nodes import Holder, Node, Root, Session, Stored, sizes_apart
from dsh_gc.model.home.references import Attached
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.runs.trash import Trashed


class Verdict(StrEnum):
    """The first that applies."""

    IN_USE = "in_use"
    MENTIONED = "only_mentioned"
    HELD_BY_TRASH = "held_by_trash"  # a purged session needs it, should it come back
    FOREIGN = "not_ours"  # spill and shell output that may be another home's
    YOUNG = "too_young"
    GARBAGE = "garbage"


class Tally(NamedTuple):
    files: int
    bytes: int


class Missing(NamedTuple):
    holder: Holder
    reference: Attached


@dataclass(frozen=True, eq=False, repr=False)
class Mark:
    survey: Survey
    graph: Graph
    strong: frozenset[Edge]  # the kinds of edge that make their target live, under this policy
    live: set[Node]
    verdicts: Mapping[Verdict, Sequence[Stored]]
    young_until: int | None  # None if nothing is young, or if that depends on when DSH quits
    wanted_back: Sequence[Trashed]  # in the trash, and referenced again
    find_lost: Callable[[], Iterable[Missing]]  # few jobs ask
    abandoned: Sequence[Stored]  # in the temp folder: what `--all-temp` takes once it is old
    refusals: tuple[Problem, ...]
    warnings: tuple[Problem, ...]

    def paths(self, verdict: Verdict) -> list[str]:
        """The files with this verdict."""
        return sorted(plain(node.file.path) for node in self.verdicts[verdict])

    @property
    def roots(self) -> list[Root]:
        return [*self.survey.sessions, *self.survey.others]

    @cached_property
    def missing(self) -> Sequence[Missing]:
        return [one for one in self._lost if not self._is_offloaded(one)]

    @cached_property
    def offloaded(self) -> Sequence[Missing]:
        """Lost too, but no turn needs them."""
        return list(filter(self._is_offloaded, self._lost))

    @cached_property
    def _lost(self) -> list[Missing]:
        return list(self.find_lost())

    def _is_offloaded(self, lost: Missing) -> bool:
        (holder, reference), offloaded = lost, self.survey.offloaded
        return isinstance(holder, Session) and reference.digest in offloaded.get(holder, ())

    @cached_property
    def garbage_sizes(self) -> list[int]:
        """What each piece of garbage frees in the end, when the trash has gone too."""
        garbage = (node.file for node in self.verdicts[Verdict.GARBAGE])
        return freed_sizes(garbage, (node.file for node in self.survey.trash.stored))

    @cached_property
    def tallies(self) -> dict[Verdict, Tally]:
        """Each link counts as a file, but an inode's bytes count once."""
        counted: set[object] = set()
        result = {}
        for verdict, nodes in self.verdicts.items():
            if verdict == Verdict.GARBAGE:
                size = sum(self.garbage_sizes)
            else:
                size, files = sizes_apart(nodes)
                size += sum([file.size for file in files if file.links <= 1])
                shared = {file.identity: file.size for file in files if file.links > 1}
                size += sum(shared[identity] for identity in shared.keys() - counted)
                counted |= shared.keys()
            result[verdict] = Tally(len(nodes), size)
        return result
