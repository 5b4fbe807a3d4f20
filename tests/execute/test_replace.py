"""A log that is swapped for other bytes, while the old one keeps its files from the trash."""

import os
import shutil
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.base.filesystem import absolute
from dsh_gc.model.runs.steps import ConversationPart
from dsh_gc.sample.builder import HomeBuilder, write
from tests.faults import FAULTS, Killed, at_every_step
from tests.runs import apply_steps, conversation, replaced, undo_one
from tests.support import (
    NOW,
    OWN,
    At,
    ask,
    codes,
    configure,
    damage,
    events,
    files,
    holding,
    on_lease,
    run,
    state,
    swept,
)


def build(path):
    """A session whose new log no longer refers to its image."""
    home = HomeBuilder(path / "home")
    session, image = home.session("Shrinks"), home.image("a.png")
    home.session("Stays")
    session.say("Look", image)
    (twin := HomeBuilder(path / "twin").session("Shrinks")).say("Look, with no image")
    new = write(path / "new", twin.log.read_bytes())
    step, before = replaced(session.log, new), state(home)

    def swap(watcher=None, step=step):
        return apply_steps(home.path, [step], watcher, [conversation(session.id, session.log)])

    logs = {"old": session.log.read_bytes(), "new": new.read_bytes()}
    return SimpleNamespace(
        home=home.path, session=session, image=image, step=step, swap=swap, before=before, **logs
    )


@pytest.fixture
def scene(tmp_path):
    return build(tmp_path)


def test_the_old_log_keeps_its_image_until_it_leaves_the_trash(scene):
    receipt = scene.swap()
    assert (scene.session.log.read_bytes(), receipt.trashed_bytes) == (scene.new, len(scene.old))
    assert swept(scene.home) == set()
    assert ask(scene.home, "mark")["held_by_trash"]["files"] == 1
    run(scene.home, "trash", "empty", "--apply")
    assert swept(scene.home) == {scene.image.path}
    assert scene.session.log.read_bytes() == scene.new


def test_the_old_log_is_no_conversation_in_the_trash(scene):
    scene.swap()
    (listed,) = ask(scene.home, "trash", "list")["runs"]
    assert (listed["sessions"], listed["bytes"]) == (0, len(scene.old))
    assert ask(scene.home, "purge", scene.session.id)["already_purged"] == []


@pytest.mark.parametrize("has_links", [True, False])
def test_an_undo_gives_back_the_original(scene, monkeypatch, has_links):
    def refuse(*paths):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    assert undo_one(scene.home, scene.session.id, scene.swap().run).is_complete
    assert (state(scene.home), files(scene.home / OWN / "trash")) == (scene.before, {})
    assert ask(scene.home, "trash", "list")["runs"] == []


def test_new_bytes_that_begin_with_the_old_are_undone_too(scene, tmp_path):
    longer = write(tmp_path / "longer", scene.old + scene.new)
    scene.swap(step=replaced(scene.session.log, longer))
    run(scene.home, "undo")
    assert state(scene.home) == scene.before


@pytest.mark.parametrize(
    "since",
    [
        lambda session: write(session.folder / "session.v5.jsonl.zstd", session.log.read_bytes()),
        lambda session: session.delete(by_hand=True),
    ],
)
def test_an_undo_changes_nothing_once_the_session_is_upgraded_or_gone(scene, since):
    scene.swap()
    since(scene.session)
    before = state(scene.home)
    why = "log_has_gone_on" if scene.session.log.exists() else "gone_since"
    assert codes(ask(scene.home, "undo", code=5)["failures"]) == [why]
    assert state(scene.home) == before
    assert [one.read_bytes() for one in files(scene.home / OWN / "trash").values()] == [scene.old]


def test_an_undo_waits_for_a_session_that_was_purged_since(scene):
    name = scene.swap().run
    run(scene.home, "purge", scene.session.id, "--apply")
    assert ask(scene.home, "undo", name, code=1)["code"] == "log_is_in_trash"
    run(scene.home, "undo"), run(scene.home, "undo")
    assert state(scene.home) == scene.before


def test_two_replacements_are_undone_newest_first(scene, tmp_path):
    first = scene.swap().run
    longer = write(tmp_path / "longer", scene.old + scene.new)
    scene.swap(step=replaced(scene.session.log, longer))
    assert ask(scene.home, "undo", first, code=1)["code"] == "log_rewritten_since"
    run(scene.home, "undo"), run(scene.home, "undo")
    assert state(scene.home) == scene.before


