import json
import os
from types import SimpleNamespace

import PIL.Image
import pytest

from dsh_gc.sample.builder import write
from tests.archives import named_files
from tests.pictures import screenshot
from tests.shrinking import LONG, SIZE, blocks, go_on, results, shot, shrink
from tests.support import (
    OWN,
    ask,
    codes,
    corrupt,
    damage,
    decoded,
    events,
    files,
    holding,
    offered,
    paste,
    run,
    state,
    swept,
)
from tests.tidying import rules


def picture(home, block):
    digest = block["attachment"]["attachmentId"][7:]
    return home.store / "objects" / digest[:2] / digest


def size(home):
    inodes = {path.stat().st_ino: path for path in files(home).values()}
    return sum(path.stat().st_size for path in inodes.values())


@pytest.fixture
def scene(home, temp):
    image, file = shot(home, "旧的.png", (1920, 1080)), home.file("report.pdf", os.urandom(50_000))
    head = home.session("Kept", image, file)
    head.use_tool(LONG)
    spill = head.spill(os.urandom(30_000))
    output = head.shell_output(temp / "dsh-subprocess-abc123", os.urandom(30_000))
    head.use_tool("Read", "read", json.dumps({"file_path": str(spill)}))
    old = len(head.events)
    head.use_tool(LONG)
    head.say("And this", recent := shot(home, "recent.png"))
    go_on(head, 2)
    return SimpleNamespace(**locals(), variant=home.variant(image))


def test_older_turns_shrink_and_the_last_three_do_not(home, scene):
    head, before = scene.head, state(home)
    preview = run(home, "shrink", head.id).stdout
    assert state(home) == before and "the last 3 turns" in preview
    paste(offered(preview, "--apply"))

    small, file, recent = blocks(head)
    with PIL.Image.open(picture(home, small)) as image:
        assert (image.format, image.size) == ("JPEG", (640, 360))
    assert small["attachment"] == small["attachment"] | {
        "mediaType": "image/jpeg",
        "width": 640,
        "height": 360,
        "bytes": picture(home, small).stat().st_size,
        "name": "旧的.png",
    }
    assert (file, recent) == (scene.file.block, scene.recent.block)
    cut, spilled, printed, *_ = results(head)
    start, note, end = cut.split("\n[dsh-gc removed ")[0], *cut.rpartition("space.]\n")[::2]
    assert LONG.startswith(start) and LONG.endswith(end) and len(cut.encode()) < 4000
    assert f"{len(LONG.encode()) - len((start + end).encode()):,} bytes" in note
    assert all("no longer stored" in one and "stored at" not in one for one in (spilled, printed))
    assert events(head)[scene.old :] == head.events[scene.old :]
    gone = (scene.image.path, scene.variant, scene.spill, scene.output)
    assert not any(path.exists() for path in gone)
    assert swept(home) == set() and not scene.spill.exists()  # though the model named it
    run(home, "check", "--read-data")


@pytest.mark.parametrize("flags", [(), ("--drop-images", "--drop-files"), ("--keep-turns", 0)])
def test_the_preview_is_right_and_a_second_run_changes_nothing(home, scene, flags):
    write(scene.head.record, bytes(9000))
    before, changed = size(home) + 30_000, scene.head.log.stat().st_mtime_ns
    (planned,) = (preview := ask(home, "shrink", "--all", *flags))["conversations"]
    shrink(home, "--all", *flags)
    once = state(home)
    assert codes(shrink(home, "--all", *flags)["skipped"]) == ["not_smaller"]
    assert state(home) == once and scene.head.log.stat().st_mtime_ns == changed
    run(home, "trash", "empty", "--apply")
    assert (planned["before"], planned["after"]) == (before, size(home))
    assert preview["frees"] == before - size(home)
    assert files(home.path / OWN / "trash", own=True) == {}


def test_an_undo_gives_back_the_originals_and_keeps_later_turns(home, scene):
    before = {name: content for name, (content, *_) in state(home).items()}
    shrink(home, "--all", "--drop-files")
    scene.head.use_tool("Since")
    run(home, "undo")
    assert events(scene.head) == scene.head.events and scene.output.exists()
    assert len(swept(home)) == 1  # the preview
    after = {name: content for name, (content, *_) in state(home).items()}
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    assert [name.rpartition(".")[2] for name in sorted(changed)] == ["zstd", "json"]


