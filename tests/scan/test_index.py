"""The index saves time, and never changes a verdict."""

import json
import os
import pickle
import shutil
import stat
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

import pytest
from blake3 import blake3
from hypothesis import given, settings
from hypothesis import strategies as st

import dsh_gc
from dsh_gc.model import margins
from dsh_gc.sample.builder import HomeBuilder, frame, write
from dsh_gc.scan import index as index_module
from dsh_gc.scan import pool
from dsh_gc.scan.decoding import reader, search
from dsh_gc.scan.index import scanning_code
from tests.support import NOW, files, next_tick, posix_only, run, spawn, swept


class Meter(dsh_gc.Watcher):
    total = 0

    def scanned(self, done, total):
        self.total = total


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(margins, "FINE_TICK", timedelta(milliseconds=20))


def outcome(mark):
    sessions = [(s.id, s.title, s.last_event, s.findings) for s in mark.survey.sessions]
    missing = [one.reference for one in mark.missing]
    return [mark.paths(v) for v in dsh_gc.Verdict], sessions, missing, mark.refusals, mark.warnings


def garbage(home):
    return dsh_gc.mark(home.path, NOW).paths(dsh_gc.Verdict.GARBAGE)


def test_an_unchanged_file_is_not_read_again(home):
    home.session("Old", home.image("a.png")).spill()
    next_tick()
    meters = [Meter(), Meter(), Meter()]
    for meter, rescan in zip(meters, (False, False, True), strict=True):
        dsh_gc.mark(home.path, dsh_gc.Options(rescan=rescan), watcher=meter)
    assert [meter.total > 0 for meter in meters] == [True, False, True]


def test_a_log_that_grew_is_decoded_from_where_it_ended(home, monkeypatch):
    session = home.session("Grows", home.image("first.png"))
    dsh_gc.mark(home.path)
    session.say("More", home.image("second.png"))
    decoded, real = [], reader.decode_whole
    monkeypatch.setattr(
        reader, "decode_whole", lambda read: (decoded.append(c) or c for c in real(read))
    )
    assert garbage(home) == []
    assert b"".join(decoded).count(b"\n") == 1


def test_a_log_rewritten_at_the_same_size_and_time_is_noticed(home):
    old, new = home.image("a.png"), home.image("b.png")
    log = home.session("Raw", old, log_name="session.v4.jsonl").log
    next_tick()
    assert garbage(home) == [str(new.path)]
    before = log.stat()
    log.write_bytes(log.read_bytes().replace(old.digest.encode(), new.digest.encode()))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert garbage(home) == [str(old.path)]


@pytest.mark.parametrize("flood", [0, 50])
def test_an_object_that_appears_after_the_log_that_names_it_is_kept(
    home, tmp_path, monkeypatch, flood
):
    monkeypatch.setattr(search, "MAX_MENTIONS", 10)
    digest = HomeBuilder(tmp_path / "other").image("late.png").digest
    home.session("Early").say(" ".join([digest, *(f"{n:064x}" for n in range(flood))]))
    next_tick()
    dsh_gc.mark(home.path)
    home.image("late.png")
    assert garbage(home) == []


edits = st.tuples(
    st.sampled_from(
        [
            "say",
            "say",
            "mention",
            "title",
            "half",
            "tear",
            "flip",
            "save",
            "restore",
            "rewrite",
            "upload",
            "delete",
            "settle",
        ]
    ),
    st.integers(0, 1),
    st.integers(0, 4),
)


@pytest.mark.portable
@settings(max_examples=40)
@given(st.lists(edits, min_size=3, max_size=10))
def test_warm_equals_cold_after_any_edits(tmp_path, monkeypatch, steps):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    home, other = HomeBuilder(folder / "home"), HomeBuilder(folder / "other")
    images = [other.image(f"{number}.png") for number in range(5)]
    for number in range(3):
        home.image(f"{number}.png")
    sessions = [home.session("zstd"), home.session("raw", log_name="session.v4.jsonl")]
    backups = [session.log.read_bytes() for session in sessions]
    for action, which, number in [("settle", 0, 0), *steps]:
        session, image = sessions[which], images[number]
        write(session.log, backups[which]) if not session.log.exists() else None
        content, before = session.log.read_bytes(), session.log.stat()
        spot = len(content) * (number + 1) // 6
        if action == "say":
            session.say("Look", image)
        elif action == "mention":
            session.say(image.digest)
        elif action == "title":
            session.append(("session/title", {"title": str(number)}))
        elif action == "half":  # a record, and a digest, that the next frame completes
            half = (
                image.digest[32:] + '"}\n'
                if number % 2
                else '{"text":"' + images[number - 4].digest[:32]
            )
            write(session.log, content + session.encode(half.encode()))
        elif action == "tear":
            write(session.log, content[:spot])
        elif action == "flip" and content:
            write(session.log, content[:spot] + bytes([content[spot] ^ 4]) + content[spot + 1 :])
        elif action == "save":
            backups[which] = content
        elif action == "restore":
            write(session.log, backups[which])
        elif action == "rewrite":
            write(session.log, content.replace(images[0].digest.encode(), image.digest.encode()))
        elif action == "upload":
            home.image(f"{number}.png")
        elif action == "delete":
            session.log.unlink()
        if action in ("flip", "restore", "rewrite"):
            os.utime(session.log, ns=(before.st_atime_ns, before.st_mtime_ns))
        if action == "settle":
            next_tick()
        warm = dsh_gc.mark(home.path, NOW)
        with monkeypatch.context() as patch:
            patch.setenv("DSH_GC_CACHE", str(folder / "unused"))
            assert outcome(warm) == outcome(dsh_gc.mark(home.path, replace(NOW, rescan=True)))


