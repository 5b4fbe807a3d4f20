"""Users' text stays text, and our output never becomes a reference."""

import io
import json
import re
import shutil
import subprocess

import networkx as nx
import pytest
from rich.cells import cell_len

from dsh_gc.model.ids import match_sessions, short_session_ids
from dsh_gc.sample.builder import write
from tests.support import ask, remove, run, swept

TITLES = [
    '<script>alert(1)</script> [red]"&amp;\\',
    "\x1b[31m红色\x1b]0;x\x07\u202e\r\nnext",
    "中文标题" * 30,
]
COMMANDS = [
    "mark",
    "sweep",
    "purge --older-than 0",
    "check",
    "usage",
    "why a.png",
    "graph",
    "graph --format graphml",
]


@pytest.fixture
def odd(home):
    shared, lost = home.image("a.png"), home.image("<b>\x1b[2J.png")
    sessions = [
        home.session(title, shared, lost, cwd=f"/work/项目{n}") for n, title in enumerate(TITLES)
    ]
    sessions[0].spill(shared.digest.encode())
    remove(lost.path)
    return sessions


@pytest.mark.parametrize("command", COMMANDS)
def test_no_control_character_reaches_a_terminal(home, odd, command):
    output = run(home, *command.split(), code=int(command == "check")).output
    assert re.findall("[\x00-\x09\x0b-\x1f\u202e]", output) == []


def test_columns_line_up_under_chinese_and_markup_stays_as_written(home, odd):
    rows = [
        row
        for row in run(home, "usage").stdout.splitlines()
        if "项目" in row or "Retained  " in row
    ]
    assert (len(rows), len({cell_len(row) for row in rows})) == (4, 1)
    assert "<script>alert(1)</script>" in run(home, "why", odd[0].id).stdout
    assert {one["title"] for one in ask(home, "usage")["conversations"]} == set(TITLES)


def test_output_in_an_agents_log_keeps_nothing_alive(home, odd):
    deleted = home.session(
        "Deleted", image := home.image("orphan.png"), file := home.file("orphan.txt")
    )
    garbage = {image.path, file.path, file.object, spill := deleted.spill()}
    deleted.delete()
    agent = home.session("Agent")
    for command in [*COMMANDS, f"why {image.digest}", f"why {spill.parent.name}/{spill.name}"]:
        for form in ("--verbose", "--json"):
            agent.say(
                run(
                    home, *command.split(), form, "--grace", "0", code=int(command == "check")
                ).output
            )
    assert image.digest[:12] in str(agent.events)
    assert swept(home) == garbage


def test_a_report_or_export_saved_in_the_home_keeps_nothing_alive(home, odd):
    orphan = home.image("orphan.png")
    flags = ("--full-ids", "--grace", "0")
    run(home, "report", home.path / "report.html", *flags)
    for ending in ("dot", "graphml", "json"):
        run(home, "graph", "-o", home.path / f"graph.{ending}", *flags)
    write(home.path / "plan.txt", run(home, "sweep", "--json", *flags).stdout_bytes)
    for name in ("report.html", "graph.graphml", "graph.json", "graph.dot", "plan.txt"):
        assert orphan.digest.encode() in (home.path / name).read_bytes()
    assert swept(home) == {orphan.path}


def test_only_an_earlier_output_is_overwritten(home, odd, tmp_path):
    precious = write(tmp_path / "index.html", b"// dsh-gc weekly job, mine")
    run(home, "report", precious, code=2)
    assert precious.read_bytes().endswith(b"mine")
    run(home, "report", tmp_path / "no/such/folder.html", code=2)
    for _ in range(2):
        run(home, "report", tmp_path / "report.html")


def test_each_format_holds_the_same_conversation(home, odd):
    odd[1].subagent("Child", home.file("季度.txt"))
    odd[1].fork("Not in the conversation")
    exported = json.loads(run(home, "graph", odd[1].id, "--format", "json").stdout)
    assert sorted(node["kind"] for node in exported["nodes"]) == [
        "file",
        "image",
        "link",
        "session",
        "session",
    ]
    assert sorted(edge["kind"] for edge in exported["edges"]) == ["attached"] * 3 + [
        "link",
        "subagent",
    ]
    parsed = nx.read_graphml(
        io.BytesIO(run(home, "graph", odd[1].id, "--format", "graphml").stdout_bytes)
    )
    assert dict(parsed.nodes(data="label")) == {
        node["id"]: node["label"] for node in exported["nodes"]
    }
    assert parsed.number_of_edges() == 5


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_titles_as_they_are(home, odd):
    drawn = subprocess.check_output(["dot", "-Tjson"], input=run(home, "graph").stdout_bytes)
    texts = [step.get("text") for node in json.loads(drawn)["objects"] for step in node["_ldraw_"]]
    assert TITLES[0] in texts


def test_short_session_ids_are_unique_and_lead_back():
    ids = ["session-0123456789abcdef", "session-01234567ab000000", "01234567cd000000", "x"]
    ids.append("session-abcdef12-3456-7890")
    short = short_session_ids(ids)
    assert short[ids[-1]] == "session-abcdef12"
    assert [match_sessions(short.get(id, id), ids) for id in ids] == [[id] for id in ids]
