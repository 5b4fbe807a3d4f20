"""What dsh-gc does for the plugin, and what it refuses."""

import json
import re
import time

import pytest

from dsh_gc.sample.builder import write
from tests.archives import follow, workspaces
from tests.secrets import KEY, task
from tests.support import (
    OWN,
    ask,
    codes,
    configure,
    damage,
    events,
    holding,
    listed,
    next_tick,
    patch,
    run,
    spawn,
    stamps,
    state,
    stored,
    trashed,
)


def unsent(upload):
    block = upload.block["attachment"]
    return {
        "attachmentId": block["attachmentId"],
        "name": block["name"],
        "isImage": "mediaType" in block,
    }


def test_a_preview_stops_nothing_and_changes_nothing(scene):
    before = stamps(scene.home.path)
    scene.dsh.busy = [scene.child.id]
    plan = scene.dsh.job("purge", ids=[scene.doomed.id])
    (one,) = plan["conversations"]
    assert (one["title"], one["pinned"], one["scheduled"], one["running"]) == (
        "Doomed",
        *[True] * 3,
    )
    assert [child["title"] for child in one["subagents"]] == ["Child"]
    kept = [(one["name"], one["held_by"][0]["title"]) for one in plan["kept"]]
    assert kept == [("shared.png", "Stays")]
    assert {call["call"] for call in scene.dsh.calls} <= {"open", "flush", "scanned"}
    assert stamps(scene.home.path) == before


def test_either_door_undoes_what_the_other_did(scene):
    scene.dsh.apply("purge", ids=[scene.doomed.id])
    assert listed(scene.home) == ["Stays"]
    run(scene.home, "undo")
    done = ask(scene.home, "purge", scene.doomed.id, "--apply")
    scene.dsh.job("undo", run=done["run"], apply=True)
    assert set(listed(scene.home)) == {"Stays", "Doomed"}
    pins = stored(scene.home, "workspace")["global"]["pinnedSessionIds"]
    assert pins == [scene.doomed.id, scene.stays.id]


def test_a_plan_may_shrink_but_not_grow(scene):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id])
    late = scene.doomed.subagent("Late")
    assert scene.dsh.refusal("purge", **request) == "plan_changed"
    assert late.log.exists()

    request = scene.dsh.approved("purge", ids=[scene.doomed.id])
    scene.stays.say("Mine too", scene.own)
    scene.doomed.say("It goes on")
    assert scene.dsh.job("purge", **request)["deleted"] == [scene.doomed.id]
    assert scene.own.path.exists()


@pytest.mark.parametrize("change", [{"for_good": True}, {"plan": "0" * 16}, {"scope": "written"}])
def test_a_plan_does_not_approve_another_request(scene, change):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], scope="log")
    assert scene.dsh.refusal("purge", **request | change) == "plan_changed"
    assert state(scene.home) == scene.whole


def test_what_was_said_since_the_preview_is_not_deleted_for_good(scene):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)
    scene.doomed.say("Something precious")
    assert scene.dsh.refusal("purge", **request) == "plan_changed"


@pytest.mark.parametrize(
    "request_",
    [
        {"archived": False, "title": "Doomed", "apply": True},  # with no plan
        {"title": "Doomed", "older_then": "3d"},
        {"title": "Doomed", "ids": []},
        {"ids": "session"},
        {"title": "Doomed", "for_good": "false"},
        {"title": "Doomed", "scope": "all"},
        {"title": "Doomed", "export": "somewhere.zip"},
    ],
)
def test_a_request_that_is_not_understood_whole_is_refused(scene, request_):
    assert scene.dsh.refusal("purge", **request_) == "bad_request"


def test_another_protocol_is_refused(scene):
    assert scene.dsh.refusal("status", {"protocol": 1}) == "plugin_other_version"


def test_it_greets_and_ends_quietly_when_dsh_has_gone():
    result = spawn("plugin", "serve")
    assert (result.returncode, result.stderr) == (0, b"")
    assert json.loads(result.stdout)["protocol"] == 3


def test_only_a_tick_deletes_for_good(scene):
    configure(scene.home, "keep = '0'")
    assert scene.dsh.apply("purge", ids=[scene.doomed.id])["until"]


def test_a_model_never_takes_its_own_conversation_nor_skips_the_trash(scene):
    for caller in (scene.doomed, scene.child):
        both = [scene.doomed.id, scene.stays.id]
        plan = scene.dsh.job("purge", {"caller": caller.id}, ids=both, for_good=True)
        assert [one["title"] for one in plan["conversations"]] == ["Stays"]
        assert plan["keep_seconds"]


