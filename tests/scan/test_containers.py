"""Logs inside archives and databases, and the limits on both."""

import errno
import gzip
import io
import os
import sqlite3
import tarfile
import time
import zipfile
from contextlib import closing

import pytest
import zstandard

from dsh_gc.sample.builder import frame, line, write
from dsh_gc.scan.decoding import search, streams
from tests.support import ask, next_tick, posix_only, run, stamps, swept

pytestmark = pytest.mark.portable

LOG = "sessions/p/a/session.v4.jsonl.zstd"


def zipped(content, name="inner", method=zipfile.ZIP_DEFLATED):
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", method) as archive:
        archive.writestr(name, content)
        archive.writestr("padding", os.urandom(2000))
    return result.getvalue()


def tarred(content, name="inner"):
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path, data in (("first", b"x"), (name, content), ("padding", os.urandom(4000))):
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return result.getvalue()


@pytest.fixture
def log(home):
    """The bytes of a log that is nowhere else. Its text is long enough to be truly compressed."""
    session = home.session("Packed away")
    session.say("the same words again " * 50, home.image("needed.png"))
    content = session.log.read_bytes()
    session.delete()
    return content


PACKED = {
    "zip": lambda log: zipped(log, LOG),
    "stored zip": lambda log: zipped(log, LOG, zipfile.ZIP_STORED),
    "tar": lambda log: tarred(log, LOG),
    "tar.gz": lambda log: gzip.compress(tarred(log, LOG)),
    "tar.zst": lambda log: frame(tarred(log, LOG)),
    "gzip": lambda log: gzip.compress(b"".join([log])),
    "unnamed member": lambda log: zipped(log, "0001"),
    "four deep": lambda log: zipped(gzip.compress(tarred(zipped(tarred(log, LOG))))),
}


@pytest.mark.parametrize("pack", PACKED.values(), ids=PACKED)
def test_a_log_is_found_by_content_whatever_the_file_is_called(home, log, orphan, pack):
    write(home.path / "exports/备份", pack(log))
    assert swept(home) == {orphan}


def test_an_export_outside_the_home_counts_once_named(home, log, orphan, tmp_path):
    export = write(tmp_path / "export.zip", zipped(log, LOG))
    assert swept(home, "--root", export) == {orphan}


BROKEN = {
    "zip without its directory": lambda log: zipped(log, LOG)[:-500],
    "stored zip without its directory": lambda log: zipped(log, LOG, zipfile.ZIP_STORED)[:-500],
    "zip with a zeroed head": lambda log: b"\0" * 40 + zipped(log, LOG)[:-500],
    "cut tar": lambda log: tarred(log, LOG)[:4000],
    "cut tar.gz": lambda log: gzip.compress(tarred(log, LOG))[:-1000],
    "damaged log inside": lambda log: zipped(log + b"junk at the end", LOG),
}


@pytest.mark.parametrize("pack", BROKEN.values(), ids=BROKEN)
def test_a_broken_archive_of_logs_is_refused_until_salvaged(home, log, orphan, pack):
    write(home.path / "backup.zip", pack(log))
    assert "backup.zip" in run(home, "mark", code=3).stderr
    assert swept(home, "--salvage") == {orphan}


def test_a_tar_whose_bad_header_hides_a_log_is_refused(home, log, orphan):
    content = bytearray(tarred(log, LOG))
    content[1024 + 148] ^= 1  # the checksum of the log's header
    write(home.path / "backup.tar", bytes(content))
    assert swept(home, code=3) == set()
    assert swept(home, "--salvage") == {orphan}


def make_database(path, home):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        "PRAGMA application_id = 0x44534850; PRAGMA journal_mode = WAL;"
        "CREATE TABLE sessions (id); CREATE TABLE events (session_id, data);"
    )

    def add(name, encode):
        text = line({"padding": "words " * 3000, "content": [home.image(name).block]})
        database.execute("INSERT INTO events VALUES ('s', ?)", [encode(text)])

    return database, add


@pytest.mark.parametrize("place", ["sessions/sessions.sqlite", "sessions-sqlite/p/a/session.db"])
def test_a_database_is_read_with_its_blobs_and_its_wal_and_not_touched(home, orphan, place):
    database, add = make_database(home.path / place, home)
    with closing(database):
        add("text.png", bytes.decode)
        add("blob.png", frame)
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        next_tick()
        before = stamps(home.path)
        assert ask(home, "mark")["in_use"]["files"] == 2
        assert stamps(home.path) == before
        add("only in the wal.png", frame)
        assert swept(home) == {orphan}


