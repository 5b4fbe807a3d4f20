"""The graph read backwards: which roots hold a file, and how."""

from collections import deque
from collections.abc import Iterable

from dsh_gc.model.answers.why import Hold
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Node, Root, Spill, Stored


def holds_on(mark: Mark, nodes: Iterable[Stored]) -> list[Hold]:
    """The shortest chain from each root that holds any of these nodes."""
    pending: deque[tuple[Node, Edge | None, tuple[Spill, ...]]]
    pending = deque((node, None, ()) for node in nodes)
    seen = {node for node, _, _ in pending}
    holds: dict[Root, Hold] = {}
    while pending:
        node, how, through = pending.popleft()
        for source, kind in mark.graph.edges_into(node, mark.strong):
            if isinstance(source, Root):
                if source not in holds or holds[source].how == Edge.MENTIONED:
                    holds[source] = Hold(source, how or kind, through)
            elif source not in seen:
                seen.add(source)
                if isinstance(source, Spill):
                    pending.append((source, how or kind, (source, *through)))
                elif isinstance(source, Attachment):  # a link or an image, on the way to its holder
                    pending.append((source, how, through))
    return sorted(holds.values(), key=lambda hold: hold.root.path)