def test_a_model_is_told_no_whole_digest(scene):
    scene.home.session(f"About {scene.own.digest}")
    said = json.dumps(scene.dsh.job("report", {"caller": scene.stays.id}))
    assert scene.own.digest[:8] in said
    assert not re.search("[0-9a-f]{64}", said)


@pytest.mark.parametrize("point", [None, "planned", "journalled", "closed", "moved"])
def test_what_is_about_to_be_sent_outlives_a_deletion_for_good(scene, point):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)

    def attach():
        scene.dsh.unsent = [unsent(scene.own), unsent(scene.file)]

    scene.dsh.at(point, attach) if point else attach()
    assert scene.dsh.job("purge", **request)["deleted"] == [scene.doomed.id]
    assert scene.own.path.read_bytes() == scene.own.content
    assert scene.file.path.read_bytes() == scene.file.content


def test_an_unsent_file_outlives_a_sweep_and_an_emptying(scene):
    waiting, orphan = scene.home.file("waiting.txt"), scene.home.file("orphan.txt")
    scene.dsh.apply("purge", ids=[scene.doomed.id])
    scene.dsh.unsent = [unsent(waiting), unsent(scene.file)]
    scene.dsh.apply("empty")
    assert scene.file.path.read_bytes() == scene.file.content
    young = scene.dsh.job("sweep")["young"]
    assert young["bytes"] == len(orphan.content)


def test_a_fork_from_the_last_moment_stops_the_deletion(scene):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)
    scene.dsh.has_new_children = True
    assert scene.dsh.refusal("purge", **request) == "family_has_grown"
    assert state(scene.home) == scene.whole


def test_a_task_from_the_last_moment_is_not_lost(scene):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id])
    tasks = {name: {"sessionId": scene.doomed.id} for name in ("task", "new")}
    scene.dsh.at("journalled", lambda: scene.home.storage("schedule", 1, {"tasks": tasks}))
    assert scene.dsh.refusal("purge", **request) == "storage_changed"
    assert stored(scene.home, "schedule")["tables"]["tasks"] == tasks
    assert scene.doomed.log.exists()


def test_a_session_that_another_dsh_has_open_stops_a_deletion(scene, monkeypatch):
    from dsh_gc.dsh.host.leases import lease_holders

    monkeypatch.setattr("dsh_gc.dsh.host.running.lease_holders", lease_holders)
    request = scene.dsh.approved("purge", ids=[scene.doomed.id])
    with holding(scene.stays):
        assert scene.dsh.job("status")["other_dsh"]
        assert scene.dsh.refusal("purge", **request) == "dsh_running"
    assert state(scene.home) == scene.whole


@pytest.mark.parametrize("part", ["uploads", "closing", "storages"])
def test_a_missing_part_of_dsh_switches_off_what_needs_it(scene, part):
    scene.dsh.lacks = [part]
    assert "purge" in scene.dsh.job("status")["off"]
    assert scene.dsh.refusal("purge", ids=[scene.doomed.id]) == "dsh_lacks_parts"
    assert not scene.dsh.job("sweep")["refusals"]


def test_sessions_do_not_come_back_without_their_pins(scene):
    done = scene.dsh.apply("purge", ids=[scene.doomed.id])
    scene.dsh.lacks = ["storages"]
    for ids in ({}, {"ids": [scene.doomed.id]}):
        assert scene.dsh.refusal("undo", run=done["run"], apply=True, **ids) == "dsh_lacks_parts"
    assert not scene.doomed.log.exists()


def test_a_sweep_leaves_the_legacy_cache_to_the_running_dsh(scene, monkeypatch, wait):
    scene.home.storage("session_projcache", 3, {"sessions": {"session-dead": {"title": "x"}}})
    monkeypatch.setattr("dsh_gc.dsh.host.live.start_of", lambda pid: time.time_ns() + 10**10)
    wait(days=2)
    scene.dsh.apply("sweep")
    assert stored(scene.home, "session_projcache")["tables"]["sessions"]


def test_the_running_dsh_settles_only_the_doubts_that_it_has_evaluated(scene):
    row = "- id: session-persistence-jsonl\n  config:\n    root: !!js somewhere()\n"
    patch(scene.home, row, "web")
    assert codes(scene.dsh.job("sweep")["refusals"]) == ["place_set_by_code"]
    scene.dsh.expressions = ["somewhere()"]
    assert not scene.dsh.job("sweep")["refusals"]
    patch(scene.home, row, "tui")
    assert codes(scene.dsh.job("sweep")["refusals"]) == ["place_set_by_code"]


def test_no_answer_names_the_file_in_the_temp_folder(scene, temp):
    file = write(temp / "upload", b"no zip")
    next_tick()
    error = scene.dsh.ask("import", {"file": str(file)})["error"]
    assert error["code"] == "archive_unusable"
    assert not any(str(temp) in text for text in (error["text"], *error["words"].values()))


