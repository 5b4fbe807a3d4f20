"""Deleting without a journal, stopped or failed at every change that it makes."""

import errno
import os

import pytest

import dsh_gc
from dsh_gc.base.filesystem import absolute
from dsh_gc.execute import disk
from dsh_gc.sample.builder import write
from tests.execute.test_crashes import (
    FOR_GOOD,
    build,
    purge,
    state,
    sweep,
)
from tests.faults import FAULTS, at_every_step
from tests.scripted import Scripted
from tests.support import At, stored, trashed

pytestmark = pytest.mark.usefixtures("brisk")


@pytest.fixture(autouse=True)
def no_room(monkeypatch):
    monkeypatch.setattr("dsh_gc.execute.run.has_room", lambda plan: False)


@pytest.mark.portable
@pytest.mark.parametrize("fault", ["killed before", "killed after", "denied"])
@pytest.mark.parametrize("job", [sweep, purge])
def test_no_session_outlives_its_files_and_running_again_ends_the_job(tmp_path, job, fault):
    for scene in at_every_step(tmp_path, FAULTS[fault], build, lambda s: job(s, FOR_GOOD)):
        now = state(scene.home)
        for log, needed in scene.needs.items():
            assert log in now or (job is purge and log in scene.archived)
            assert log not in now or needed <= now.keys()
        job(scene, FOR_GOOD), sweep(scene, FOR_GOOD)
        gone = scene.garbage | (scene.archived if job is purge else set())
        assert state(scene.home).keys() - {"storages/.dsh-gc.tmp"} == scene.whole.keys() - gone
        assert not list(scene.home.glob("plugin-data/dsh-gc/journals/*"))


def test_a_session_loses_its_newest_log_last(home, monkeypatch):
    session = home.session("Upgraded")
    for name in ("session.v3.jsonl.zstd", "session.jsonl.zstd", "session.v4.jsonl.zstd.bak"):
        write(session.folder / name, session.log.read_bytes())
    deleted, real = [], disk.delete_file
    monkeypatch.setattr(disk, "delete_file", lambda path: deleted.append(path) or real(path))
    dsh_gc.apply(home.path, FOR_GOOD, purge=dsh_gc.Purge(ids=[session.id]))
    logs = [os.path.basename(path) for path in deleted if ".jsonl" in path]
    assert logs[1:] == ["session.jsonl.zstd", "session.v3.jsonl.zstd", "session.v4.jsonl.zstd"]


@pytest.mark.parametrize("is_purge", [False, True])
def test_what_is_referenced_after_the_plan_is_not_deleted(home, is_purge):
    image, other = home.image("a.png"), home.session("Other")
    request = dsh_gc.Purge(ids=[home.session("Purged", image).id]) if is_purge else None
    watcher = At("planned", lambda: other.say("Again", image))
    dsh_gc.apply(home.path, FOR_GOOD, purge=request, watcher=watcher)
    assert image.path.exists()


def test_damage_after_the_plan_leaves_the_attachments_and_says_what_was_done(home):
    image, other = home.image("a.png"), home.session("Other")
    purged = home.session("Purged", image)
    watcher = At("planned", lambda: write(other.log, other.log.read_bytes() + b"junk at the end"))
    receipt = dsh_gc.apply(
        home.path, FOR_GOOD, purge=dsh_gc.Purge(ids=[purged.id]), watcher=watcher
    )
    assert (receipt.purged_sessions, image.path.exists()) == ([purged.id], True)
    assert [one.code for one in receipt.failures] == ["files_left_unsure"]


def test_the_last_conversation_goes_with_its_attachments(home):
    image = home.image("a.png")
    request = dsh_gc.Purge(ids=[home.session("Only", image).id])
    assert dsh_gc.apply(home.path, FOR_GOOD, purge=request).is_complete
    assert not image.path.exists()


def test_no_storage_is_edited_once_dsh_has_started(home, registered, monkeypatch):
    def full(path, chunks):
        raise OSError(errno.ENOSPC, "No space left on device")

    def start_dsh(seconds):
        monkeypatch.setattr(disk, "write_atomically", write_atomically)
        monkeypatch.setenv("DSH_SHELL", "1"), monkeypatch.setenv("DSH_HOME", str(home.path))

    write_atomically, before = disk.write_atomically, stored(home, "schedule")
    monkeypatch.setattr(disk, "write_atomically", full)
    monkeypatch.setattr("dsh_gc.execute.run.time.sleep", start_dsh)
    receipt = dsh_gc.apply(home.path, FOR_GOOD, purge=dsh_gc.Purge(ids=[registered.id]))
    assert {one.code for one in receipt.failures} == {"dsh_running", "entries_left"}
    assert stored(home, "schedule") == before


def test_beside_a_running_dsh_nothing_is_deleted_without_the_trash(home):
    """A file that is sent again at the last moment could not be put back."""
    image, dsh = home.image("a.png"), Scripted(home)
    stays, doomed = home.session("Stays"), home.session("Doomed", image)
    request = dsh.approved("purge", ids=[doomed.id], for_good=True)
    dsh.at("moved", lambda: stays.say("Again", image) or seen.append(trashed(home)))
    seen = []
    assert dsh.job("purge", **request)["deleted"] == [doomed.id]
    assert (len(seen[0]), image.path.exists()) == (3, True)


def test_subagents_go_before_their_parent_and_the_entries_count_as_freed(home, monkeypatch):
    home.session("Stays")
    parent = home.session("Parent")
    middle = parent.subagent("Child")
    logs = [parent.log, middle.log, middle.subagent("Grandchild").log]
    home.storage("session_projcache", 3, {"sessions": {parent.id: {"title": "x" * 1000}}})
    purge = dsh_gc.Purge(ids=[parent.id])
    frees, deleted, real = dsh_gc.plan(dsh_gc.mark(home.path), purge).frees, [], disk.delete_file
    monkeypatch.setattr(disk, "delete_file", lambda path: deleted.append(path) or real(path))
    assert dsh_gc.apply(home.path, FOR_GOOD, purge=purge).freed_bytes == frees
    assert [path for path in deleted if path.endswith(".zstd")] == list(map(absolute, logs[::-1]))
