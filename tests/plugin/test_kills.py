"""DSH, dsh-gc or both end at each step of the protocol, and DSH starts again."""

import json
from contextlib import suppress
from itertools import count

import pytest

from tests.faults import Fault, Killed
from tests.scripted import Scripted
from tests.support import OWN, files, state


def contents(found):
    """DSH lays its JSON out as it likes."""
    return {
        name: json.loads(content) if name.endswith(".json") else content
        for name, (content, *_) in found.items()
    }


def is_whole(scene):
    return contents(state(scene.home)) == contents(scene.whole)


def is_purged(scene):
    now = state(scene.home)
    is_named = any(scene.doomed.id.encode() in content for content, *_ in now.values())
    needed = (scene.stays.log, scene.shared.path)
    return all(path.exists() for path in needed) and not is_named and not scene.own.path.exists()


def at_every_call(building, folder, victim, moment, prepare):
    for step in count():
        scene = building(folder / f"home{step}")
        dsh, fault = scene.dsh, Fault(10**9)
        job, request = prepare(scene)
        dsh.calls.clear()

        def kill(call, dsh=dsh, fault=fault, step=step):
            # How often progress is reported depends on the clock.
            if sum(one["call"] != "scanned" for one in dsh.calls) == step + 1:
                dsh.is_alive = False
                if victim == "dsh-gc":
                    fault.step = fault.seen - 1
                    raise Killed

        setattr(dsh, moment, kill)
        with suppress(Killed), fault.striking():
            dsh.ask(job, **request)
        if dsh.is_alive:
            assert step > 5
            return
        scene.dsh = Scripted(scene.home)
        assert not scene.dsh.job("recover", apply=True)["failures"]
        assert not scene.dsh.job("status")["interrupted"]
        yield scene, dsh.calls[-1]


kills = pytest.mark.parametrize(
    ("victim", "moment"),
    [
        pytest.param("dsh", "before", marks=pytest.mark.portable),
        pytest.param("dsh", "after", marks=pytest.mark.portable),
        pytest.param("dsh-gc", "before", marks=pytest.mark.portable),
        ("dsh-gc", "after"),
    ],
)


@kills
@pytest.mark.parametrize("for_good", [pytest.param(False, marks=pytest.mark.portable), True])
def test_a_deletion_is_put_back(building, tmp_path, victim, moment, for_good):
    def prepare(scene):
        return "purge", scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=for_good)

    calls = set()
    for scene, call in at_every_call(building, tmp_path, victim, moment, prepare):
        assert is_whole(scene), call
        assert not files(scene.home.path / OWN / "trash", own=True), call
        calls.add(call.get("point") or call.get("unit") or call["call"])
    assert calls >= {"journalled", "close", "closed", "moved", "flush", "workspace", "schedule"}


@kills
def test_an_undo_is_finished_or_can_be_repeated(building, tmp_path, victim, moment):
    def prepare(scene):
        scene.run = scene.dsh.apply("purge", ids=[scene.doomed.id])["run"]
        return "undo", {"run": scene.run, "apply": True}

    for scene, call in at_every_call(building, tmp_path, victim, moment, prepare):
        if is_purged(scene):
            scene.dsh.job("undo", run=scene.run, apply=True)
        assert is_whole(scene), call


@pytest.mark.parametrize("unit", ["workspace", "schedule", "message_feedback"])
def test_a_storage_that_dsh_fails_to_edit_puts_all_back(scene, unit):
    def edit(call, name, entries, real=scene.dsh.edit):
        if (call, name) == ("remove", unit):
            raise RuntimeError("no room")
        real(call, name, entries)

    scene.dsh.edit = edit
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)
    assert "DSH failed: no room" in scene.dsh.ask("purge", **request)["error"]["text"]
    assert is_whole(scene)


@pytest.mark.parametrize("point", ["planned", "journalled", "closed", "moved", "marked again"])
def test_cancelling_puts_all_back(scene, point):
    request = scene.dsh.approved("purge", ids=[scene.doomed.id], for_good=True)
    scene.dsh.at(point, lambda: setattr(scene.dsh, "has_cancelled", True))
    assert scene.dsh.refusal("purge", **request) == "interrupted"
    assert is_whole(scene)


def test_with_no_kill_the_deletion_stands(scene):
    scene.dsh.apply("purge", ids=[scene.doomed.id])
    scene.dsh.job("recover", apply=True)
    assert is_purged(scene)
