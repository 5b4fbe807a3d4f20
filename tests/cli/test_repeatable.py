"""One home gives one answer, whatever order a process keeps its sets in."""

import json
import os
import shutil

import pytest

from dsh_gc.sample.builder import write
from tests.support import ask, offloads, spawn

pytestmark = pytest.mark.portable


def answers(home, *command):
    """What several processes print, each with its own order of sets."""
    arguments = (*command, "--home", home.path, "--rescan")
    runs = [spawn(*arguments, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "1234"]
    assert all(one.stdout for one in runs), runs
    return [one.stdout for one in runs]


def test_the_plan_for_sessions_that_share_a_corrupt_image_is_the_one_applied(home):
    image = home.image("shared.png")
    sessions = [home.session(f"Session {number}", image) for number in range(6)]
    write(image.path, b"junk")
    previews = answers(home, "check", "--drop-lost", "--json")
    (plan,) = {json.loads(preview)["plan"] for preview in previews}
    ask(home, "check", "--drop-lost", "--apply", "--plan", plan)
    assert [len(offloads(session)) for session in sessions] == [1] * 6


def test_the_graph_is_exported_in_one_order(home):
    writer, reader = home.session("Writer"), home.session("Reader")
    for number in range(6):
        reader.say(f"See {writer.spill(bytes([number]))}", home.image(f"{number}.png"))
    (graph,) = set(answers(home, "graph"))
    assert graph.count(b" -> ") == 18


def test_spill_that_only_a_log_leads_to_is_told_in_one_order(home, tmp_path):
    image, session = home.image("x.png"), home.session("Writer")
    for number in range(5):
        root = tmp_path / f"earlier-{number}" / f"dsh-spill-abc12{number}"
        session.spill(json.dumps(image.block).encode(), root)
    (graph,) = set(answers(home, "graph", "--json"))
    assert [node["kind"] for node in json.loads(graph)["nodes"]].count("spill") == 5
    (why,) = set(answers(home, "why", image.digest, "--json"))
    assert json.loads(why)["exit_code"] == 0


def test_an_image_and_a_file_with_one_content_are_repaired_in_one_order(home, tmp_path):
    for name in (f"{number}.png" for number in range(6)):
        image = home.image(name)
        write(tmp_path / "copies" / name, content := image.path.read_bytes())
        home.session("As an image", image)
        home.session("As a file", home.file(name, content))
    shutil.rmtree(home.path / "attachments")
    previews = answers(home, "check", "--drop-lost", "--from", tmp_path / "copies", "--json")
    (plan,) = {json.loads(preview)["plan"] for preview in previews}
    assert plan


def test_the_subfolders_of_a_session_are_taken_in_one_order(home, tmp_path):
    for name in (f"{number}.png" for number in range(6)):
        image, session = home.image(name), home.session("With subfolders")
        write(tmp_path / "copies" / name, image.content)
        for folder, upload in {"a": image, "b": home.file(name, image.content)}.items():
            write(session.folder / folder / "state.json", json.dumps(upload.block).encode())
    shutil.rmtree(home.path / "attachments")
    previews = answers(home, "check", "--drop-lost", "--from", tmp_path / "copies", "--json")
    (plan,) = {json.loads(preview)["plan"] for preview in previews}
    assert plan
    searches = answers(home, "list", "--containing", "attachmentId", "--json")
    (paths,) = {tuple(hit["path"] for hit in json.loads(one)["hits"]) for one in searches}
    assert len(paths) == 12
