"""Imports, exports, revivals and single conversations, hit at every change to the disk."""

import json
from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.api import checking, collecting, importing
from dsh_gc.model.settings import Arriving
from dsh_gc.sample.builder import HomeBuilder
from tests.archives import conversation, named_files
from tests.faults import FAULTS, at_every_step
from tests.support import OWN, ask, decoded, files, listed, remove, run, snapshot

pytestmark = [
    pytest.mark.portable,
    pytest.mark.parametrize("make_fault", FAULTS.values(), ids=FAULTS),
]


def contents(home, *skip):
    found = snapshot(home, skip=["session.lock", ".dsh-gc", *skip])
    return {name: content for name, (content, *_) in found.items()}


@pytest.fixture
def arrival(home, tmp_path):
    """Makes a home that is about to import a conversation, and knows what its logs need."""
    made = conversation(home)
    run(home, "export", made.head.id, "-o", archive := tmp_path / "old.zip")
    logs = [one.log.relative_to(home.path).as_posix() for one in (made.head, made.child)]
    stored = {path.relative_to(home.path).as_posix() for path in made.stored}

    def prepare(path):
        target = HomeBuilder(path, seed=1)
        target.register([target.session("Resident")])
        target.storage("schedule", 1, {"tasks": {}})
        return SimpleNamespace(
            home=path,
            before=contents(path),
            archive=archive,
            logs=logs,
            stored=stored,
            source=contents(home),
            id=made.head.id,
        )

    return prepare


def import_it(scene):
    return importing.apply(scene.home, scene.archive, Arriving(with_tasks=True))[1]


def assert_no_log_lacks_anything(scene):
    now = contents(scene.home)
    if any(log in now for log in scene.logs):
        assert all(now[name] == scene.source[name] for name in scene.stored)
    head, child = scene.logs
    assert now.get(head, scene.source[head]) == scene.source[head]
    assert child not in now or [path.exists() for path in named_files(scene.home / child)] == [True]
    assert all(json.loads(now[f"storages/{name}.json"]) for name in ("workspace", "schedule"))


def assert_is_imported(scene):
    now = contents(scene.home)
    record = f"storages/session_projcache/sessions/{scene.id}.json"
    assert now.keys() - scene.before == {*scene.logs, *scene.stored, record}
    assert now["storages/workspace.json"].count(scene.id.encode()) == 2
    assert now["storages/schedule.json"].count(scene.id.encode()) == 1


def assert_is_as_before(scene):
    """But for orphans, which a sweep takes."""
    assert dsh_gc.undo(scene.home).is_complete
    now = contents(scene.home)
    assert {name: now[name] for name in now.keys() - scene.stored} == scene.before
    assert ask(scene.home, "undo")["restored"]["sessions"] == 0


def test_an_import_is_finished_by_the_next(tmp_path, brisk, arrival, make_fault):
    for scene in at_every_step(tmp_path, make_fault, arrival, import_it):
        assert_no_log_lacks_anything(scene)
        assert import_it(scene).is_complete
        assert_is_imported(scene)


def test_an_import_is_undone_however_far_it_got(tmp_path, brisk, arrival, make_fault):
    for scene in at_every_step(tmp_path, make_fault, arrival, import_it):
        assert_is_as_before(scene)


def test_the_undo_of_an_import_is_finished_by_the_next(tmp_path, brisk, arrival, make_fault):
    def prepare(path):
        import_it(scene := arrival(path))
        return scene

    for scene in at_every_step(tmp_path, make_fault, prepare, lambda s: dsh_gc.undo(s.home)):
        assert_no_log_lacks_anything(scene)
        assert_is_as_before(scene)


def test_a_conversation_that_moves_out_is_always_in_the_home_or_in_its_archive(
    tmp_path, brisk, make_fault
):
    def prepare(path):
        home = HomeBuilder(path / "home")
        home.session("Stays")
        image = home.image("a.png")
        session = home.session("Moves", image)
        request = dsh_gc.Purge(ids=[session.id], export=path / "old.zip")
        kept = {path: path.read_bytes() for path in (session.log, image.path)}
        return SimpleNamespace(home=home.path, request=request, kept=kept)

    def move_out(scene):
        dsh_gc.apply(scene.home, dsh_gc.Options(keep=timedelta(0)), purge=scene.request)

    for scene in at_every_step(tmp_path, make_fault, prepare, move_out):
        if scene.request.export.exists():
            assert importing.apply(scene.home, scene.request.export, Arriving(with_tasks=True))[
                1
            ].is_complete
        assert {path: path.read_bytes() for path in scene.kept} == scene.kept


@pytest.mark.parametrize("hit", ["revive", "undo"])
def test_a_revival_is_in_each_log_once_or_not_at_all(tmp_path, brisk, make_fault, hit):
    def prepare(path):
        home = HomeBuilder(path)
        parent = home.session("Broken", lost := home.image("lost.png"))
        logs = [parent.log, parent.fork("Fork").log]
        remove(lost.path)
        scene = SimpleNamespace(home=path, logs=logs, before=contents(path))
        if hit == "undo":
            revive(scene)
        return scene

    def revive(scene):
        return checking.revive(scene.home)[1]

    job = revive if hit == "revive" else lambda scene: dsh_gc.undo(scene.home)
    for scene in at_every_step(tmp_path, make_fault, prepare, job):
        assert all(decoded(log).count(b"image/offload") <= 1 for log in scene.logs)
        assert revive(scene).is_complete
        assert [decoded(log).count(b"image/offload") for log in scene.logs] == [1, 1]
        assert dsh_gc.undo(scene.home).is_complete
        assert contents(scene.home) == scene.before


def test_deleting_one_conversation_never_harms_another(tmp_path, brisk, make_fault):
    def prepare(path):
        home = HomeBuilder(path)
        shared, own = home.image("shared.png"), home.image("own.png")
        one, other = home.session("One", shared, own), home.session("Other", shared)
        one.subagent("Child")
        home.register([one, other], archived=[one, other])
        run = dsh_gc.apply(path, purge=dsh_gc.Purge(archived=True)).run
        return SimpleNamespace(home=path, one=one, other=other, shared=shared, run=run)

    def erase(scene):
        return collecting.empty_trash(scene.home, sessions=[scene.one.id])

    for scene in at_every_step(tmp_path, make_fault, prepare, erase):
        with suppress(dsh_gc.UsageError):  # it may be gone already
            assert erase(scene).is_complete
        assert dsh_gc.undo(scene.home, scene.run).is_complete
        assert (listed(scene.home, "--archived"), scene.shared.path.exists()) == (["Other"], True)
        assert files(scene.home / OWN / "trash") == {}
        assert not any(scene.one.id.encode() in one for one in contents(scene.home).values())
