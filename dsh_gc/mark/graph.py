"""The one graph of a home, and the walk that says what is live."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, cast

from dsh_gc.dsh.names import fold, owner_key
from dsh_gc.model.home.graph import Edge, Graph
from dsh_gc.model.home.nodes import (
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
from dsh_gc.model.home.survey import Survey

_Pairs = Iterator[tuple[Node, Node]]


def reach(
    graph: Graph, starts: Iterable[Node], along: Collection[Edge], known: Container[Node] = ()
) -> set[Node]:
    """The starts, and all that they lead to by these kinds of edge. `known` is not entered."""
    successors, edge = graph.successors, graph.get_edge_data
    pending = list(starts)
    reached = set(pending)
    while pending:
        source = pending.pop()
        for node in successors(source):
            if node not in reached and node not in known and edge(source, node)["kind"] in along:
                reached.add(node)
                pending.append(node)
    return reached


def entrances(
    graph: Graph, nodes: set[Node], outside: Container[Node], along: Collection[Edge]
) -> Iterator[Node]:
    """Those of these nodes that one of `outside` leads to directly, unless it is among them."""
    predecessors, edge = graph.predecessors, graph.get_edge_data
    for node in nodes:
        for source in predecessors(node):
            if source not in nodes and source in outside and edge(source, node)["kind"] in along:
                yield node
                break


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
    holders: list[Holder] = [*sessions, *survey.others]
    holders += (spills := [node for node in stored if isinstance(node, Spill)])
    attachments = _Attachments(stored)
    # What a shrink took is needed only where DSH still tells of it, whatever a model has said.
    given_up = {n for n, one in trash.stored.items() if one.item.path in one.journal.given_up}
    kept = [spill for spill in spills if spill not in given_up]
    lineage = list(_lineage(sessions))
    # Of two edges between the same nodes, the first one counts.
    edges: dict[Edge, _Pairs] = {
        Edge.ATTACHED: attachments.attached(holders),
        Edge.MENTIONED: attachments.mentioned(holders),
        Edge.LINK: attachments.links_to_objects(),
        Edge.VARIANT: attachments.images_to_variants(store.variants, survey.sources),
        Edge.OWNS: chain(_owned_spills(holders, kept), _records(sessions, trash.stored)),
        Edge.SPILL: _named_spills(holders, spills, given_up),
        Edge.SUBAGENT: ((parent, child) for parent, child in lineage if child.is_subagent),
        Edge.FORK: ((parent, child) for parent, child in lineage if not child.is_subagent),
    }

    nodes = chain(sessions, survey.others, stored, store.variants, store.staging, survey.leftovers)
    return _graph_of(chain(nodes, (folder.whole for folder in survey.unclaimed)), edges)


def _graph_of(nodes: Iterable[Node], edges: Mapping[Edge, _Pairs]) -> Graph:
    """Never write to an attribute: they are shared, since a dict for each costs much memory."""
    import networkx

    graph: Any = new_graph()
    graph.node_attr_dict_factory = _always({})
    graph.add_nodes_from(nodes)
    for kind, pairs in edges.items():
        graph.edge_attr_dict_factory = _always({"kind": kind})
        graph.add_edges_from(pairs)
    del graph.node_attr_dict_factory, graph.edge_attr_dict_factory
    return cast(Graph, networkx.freeze(graph))


def _always(attributes: dict[str, Edge]) -> Callable[[], dict[str, Edge]]:
    return lambda: attributes


def edges_of(graph: Graph) -> Iterator[tuple[Node, Node, Edge]]:
    for source, successors in graph.adjacency():
        yield from ((source, target, edge["kind"]) for target, edge in successors.items())


class _Attachments:
    """Objects and links by digest. The digest alone decides, whatever a reference calls it."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.objects: dict[str, tuple[Object, ...]] = {}
        self.links: dict[str, list[Link]] = {}
        for node in nodes:
            if isinstance(node, Object):
                self.objects[node.digest] = (*self.objects.get(node.digest, ()), node)
            elif isinstance(node, Link):
                self.links.setdefault(node.digest, []).append(node)

    def attached(self, holders: Iterable[Holder]) -> _Pairs:
        for holder in holders:
            for attached in (found.attached for found in holder.findings):
                for digest in attached.digests():
                    for node in self.objects.get(digest, ()):
                        yield holder, node
                for one in attached.among(self.links.keys()):
                    # A name that fits no link may have been mangled by a copy: hold them all.
                    links, name = self.links[one.digest], fold(one.name)
                    for link in [link for link in links if fold(link.name) == name] or links:
                        yield holder, link

    def mentioned(self, holders: Iterable[Holder]) -> _Pairs:
        for holder in holders:
            for digest in (digest for found in holder.findings for digest in found.mentions()):
                if digest in self.objects or digest in self.links:
                    for node in chain(self.objects.get(digest, ()), self.links.get(digest, ())):
                        yield holder, node

    def links_to_objects(self) -> _Pairs:
        for digest, links in self.links.items():
            for node in self.objects.get(digest, ()):
                if isinstance(node, FileObject):
                    yield from ((link, node) for link in links)

    def images_to_variants(self, variants: Iterable[Variant], sources: dict[str, str]) -> _Pairs:
        for variant in variants:
            for node in self.objects.get(sources.get(variant.id, ""), ()):
                if isinstance(node, Image):
                    yield node, variant


