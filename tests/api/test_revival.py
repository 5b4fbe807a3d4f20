"""`check --drop-lost`. A wrong event kills a session, so most of this is about not writing one."""

import shutil

import pytest

from dsh_gc.sample.builder import frame, line, write
from tests.support import (
    ask,
    codes,
    events,
    holding,
    offered,
    offloads,
    paste,
    patch,
    posix_only,
    remove,
    run,
    state,
    sweep,
)

DROP = ("check", "--drop-lost")


@pytest.fixture
def lost(home):
    image = home.image("lost.png")
    remove(image.path)
    return image


def replace(session, first, last, *uploads):
    """As compaction does."""
    event = {"type": "user/message", "seq": len(session.events), "time": session.time}
    event["data"] = {"content": [one.block for one in uploads]}
    event["surfaceOp"] = {"op": "replace", "startSeq": first, "endSeq": last}
    session.events.append(event)
    write(session.log, session.log.read_bytes() + session.encode(line(event)))


@pytest.mark.parametrize("log_name", ["session.v4.jsonl", "session.v4.jsonl.zstd"])
def test_one_event_names_each_place_of_the_lost_image_and_no_other(home, lost, log_name):
    kept = home.image("kept.png")
    session = home.session("Broken", kept, home.file("a.txt"), lost, lost, log_name=log_name)
    session.append(("tool/result", {"message": {"content": [lost.block]}}))
    session.append(("tool/ptc-dispatch", {"content": [lost.block]}))
    before = session.log.read_bytes()
    preview = paste(offered(run(home, "check", code=1).stdout, "--drop-lost")).stdout
    assert session.log.read_bytes() == before
    paste(offered(preview, "--apply"))
    targets = [{"seq": 1, "imageIndexes": [1, 2]}, {"seq": 2, "imageIndexes": [0]}]
    assert events(session)[4:] == [
        {"type": "image/offload", "seq": 4, "time": session.time, "data": {"targets": targets}}
    ]
    assert session.log.read_bytes().startswith(before)
    assert ask(home, *DROP, "--apply")["revived"] == []
    assert len(offloads(session)) == 1
    run(home, "check")


def test_each_fork_and_subagent_gets_its_own_unless_it_has_inherited_one(home, lost):
    parent = home.session("Parent", lost)
    fork, child = parent.fork("Fork"), parent.subagent("Child", lost)
    parent.append(("image/offload", {"targets": [{"seq": 1, "imageIndexes": [0]}]}))
    late = parent.fork("Late fork")
    parent.say("Again", lost)
    binned = home.session("In a bin", lost)
    binned.move(home.path / "session-trash" / binned.id)
    run(home, *DROP, "--apply", code=1)
    first, again = ([{"seq": seq, "imageIndexes": [0]}] for seq in (1, 3))
    assert list(map(offloads, (parent, fork, child, late, binned))) == [
        [first, again],
        [first],
        [first],
        [first],
        [],
    ]


def test_a_compacted_event_is_never_named(home, lost):
    gone, partly = (home.session(title, lost) for title in ("All compacted", "Partly"))
    for session in (gone, partly):
        session.say("Later")
    replace(gone, 1, 2)
    partly.say("Kept", lost)
    replace(partly, 1, 2)
    replace(partly, 4, 4, lost)  # a replacement stands where the replaced stood, before seq 3
    assert codes(ask(home, *DROP, "--apply", code=1)["skipped"]) == ["no_turn_needs_it"]
    assert (offloads(gone), [one["seq"] for one in offloads(partly)[0]]) == ([], [3, 5])
    assert [one["holder"]["id"] for one in ask(home, "check", code=1)["damage"]] == [gone.id]


def test_a_repair_comes_first(home, lost, tmp_path):
    trashed, backed_up = home.image("trashed.png"), home.image("backed-up.png")
    session = home.session("Broken")
    write(tmp_path / "backup/x", backed_up.content)
    remove(backed_up.path)
    sweep(home)
    session.say("Look", trashed, backed_up, lost)
    paste(offered(run(home, *DROP, "--from", tmp_path / "backup").stdout, "--apply"))
    assert (trashed.path.exists(), backed_up.path.exists()) == (True, True)
    assert offloads(session) == [[{"seq": 2, "imageIndexes": [2]}]]


def torn(session):
    session.say("Last words")
    write(session.log, session.log.read_bytes()[:-6])