def planted(content):
    class Code:
        def __reduce__(self):
            return os.mkdir, (os.path.join(os.environ["DSH_GC_CACHE"], "ran"),)

    return made_of(pickle.dumps(Code()), content)


def made_of(payload, content):
    part = len(payload).to_bytes(8) + blake3(payload).digest() + payload
    return content.partition(b"\n")[0] + b"\n" + part * 257


SPOILED = {
    "empty": lambda content: b"",
    "cut": lambda content: content[:-50],
    "changed": lambda content: content.replace(b"a.png", b"b.png"),
    "older": lambda content: content.replace(b" index ", b" index 0", 1),
    "planted": planted,
    "blank parts": lambda content: made_of(b"", content),
    "other types": lambda content: made_of(pickle.dumps([1]), content),
}


@pytest.mark.parametrize("spoil", SPOILED.values(), ids=SPOILED)
def test_a_spoiled_index_only_costs_time(home, tmp_path, spoil):
    home.session("Stays", home.image("a.png"))
    orphan = home.image("orphan.png")
    next_tick()
    expected = outcome(dsh_gc.mark(home.path, NOW))
    (index,) = (tmp_path / "index").iterdir()
    index.write_bytes(spoil(index.read_bytes()))
    meter = Meter()
    assert outcome(dsh_gc.mark(home.path, NOW, watcher=meter)) == expected
    assert meter.total > 0
    assert not (tmp_path / "index/ran").exists()
    assert swept(home) == {orphan.path}


def test_listing_the_trash_loads_only_a_part_and_reads_no_log(home, monkeypatch):
    doomed, *_ = [home.session(f"Number {number}") for number in range(40)]
    next_tick()
    run(home, "purge", doomed.id, "--apply")
    loaded, load = [], index_module.load
    monkeypatch.setattr(index_module, "load", lambda *a: loaded.append(load(*a)) or loaded[-1])
    monkeypatch.setattr("dsh_gc.scan.scanner.attempt", None)
    assert "Number 0" in run(home, "trash", "list").stdout
    assert 0 < sum(len(one.records) for one in loaded) < 10


def test_an_index_that_would_fill_the_disk_is_not_left(home, tmp_path, monkeypatch):
    home.session("Stays")
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=margins.LITTLE_ROOM + 500)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    dsh_gc.mark(home.path, NOW)
    assert list((tmp_path / "index").iterdir()) == []


def test_an_unwritable_cache_only_costs_time(home, tmp_path):
    shutil.rmtree(tmp_path / "index")
    write(tmp_path / "index", b"a file is in the way")
    home.session("Stays", home.image("a.png"))
    orphan = home.image("orphan.png")
    assert swept(home) == {orphan.path}


def test_a_cache_folder_inside_the_home_is_not_written(home, monkeypatch):
    monkeypatch.setenv("DSH_GC_CACHE", str(home.path / "cache/mine"))
    home.session("Stays")
    before = files(home)
    run(home, "mark")
    assert files(home) == before


@posix_only
def test_the_index_is_private_and_in_the_users_cache_folder(home, tmp_path, monkeypatch):
    monkeypatch.delenv("DSH_GC_CACHE")
    home.session("Stays")
    run(home, "mark")
    (index,) = files(tmp_path / "user").values()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (index, index.parent)] == [0o600, 0o700]


def test_a_pool_gives_what_one_process_gives_and_a_small_home_starts_none(home, monkeypatch):
    for number in range(6):
        home.session(f"{number}", home.image(f"{number}.png")).spill()
    write(home.session("Damaged").log, frame(b"text") + b"junk at the end")
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_in_processes", lambda *_: pytest.fail("a pool was started"))
        alone = outcome(dsh_gc.mark(home.path, replace(NOW, jobs=2)))
    monkeypatch.setattr(pool, "SMALL", 0)
    assert outcome(dsh_gc.mark(home.path, replace(NOW, jobs=2, rescan=True))) == alone


@pytest.mark.portable
def test_a_change_to_the_scanner_starts_a_new_index(home, tmp_path):
    home.session("Stays")
    package = shutil.copytree(Path(dsh_gc.__file__).parent, tmp_path / "source/dsh_gc")
    time.sleep(0.15)  # another process has the real tick

    def title():
        result = spawn("usage", "--json", "--home", home.path, cwd=package.parent)
        return json.loads(result.stdout)["conversations"][0]["title"]

    assert title() == "Stays"
    source = package / "scan/decoding/search.py"
    source.write_bytes(source.read_bytes().replace(b"title=self._title", b"title='Read again'"))
    assert title() == "Read again"


def test_the_index_is_signed_by_all_code_that_a_scan_imports():
    script = "import sys, dsh_gc.scan.survey; print(*(m for m in sys.modules if 'dsh_gc.' in m))"
    names = subprocess.check_output(
        [sys.executable, "-c", script], stdin=subprocess.DEVNULL
    ).split()
    imported = {Path(find_spec(name.decode()).origin) for name in names if name != b"dsh_gc.mark"}
    assert len(imported) > 60
    assert imported <= set(scanning_code())