def test_a_longer_log_that_has_gone_on_is_not_taken_for_the_old_one(scene, tmp_path):
    longer = write(tmp_path / "longer", scene.old + scene.new)
    scene.swap(step=replaced(scene.session.log, longer))
    scene.session.say("Go on")
    assert codes(ask(scene.home, "undo", code=5)["failures"]) == ["log_not_joined"]


def test_a_replacement_that_was_changed_since_stands_and_expires(scene, wait):
    name = scene.swap().run
    write(scene.session.log, scene.new[:-1])
    assert ask(scene.home, "undo", code=5)["unfinished_runs"] == []
    assert [one["undone_in_part"] for one in ask(scene.home, "trash", "list")["runs"]] == [False]
    write(scene.session.log, scene.new)
    wait(days=8)
    assert ask(scene.home, "sweep", "--apply")["expired_runs"] == [name]


def test_deleting_a_conversation_for_good_takes_its_earlier_log(scene):
    scene.swap()
    run(scene.home, "purge", scene.session.id, "--keep", "0", "--apply")
    run(scene.home, "trash", "empty", "--session", scene.session.id, "--apply")
    assert files(scene.home / OWN / "trash") == {}


def test_a_bare_undo_passes_over_a_replacement_that_stands(scene):
    orphan = HomeBuilder(scene.home, seed=2).image("orphan.png")
    assert swept(scene.home) == {orphan.path}
    scene.swap(), write(scene.session.log, scene.new[:-1])
    run(scene.home, "undo", code=5), run(scene.home, "undo")
    assert orphan.path.exists()


def test_an_older_replacement_keeps_its_log_whatever_the_clock_says(scene, tmp_path, wait):
    first = scene.swap().run
    wait(hours=-1)
    scene.swap(step=replaced(scene.session.log, write(tmp_path / "other", scene.new[:-1])))
    run(scene.home, "undo", first, code=5)
    assert scene.old in (one.read_bytes() for one in files(scene.home / OWN / "trash").values())


def test_the_earlier_log_of_one_that_is_damaged_now_is_spared(scene):
    scene.swap(), damage(scene.session)
    spared = ask(scene.home, "trash", "empty", "--apply", code=5)["spared"]
    assert codes(spared) == ["only_sound_earlier_log"]


def test_deleting_a_subagent_for_good_takes_its_earlier_log_alone(scene, tmp_path):
    parent, child = scene.session, scene.session.subagent("Child")
    new = write(tmp_path / "child", child.log.read_bytes())
    child.say("Taken out")
    logs = frozenset(map(absolute, (parent.log, child.log)))
    part = ConversationPart(parent.id, None, frozenset([parent.id, child.id]), logs)
    steps = [replaced(parent.log, tmp_path / "new"), replaced(child.log, new)]
    earlier = parent.log.read_bytes()
    apply_steps(scene.home, steps, None, [part])
    run(scene.home, "purge", child.id, "--apply")
    run(scene.home, "trash", "empty", "--session", child.id, "--apply")
    assert [one.read_bytes() for one in files(scene.home / OWN / "trash").values()] == [earlier]


def test_a_full_disk_does_not_drop_it_from_the_plan(scene, monkeypatch):
    configure(HomeBuilder(scene.home), "keep = '0'")
    monkeypatch.setattr("dsh_gc.execute.run.has_room", lambda plan: False)
    assert scene.swap().is_complete
    assert (scene.session.log.read_bytes(), files(scene.home / OWN / "trash")) == (scene.new, {})


def test_an_old_log_that_was_taken_from_the_trash_is_missed(scene):
    name = scene.swap().run
    shutil.rmtree(scene.home / OWN / "trash" / name)
    assert codes(ask(scene.home, "undo", name, code=5)["failures"]) == ["lost_from_trash"]
    assert scene.session.log.read_bytes() == scene.new


def test_a_log_that_is_open_or_has_grown_is_not_replaced(scene):
    with holding(scene.session), pytest.raises(dsh_gc.BusyError):
        scene.swap()
    with pytest.raises(dsh_gc.Error, match="changed after"):
        scene.swap(At("journalled", lambda: scene.session.say("Go on")))
    assert scene.session.log.read_bytes().startswith(scene.old)
    assert ask(scene.home, "trash", "list")["runs"] == []


