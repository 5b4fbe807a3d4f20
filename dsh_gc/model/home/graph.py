"""The kinds of edge in the graph of a home."""

from enum import StrEnum
from typing import TYPE_CHECKING, TypeAlias

from dsh_gc.model.home.nodes import Node

if TYPE_CHECKING:
    from networkx import DiGraph

Graph: TypeAlias = "DiGraph[Node]"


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
