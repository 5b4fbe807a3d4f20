"""The graph of a home, and its kinds of edge."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import chain
from typing import TYPE_CHECKING

from dsh_gc.model.home.nodes import Node

if TYPE_CHECKING:
    from networkx import DiGraph


class Edge(StrEnum):
    ATTACHED = "attached"
    MENTIONED = "mentioned"
    SPILL = "spill"  # a holder names a spill file
    OWNS = "owns"  # a session made a spill file, or has a cache record in the trash
    LINK = "link"  # from a link to its object
    VARIANT = "variant"  # from an image to a copy made from it
    SUBAGENT = "subagent"  # from a parent to its child; lineage holds nothing
    FORK = "fork"


# As in any collector, what a live node reaches by a strong edge is live too.
STRONG = frozenset(Edge) - {Edge.SUBAGENT, Edge.FORK}

Table = Mapping[Node, Sequence[Node]]


class Graph:
    """It has two parts, since nine nodes in ten are files of the store, and those hold no holder.

    `holders` has the edges among sessions, other roots and spill, which may go round in circles.
    `tables` has those that lead into the store, by kind. No edge leads back to an earlier table,
    so a walk takes each table once, as a whole.
    """

    def __init__(
        self, nodes: Sequence[Sequence[Node]], holders: "DiGraph[Node]", tables: dict[Edge, Table]
    ) -> None:
        self._nodes, self.holders, self.tables = nodes, holders, tables
        self._reversed: dict[Edge, Table] = {}

    def __iter__(self) -> Iterator[Node]:
        return chain.from_iterable(self._nodes)

    def edges_from(
        self, node: Node, along: Collection[Edge] = frozenset(Edge)
    ) -> Iterator[tuple[Node, Edge]]:
        for kind, table in self.tables.items():
            if kind in along:
                yield from ((target, kind) for target in table.get(node, ()))
        if node in self.holders:
            edges = self.holders.succ[node].items()
            yield from ((target, edge["kind"]) for target, edge in edges if edge["kind"] in along)

    def edges_into(
        self, node: Node, along: Collection[Edge] = frozenset(Edge)
    ) -> Iterator[tuple[Node, Edge]]:
        if node in self.holders:
            edges = self.holders.pred[node].items()
            yield from ((source, edge["kind"]) for source, edge in edges if edge["kind"] in along)
        else:
            for kind in filter(along.__contains__, self.tables):
                yield from ((source, kind) for source in self.reversed(kind).get(node, ()))

    def reversed(self, kind: Edge) -> Table:
        if kind not in self._reversed:
            self._reversed[kind] = _reverse(self.tables[kind])
        return self._reversed[kind]

    def drop_reversed(self) -> None:
        """They take as much memory as the rest, and are made again if they are needed."""
        self._reversed.clear()


def _reverse(table: Table) -> Table:
    """Most files have one holder, and all that have the same one share a list."""
    sources: dict[Node, list[Node]] = {}
    for source, targets in table.items():
        alone = [source]
        for target in targets:
            known = sources.setdefault(target, alone)
            if len(known) > 1:
                known.append(source)
            elif known is not alone:
                sources[target] = [*known, source]
    return sources