def _named_spills(
    holders: Iterable[Holder], spills: Iterable[Spill], given_up: Container[Node]
) -> _Pairs:
    by_key: dict[str, list[Spill]] = {}
    for spill in spills:
        by_key.setdefault(spill.key, []).append(spill)
    for holder in holders if by_key else ():
        for name in (name for found in holder.findings for name in found.spills):
            for spill in by_key.get(name.key, ()):
                if name.is_in_notice or spill not in given_up:
                    yield holder, spill


def _owned_spills(holders: Iterable[Holder], spills: Iterable[Spill]) -> _Pairs:
    by_owner: dict[str, list[Spill]] = {}
    for spill in spills:
        by_owner.setdefault(spill.owner, []).append(spill)
    for holder in holders if by_owner else ():
        if not isinstance(holder, Spill):
            ids = {holder.id} if isinstance(holder, Session) else set()
            for id in ids.union(*(found.session_ids for found in holder.findings)):
                yield from ((holder, spill) for spill in by_owner.get(owner_key(id), ()))


def _records(sessions: Iterable[Session], trashed: Iterable[Node]) -> _Pairs:
    if records := [node for node in trashed if isinstance(node, Leftover)]:
        by_id = {session.id: session for session in sorted(sessions, key=lambda one: not one.run)}
        for record in records:
            if owner := by_id.get(record.session or ""):
                yield owner, record


def _lineage(sessions: Collection[Session]) -> Iterator[tuple[Session, Session]]:
    """Of several copies of a parent, the one that DSH lists stands for all."""
    by_id = {session.id: session for session in sorted(sessions, key=lambda one: one.listed)}
    for session in sessions:
        if parent := by_id.get(session.parent or ""):
            yield parent, session
    if forks := [one for one in sessions if one.header and one.header.is_seeded and not one.parent]:
        yield from _sources(forks, by_id)


def _sources(
    forks: Iterable[Session], by_id: Mapping[str, Session]
) -> Iterator[tuple[Session, Session]]:
    """Where a header names none: each session whose events it has, or that began alike before."""
    by_message: dict[str, list[Session]] = {}
    for session in by_id.values():
        if (message := session.log_findings.first_message) and not session.is_subagent:
            by_message.setdefault(message, []).append(session)
    for fork in forks:
        found = fork.log_findings
        named = [by_id[id] for id in sorted(found.inherits_from) if id in by_id]
        alike = [one for one in by_message.get(found.first_message, ()) if _age(one) <= _age(fork)]
        yield from ((source, fork) for source in (*named, *alike) if source.id != fork.id)


def _age(session: Session) -> tuple[int, bool]:
    header = session.header
    return (header.created or 0, header.is_seeded) if header else (0, False)
