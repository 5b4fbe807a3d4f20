"""What users do in the real DSH while a deletion is under way."""

import base64
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.real_dsh.runtime import check
from tests.real_dsh.script import png
from tests.real_dsh.turns import image_path
from tests.real_dsh.web import completes_a_turn, eventually, paused, serve
from tests.support import run

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]


def encoded(name):
    return base64.b64encode(png(name)).decode()


def at_work(dsh, id):
    """Starts a turn, which lasts until the result is set."""
    dsh.model.stalls["Think long."] = gate = threading.Event()
    dsh.steer("say", id=id, text="Think long.")
    eventually(lambda: any("Think long." in heard for heard in dsh.model.heard))
    return gate


def test_an_image_sent_at_any_step_of_a_deletion_for_good_survives(dsh, live):
    """Only the doomed conversation's log names it, and another sends it again."""
    doomed = {"planned": "images", "closed": "archived", "moved": "user-fork"}
    images = {"planned": "small.png", "closed": "archived-child.png", "moved": "fork-only.png"}
    doomed["marked again"], images["marked again"] = "parent", "design.png"
    for point, label in doomed.items():
        with paused(dsh, point, "purge", ids=[live.id(label)], for_good=True) as answer:
            assert completes_a_turn(dsh, live.id("long"), image=encoded(images[point]))
        assert answer.result()["value"]["deleted"] == [live.id(label)]
        assert image_path(live, images[point]).exists(), point
    assert completes_a_turn(dsh, live.id("long"))
    assert check(live.path)["errors"] == []


def test_an_image_that_is_stored_and_not_yet_logged_survives(dsh, live):
    """The worst interleaving: DSH finds the object in place, and logs it after the deletion."""
    doomed, point = live.id("images"), "admitPromptContent"
    assert completes_a_turn(dsh, doomed, image=encoded("orphan.png"))
    dsh.steer("watchStore", method=point), dsh.steer("pause", point=point)
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(completes_a_turn, dsh, live.id("long"), image=encoded("small.png"))
        dsh.steer("paused", point=point)
        assert completes_a_turn(dsh, doomed, image=encoded("small.png"))  # not the same sending
        dsh.apply("purge", ids=[doomed], for_good=True)
        dsh.steer("resume", point=point)
    assert turn.result()
    assert image_path(live, "small.png").exists()
    assert not image_path(live, "orphan.png").exists()


def test_a_mark_waits_for_a_save_that_is_under_way(dsh, live):
    def answers(status):
        eventually(lambda: dsh.post("/api/dsh-gc/page", {})[0] == status)

    run(live, "plugin", "uninstall"), answers(404)
    dsh.steer("watchStore", method="saveImages")  # so that the point is inside the plugin's view
    run(live, "plugin", "install"), answers(200)
    dsh.steer("pause", point="saveImages")
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(completes_a_turn, dsh, live.id("long"), image=encoded("small.png"))
        dsh.steer("paused", point="saveImages")
        deletion = pool.submit(dsh.apply, "purge", ids=[live.id("images")], for_good=True)
        wait([deletion], timeout=8)
        dsh.steer("resume", point="saveImages")
    assert deletion.result()["deleted"] and turn.result()
    assert image_path(live, "small.png").exists()


def test_a_reference_that_dsh_has_not_written_yet_is_seen(dsh, live):
    gate = at_work(dsh, id := live.id("long"))
    dsh.steer("holdEvents", id=id)
    dsh.steer("say", id=id, text="Queued.", image=encoded("small.png"))
    assert dsh.apply("purge", ids=[live.id("images")], for_good=True)["deleted"]
    gate.set()
    assert image_path(live, "small.png").exists()


def test_the_second_mark_sees_a_reference_that_dsh_would_not_write_by_itself(dsh, live):
    """So no wait would have helped. Naming the image, unlike sending it, leaves its inode alone."""
    gate, image = at_work(dsh, id := live.id("long")), image_path(live, "small.png")
    with paused(dsh, "moved", "purge", ids=[live.id("images")]) as answer:
        assert not image.exists()
        dsh.steer("holdEvents", id=id)
        dsh.steer("say", id=id, text=f"Look at {image}")
    assert answer.result()["value"]["deleted"] and image.exists()
    gate.set()


def test_a_message_that_no_preview_showed_is_not_deleted_for_good(dsh, live):
    with paused(dsh, "journalled", "purge", ids=[live.id("images")], for_good=True) as answer:
        assert completes_a_turn(dsh, live.id("images"))
    assert answer.result()["error"]["code"] == "family_has_grown"

    request = {"ids": [id := live.id("long")], "for_good": True}
    at_work(dsh, id)
    plan = dsh.job("purge", **request)["plan"]
    dsh.steer("say", id=id, text="Something precious")
    assert dsh.ask("purge", **request, plan=plan, apply=True)["error"]["code"] == "plan_changed"
    assert dsh.apply("purge", **request)["deleted"] == [id]


def test_a_queued_message_outlives_a_cancelled_deletion(dsh, live):
    """Closing its subagent is no reason for the parent to wake, nor for the deletion to stop."""
    id = live.id("long")
    dsh.model.stalls["Child waits."] = threading.Event()
    dsh.model.scripts["Delegate."] = [("subagent", {"description": "d", "prompt": "Child waits."})]
    dsh.steer("say", id=id, text="Delegate.")
    eventually(lambda: dsh.steer("endings", id=id))
    dsh.model.scripts.clear()
    gate = at_work(dsh, id)
    dsh.steer("say", id=id, text="Waiting in the queue"), dsh.steer("stop", id=id)
    eventually(lambda: dsh.steer("endings", id=id)[1:])
    with paused(dsh, "closed", "purge", ids=[id], for_good=True) as answer:
        dsh.job("cancel", ticket="ours")
    assert answer.result()["error"]["code"] == "interrupted"
    assert "Waiting in the queue" not in "".join(dsh.model.heard)
    gate.set()
    assert completes_a_turn(dsh, id)
    eventually(lambda: "Waiting in the queue" in "".join(dsh.model.heard))


def test_a_fork_from_another_dsh_outlives_its_parent(dsh, live, tmp_path):
    with serve(live.path, tmp_path / "second") as second:
        fork = second.steer("fork", id=live.id("images"))["sessionId"]
    assert dsh.apply("purge", ids=[live.id("images")])["deleted"]
    assert completes_a_turn(dsh, fork)


def test_the_doomed_can_be_neither_reopened_nor_forked_meanwhile(dsh, live):
    id = live.id("images")
    with paused(dsh, "journalled", "purge", ids=[id], for_good=True) as answer:
        fork = dsh.steer("fork", id=id)["sessionId"]
    assert answer.result()["error"]["code"] == "family_has_grown"
    assert completes_a_turn(dsh, id)
    dsh.apply("purge", ids=[fork], for_good=True)

    with paused(dsh, "closed", "purge", ids=[id], for_good=True) as answer:
        for operation in ("fork", "say"):
            assert dsh.post(f"/api/steering/{operation}", {"id": id, "text": "Hi"})[0] == 500
    assert answer.result()["value"]["deleted"] == [id]
    verdict = check(live.path)
    assert (verdict["errors"], set(verdict["sessions"])) == ([], set(live.truth["sessions"]) - {id})