def test_a_deleted_row_keeps_nothing(home, orphan):
    database, add = make_database(home.path / "sessions/sessions.sqlite", home)
    with closing(database):
        add("deleted.png", bytes.decode)
        database.execute("DELETE FROM events")
        assert len(swept(home)) == 2


@pytest.mark.parametrize("zeroed", [slice(0, 100), slice(4096, 4200)])
def test_a_damaged_session_database_is_refused(home, orphan, zeroed):
    path = home.path / "sessions/sessions.sqlite"
    database, add = make_database(path, home)
    with closing(database):
        add("blob.png", frame)
    content = bytearray(path.read_bytes())
    content[zeroed] = bytes(zeroed.stop - zeroed.start)
    write(path, bytes(content))
    assert swept(home, code=3) == set()
    assert swept(home, "--salvage") == {orphan}


def refusal(home):
    (problem,) = ask(home, "sweep", "--apply", "--grace", "0", "--salvage", code=3)["refusals"]
    assert problem["cause"] == "over_limit"
    return problem["detail"]


@pytest.mark.parametrize("pack", [zipped, tarred, gzip.compress, frame])
def test_archives_five_deep_are_refused(home, orphan, pack):
    write(home.path / "nest", pack(pack(pack(pack(pack(b"text"))))))
    assert "more than 4 deep" in refusal(home)
    assert swept(home, "--ignore", "nest") == {orphan}


@pytest.mark.parametrize("window_log", [27, 28])
def test_a_window_over_128_mib_is_refused(home, orphan, window_log):
    content = bytearray(frame(b"text\n"))
    content[5] = (window_log - 10) << 3
    assert zstandard.get_frame_parameters(content).window_size == 1 << window_log
    write(home.session("Wide").log, bytes(content))
    if window_log == 27:
        assert swept(home) == {orphan}
    else:
        assert "window over 128 MiB" in refusal(home)


@pytest.mark.parametrize("name", ["session.jsonl.zstd", "other"])
def test_a_file_that_expands_too_far_is_refused(home, orphan, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_EXPANDED", 10**6)
    write(home.path / "bin" / name, frame(b"z" * 10**7))
    assert "more than 1,000 to 1" in refusal(home)
    write(home.path / "bin" / name, frame(b"z" * 10**7) + frame(os.urandom(10**5)))
    assert swept(home) == {orphan}


def test_a_zip_that_says_it_expands_past_16_gb_is_refused_unread(home, orphan):
    with zipfile.ZipFile(home.path / "large.zip", "w") as archive:
        archive.writestr("member", b"x")
        archive.infolist()[0].file_size = 17 * 10**9
    assert "16 GB" in refusal(home)


@posix_only
def test_a_linked_database_is_read_again_when_only_its_wal_grew(home, orphan, tmp_path):
    database, add = make_database(tmp_path / "elsewhere/sessions.sqlite", home)
    (home.path / "sessions.sqlite").symlink_to(tmp_path / "elsewhere/sessions.sqlite")
    with closing(database):
        time.sleep(0.15)  # until the index trusts the file's times
        run(home, "mark")
        add("only in the wal.png", frame)
        assert swept(home) == {orphan}


def test_with_no_room_for_a_copy_only_a_session_database_with_a_wal_is_a_refusal(
    home, orphan, monkeypatch
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfile", full)
    with closing(sqlite3.connect(home.path / "plugin.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE gallery (image)")
        database.execute("INSERT INTO gallery VALUES (?)", [home.image("a.png").digest])
        assert swept(home) == {orphan}
    database, add = make_database(home.path / "sessions.sqlite", home)
    with closing(database):
        add("in the database.png", frame)
        assert "temp folder" in run(home, "mark", code=3).stderr
    assert (swept(home), list(home.path.glob("*.sqlite-*"))) == (set(), [])


def test_a_log_of_17_gb_of_spaces_is_refused_without_decoding_it(home, orphan, monkeypatch):
    write(home.session("Enormous").log, frame(b" " * 10**7) * 1750)
    searched, real = [], search.windows
    monkeypatch.setattr(
        search, "windows", lambda chunks: real(searched.append(len(c)) or c for c in chunks)
    )
    assert "16 GB" in refusal(home)
    assert sum(searched) < 10**8
