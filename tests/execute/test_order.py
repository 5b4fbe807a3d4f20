"""The order and the timing that safety rests on, where no result would show them."""

import os
import stat
import time
from dataclasses import replace
from datetime import timedelta

import pytest

import dsh_gc
from dsh_gc.base.paths import plain
from dsh_gc.model import margins
from tests.runs import appended, apply_additions
from tests.support import NOW, OWN, posix_only

FLUSH_WAIT = margins.FLUSH_WAIT  # the real one: every test runs with none


def test_the_second_mark_waits_for_an_event_that_dsh_has_yet_to_flush(home, monkeypatch):
    session, image = home.session("Open"), home.image("a.png")

    def sleep(seconds):
        if seconds > 0.2 and not image.path.exists():  # DSH flushes after 200 ms
            session.say("Sent just before the rename", image)

    monkeypatch.setattr(margins, "FLUSH_WAIT", FLUSH_WAIT)
    monkeypatch.setattr(time, "sleep", sleep)
    receipt = dsh_gc.apply(home.path, replace(NOW, keep=timedelta(0)))
    assert (receipt.restored_files, image.path.exists()) == (1, True)


@pytest.fixture
def durable(monkeypatch):
    """What a power cut would leave, by inode: a file's bytes and a folder's names, once synced."""
    synced, real = {}, os.fsync

    def fsync(descriptor):
        real(descriptor)
        status = os.fstat(descriptor)
        synced[status.st_ino] = (
            os.listdir(descriptor) if stat.S_ISDIR(status.st_mode) else status.st_size
        )

    def durable(path):
        status = path.stat()
        is_named = path.name in synced.get(path.parent.stat().st_ino, ())
        return is_named and synced.get(status.st_ino) == status.st_size

    monkeypatch.setattr(os, "fsync", fsync)
    return durable


def before_each(monkeypatch, name, look):
    real = getattr(os, name)

    def change(*paths):
        look(plain(os.fspath(paths[0])))
        real(*paths)

    monkeypatch.setattr(os, name, change)


@posix_only
def test_a_power_cut_at_the_first_move_would_leave_the_whole_journal(home, durable, monkeypatch):
    home.session("Stays")
    orphan, seen = home.image("orphan.png"), []

    def look(source):
        if source == str(orphan.path):
            seen.extend(map(durable, home.path.glob(f"{OWN}/journals/*.open.json")))

    before_each(monkeypatch, "rename", look)
    dsh_gc.apply(home.path, NOW)
    assert seen == [True]


@posix_only
def test_a_power_cut_at_the_first_deletion_would_not_leave_a_run_that_looks_whole(
    home, durable, monkeypatch
):
    home.session("Stays")
    home.image("orphan.png")
    seen = []

    def look(path):
        if f"{OWN}/trash/" in path:
            seen.extend(map(durable, home.path.glob(f"{OWN}/journals/*.expiring.json")))

    before_each(monkeypatch, "unlink", look)
    dsh_gc.apply(home.path, replace(NOW, keep=timedelta(0)))
    assert seen == [True]


@pytest.mark.parametrize("is_purge", [False, True])
def test_no_link_is_ever_in_the_store_without_its_object(home, monkeypatch, is_purge):
    """A repeated upload would make a new object, find the link in place, and then lose it."""
    home.session("Stays")
    one = home.file("one.txt")
    other = home.file("other.txt", one.content)
    purge = dsh_gc.Purge(ids=[home.session("Purged", one).id]) if is_purge else None
    links_left = []

    def look(source):
        if source == str(one.object):
            links_left.append([link.path.exists() for link in (one, other)])

    before_each(monkeypatch, "rename", look)
    dsh_gc.apply(home.path, NOW, purge=purge)
    assert links_left == [[False, False]]


@posix_only
def test_an_append_is_on_the_disk_before_its_run_is_finished(home, monkeypatch):
    log, synced = home.session("Grows").log, []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor)))
    apply_additions(home.path, appends=[appended(log, b"event")])
    assert (log.stat().st_ino, log.stat().st_size) in [(one.st_ino, one.st_size) for one in synced]