def test_a_turn_that_ends_just_before_the_lease_is_not_replaced(scene, monkeypatch):
    on_lease(monkeypatch, lambda: scene.session.say("Go on"))
    with pytest.raises(dsh_gc.Error, match="changed after"):
        scene.swap()
    assert scene.session.log.read_bytes().startswith(scene.old)


def test_a_turn_that_ends_just_before_the_lease_outlives_the_undo(scene, monkeypatch):
    scene.swap()
    on_lease(monkeypatch, lambda: scene.session.say("Go on"))
    run(scene.home, "undo")
    assert scene.session.log.read_bytes().startswith(scene.old)
    assert events(scene.session) == scene.session.events


def test_bytes_that_are_not_the_planned_ones_never_become_the_log(scene, tmp_path):
    write(tmp_path / "new", b"something else")
    with pytest.raises(dsh_gc.Error, match="source changed"):
        scene.swap()
    assert state(scene.home) == scene.before


@pytest.mark.parametrize("has_links", [True, False])
def test_a_session_goes_on_from_its_old_log_after_a_kill_before_the_swap(
    scene, monkeypatch, has_links
):
    def die(staged, path):
        if path.endswith(".zstd"):
            patch.setattr("dsh_gc.execute.run.revert", lambda *_: None)
            raise Killed
        real(staged, path)

    real = os.replace
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "replace", die)
        if not has_links:
            patch.setattr("dsh_gc.execute.disk.link", lambda *_: False)
        scene.swap()
    assert scene.old in earlier_logs(scene)
    scene.session.say("Go on")
    grown = scene.session.log.read_bytes()
    assert dsh_gc.undo(scene.home).is_complete
    assert (scene.session.log.read_bytes(), files(scene.home / OWN / "trash")) == (grown, {})


@pytest.mark.parametrize("hit", ["swap", "undo"])
@pytest.mark.parametrize(
    "make_fault",
    [
        pytest.param(fault, id=name, marks=() if name == "killed after" else pytest.mark.portable)
        for name, fault in FAULTS.items()
    ],
)
def test_the_log_is_always_whole_and_an_undo_ends_right(tmp_path, brisk, make_fault, hit):
    def prepare(path):
        scene = build(path)
        if hit == "undo":
            scene.swap()
        return scene

    job = (lambda scene: scene.swap()) if hit == "swap" else lambda scene: dsh_gc.undo(scene.home)
    for scene in at_every_step(tmp_path, make_fault, prepare, job):
        assert scene.session.log.read_bytes() in (scene.old, scene.new)
        assert dsh_gc.mark(scene.home, NOW).paths(dsh_gc.Verdict.GARBAGE) == []
        assert dsh_gc.undo(scene.home).is_complete
        assert (state(scene.home), files(scene.home / OWN / "trash")) == (scene.before, {})


def earlier_logs(scene):
    return sorted(one.read_bytes() for one in files(scene.home / OWN / "trash").values())


def test_emptying_one_run_leaves_the_earlier_log_in_another(scene, tmp_path):
    scene.swap()
    second = scene.swap(step=replaced(scene.session.log, write(tmp_path / "same", scene.old))).run
    run(scene.home, "trash", "empty", second, "--session", scene.session.id, "--apply")
    assert earlier_logs(scene) == [scene.old]


def test_a_subagent_that_is_in_dsh_again_keeps_its_earlier_log(scene, tmp_path):
    child = scene.session.subagent("Child")
    new = write(tmp_path / "child", child.log.read_bytes())
    child.say("Taken out")
    old = child.log.read_bytes()
    run(scene.home, "purge", scene.session.id, "--apply")
    write(child.log, old)
    apply_steps(scene.home, [replaced(child.log, new)], None, [conversation(child.id, child.log)])
    run(scene.home, "trash", "empty", "--session", scene.session.id, "--apply")
    assert old in earlier_logs(scene)


def test_an_earlier_log_that_is_damaged_in_the_trash_replaces_nothing(scene):
    scene.swap()
    (earlier,) = files(scene.home / OWN / "trash").values()
    earlier.write_bytes(b"")
    assert codes(ask(scene.home, "undo", code=5)["failures"]) == ["lost_from_trash"]
    assert scene.session.log.read_bytes() == scene.new


def test_an_undo_that_was_killed_after_copying_the_old_log_back_is_finished(scene):
    scene.swap()
    scene.session.log.write_bytes(scene.old)
    assert dsh_gc.undo(scene.home).is_complete
    assert (state(scene.home), earlier_logs(scene)) == (scene.before, [])