def test_a_search_shows_where_but_a_model_gets_no_excerpt(scene):
    (session := scene.home.session("Has it")).say("Before HUNTER2 after")
    found = scene.dsh.job("search", containing="hunter2")
    assert [(hit["conversation"], hit["excerpt"]) for hit in found["hits"]] == [
        (session.id, "Before *** after")
    ]
    assert found["not_searched"]["images"] == 2
    plan = scene.dsh.job("purge", {"caller": scene.stays.id}, containing="hunter2")
    assert [one["id"] for one in plan["conversations"]] == [session.id]
    assert "Before" not in json.dumps(plan)


def test_a_damaged_log_is_named_by_its_title_and_stops_no_other_deletion(scene):
    broken = damage(scene.stays.subagent("Broken"))
    subject = {
        "id": broken.id,
        "title": "Broken",
        "parents": [{"id": scene.stays.id, "title": "Stays"}],
        "listed": True,
    }
    overview = scene.dsh.job("overview")
    assert [one["session"] for one in overview["refusals"] + overview["unopenable"]] == [
        subject
    ] * 2
    error = scene.dsh.ask("sweep", **scene.dsh.approved("sweep"))["error"]
    assert [one["session"] for one in error["refusals"]] == [subject]
    assert scene.dsh.apply("purge", ids=[scene.doomed.id])["deleted"] == [scene.doomed.id]
    assert scene.own.path.exists()


def test_emptying_in_the_window_takes_what_two_deleted_conversations_shared(scene):
    scene.home.session("Another")
    for one in (scene.doomed, scene.stays):
        scene.dsh.apply("purge", ids=[one.id])
    assert scene.dsh.apply("empty")["until"] is None
    assert (scene.shared.path.exists(), trashed(scene.home)) == (False, [])


def test_a_run_whose_deletion_has_begun_offers_no_undo_anywhere(scene):
    scene.dsh.apply("purge", ids=[scene.doomed.id])
    assert [one["can_be_undone"] for one in scene.dsh.job("overview")["trash"]] == [True]
    (journal,) = scene.home.path.glob(f"{OWN}/journals/*.kept.json")
    journal.rename(journal.with_name(journal.name.replace("kept", "expiring")))
    assert [one["can_be_undone"] for one in scene.dsh.job("overview")["trash"]] == [False]
    assert "dsh-gc undo" not in run(scene.home, "trash", "list").stdout


def test_half_a_character_in_place_of_a_list_is_a_bad_request(scene):
    assert scene.dsh.refusal("purge", ids="\ud800") == "bad_request"


def test_a_recovery_whose_copy_has_gone_since_the_preview_says_so(scene):
    log = scene.child.log
    copy = write(log.with_name(log.name + ".bak"), log.read_bytes())
    write(log, log.read_bytes()[:200] + bytes(9) + log.read_bytes()[209:])
    request = scene.dsh.approved("remedy", ids=[scene.child.id])
    copy.unlink()
    assert codes(scene.dsh.job("remedy", **request)["failures"]) == ["nothing_to_recover"]


def test_a_move_is_planned_again_once_its_sessions_have_written_their_last_events(scene, tmp_path):
    request = scene.dsh.approved("move", ids=[scene.doomed.id], to=str(tmp_path))
    scene.dsh.open = [scene.doomed.id]
    scene.dsh.before = lambda call: call["call"] == "close" and scene.doomed.say("Last words")
    name = scene.dsh.job("move", **request)["run"]
    assert events(follow(scene.doomed, scene.home)) == scene.doomed.events
    assert workspaces(scene.home)[str(tmp_path)] == [scene.doomed.id]
    scene.dsh.before = lambda call: None
    scene.dsh.job("undo", run=name, apply=True)
    assert (events(scene.doomed), str(tmp_path) in workspaces(scene.home)) == (
        scene.doomed.events,
        False,
    )


@pytest.mark.parametrize("growth", ["match", "conversation", "task"])
def test_erasing_is_refused_if_there_is_more_of_it_than_the_dialog_showed(scene, growth):
    scene.doomed.say(f"Use {KEY}")
    request = {"containing": KEY[:12]}
    plan = scene.dsh.job("redact", **request)
    assert KEY[3:12] not in json.dumps(plan)
    if growth == "task":
        scene.home.storage("schedule", 1, {"tasks": {"new": task(scene.home.session("New"), KEY)}})
    else:
        scene.doomed.say(KEY + "more") if growth == "match" else scene.home.session(KEY)
    before = state(scene.home)
    answer = scene.dsh.ask("redact", **request, plan=plan["plan"], apply=True)
    assert (answer["error"]["code"], state(scene.home)) == ("plan_changed", before)
