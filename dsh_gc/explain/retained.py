"""What each conversation alone holds, from the graph's dominators, as in a heap profiler."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx

from dsh_gc.base.files import freed_sizes, total_size
from dsh_gc.mark.graph import reach
from dsh_gc.mark.lineage import Lineage, own_files, removable
from dsh_gc.model.answers.usage import ConversationUsage, ProjectUsage
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Node, Stored
from dsh_gc.model.home.rows import Row

_Holders = frozenset[Hashable]


def rank_conversations(mark: Mark, records: CacheRecords) -> list[ConversationUsage]:
    conversations = Lineage(mark).all_conversations
    sizes = _measure(mark, conversations, records)
    rows = [
        ConversationUsage(conversation, *size)
        for conversation, size in zip(conversations, sizes, strict=True)
    ]
    return sorted(rows, key=lambda row: (-row.retained, row.conversation.head.id))


def rank_projects(mark: Mark, records: CacheRecords) -> list[ProjectUsage]:
    """A project retains what its conversations share among themselves, too."""
    projects: dict[str | None, list[Conversation]] = {}
    for conversation in Lineage(mark).all_conversations:
        projects.setdefault(conversation.head.project, []).append(conversation)
    groups = [
        Conversation(tuple(s for f in group for s in f.sessions)) for group in projects.values()
    ]
    rows = [
        ProjectUsage(path, len(group), *size)
        for (path, group), size in zip(
            projects.items(), _measure(mark, groups, records), strict=True
        )
    ]
    return sorted(rows, key=lambda row: (-row.retained, row.path or ""))


def _measure(
    mark: Mark, groups: Sequence[Conversation], records: CacheRecords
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


def _dominated(mark: Mark, groups: Sequence[Conversation]) -> dict[Conversation, set[Node]]:
    """Fold each group into one node below a common top. What it dominates, only it holds."""
    folded: dict[Node, Hashable] = {one: group for group in groups for one in group.sessions}
    top = "every root"
    flow: nx.DiGraph[Any] = nx.DiGraph()
    flow.add_node(top)
    roots = (*mark.roots, *mark.survey.trash.sessions)
    flow.add_edges_from((top, folded.get(root, root)) for root in roots)
    flow.add_edges_from(
        (folded.get(source, source), target)
        for source in mark.graph.holders
        for target in mark.graph.holders.successors(source)
        if mark.graph.holders.get_edge_data(source, target)["kind"] in mark.strong
    )
    files = _by_holders(mark, folded)
    flow.add_edges_from((holder, holders) for holders in files for holder in holders)
    dominators = nx.immediate_dominators(flow, top)
    tree: nx.DiGraph[Any] = nx.DiGraph(
        (dominator, node) for node, dominator in dominators.items() if node != top
    )
    return {
        group: {node for one in nx.descendants(tree, group) for node in files.get(one, [one])}
        for group in groups
    }


def _by_holders(mark: Mark, folded: Mapping[Node, Hashable]) -> dict[_Holders, list[Node]]:
    """Files with the same holders share their fate, so each such set of files is one node."""
    holders: dict[Node, set[Hashable]] = {}
    for table in (table for kind, table in mark.graph.tables.items() if kind in mark.strong):
        for source, targets in table.items():
            is_file = isinstance(source, Row)  # a link or an image hands on its own holders
            theirs = holders.get(source, ()) if is_file else [folded.get(source, source)]
            for target in targets:
                holders.setdefault(target, set()).update(theirs)
    files: dict[_Holders, list[Node]] = {}
    for node, own in holders.items():
        files.setdefault(frozenset(own), []).append(node)
    return files
