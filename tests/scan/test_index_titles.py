"""The index keeps no title of a conversation that is gone, whatever happens meanwhile."""

import os
import pickle
import shutil
from unittest.mock import Mock

import pytest

import dsh_gc
from dsh_gc.model import margins
from dsh_gc.scan import index as index_module
from tests.support import NOW, next_tick, run


@pytest.mark.parametrize("moment", ["_write", "part_of"])  # before it starts to write, and after
def test_a_scan_that_overlaps_a_deletion_for_good_leaves_no_title(
    home, tmp_path, monkeypatch, moment
):
    home.session("Stays")
    doomed, real = home.session("A private title"), getattr(index_module, moment)

    def delete_first(*arguments):
        monkeypatch.setattr(index_module, moment, real)
        run(home, "purge", doomed.id, "--keep", "0", "--apply")
        for path in (tmp_path / "index").glob("*.index"):  # or the scan would find its place taken
            path.unlink()
        return real(*arguments)

    monkeypatch.setattr(index_module, moment, delete_first)
    assert len(dsh_gc.mark(home.path, NOW).survey.sessions) == 2
    assert [path.stat().st_size for path in (tmp_path / "index").iterdir()] == [0]


@pytest.mark.parametrize(
    ("refused", "first_stays"),
    [(["pathlib.Path.touch"], False), (["os.rename", "os.replace"], True)],
)
def test_each_deletion_shows_even_without_a_cache_folder(
    tmp_path, monkeypatch, refused, first_stays
):
    shutil.rmtree(tmp_path / "index")
    index_module.drop_vanished()
    (first,) = index_module.deletions()
    for function in refused:  # the disk is full, or the file is in use
        monkeypatch.setattr(function, Mock(side_effect=OSError))
    index_module.drop_vanished()
    now = index_module.deletions()
    assert (len(now - {first}), first in now) == (1, first_stays)


def test_a_log_that_changed_and_cannot_be_read_loses_its_record(home, tmp_path, monkeypatch):
    session = home.session("A private title")
    next_tick(margins.FINE_TICK.total_seconds() * 1.2)  # only then does the index vouch for it
    dsh_gc.mark(home.path, NOW)
    (index,) = (tmp_path / "index").iterdir()
    assert b"A private title" in index.read_bytes()
    session.say("More")
    monkeypatch.setattr("dsh_gc.scan.scanner.attempt", lambda *_: PermissionError(13, "In use"))
    dsh_gc.mark(home.path, NOW)
    assert b"A private title" not in index.read_bytes()


@pytest.mark.parametrize("can_be_removed", [True, False])
def test_ctrl_c_ends_the_writing_of_an_index(home, tmp_path, monkeypatch, can_be_removed):
    home.session("A private title")
    monkeypatch.setattr(pickle, "dumps", Mock(side_effect=[b"a part", KeyboardInterrupt]))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        if not can_be_removed:
            patch.setattr(os, "unlink", Mock(side_effect=PermissionError))
        dsh_gc.mark(home.path, NOW)
    assert any((tmp_path / "index").iterdir()) != can_be_removed


def test_a_removed_session_leaves_the_index(home, tmp_path):
    home.session("Stays")
    session = home.session("A private title")
    for is_there in (True, False):
        run(home, "mark")
        (index,) = (tmp_path / "index").iterdir()
        assert (b"A private title" in index.read_bytes()) == is_there
        shutil.rmtree(session.folder, ignore_errors=True)
