"""The walks on the graph of a home."""

from collections.abc import Collection, Container, Iterable, Iterator, Set
from itertools import chain

from dsh_gc.model.home.graph import Edge, Graph
from dsh_gc.model.home.nodes import Node


def reach(
    graph: Graph, starts: Iterable[Node], along: Collection[Edge], known: Set[Node] = frozenset()
) -> set[Node]:
    """The starts, and all that they lead to by these kinds of edge. `known` is not entered."""
    holders, reached = graph.holders, set(starts)
    pending = list(holders.nbunch_iter(reached))
    while pending:
        source = pending.pop()
        for node in holders.successors(source):
            is_new = node not in reached and node not in known
            if is_new and holders.get_edge_data(source, node)["kind"] in along:
                reached.add(node)
                pending.append(node)
    for kind, table in graph.tables.items():
        if kind in along:
            found = chain.from_iterable(map(table.__getitem__, table.keys() & reached))
            reached.update(set(found) - known if known else found)
    return reached


def entrances(
    graph: Graph, nodes: set[Node], outside: Container[Node], along: Collection[Edge]
) -> Iterator[Node]:
    """Those of these nodes that one of `outside` leads to directly, unless it is among them."""
    tables = (graph.reversed(kind) for kind in graph.tables if kind in along)
    in_store = ((node, table[node]) for table in tables for node in table.keys() & nodes)
    among = ((node, sources(graph, node, along)) for node in graph.holders.nbunch_iter(nodes))
    for node, leading in chain(in_store, among):
        for source in leading:
            if source not in nodes and source in outside:
                yield node
                break


def sources(graph: Graph, node: Node, along: Collection[Edge]) -> Iterator[Node]:
    """The nodes that lead directly to this one."""
    return (source for source, _ in graph.edges_into(node, along))


def targets(graph: Graph, node: Node, along: Collection[Edge]) -> Iterator[Node]:
    """The nodes that this one leads to directly."""
    return (target for target, _ in graph.edges_from(node, along))


def with_links(graph: Graph, nodes: set[Node]) -> set[Node]:
    """These nodes, and every link of the file objects among them."""
    links = graph.reversed(Edge.LINK)
    return nodes.union(*map(links.__getitem__, links.keys() & nodes))


def edges_of(graph: Graph) -> Iterator[tuple[Node, Node, Edge]]:
    return ((node, target, kind) for node in graph for target, kind in graph.edges_from(node))
