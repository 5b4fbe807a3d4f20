"""Things that happen while a run stands still at a named point."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import pytest

import dsh_gc
from dsh_gc.sample.builder import write
from tests.faults import deny_renaming_to
from tests.support import (
    NOW,
    At,
    as_ordinary_user,
    linux_only,
    next_tick,
    posix_only,
    run,
    snapshot,
    spawn,
    sweep,
)

PAUSED_RUN = """
import datetime, sys, dsh_gc
from dsh_gc.scan import pool
class Pause(dsh_gc.Watcher):
    def scanned(self, done, total):
        self.reached("scanning")
    def reached(self, point):
        if point == sys.argv[2]:
            print(flush=True)
            sys.stdin.read()
pool.SMALL = 0 if sys.argv[2] == "scanning" else pool.SMALL
dsh_gc.apply(sys.argv[1], dsh_gc.Options(grace=datetime.timedelta(0), jobs=2), watcher=Pause())
"""


def paused_at(home, point):
    command = [sys.executable, "-c", PAUSED_RUN, str(home.path), point]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


@pytest.fixture
def session(home):
    return home.session("Open")


@pytest.mark.parametrize("keep", [timedelta(days=7), timedelta(0)])
@pytest.mark.parametrize("point", ["planned", "journalled", "moved"])
def test_the_second_mark_saves_what_is_referenced_during_the_run(home, session, point, keep):
    image, file, orphan = home.image("a.png"), home.file("a.txt"), home.image("orphan.png")
    before = snapshot(home.store)
    watcher = At(point, lambda: session.say("Again", image, file))
    receipt = dsh_gc.apply(home.path, replace(NOW, keep=keep), watcher=watcher)
    assert receipt.restored_files == 3
    assert snapshot(home.store) == {n: v for n, v in before.items() if orphan.digest not in n}


def test_a_reference_after_the_second_mark_is_honoured_by_the_next_run(home, session, wait):
    image = home.image("a.png")
    dsh_gc.apply(home.path, NOW, watcher=At("marked again", lambda: session.say("Late", image)))
    assert not image.path.exists()
    wait(days=8)
    sweep(home)
    assert image.path.read_bytes() == image.content


def test_an_upload_between_the_mark_and_the_rename_stays_though_not_yet_logged(home, session):
    image, file = home.image("a.png"), home.file("a.txt")
    next_tick()
    watcher = At("journalled", lambda: (home.image("a.png"), home.file("a.txt")))
    receipt = dsh_gc.apply(home.path, NOW, watcher=watcher)
    assert {failure.path for failure in receipt.failures} == {
        str(p) for p in (image.path, file.path, file.object)
    }
    assert all(path.exists() for path in (image.path, file.path, file.object))


def test_an_upload_during_the_scan_is_young_whatever_the_grace(home, session):
    class Uploader(dsh_gc.Watcher):
        def scanned(self, done, total):
            next_tick()
            home.image("just now.png")

    mark = dsh_gc.mark(home.path, NOW, watcher=Uploader())
    assert [len(mark.paths(v)) for v in (dsh_gc.Verdict.YOUNG, dsh_gc.Verdict.GARBAGE)] == [1, 0]


def test_a_second_mark_that_refuses_puts_the_whole_run_back(home, session):
    home.file("a.txt")
    before = snapshot(home.store)
    home.staging(100)
    watcher = At("moved", lambda: write(session.log, b"junk" + session.log.read_bytes()))
    with pytest.raises(dsh_gc.RefusedError, match=r"put back.*deleted: 100 B"):
        dsh_gc.apply(home.path, replace(NOW, keep=timedelta(0)), watcher=watcher)
    assert snapshot(home.store) == before


def test_a_dsh_that_starts_during_a_purge_gets_everything_back(home, session, monkeypatch):
    home.register([session, home.session("Other", home.image("a.png"))], archived=[session])
    before = snapshot(home)
    monkeypatch.setenv("DSH_HOME", str(home.path))
    watcher = At("moved", lambda: monkeypatch.setenv("DSH_SHELL", "1"))
    with pytest.raises(dsh_gc.BusyError):
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(archived=True), watcher=watcher)
    assert snapshot(home) == before


def test_what_cannot_be_put_back_does_not_expire(home, session, wait, monkeypatch):
    image = home.image("a.png")
    sweep(home)
    session.say("Again", image)
    wait(days=8)
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, image.digest)
        assert sweep(home, code=5)["expired_runs"] == []
    sweep(home)
    assert image.path.exists()


def test_two_runs_at_once_are_one_run_and_a_busy_message(home, session):
    orphan = home.image("orphan.png")
    with paused_at(home, "moved") as first:
        for command in ("sweep --apply", "undo", "trash empty --apply", "check --repair"):
            assert "Another dsh-gc" in run(home, *command.split(), code=4).stderr
        run(home, "mark")
    assert (first.returncode, orphan.path.exists()) == (0, False)


@posix_only
def test_two_homes_with_one_store_share_the_lock(home, session, tmp_path):
    home.image("orphan.png")
    (tmp_path / "second").mkdir()
    (tmp_path / "second/attachments").symlink_to(home.store.parent)
    with paused_at(home, "planned"):
        sweep(tmp_path / "second", "--trust-roots", code=4)


@pytest.mark.parametrize("point", ["planned", "journalled", "moved", "marked again"])
def test_a_real_kill_leaves_no_lock_and_loses_nothing(home, session, point):
    wanted, orphan = home.image("wanted.png"), home.image("orphan.png")
    with paused_at(home, point) as process:
        process.kill()
    session.say("While dsh-gc was dead", wanted)
    if point != "planned":
        assert "interrupted" in run(home, "mark").stdout
    sweep(home)
    assert (wanted.path.exists(), orphan.path.exists()) == (True, False)


@linux_only
def test_the_readers_of_a_killed_run_do_not_keep_its_lock(home, session):
    home.session("Another")
    with paused_at(home, "scanning") as process:
        process.kill()
        assert process.stdout.read().strip() == b""  # the pipe closes with the last of them
    sweep(home)


def test_ctrl_c_stops_between_files_and_reports(home, session, terminal, monkeypatch):
    images = [home.image(f"{number}.png") for number in range(5)]
    real = os.rename

    def rename(source, target):
        real(source, target)
        if sum(image.path.exists() for image in images) == 3 and "objects" in source:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", rename)
        receipt = sweep(home, "--keep", "0", code=5)
    assert (receipt["interrupted"], receipt["trashed"]["files"]) == (True, 2)
    run(home, "undo")
    assert all(image.path.exists() for image in images)


def test_ctrl_c_during_the_scan_is_a_message(home, session, terminal, monkeypatch):
    monkeypatch.setattr(
        "dsh_gc.cli.progress.Progress.scanned", lambda *_: signal.raise_signal(signal.SIGINT)
    )
    assert "Interrupted" in run(home, "sweep", "--apply", code=1).stderr


@posix_only
def test_a_file_that_cannot_be_moved_is_reported_and_the_rest_go_on(home, session):
    stuck, free = home.image("stuck.png"), home.image("free.png")
    stuck.path.parent.chmod(0o500)
    result = spawn(
        "sweep", "--apply", "--grace", "0", "--home", home.path, prefix=as_ordinary_user()
    )
    assert (result.returncode, stuck.path.exists(), free.path.exists()) == (5, True, False)
    assert f"{stuck.digest[:12]}: Permission denied".encode() in result.stdout
    stuck.path.parent.chmod(0o700)


def test_keep_0_does_not_delete_what_is_referenced_and_would_not_go_back(
    home, session, monkeypatch
):
    image = home.image("a.png")
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, image.digest)
        watcher = At("moved", lambda: session.say("Again", image))
        dsh_gc.apply(home.path, replace(NOW, keep=timedelta(0)), watcher=watcher)
    sweep(home)
    assert image.path.read_bytes() == image.content


def test_a_staging_file_that_is_still_being_written_stays(home, session):
    staged = home.staging()
    dsh_gc.apply(home.path, NOW, watcher=At("planned", lambda: write(staged, b"more")))
    assert staged.exists()