def test_what_is_dropped_leaves_its_name(home, scene):
    shrink(home, "--all", "--drop-images", "--drop-files")
    image, file, _ = blocks(scene.head)
    assert '"旧的.png"' in image["text"] and '"report.pdf"' in file["text"]
    assert not (scene.file.path.exists() or scene.file.object.exists())


def test_an_image_that_is_named_by_its_place_leaves_a_picture_there(home):
    head = home.session("Offloaded", shot(home, "a.png"), shot(home, "b.png"))
    head.append(("image/offload", {"targets": [{"seq": 1, "imageIndexes": [1]}]}))
    shrink(go_on(head).home, "--all", "--drop-images")
    assert [block["type"] for block in blocks(head)] == ["image", "text"] * 2
    run(home, "check", "--read-data")
    assert codes(shrink(home, "--all", "--drop-images")["skipped"]) == ["not_smaller"]


def test_what_a_fork_needs_stays_until_both_are_selected(home):
    head = home.session("Source", image := shot(home, "a.png"))
    spill = head.spill(os.urandom(30_000))
    fork = go_on(head).fork("Fork")
    (alone,) = shrink(home, head.id)["conversations"]  # its log is packed
    assert (alone["shared"], events(head)) == (len(image.content) + 30_000, head.events)
    assert codes(shrink(home, head.id)["skipped"]) == ["shares_its_files"]
    assert len(shrink(home, head.id, fork.id)["conversations"]) == 2
    assert blocks(head) == blocks(fork) and not (image.path.exists() or spill.exists())
    run(home, "undo", ask(home, "trash", "list")["runs"][0]["run"], "--session", fork.id)
    assert blocks(fork) == [image.block] != blocks(head)
    assert named_files(fork.log) == [spill] and spill.exists()
    run(home, "trash", "empty", "--apply")
    run(home, "check", "--read-data")


@pytest.mark.parametrize("holder", ["mention", "recent", "trash", "backup", "queue", "old format"])
def test_an_image_that_would_not_be_freed_is_not_touched(home, holder):
    head = home.session("Kept", image := shot(home, "a.png"))
    if holder == "backup":
        write(head.folder / "session.v4.jsonl.zstd.bak", head.log.read_bytes())
    elif holder == "mention":
        head.use_tool("Seen", "read_image", json.dumps({"file_path": str(image.path)}))
    elif holder == "queue":
        waiting = head.events[1]["data"] | {"id": "waits"}
        head.append(("agent/inbox/spliced", {"start": 0, "inserted": [waiting]}))
    elif holder == "trash":
        run(home, "purge", home.session("Deleted", image).id, "--apply")
    elif holder == "old format":
        go_on(home.session("Old", image, log_name="session.v3.jsonl.zstd"))
    head.say("More", freed := shot(home, "b.png"))
    go_on(head).say("Again", *[image] * (holder == "recent"))
    shrink(home, "--all", code=5 * (holder == "old format"))
    assert blocks(head)[0] == image.block and image.path.exists() and not freed.path.exists()


def test_subagents_of_the_last_turns_are_left_alone(home):
    head = home.session("Head")
    early = head.subagent("Early", old := shot(home, "a.png"))
    head.append(("subagent/catalog", {"childId": early.id}))
    late = head.subagent("Late", shot(home, "b.png"))
    go_on(head).append(("subagent/catalog", {"childId": late.id}))
    below = late.subagent("Below", shot(home, "c.png"))
    shrink(home, head.id)
    assert not old.path.exists() and events(early) != early.events
    assert (events(late), events(below)) == (late.events, below.events)


@pytest.mark.parametrize(
    ("size", "mode", "expected"),
    [((400, 4000), "RGB", ("JPEG", (200, 2000))), (SIZE, "RGBA", ("WEBP", (640, 384)))],
)
def test_a_long_page_stays_legible_and_transparency_stays(home, size, mode, expected):
    head = go_on(home.session("Kept", shot(home, "a.png", size, mode)))
    shrink(home, "--all")
    with PIL.Image.open(picture(home, blocks(head)[0])) as image:
        assert (image.format, image.size) == expected


def test_a_small_or_corrupt_image_stays(home):
    small, broken = shot(home, "a.png", (640, 400)), shot(home, "b.png")
    corrupt(broken.path)
    head = go_on(home.session("Kept", small, broken))
    shrink(home, "--all")
    assert blocks(head) == [small.block, broken.block] and broken.path.exists()


