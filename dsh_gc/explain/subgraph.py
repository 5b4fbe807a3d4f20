"""The part of the graph that `graph` exports."""

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.mark.graph import edges_of, reach
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.why import Subgraph
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Leftover, Node, OtherRoot
from dsh_gc.model.ids import match_sessions


def subgraph(mark: Mark, session: str | None) -> Subgraph:
    nodes = _chosen(mark, session)
    place = {node: number for number, node in enumerate(nodes)}
    edges = [edge for edge in edges_of(mark.graph) if edge[0] in place and edge[1] in place]
    edges.sort(key=lambda edge: (place[edge[0]], place[edge[1]]))
    return Subgraph(mark, nodes, edges)


def _chosen(mark: Mark, session: str | None) -> list[Node]:
    graph = mark.graph
    if session is None:
        lonely = OtherRoot | Leftover
        return [
            node for node in graph if not isinstance(node, lonely) or any(graph.edges_from(node))
        ]
    lineage = Lineage(mark)
    matches = match_sessions(session, lineage.copies)
    if not matches:
        raise UsageError(Message("unknown_session", id=session))
    if len(matches) > 1:
        raise UsageError(Message("ambiguous_graph_session", id=session))
    conversation = next(
        conversation for conversation in lineage.all_conversations if matches[0] in conversation.ids
    )
    reached = reach(graph, conversation.sessions, mark.strong)
    return [node for node in graph if node in reached]
