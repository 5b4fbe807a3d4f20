"""One conversation out of the trash, or deleted from it, while the rest stays."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest

from dsh_gc.api import collecting
from tests.faults import Fault, Killed
from tests.support import (
    OWN,
    ask,
    codes,
    decoded,
    files,
    holding,
    listed,
    offered,
    paste,
    run,
    state,
    stored,
    sweep,
    swept,
)


def to_format_1(home):
    for path in home.path.glob(f"{OWN}/journals/*"):
        journal = json.loads(path.read_bytes())
        keys = ("command", "time_ns", "keep_until_ns", "ignore_mentions", "trashes", "folder_modes")
        entries = [
            {k: v for k, v in entry.items() if k not in ("packed", "size")}
            for step in journal["steps"]
            if step[0] == "remove_entries"
            for entry in step[2]
        ]
        moves = (step[1:] for step in journal["steps"] if step[0] == "move")
        items = [[kind, origin, trash, frees] for kind, origin, trash, _, frees in moves]
        old = {"format": 1, "items": items, "entries": entries}
        path.write_text(json.dumps(old | {key: journal[key] for key in keys}))


@pytest.fixture(params=[1, 3], ids=["format 1", "format 3"])
def three(home, request):
    """Purged in one run. All share an image, and each has a file, a subagent and a task."""
    shared = home.image("shared.png")
    home.session("Stays")
    own = {title: home.file(f"{title}.txt") for title in "ABC"}
    sessions = {title: home.session(title, shared, own[title]) for title in "ABC"}
    paths = {}
    for title, session in sessions.items():
        child = session.subagent(f"Child of {title}")
        paths[title] = {session.log, session.record, child.log, child.record, child.spill()}
        paths[title] |= {own[title].path, own[title].object}
    home.register(list(sessions.values()), archived=sessions.values())
    tasks = {title: {"sessionId": session.id} for title, session in sessions.items()}
    home.storage("schedule", 1, {"tasks": tasks})
    before = state(home)
    name = ask(home, "purge", *(session.id for session in sessions.values()), "--apply")["run"]
    if request.param == 1:
        to_format_1(home)
    ids = {title: session.id for title, session in sessions.items()}
    return SimpleNamespace(ids=ids, paths=paths, shared=shared.path, before=before, run=name)


def back(home, three):
    """The conversations that are in place. Each is whole or wholly absent."""
    present = {title: {path.exists() for path in paths} for title, paths in three.paths.items()}
    assert all(len(answers) == 1 for answers in present.values())
    titles = [title for title in present if True in present[title]]
    assert sorted(stored(home, "schedule")["tables"]["tasks"]) == titles
    assert sorted(listed(home, "--archived")) == titles
    assert three.shared.exists() or not titles
    return "".join(titles)


def in_trash(home):
    runs = ask(home, "trash", "list")["runs"]
    return "".join(sorted(one["title"] for run in runs for one in run["conversations"]))


def test_one_comes_back_and_the_rest_can_follow(home, three):
    run(home, "undo", "--session", three.ids["B"][8:14])
    assert (back(home, three), in_trash(home)) == ("B", "AC")
    run(home, "undo", "--session", three.ids["C"], "--session", three.ids["A"])
    assert (back(home, three), ask(home, "trash", "list")["runs"]) == ("ABC", [])
    assert {n: v for n, v in state(home).items() if not n.startswith("storages/")} == {
        n: v for n, v in three.before.items() if not n.startswith("storages/")
    }


def test_what_came_back_outlives_the_rest(home, three, wait):
    paste(offered(run(home, "why", three.ids["A"]).stdout, "--session"))
    wait(days=8)
    sweep(home)
    assert (back(home, three), in_trash(home)) == ("A", "")


def test_one_that_is_purged_again_is_not_missed_by_its_first_run(home, three):
    first = ask(home, "undo", "--session", three.ids["A"])["undone_runs"][0]
    run(home, "purge", three.ids["A"], "--apply", "--keep", "0")
    run(home, "undo", first)
    assert back(home, three) == "BC"


def test_one_is_deleted_for_good_and_the_others_keep_what_they_share(home, three):
    preview = run(home, "trash", "empty", "--session", three.ids["A"]).stdout
    assert ('"A"' in preview, '"B"' in preview) == (True, False)
    frees = ask(home, "trash", "empty", "--session", three.ids["A"])["frees"]
    size = sum(
        len(content)
        for name, (content, *_) in three.before.items()
        if home.path / name in three.paths["A"] and "/files/" not in name
    )
    assert frees == size
    paste(offered(preview, "--apply"))
    assert in_trash(home) == "BC"
    own = b"".join(path.read_bytes() for path in files(home.path / OWN, own=True).values())
    assert three.ids["A"].encode() not in own
    assert b"A.txt" not in own
    run(home, "undo", three.run)
    assert back(home, three) == "BC"


def test_deleting_each_in_turn_leaves_nothing(home, three):
    for id in three.ids.values():
        run(home, "trash", "empty", "--session", id, "--apply")
    assert [name for name in files(home.path / OWN, own=True) if "receipts" not in name] == [
        "clock.json"
    ]


def test_a_plan_for_one_does_not_approve_another_or_all(home, three):
    plan = ask(home, "trash", "empty", "--session", three.ids["A"])["plan"]
    for selectors in ([], ["--session", three.ids["B"]]):
        run(home, "trash", "empty", *selectors, "--apply", "--plan", plan, code=3)
    assert in_trash(home) == "ABC"


def test_a_wrong_id_changes_nothing(home, three):
    stays = ask(home, "list")["conversations"][0]["id"]
    for command in (["undo"], ["trash", "empty", "--apply"]):
        for wrong in ("nope", ""):
            run(home, *command, "--session", three.ids["A"], "--session", wrong, code=2)
        run(home, *command, "", code=2)
        assert codes(ask(home, *command, "--session", stays)["warnings"]) == ["not_in_trash"]
    assert (back(home, three), in_trash(home)) == ("", "ABC")


def test_nothing_comes_back_while_dsh_runs(home, three):
    with holding(home.session("Open")):
        run(home, "undo", "--session", three.ids["A"], code=4)
    assert back(home, three) == ""


def test_a_subagent_brings_its_conversation_back_but_never_deletes_it(home):
    parent = home.session("Parent")
    child = parent.subagent("Child")
    run(home, "purge", parent.id, "--apply")
    error = ask(home, "trash", "empty", "--session", child.id, "--apply", code=2)
    assert error["code"] == "part_of_conversation"
    run(home, "undo", "--session", child.id)
    assert parent.log.exists()


def test_a_conversation_and_its_files_come_from_whichever_runs_hold_them(home):
    image, mentioned = home.image("a.png"), home.image("mentioned.png")
    parent, other = home.session("Parent"), home.session("Other")
    parent.say(str(mentioned.path))
    child = parent.subagent("Child", image)
    home.session("Stays")
    run(home, "purge", child.id, other.id, "--apply")
    run(home, "purge", parent.id, "--logs-only", "--apply")
    assert swept(home, "--ignore-mentions") == {mentioned.path}
    run(home, "undo", "--session", parent.id)
    assert all(path.exists() for path in (parent.log, child.log, image.path, mentioned.path))
    assert in_trash(home) == "Other"


def test_one_run_is_emptied_alone(home):
    sessions = [home.session(title, home.image(f"{title}.png")) for title in "AB"]
    first, _ = (ask(home, "purge", one.id, "--apply")["run"] for one in sessions)
    paste(offered(run(home, "trash", "empty", first).stdout, "--apply"))
    assert in_trash(home) == "B"


def test_emptying_one_run_spares_what_a_conversation_in_another_needs(home, tmp_path):
    image = home.image("a.png")
    session = home.session("A", image)
    home.session("Stays")
    purge = ask(home, "purge", session.id, "--logs-only", "--apply")["run"]
    (home.path / OWN / "trash" / purge).rename(tmp_path / "away")  # as on an unplugged drive
    sweeping = sweep(home)["run"]
    (tmp_path / "away").rename(home.path / OWN / "trash" / purge)
    assert not image.path.exists()
    run(home, "trash", "empty", sweeping, "--apply")
    assert image.path.read_bytes() == image.content


def test_deleting_one_for_good_can_be_repeated_once_its_log_is_gone(home, three, monkeypatch):
    fault, delete = Fault(10**9), os.unlink

    def killing(path, **options):
        delete(path, **options)
        logs = home.path.glob(f"{OWN}/trash/*/*/*.zstd")
        if not any(three.ids["A"].encode() in decoded(log) for log in logs):
            fault.step = min(fault.step, fault.seen)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", killing)
        with pytest.raises(Killed), fault.striking():
            collecting.empty_trash(home.path, sessions=[three.ids["A"]])
    run(home, "trash", "empty", "--session", three.ids["A"], "--apply")
    own = b"".join(path.read_bytes() for path in files(home.path / OWN, own=True).values())
    assert b"A.txt" not in own
    run(home, "undo", three.run)
    assert back(home, three) == "BC"


def test_deleting_the_last_one_of_a_format_1_run_keeps_the_task_of_one_that_is_back(home):
    one, other = home.session("Back"), home.session("Deleted")
    home.session("Stays")
    home.storage("schedule", 1, {"tasks": {"task": {"sessionId": one.id}}})
    run(home, "purge", one.id, other.id, "--apply")
    to_format_1(home)
    (journal,) = home.path.glob(f"{OWN}/journals/*")
    for log in home.path.glob(f"{OWN}/trash/*/*/*.zstd"):  # as an undo that stuck has left it
        if one.id.encode() in decoded(log):
            one.folder.parent.mkdir(exist_ok=True)
            log.parent.rename(one.folder)
    run(home, "trash", "empty", "--session", other.id, "--apply")
    run(home, "undo", journal.name.partition(".")[0])
    assert list(stored(home, "schedule")["tables"]["tasks"]) == ["task"]


@pytest.mark.parametrize("version", [1, 3])
def test_emptying_the_trash_keeps_the_pin_of_one_that_is_back(home, version):
    pinned, other = (home.session(title, days_ago=9) for title in ("Pinned", "Other"))
    home.session("Stays")
    home.register([pinned, other], pinned=[pinned, other])
    name = ask(home, "purge", pinned.id, other.id, "--apply")["run"]
    if version == 1:
        to_format_1(home)
    registry = home.path / "storages" / "workspace.json"
    sound = registry.read_bytes()
    registry.write_bytes(b"{")
    run(home, "undo", "--session", pinned.id, code=5)
    registry.write_bytes(sound)
    run(home, "trash", "empty", "--apply")
    assert files(home.path / OWN / "trash", own=True) == {}
    run(home, "purge", "--older-than", "1d", "--keep", "0", "--apply")
    run(home, "undo", name)
    assert pinned.log.exists()
    assert stored(home, "workspace")["global"]["pinnedSessionIds"] == [pinned.id]


@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize("stuck", ["head", "child"])
def test_emptying_the_trash_spares_the_rest_of_one_that_is_partly_back(home, version, stuck):
    child = (head := home.session("Head")).subagent("Child")
    home.session("Stays")
    home.register([head], pinned=[head, child])
    run(home, "purge", head.id, child.id, "--apply")
    if version == 1:
        to_format_1(home)
    registry = home.path / "storages" / "workspace.json"
    sound = registry.read_bytes()
    registry.write_bytes(b"{")
    twin = home.session("Twin", id=(head if stuck == "head" else child).id, cwd="/elsewhere")
    run(home, "undo", code=5)
    registry.write_bytes(sound)
    shutil.rmtree(twin.folder)
    assert codes(ask(home, "trash", "empty", "--apply", code=5)["failures"]) == ["part_of_live"]
    run(home, "undo")
    assert (head.log.exists(), child.log.exists()) == (True, True)