def test_previews_that_are_not_held_in_memory_are_made_again(home, scene, monkeypatch):
    plan = ask(home, "shrink", "--all")["plan"]
    monkeypatch.setattr("dsh_gc.rewrite.pictures._HELD", 0)
    shrink(home, "--all", "--plan", plan)
    run(home, "check", "--read-data")


def test_answers_lose_only_their_pieces_and_the_users_answer_is_not_cut(home):
    head = home.session("Kept")
    head.use_tool(LONG, "ask_user_question")
    head.use_tool(LONG, "write", json.dumps({"content": LONG}))
    pieces = [{"type": "text-chunks", "index": 0, "texts": list(LONG)}]
    for event in head.events:
        event["data"] |= {"stream": pieces} if "stream" in event["data"] else {}
    copy = go_on(head.fork("Copy"))
    head.delete()
    shrink(home, "--all")
    assert [one == LONG for one in results(copy)[:2]] == [True, False]
    answers = [one["data"] for one in copy.events if one["type"] == "assistant/message"]
    assert [one["data"] for one in events(copy) if one["type"] == "assistant/message"] == [
        one | {"stream": []} for one in answers
    ]


def test_a_pruned_copy_in_a_recent_turn_goes_on_agreeing_with_its_original(home):
    head = home.session("Pruned")
    head.use_tool(LONG)
    original = head.events[-3]
    original["data"]["meta"] = {"path": "a.txt", "lines": LONG.splitlines()}
    go_on(head, 2).append(("turn/start", {"turn": 4}), ("tool/result", original["data"]))
    head.events[-1]["surfaceOp"] = dict.fromkeys(("startSeq", "endSeq"), original["seq"])
    lines = [decoded(head.log).partition(b"\n")[0].decode(), *map(json.dumps, head.events)]
    write(
        head.log,
        head.encode(f"{lines[0]}\n".encode()) + head.encode("\n".join([*lines[1:], ""]).encode()),
    )
    shrink(home, "--all")
    assert [one["data"]["meta"] for one in events(head) if "meta" in one["data"]] == [
        {"path": "a.txt"}
    ] * 2


def test_a_pinned_one_is_shrunk_only_when_named(home, scene):
    home.register([scene.head], pinned=[scene.head])
    assert "shrink" not in [one["step"] for one in ask(home, "usage")["steps"]]
    assert codes(shrink(home, "--all")["skipped"]) == ["pinned"]
    assert len(shrink(home, scene.head.id)["conversations"]) == 1


def test_mark_and_usage_offer_it_with_an_estimate(home, scene):
    for command in ("mark", "usage"):
        (step,) = (one for one in ask(home, command)["steps"] if one["step"] == "shrink")
        assert step["bytes"] == pytest.approx(len(scene.image.content), rel=0.25)
    assert "Kept" in paste(offered(run(home, "usage").stdout, "shrink")).stdout


