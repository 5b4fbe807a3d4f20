"""What an approval covers while a turn is running, and what it does not."""

import pytest

from tests.planning.test_written_files import write
from tests.support import listed, state


def produce(scene):
    """What a turn does by itself."""
    image = scene.home.image("later.png")
    scene.doomed.say("A tool's result", image)
    return image, scene.doomed.subagent("Late")


@pytest.mark.parametrize("for_good", [False, True])
@pytest.mark.parametrize("has_ended", [False, True])
def test_the_output_of_a_turn_that_was_shown_goes_with_it(scene, for_good, has_ended):
    scene.dsh.busy = [scene.doomed.id]
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=for_good)
    image, child = produce(scene)
    scene.dsh.busy = [] if has_ended else [child.id]
    assert scene.dsh.job("purge", **request)["deleted"] == [scene.doomed.id]
    assert (image.path.exists(), child.log.exists()) == (False, False)


def test_so_does_what_it_makes_while_it_is_being_stopped(scene):
    scene.dsh.busy = scene.dsh.open = [scene.doomed.id]
    request, made = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True), []
    scene.dsh.at("closing", lambda: made.extend(produce(scene)))
    scene.dsh.job("purge", **request)
    assert (made[0].path.exists(), made[1].log.exists()) == (False, False)


def test_it_approves_nothing_of_another_conversation_or_scope(scene):
    scene.dsh.busy = [scene.doomed.id]
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], scope="log")
    for change in ({"scope": "attachments"}, {"ids": [scene.doomed.id, scene.stays.id]}):
        assert scene.dsh.refusal("purge", **request | change) == "plan_changed"
    assert state(scene.home) == scene.whole


@pytest.mark.parametrize("is_its_own", [True, False])
def test_it_does_not_approve_a_stored_file_that_was_shown_to_stay(scene, is_its_own):
    runner = scene.doomed if is_its_own else scene.home.session("Runner")
    scene.dsh.busy = [runner.id]
    request = scene.dsh.approved("purge", ids=[scene.doomed.id, runner.id], for_good=True)
    runner.say("A tool's result", scene.shared)
    scene.dsh.apply("purge", ids=[scene.stays.id], scope="log", for_good=True)
    assert scene.dsh.refusal("purge", **request) == "plan_changed"
    assert scene.shared.path.exists()


def test_nor_a_workspace_file_that_the_user_had_changed(scene, tmp_path):
    (project := tmp_path / "shop").mkdir()
    write(session := scene.home.session("Writer", cwd=str(project)), "notes.md", "A draft")
    (project / "notes.md").write_text("My own work", encoding="utf-8")
    scene.dsh.busy, asked = [session.id], {"ids": [session.id], "scope": "written"}
    request = scene.dsh.approved("purge", **asked)
    write(session, "notes.md", "My own work, and more")
    assert scene.dsh.refusal("purge", **request) == "plan_changed"
    request = scene.dsh.approved("purge", **asked)
    write(session, "new.md")
    scene.dsh.job("purge", **request)
    assert list(project.iterdir()) == []


def test_a_new_message_to_it_is_not_deleted_for_good(scene):
    scene.dsh.busy = [scene.doomed.id]
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)
    scene.dsh.prompts = {scene.doomed.id: 1}
    assert scene.dsh.refusal("purge", **request) == "plan_changed"


@pytest.mark.parametrize("job", ["purge", "move"])
def test_a_turn_that_began_after_the_preview_is_not_stopped(scene, job, tmp_path):
    asked = {"ids": [scene.doomed.id]} | ({"to": str(tmp_path)} if job == "move" else {})
    request = scene.dsh.approved(job, **asked)
    scene.dsh.busy = [scene.child.id]
    assert scene.dsh.refusal(job, **request) == "plan_changed"
    assert "close" not in {call["call"] for call in scene.dsh.calls}
    assert [one["title"] for one in scene.dsh.job(job, **asked)["running"]] == ["Doomed"]


@pytest.mark.parametrize(
    ("is_running", "for_good", "watched"),
    [(False, False, {"doomed": 3, "child": 0}), (True, False, {}), (True, True, {"doomed": 3})],
)
def test_dsh_is_told_where_a_prompt_since_the_mark_matters(scene, is_running, for_good, watched):
    scene.dsh.prompts = {scene.doomed.id: 3}
    scene.dsh.busy = [scene.doomed.id] if is_running else []
    scene.dsh.apply("purge", ids=[scene.doomed.id], for_good=for_good)
    closing = next(call for call in scene.dsh.calls if call["call"] == "close")
    assert closing["prompts"] == {getattr(scene, name).id: n for name, n in watched.items()}


def test_an_undo_stops_no_turn_and_names_the_conversation(scene, tmp_path):
    run = scene.dsh.apply("move", ids=[scene.stays.id], to=str(tmp_path))["run"]
    scene.dsh.busy, scene.dsh.calls = [scene.stays.id], []
    error = scene.dsh.ask("undo", run=run, apply=True)["error"]
    assert (error["code"], error["session"]["title"]) == ("turn_is_running", "Stays")
    assert "close" not in {call["call"] for call in scene.dsh.calls}
    scene.dsh.busy = []
    assert scene.dsh.job("undo", run=run, apply=True)["failures"] == []
    assert set(listed(scene.home)) == {"Stays", "Doomed"}
