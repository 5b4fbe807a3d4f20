"""Building the one graph of a home."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING

from dsh_gc.dsh.names import fold, owner_key
from dsh_gc.model.home.graph import Edge, Graph, Table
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
from dsh_gc.model.home.references import Attached
from dsh_gc.model.home.survey import Survey

if TYPE_CHECKING:
    from networkx import DiGraph

_Pairs = Iterator[tuple[Node, Node]]


def new_graph() -> "DiGraph[Node]":
    import networkx  # slow enough to be worth loading while other processes list and read

    return networkx.DiGraph()


def build_graph(survey: Survey) -> Graph:
    """What is in the trash is in the graph too, so that we see when it is wanted again."""
    store, trash = survey.store, survey.trash
    sessions, trashed = [*survey.sessions, *trash.sessions], list(trash.stored)
    spills = [*survey.spills, *(node for node in trashed if isinstance(node, Spill))]
    holders: list[Holder] = [*sessions, *survey.others, *spills]
    # What a shrink took is needed only where DSH still tells of it, whatever a model has said.
    given_up = {n for n, one in trash.stored.items() if one.item.path in one.journal.given_up}
    kept = [spill for spill in spills if spill not in given_up]
    lineage = list(_lineage(sessions))

    # Of two edges between the same nodes, the later one counts.
    among = new_graph()
    among.add_nodes_from(holders)
    among.add_edges_from(_named_spills(holders, spills, given_up), kind=Edge.SPILL)
    among.add_edges_from(_owned_spills(holders, kept), kind=Edge.OWNS)
    among.add_edges_from(_records(sessions, trashed), kind=Edge.OWNS)
    among.add_edges_from((pair for pair in lineage if pair[1].is_subagent), kind=Edge.SUBAGENT)
    among.add_edges_from((pair for pair in lineage if not pair[1].is_subagent), kind=Edge.FORK)

    attachments = _Attachments(chain(store.objects, store.links, trashed))
    attached = attachments.attached(holders)
    tables = {
        Edge.ATTACHED: attached,
        Edge.MENTIONED: attachments.mentioned(holders, attached),
        Edge.LINK: attachments.links_to_objects(),
        Edge.VARIANT: attachments.images_to_variants(store.variants, survey.sources),
    }
    files = (store.objects, store.links, survey.spills, trashed, store.variants, store.staging)
    folders = [folder.whole for folder in survey.unclaimed]
    return Graph([sessions, survey.others, *files, survey.leftovers, folders], among, tables)


class _Attachments:
    """Objects and links by digest. The digest alone decides, whatever a reference calls it."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._objects: dict[str, tuple[Object, ...]] = {}
        self._links: dict[str, list[Link]] = {}
        for node in nodes:
            if isinstance(node, Link):
                self._links.setdefault(node.digest, []).append(node)
            elif isinstance(node, Object):
                digest = node.digest
                self._objects[digest] = (*self._objects.get(digest, ()), node)

    def attached(self, holders: Iterable[Holder]) -> Table:
        table: dict[Node, tuple[Node, ...]] = {}
        several = {digest for digest, links in self._links.items() if len(links) > 1}
        for holder in holders:
            nodes: list[Node] = []
            for attached in filter(None, (found.attached for found in holder.findings)):
                digests = attached.digests()
                nodes += _each_of(self._objects, digests)
                has_choice = not several.isdisjoint(digests)
                nodes += self._named(attached) if has_choice else _each_of(self._links, digests)
            if nodes:
                table[holder] = tuple(dict.fromkeys(nodes))
        return table

    def _named(self, references: Iterable[Attached]) -> Iterator[Link]:
        """A name that fits no link may have been mangled by a copy: then it holds them all."""
        for one in references:
            if links := self._links.get(one.digest):
                yield from [link for link in links if fold(link.name) == fold(one.name)] or links

    def mentioned(self, holders: Iterable[Holder], attached: Table) -> Table:
        table: dict[Node, list[Node]] = {}
        for holder in holders:
            digests = [digest for found in holder.findings for digest in found.mentions()]
            if nodes := [*_each_of(self._objects, digests), *_each_of(self._links, digests)]:
                stronger = set(attached.get(holder, ()))
                table[holder] = [node for node in dict.fromkeys(nodes) if node not in stronger]
        return table

    def links_to_objects(self) -> Table:
        table: dict[Node, list[FileObject]] = {}
        for digest, links in self._links.items():
            objects = [one for one in self._objects.get(digest, ()) if isinstance(one, FileObject)]
            table |= dict.fromkeys(links, objects)
        return table

    def images_to_variants(self, variants: Iterable[Variant], sources: Mapping[str, str]) -> Table:
        table: dict[Node, tuple[Variant, ...]] = {}
        for variant in variants:
            for node in self._objects.get(sources.get(variant.id, ""), ()):
                if isinstance(node, Image):
                    table[node] = (*table.get(node, ()), variant)
        return table


def _each_of(by_digest: Mapping[str, Iterable[Node]], digests: Iterable[str]) -> Iterator[Node]:
    return chain.from_iterable(filter(None, map(by_digest.get, digests)))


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
