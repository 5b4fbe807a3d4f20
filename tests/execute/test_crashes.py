"""Every job, stopped or failed at every change that it makes to the disk."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import collecting
from dsh_gc.sample.builder import HomeBuilder
from tests.faults import FAULTS, Fault, Killed, at_every_step
from tests.runs import undo_one
from tests.support import NOW, OWN, files, state

ARCHIVED = dsh_gc.Purge(archived=True)
FOR_GOOD = replace(NOW, keep=timedelta(0))


@dataclass
class Scene:
    """A home with some of everything, and what must become of each part."""

    home: Path
    whole: dict
    needs: dict  # from each session's log to the files that it needs
    garbage: set
    archived: set  # the files that go with the archived conversation
    archived_ids: set
    reported: set = field(default_factory=set)  # attachments that a purge said it could not move


def build(path):
    home = HomeBuilder(path)
    shared, own, file = home.image("shared.png"), home.image("own.png"), home.file("own.txt")
    live = home.session("Live", shared)
    archived = home.session("Archived", shared, file)
    spill = archived.spill()
    child = archived.subagent("Child", own)
    home.register([live, archived], archived=[archived])
    home.storage("schedule", 1, {"tasks": {}})
    home.storage("message_feedback", 0, {"sessions": {archived.id: {"items": []}, live.id: {}}})
    orphan, lost = home.image("orphan.png"), home.file("lost.txt")
    garbage = {orphan.path, lost.path, lost.object, home.variant(orphan), home.staging()}
    records = (path / f"storages/session_projcache/sessions/{s.id}.json" for s in (archived, child))
    going = {archived.log, child.log, own.path, file.path, file.object, spill, *records}

    def names(paths):
        return {one.relative_to(path).as_posix() for one in paths}

    needs = {live: [shared.path], archived: [shared.path, file.path, spill], child: [own.path]}
    needs = {names([session.log]).pop(): names(paths) for session, paths in needs.items()}
    return Scene(path, state(path), needs, names(garbage), names(going), {archived.id, child.id})


def without(whole, names):
    return {name: whole[name][:2] for name in whole.keys() - names}


def is_derived(name):
    return name.startswith(("cache/", "attachments/v1/tmp/"))


def assert_nothing_live_is_gone(scene):
    now = state(scene.home)
    for log, needed in scene.needs.items():
        if log in now or log not in scene.archived:
            assert all(now[name][0] == scene.whole[name][0] for name in (log, *needed))
    for name in ("workspace", "message_feedback"):
        assert json.loads(now[f"storages/{name}.json"][0])["unit"]


def assert_all_is_back(scene):
    derived = set(filter(is_derived, scene.whole))
    assert {n: v for n, v in state(scene.home).items() if n not in derived} == {
        n: v for n, v in scene.whole.items() if n not in derived
    }
    assert_trash_is_empty(scene)


def assert_trash_is_empty(scene):
    own = files(scene.home / OWN, own=True)
    assert [name for name in own if name.startswith("trash/") or name.endswith("kept.json")] == []


def assert_is_swept(scene):
    assert without(state(scene.home), set()) == without(scene.whole, scene.garbage)


def assert_is_purged(scene):
    now = state(scene.home)
    assert now.keys() - scene.reported == scene.whole.keys() - scene.archived - scene.reported
    assert not any(
        id.encode() in content for id in scene.archived_ids for content, *_ in now.values()
    )


def sweep(scene, options=NOW):
    return dsh_gc.apply(scene.home, options)


def purge(scene, options=NOW):
    receipt = dsh_gc.apply(scene.home, options, purge=ARCHIVED)
    failed = {Path(one.path).relative_to(scene.home).as_posix() for one in receipt.failures}
    scene.reported |= {name for name in failed if name.startswith(("attachments/", "spill/"))}
    return receipt


def undo(scene):
    return dsh_gc.undo(scene.home)


def empty(scene):
    return collecting.empty_trash(scene.home, NOW)


def killed(job):
    """Leave a run with everything moved and its journal open."""

    def prepare(scene):
        fault = Fault(10**9)

        class Killer(dsh_gc.Watcher):
            def reached(self, point):
                if point == "marked again":
                    fault.step = fault.seen

        with suppress(Killed), fault.striking():
            dsh_gc.apply(
                scene.home, NOW, purge=ARCHIVED if job is purge else None, watcher=Killer()
            )
        assert list((scene.home / OWN).glob("journals/*.open.json"))

    return prepare


def then(*steps):
    return lambda scene: [step(scene) for step in steps]


# What comes before, the job that is hit, the runs that follow, and what must hold in the end.
JOBS = {
    "sweep, again": (then(), sweep, sweep, assert_is_swept),
    "sweep, undo": (then(), sweep, undo, assert_all_is_back),
    "sweep for good": (
        then(),
        lambda s: sweep(s, FOR_GOOD),
        lambda s: sweep(s, FOR_GOOD),
        then(assert_is_swept, assert_trash_is_empty),
    ),
    "undo": (sweep, undo, undo, assert_all_is_back),
    "recovery": (killed(sweep), sweep, sweep, assert_is_swept),
    "expiry": (sweep, empty, empty, then(assert_is_swept, assert_trash_is_empty)),
    "purge, again": (then(), purge, purge, assert_is_purged),
    "purge, undo": (then(), purge, undo, assert_all_is_back),
    "undo of a purge": (purge, undo, undo, assert_all_is_back),
    "recovery of a purge": (killed(purge), purge, purge, assert_is_purged),
    "expiry of a purge": (purge, empty, empty, then(assert_is_purged, assert_trash_is_empty)),
}


# What differs on Windows: deleting read-only files, leases, and files that are open elsewhere.
ON_WINDOWS = {
    ("sweep for good", "killed after"),
    ("purge, undo", "open elsewhere"),
}
CASES = [
    pytest.param(
        JOBS[job],
        FAULTS[fault],
        id=f"{job}-{fault}",
        marks=() if (job, fault) in ON_WINDOWS else pytest.mark.portable,
    )
    for job in JOBS
    for fault in FAULTS
]


@pytest.mark.parametrize(("job", "make_fault"), CASES)
def test_nothing_live_is_lost_and_the_next_run_ends_right(tmp_path, brisk, job, make_fault):
    before, hit, follow, check = job

    def prepare(path):
        before(scene := build(path))
        return scene

    for scene in at_every_step(tmp_path, make_fault, prepare, hit):
        assert_nothing_live_is_gone(scene)
        assert follow(scene).is_complete, scene.home
        check(scene)


@pytest.mark.portable
@pytest.mark.parametrize("make_fault", FAULTS.values(), ids=FAULTS)
def test_the_undo_of_one_conversation_never_brings_back_another(tmp_path, brisk, make_fault):
    def prepare(path):
        home = HomeBuilder(path)
        image = home.image("shared.png")
        one, other = (home.session(title, image) for title in ("One", "Other"))
        home.register([one, other], archived=[one, other])
        dsh_gc.apply(path, purge=ARCHIVED)
        return SimpleNamespace(home=path, one=one, other=other, image=image)

    for scene in at_every_step(tmp_path, make_fault, prepare, lambda s: undo_one(s.home, s.one.id)):
        assert scene.image.path.exists() or not scene.one.log.exists()
        assert sweep(scene).is_complete
        assert not scene.other.log.exists()
        assert undo(scene).is_complete
        assert all(path.exists() for path in (scene.one.log, scene.other.log, scene.image.path))
        registry = json.loads((scene.home / "storages/workspace.json").read_bytes())
        assert set(registry["global"]["archivedSessionIds"]) == {scene.one.id, scene.other.id}
