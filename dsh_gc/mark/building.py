"""Building the one graph of a home."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from dsh_gc.dsh.names import owner_key
from dsh_gc.mark.tables import into_store
from dsh_gc.model.home.graph import Edge, Graph
from dsh_gc.model.home.nodes import (
    Attachment,
    Holder,
    Leftover,
    Node,
    Session,
    Spill,
)
from dsh_gc.model.home.survey import Survey

if TYPE_CHECKING:
    from networkx import DiGraph

_Pairs = Iterator[tuple[Node, Node]]


def new_graph() -> "DiGraph[Node]":
    import networkx  # slow enough to be worth loading while other processes list and read

    return networkx.DiGraph()


def build_graph(survey: Survey, earlier: Graph | None = None) -> Graph:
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

    attachments: list[Attachment] = [*store.objects, *store.links]
    attachments += (node for node in trashed if isinstance(node, Attachment))
    tables = into_store(survey, holders, attachments, earlier)
    files = (store.objects, store.links, survey.spills, trashed, store.variants, store.staging)
    folders = [folder.whole for folder in survey.unclaimed]
    return Graph([sessions, survey.others, *files, survey.leftovers, folders], among, tables)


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
        named = [by_id[id] for id in found.inherits_from if id in by_id]
        alike = [one for one in by_message.get(found.first_message, ()) if _age(one) <= _age(fork)]
        yield from ((source, fork) for source in (*named, *alike) if source.id != fork.id)


def _age(session: Session) -> tuple[int, bool]:
    header = session.header
    return (header.created or 0, header.is_seeded) if header else (0, False)
