"""What each conversation alone holds, from the graph's dominators, as in a heap profiler."""

from collections.abc import Hashable, Sequence
from typing import cast

import networkx as nx

from dsh_gc.base.files import freed_sizes, total_size
from dsh_gc.mark.families import Lineage, own_files, removable
from dsh_gc.mark.graph import edges_of, reach
from dsh_gc.model.families import Family
from dsh_gc.model.host import CacheRecords
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Node, Stored
from dsh_gc.model.usage import Conversation, Project


def rank_conversations(mark: Mark, records: CacheRecords) -> list[Conversation]:
    families = Lineage(mark).all_families
    sizes = _measure(mark, families, records)
    rows = [Conversation(family, *size) for family, size in zip(families, sizes, strict=True)]
    return sorted(rows, key=lambda row: (-row.retained, row.family.head.id))


def rank_projects(mark: Mark, records: CacheRecords) -> list[Project]:
    """A project retains what its conversations share among themselves, too."""
    projects: dict[str | None, list[Family]] = {}
    for family in Lineage(mark).all_families:
        projects.setdefault(family.head.project, []).append(family)
    groups = [Family(tuple(s for f in group for s in f.sessions)) for group in projects.values()]
    rows = [
        Project(path, len(group), *size)
        for (path, group), size in zip(
            projects.items(), _measure(mark, groups, records), strict=True
        )
    ]
    return sorted(rows, key=lambda row: (-row.retained, row.path or ""))


def _measure(
    mark: Mark, groups: Sequence[Family], records: CacheRecords
) -> list[tuple[int, int, int]]:
    trashed = mark.survey.trash.stored
    dominated = _dominated(mark, groups)
    sizes = []
    for group in groups:
        own = own_files(group.sessions, records)
        going = [node.file for node in removable(mark, dominated[group])]
        inodes = {
            file.identity for file, size in zip(going, freed_sizes(going), strict=True) if size
        }
        reached = reach(mark.graph, group.sessions, mark.strong)
        held = (node.file for node in reached if isinstance(node, Stored) and node not in trashed)
        shared = total_size(file for file in held if file.identity not in inodes)
        sizes.append((total_size(own), sum(freed_sizes([*own, *going])), shared))
    return sizes


def _dominated(mark: Mark, groups: Sequence[Family]) -> dict[Family, set[Node]]:
    """Fold each group into one node below a common top. What it dominates, only it holds."""
    folded: dict[Node, Family] = {session: group for group in groups for session in group.sessions}
    top = "every root"
    flow: nx.DiGraph[Hashable] = nx.DiGraph()
    flow.add_node(top)
    roots = (*mark.roots, *mark.survey.trash.sessions)
    flow.add_edges_from((top, folded.get(root, root)) for root in roots)
    flow.add_edges_from(
        (folded.get(source, source), target)
        for source, target, kind in edges_of(mark.graph)
        if kind in mark.strong
    )
    dominators = nx.immediate_dominators(flow, top)
    tree: nx.DiGraph[Hashable] = nx.DiGraph(
        (dominator, node) for node, dominator in dominators.items() if node != top
    )
    return {group: cast(set[Node], nx.descendants(tree, group)) for group in groups}
