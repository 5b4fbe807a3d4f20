"""The graph as DOT, GraphML or JSON. Each begins so that a later scan knows it for ours."""

import json

import networkx as nx

from dsh_gc.base import outputs
from dsh_gc.base.files import total_size
from dsh_gc.model.answers.why import Subgraph
from dsh_gc.model.home.names import FileNames, id_of
from dsh_gc.model.home.nodes import Node, OtherRoot, Session
from dsh_gc.report.data import Json, document, session_state
from dsh_gc.report.display import Display

_SHAPES = {
    "session": "box",
    "root": "folder",
    "spill": "note",
    "shell_output": "note",
    "variant": "plaintext",
}


def graph_json(subgraph: Subgraph, display: Display) -> Json:
    mark = subgraph.mark
    names = FileNames(mark)
    verdicts = {node: verdict.value for verdict, nodes in mark.verdicts.items() for node in nodes}

    def describe(node: Node) -> Json:
        if isinstance(node, Session):
            facts = (node.id, display.title(node, 0), total_size(node.files), session_state(node))
        elif isinstance(node, OtherRoot):
            facts = (display.place(node.path), display.place(node.path), node.file.size, "root")
        else:
            label = names.of(node) or id_of(node)
            facts = (id_of(node), label, node.file.size, verdicts.get(node, "in_trash"))
        key, label, size, state = facts
        texts = {"key": display.text(key), "label": display.text(label)}
        return {"kind": str(node.kind), **texts, "bytes": size, "state": state}

    ids = {node: f"n{number}" for number, node in enumerate(subgraph.nodes)}
    return {
        "nodes": [{"id": id, **describe(node)} for node, id in ids.items()],
        "edges": [
            {"source": ids[source], "target": ids[target], "kind": kind.value}
            for source, target, kind in subgraph.edges
        ],
    }


def encode_graph(graph: Json, form: str) -> str:
    if form == "json":
        return document("graph", graph, 0)
    return _to_graphml(graph) if form == "graphml" else _to_dot(graph)


def _to_dot(graph: Json) -> str:
    lines = [outputs.DOT + "digraph home {", "  rankdir=LR;"]
    for node in graph["nodes"]:
        label = json.dumps(node["label"].replace("&", "&amp;"), ensure_ascii=False)
        style = "dashed" if node["state"] in ("garbage", "in_trash") else "solid"
        shape = _SHAPES.get(node["kind"], "ellipse")
        lines.append(f"  {node['id']} [label={label}, shape={shape}, style={style}];")
    lines += [f'  {e["source"]} -> {e["target"]} [label="{e["kind"]}"];' for e in graph["edges"]]
    return "\n".join([*lines, "}"])


def _to_graphml(graph: Json) -> str:
    plain: nx.DiGraph[str] = nx.DiGraph()
    for node in graph["nodes"]:
        plain.add_node(node["id"], **{key: value for key, value in node.items() if key != "id"})
    plain.add_edges_from((e["source"], e["target"], {"kind": e["kind"]}) for e in graph["edges"])
    return outputs.GRAPHML + "\n".join(nx.generate_graphml(plain))
