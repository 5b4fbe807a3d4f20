"""The one graph of a home, and the walk that says what is live."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from dsh_gc.dsh.names import fold, owner_key
from dsh_gc.model.graph import Edge, Graph
from dsh_gc.model.nodes import (
    FileObject,
    Holder,
    Image,
    Leftover,
    Link,
    Node,
    Object,
    Session,
    Spill,
    Variant,
)
from dsh_gc.model.survey import Survey

_Edges = Iterator[tuple[Node, Node, Edge]]


def reach(
    graph: Graph, starts: Iterable[Node], along: Collection[Edge], known: Iterable[Node] = ()
) -> set[Node]:
    """The starts, and all that they lead to by these kinds of edge. `known` is not entered."""
    successors, edge = graph.successors, graph.get_edge_data
    pending = list(starts)
    reached = {*known, *pending}
    while pending:
        source = pending.pop()
        for node in successors(source):
            if node not in reached and edge(source, node)["kind"] in along:
                reached.add(node)
                pending.append(node)
    return reached


def edges_into(graph: Graph, node: Node, along: Collection[Edge]) -> Iterator[tuple[Node, Edge]]:
    for source in graph.predecessors(node):
        if (kind := graph.get_edge_data(source, node)["kind"]) in along:
            yield source, kind


def sources(graph: Graph, node: Node, along: Collection[Edge]) -> Iterator[Node]:
    """The nodes that lead directly to this one."""
    return (source for source, _ in edges_into(graph, node, along))


def new_graph() -> Graph:
    import networkx  # slow enough to be worth loading while the logs are read

    return networkx.DiGraph()


def build_graph(survey: Survey) -> Graph:
    """What is in the trash is in the graph too, so that we see when it is wanted again."""
    store, trash = survey.store, survey.trash
    sessions = [*survey.sessions, *trash.sessions]
    stored = [*store.objects, *store.links, *survey.spills, *trash.stored]
    spills = [node for node in stored if isinstance(node, Spill)]
    attachments = _Attachments(stored)
    holders: list[Holder] = [*sessions, *survey.others, *spills]

    graph = new_graph()
    graph.add_nodes_from(chain(sessions, survey.others, stored, store.variants, store.staging))
    graph.add_nodes_from(chain(survey.leftovers, (folder.whole for folder in survey.unclaimed)))
    edges = chain(
        attachments.references(holders),
        attachments.links_to_objects(),
        attachments.images_to_variants(store.variants, survey.sources),
        _spill_edges(holders, spills),
        _records(sessions, trash.stored),
        _lineage(sessions),
    )
    attributes = {kind: {"kind": kind} for kind in Edge}
    graph.add_edges_from((source, target, attributes[kind]) for source, target, kind in edges)
    return graph


def edges_of(graph: Graph) -> _Edges:
    for source, successors in graph.adjacency():
        yield from ((source, target, edge["kind"]) for target, edge in successors.items())


class _Attachments:
    """Objects and links by digest. The digest alone decides, whatever a reference calls it."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.objects: dict[str, list[Object]] = {}
        self.links: dict[str, list[Link]] = {}
        for node in nodes:
            if isinstance(node, Link):
                self.links.setdefault(node.digest, []).append(node)
            elif isinstance(node, Object):
                self.objects.setdefault(node.digest, []).append(node)

    def references(self, holders: Iterable[Holder]) -> _Edges:
        stored = self.objects.keys() | self.links.keys()
        for holder in holders:
            # Mentions come first: of two edges between the same nodes, the last one counts.
            for found in holder.findings:
                for digest in stored.intersection(found.mentions()):
                    for node in chain(self.objects.get(digest, ()), self.links.get(digest, ())):
                        yield holder, node, Edge.MENTIONED
            for found in holder.findings:
                for attached in found.attached:
                    for node in self.objects.get(attached.digest, ()):
                        yield holder, node, Edge.ATTACHED
                    if links := self.links.get(attached.digest):
                        # A name that fits no link may have been mangled by a copy: hold them all.
                        name = fold(attached.name)
                        for node in [link for link in links if fold(link.name) == name] or links:
                            yield holder, node, Edge.ATTACHED

    def links_to_objects(self) -> _Edges:
        for digest, links in self.links.items():
            for node in self.objects.get(digest, ()):
                if isinstance(node, FileObject):
                    yield from ((link, node, Edge.LINK) for link in links)

    def images_to_variants(self, variants: Iterable[Variant], sources: dict[str, str]) -> _Edges:
        for variant in variants:
            for node in self.objects.get(sources.get(variant.id, ""), ()):
                if isinstance(node, Image):
                    yield node, variant, Edge.VARIANT


def _spill_edges(holders: Iterable[Holder], spills: Iterable[Spill]) -> _Edges:
    by_key: dict[str, list[Spill]] = {}
    by_owner: dict[str, list[Spill]] = {}
    for spill in spills:
        by_key.setdefault(spill.key, []).append(spill)
        by_owner.setdefault(spill.owner, []).append(spill)
    for holder in holders if by_key else ():
        ids = {holder.id} if isinstance(holder, Session) else set()
        for found in holder.findings:
            ids |= set() if isinstance(holder, Spill) else found.session_ids
            for name in found.spills:
                yield from ((holder, spill, Edge.SPILL) for spill in by_key.get(name.key, ()))
        for id in ids:
            yield from ((holder, spill, Edge.OWNS) for spill in by_owner.get(owner_key(id), ()))


def _records(sessions: Iterable[Session], trashed: Iterable[Node]) -> _Edges:
    if records := [node for node in trashed if isinstance(node, Leftover)]:
        by_id = {session.id: session for session in sorted(sessions, key=lambda one: not one.run)}
        for record in records:
            if owner := by_id.get(record.session or ""):
                yield owner, record, Edge.OWNS


def _lineage(sessions: Collection[Session]) -> _Edges:
    """Of several copies of a parent, the one that DSH lists stands for all."""
    by_id = {session.id: session for session in sorted(sessions, key=lambda one: one.listed)}
    for session in sessions:
        if parent := by_id.get(session.parent or ""):
            yield parent, session, Edge.SUBAGENT if session.is_subagent else Edge.FORK
