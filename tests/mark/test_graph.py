"""The graph and its walk, on one-letter nodes."""

import pytest

from dsh_gc.mark.building import build_graph
from dsh_gc.mark.graph import edges_of, reach, sources
from dsh_gc.model.home.graph import STRONG, Edge
from tests.letters import name_of, names, survey


def edges(*facts, **more):
    graph = build_graph(survey(*facts, **more))
    return {f"{name_of(one)} {kind} {name_of(other)}" for one, other, kind in edges_of(graph)}


def reached(start, *facts, along=STRONG, known=""):
    graph = build_graph(survey(*facts))
    node = {name_of(one): one for one in graph}
    return names(reach(graph, [node[start]], along, {node[name] for name in known}))


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        ("A attaches x", {"A attached x"}),
        ("R mentions x", {"R mentioned x"}),
        ("A spills s", {"A spill s"}),
        ("A owns s", {"A owns s"}),
        ("x makes v", {"x variant v"}),
        ("A starts B", {"A subagent B"}),
        ("A forks B", {"A fork B"}),
        ("A attaches f1", {"A attached f", "A attached f1", "f1 link f"}),
    ],
)
def test_each_fact_gives_its_edges(fact, expected):
    assert edges(fact) == expected


def test_an_attachment_outweighs_a_mention_of_the_same_file():
    assert edges("A attaches x", "A mentions x") == {"A attached x"}


def test_owning_a_spill_outweighs_naming_it():
    assert edges("A spills s", "A owns s", "B spills s") == {"A owns s", "B spill s"}


def test_a_name_reaches_its_own_link_and_a_mention_reaches_them_all():
    assert "A attached f2" not in edges("A attaches f1", unused="f2")
    assert {"A mentioned f1", "A mentioned f2"} < edges("A mentions f", unused="f1 f2")


def test_the_walk_follows_a_chain_and_ends_in_a_loop():
    facts = ("A spills s", "s spills t", "t spills s", "t attaches x", "x makes v", "B attaches y")
    assert reached("A", *facts) == "A s t v x"


def test_the_walk_takes_only_the_kinds_that_it_is_given():
    facts = ("A starts B", "A forks C", "B attaches x", "A mentions y")
    assert reached("A", *facts) == "A y"
    assert reached("A", *facts, along={Edge.FORK}) == "A C"


def test_the_walk_does_not_enter_what_is_known():
    assert reached("A", "A spills s", "s attaches x", known="s") == "A"


def test_sources_are_the_direct_ones_of_a_kind():
    graph = build_graph(survey("A attaches x", "B mentions x", "C spills s", "s attaches x"))
    (image,) = (node for node in graph if name_of(node) == "x")
    assert names(sources(graph, image, {Edge.ATTACHED})) == "A s"