def with_a_gap(session):
    session.events.append({})
    session.say("One too far")


SPOILERS = {
    "log_not_intact": torn,
    "log_not_understood": with_a_gap,
    "version_not_confirmed": lambda s: setattr(
        s, "log", s.log.rename(s.log.with_name("session.v5.jsonl.zstd"))
    ),
}


@pytest.mark.parametrize("code", SPOILERS)
def test_a_log_that_we_are_not_sure_of_is_left_alone(home, lost, code):
    session = home.session("Broken", lost)
    SPOILERS[code](session)
    before = state(home)
    assert codes(ask(home, *DROP, "--apply", code=1)["skipped"]) == [code]
    assert state(home) == before


def test_a_queued_image_is_told_of_until_its_message_is_removed(home, lost):
    session = home.session("Broken", lost)
    splice = {"target": "next-turn", "start": 0}
    session.append(("agent/inbox/spliced", splice | {"inserted": [{"content": [lost.block]}]}))
    assert codes(ask(home, *DROP)["skipped"]) == ["image_is_queued"]
    session.append(("agent/inbox/spliced", splice | {"removedCount": 1, "inserted": []}))
    assert ask(home, *DROP, "--apply")["skipped"] == []


def test_nothing_is_appended_where_dsh_could_not_take_it_or_is_running(home, lost):
    session = home.session("Broken", lost)
    with holding(session):
        run(home, *DROP, "--apply", code=4)
    patch(home, "- id: image-offload\n  disabled: true\n")
    assert codes(ask(home, *DROP, "--apply", code=3)["refusals"]) == ["offloading_is_off"]
    assert offloads(session) == []


@posix_only
@pytest.mark.parametrize("folder", ["attachments", "attachments/v1/objects"])
def test_an_image_on_an_unplugged_drive_is_not_lost(home, tmp_path, folder):
    session = home.session("Whole", home.image("a.png"))
    (home.path / folder).rename(tmp_path / "unplugged")
    (home.path / folder).symlink_to(tmp_path / "drive")
    run(home, *DROP, "--apply", "--trust-roots", code=3)
    assert offloads(session) == []


def test_it_is_undone_until_the_session_goes_on(home, lost):
    still, active = home.session("Still", lost), home.session("Active", lost)
    before = still.log.read_bytes()
    undo = offered(run(home, *DROP, "--apply").stdout, "undo")
    active.say("Go on")
    after = active.log.read_bytes()
    paste(undo, code=5)
    assert (still.log.read_bytes(), active.log.read_bytes()) == (before, after)


def test_apply_alone_is_a_mistake(home):
    assert "--drop-lost" in run(home, "check", "--repair", "--apply", code=2).stderr


def test_it_is_not_forgotten_while_its_session_is_in_the_trash(home, lost):
    session = home.session("Broken", lost)
    revival = ask(home, *DROP, "--apply")["run"]
    run(home, "purge", session.id, "--apply")
    assert ask(home, "undo", revival, code=1)["code"] == "log_is_in_trash"
    run(home, "undo")
    run(home, "undo")
    assert offloads(session) == []


def test_a_home_with_no_store_at_all_gets_a_warning(home, lost):
    home.session("Half copied", lost)
    shutil.rmtree(home.store)
    assert codes(ask(home, *DROP)["warnings"]) == ["store_absent"]


def test_an_overlong_event_does_not_make_a_dropped_image_count_again(home, lost):
    session = home.session("Revived", lost)
    run(home, *DROP, "--apply")
    session.log.write_bytes(session.log.read_bytes() + frame(b"x" * (33 << 20) + b"\n"))
    assert ask(home, "check")["damage"] == []


def test_only_the_lost_images_are_listed(home):
    lost = home.image("lost.png")
    home.session("Broken", lost, home.image("there.png"))
    remove(lost.path)
    assert [one["images"] for one in ask(home, "check", "--drop-lost")["revived"]] == [
        [lost.digest]
    ]


def test_what_would_refuse_a_revival_does_not_refuse_a_mere_repair(home):
    image = home.image("a.png")
    home.session("Broken", image)
    write(home.path / "copy", image.content), remove(image.path)
    patch(home, "- {id: session-persistence-jsonl, config: {root: !!js 'elsewhere()'}}")
    run(home, "check", "--drop-lost", "--from", home.path / "copy", "--apply")
    assert image.path.exists()
