"""Nothing of a purged conversation is left unless the user is told."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dsh_gc.sample.builder import frame, line, write
from tests.dsh.test_tags import DOMAIN, SQLITE, fill_database
from tests.support import ask, codes, files, patch, run, swept


def test_keep_0_leaves_no_byte_unless_it_is_listed(home, registered, tmp_path):
    secret = home.image("secret.png")
    home.variant(secret)
    registered.spill(b"Top secret output")
    registered.subagent("Top secret child", home.file("Top secret.txt"))
    run(home, "mark")
    assert ask(home, "purge", registered.id, "--apply", "--keep", "0")["kept"] == []
    for name, path in files(tmp_path, own=True).items():
        content = path.read_bytes()
        assert b"Top secret" not in content + name.encode(), name
        assert content != secret.content
    assert files(home.path / "cache") == {}


def test_copies_that_outlive_a_purge_are_listed(home, registered):
    file = home.file("sent.txt")
    registered.say("And this", file)
    home.file("swept earlier.txt", file.content)
    swept(home)
    write(
        home.path / "backups/old.jsonl.zstd", frame(line({"type": "session", "id": registered.id}))
    )
    output = run(home, "purge", registered.id, "--apply", "--keep", "0").stdout
    assert "backups/old.jsonl.zstd holds a copy" in output
    assert "swept earlier.txt has a copy in the trash" in output


def test_what_may_be_a_copy_of_a_purged_attachment_goes_or_is_listed(home, tmp_path):
    alone, twin = home.file("密码 - 副本.txt"), home.file("key.txt")
    session = home.session("Secret", alone, twin, home.image("a.png"))
    write(twin.path.with_name("key (conflicted copy).txt"), twin.content)
    write(home.path / "cache/attachments/request-images/aa" / ("a" * 64), b"by an unusual route")
    copy = shutil.copytree(home.path, tmp_path / "without hard links")
    skipped = ask(copy, "purge", session.id, "--apply", "--keep", "0")["skipped"]
    assert [os.path.basename(one["path"]) for one in skipped] == [
        "key (conflicted copy).txt",
        "request-images",
    ]
    assert [path.name for path in files(copy / "attachments").values()] == [
        "key (conflicted copy).txt"
    ]


def test_a_purge_names_all_else_that_names_the_session(home):
    session, other = home.session("Purged"), home.session("Other")
    child = session.subagent("Child")
    home.register([session, other])
    write(home.path / "rewind" / session.id / "1/notes.txt", b"text")
    write(home.path / f"rewind/{other.id}/1/notes.txt", b"text")
    write(home.path / f"plugin-data/notes/2026-{child.id}.md", b"text")
    write(home.path / "plugin-data/tags/state.json", line({"tags": {child.id.upper(): "red"}}))
    write(home.path / f"profiles/web/node_modules/p/state/{session.id}.json", b"{}")
    write(home.path / "profiles/web/node_modules/p/state/index.json", line({"id": child.id}))
    write(home.path / "logs/startup-1.log", f"Error in {session.id}: ...".encode())
    write(home.path / "logs/startup-2.log", f"Error in {other.id}: ...".encode())
    with closing(sqlite3.connect(home.path / "search.db")) as database, database:
        database.execute("CREATE TABLE persisted_sessions (id)")
        database.execute("INSERT INTO persisted_sessions VALUES (?)", [session.id])
    kept = ask(home, "purge", session.id)["kept"]
    assert {Path(one["path"]).relative_to(home.path).as_posix(): one["code"] for one in kept} == {
        f"rewind/{session.id}": "named_after_session",
        f"plugin-data/notes/2026-{child.id}.md": "named_after_session",
        f"profiles/web/node_modules/p/state/{session.id}.json": "named_after_session",
        "plugin-data/tags/state.json": "names_session",
        "search.db": "names_session",
        "logs/startup-1.log": "names_session",
        "profiles/web/node_modules/p/state/index.json": "names_session",
    }


@pytest.mark.parametrize("name", ["job", "job.tar.txt"])
def test_a_file_is_named_after_a_session_with_any_id(home, name):
    home.session("Stays"), home.session("Purged", id="job")
    write(home.path / "plugin-data/other" / name, b"text")
    assert [one["code"] for one in ask(home, "purge", "job")["kept"]] == ["named_after_session"]


def test_the_source_of_a_fork_is_told_to_have_its_text(home):
    fork = home.session("Source").fork("Fork")
    assert [one["code"] for one in ask(home, "purge", fork.id)["kept"]] == ["parent_of_session"]


@pytest.mark.parametrize("title", ["Pinned", "Scheduled", "Plain"])
def test_entries_that_stay_in_a_database_are_listed(home, title):
    old = {title: home.session(title) for title in ("Pinned", "Scheduled", "Plain")}
    fill_database(home, old)
    patch(home, SQLITE + DOMAIN % "{backend: sqlite}")
    assert codes(ask(home, "purge", old[title].id)["kept"]) == ["entries_in_database"]


def test_a_session_is_found_among_several_ids_in_one_file(home):
    sessions = [home.session(title) for title in "abc"]
    write(home.path / "plugin-data/p/state.json", line({"ids": [one.id for one in sessions]}))
    assert codes(ask(home, "purge", sessions[1].id)["kept"]) == ["names_session"]
