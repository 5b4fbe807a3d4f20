"""What each conversation alone holds, from the graph's dominators, as in a heap profiler."""

from collections.abc import Hashable, Sequence
from typing import cast

import networkx as nx

from dsh_gc.base.files import freed_sizes, total_size
from dsh_gc.mark.graph import edges_of, reach
from dsh_gc.mark.lineage import Lineage, own_files, removable
from dsh_gc.model.answers.usage import ConversationUsage, ProjectUsage
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Node, Stored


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
    folded: dict[Node, Conversation] = {
        session: group for group in groups for session in group.sessions
    }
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