def test_free_takes_the_oldest_first(home):
    for days in (1, 9, 5):
        go_on(home.session(f"Day {days}", shot(home, f"{days}.png"), days_ago=days))
    wanted = ask(home, "shrink", "--free", len(screenshot("9.png", SIZE)) * 3 // 2)["conversations"]
    assert [one["title"] for one in wanted] == ["Day 9", "Day 5"]
    go_on(home.session("Oldest", shot(home, "shared.png"), days_ago=20)).fork("Fork")
    assert ask(home, "shrink", "--free", "100KB")["frees"] >= 100_000
    assert codes(ask(home, "shrink", "--free", "9GB")["warnings"]) == ["cannot_free_that_much"]


def test_it_is_refused_when_anything_is_unsure(home, scene):
    before = state(home)
    assert ask(home, "shrink", code=2)["code"] == "no_selector"
    with holding(scene.head):
        shrink(home, "--all", code=4)
    plan = ask(home, "shrink", "--all")["plan"]
    assert shrink(home, "--all", "--drop-files", "--plan", plan, code=3)["code"] == "plan_changed"
    assert state(home) == before
    damage(home.session("May need it"))
    shrink(home, scene.head.id, code=3)
    assert scene.image.path.exists()


def test_with_no_time_in_the_trash_the_space_is_back_at_once(home, scene):
    assert "no undo" in run(home, "shrink", "--all", "--keep", "0").stdout
    assert shrink(home, "--all", "--keep", "0")["freed"]["bytes"] > len(scene.image.content)
    assert ask(home, "trash", "list")["runs"] == []
    run(home, "check", "--read-data")


def test_it_follows_a_move_and_both_are_undone(home, tmp_path):
    head = go_on(home.session("Moved", image := shot(home, "a.png")))
    before = head.log.read_bytes()
    run(home, "move", "--all", "--to", tmp_path, "--apply")
    shrink(home, "--all")
    assert not image.path.exists()
    run(home, "undo"), run(home, "undo")
    assert head.log.read_bytes() == before and image.path.exists()


@pytest.mark.parametrize("how", ["recovery", "backup"])
def test_a_log_from_before_gets_its_files_back(home, scene, how):
    before = scene.head.log.read_bytes()
    shrink(home, "--all")
    if how == "recovery":
        write(scene.head.log, scene.head.log.read_bytes()[:-900] + bytes(range(256)) * 9)
        run(home, "check", "--recover", "--apply")
        assert scene.image.path.exists()
    write(scene.head.log, before)
    run(home, "trash", "empty", "--apply")
    assert all(path.exists() for path in (scene.image.path, scene.spill, scene.output))


def test_a_later_fork_does_not_bring_back_what_the_model_once_named(home, scene):
    shrink(home, "--all")
    scene.head.events = events(scene.head)
    scene.head.fork("Later")
    run(home, "trash", "empty", "--apply")
    assert not scene.spill.exists()


@pytest.mark.parametrize("log_name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])
def test_a_torn_log_is_not_shrunk_since_no_later_turn_could_follow_it(home, log_name):
    head = go_on(home.session("Torn", shot(home, "a.png"), log_name=log_name), 4)
    write(head.log, head.log.read_bytes()[:-9])
    assert codes(shrink(home, "--all", code=5)["skipped"]) == ["log_is_torn"]


def test_it_says_when_an_earlier_shrink_could_no_longer_be_undone(home, scene):
    first = shrink(home, "--all")["run"]
    assert codes(ask(home, "undo", "--session", scene.head.id)["warnings"]) == ["undo_needs_run"]
    further = ("--all", "--keep-turns", 0)
    assert codes(ask(home, "shrink", *further, "--keep", 0)["warnings"]) == ["ends_earlier_undo"]
    second = shrink(home, *further)["run"]
    assert codes(ask(home, "trash", "empty", second)["warnings"]) == ["ends_earlier_undo"]
    assert ask(home, "trash", "empty", first)["warnings"] == []


def test_bytes_that_are_attached_as_an_image_and_as_a_file_stay(home):
    image = shot(home, "a.png")
    go_on(home.session("Both", image, home.file("a.png", image.content)))
    assert ask(home, "shrink", "--all", "--drop-files")["frees"] < 9000


def test_a_small_gain_counts_beside_a_large_file_that_stays(home):
    go_on(home.session("Video", shot(home, "a.png"), home.file("a.mp4", bytes(50_000_000))))
    assert len(ask(home, "shrink", "--all")["conversations"]) == 1


def test_no_step_is_offered_for_images_that_would_stay(home):
    head = home.session("Kept", shot(home, "a.png", (700, 700)), named := shot(home, "b.png"))
    head.use_tool("Seen", "read_image", json.dumps({"file_path": str(named.path)}))
    assert "shrink" not in [one["step"] for one in ask(go_on(head).home, "mark")["steps"]]


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.parametrize("how", ["shrink", "tidy", "move"])
def test_deleting_its_earlier_log_is_not_called_deleting_a_conversation(
    home, tmp_path, no_dsh, how, is_purged
):
    first, second = (home.session(title, days_ago=50) for title in "AB")
    for session in (first, second):
        session.use_tool(LONG), go_on(session)
    home.session("Old", days_ago=200), rules(home, "shrink-after = '30d'; older-than = '180d'")
    words = {"shrink": ["--all"], "tidy": [], "move": [first.id, second.id, "--to", tmp_path]}
    run(home, how, *words[how], "--apply")
    if is_purged:
        run(home, "purge", first.id, home.session("C").id, "--apply")
    done = ask(home, "trash", "empty", "--session", first.id, "--apply")
    assert done["erased"] == [first.id] * is_purged and done["freed"]["files"]
