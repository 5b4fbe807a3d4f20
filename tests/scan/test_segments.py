"""Conversations that a database holds."""

import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from dsh_gc.sample.builder import frame, line, write
from tests.support import ask, codes, next_tick, patch, run, sweep, swept

BACKEND = """
- {id: session-persistence-jsonl, disabled: true}
- insert:
  - id: sqlite
    name: '@deepseek-ai/dsh-session-persistence-sqlite'
    config: {root: %s}
"""


class Segments:
    """A database with an image in each of the three ways that it stores an event."""

    def __init__(self, home, root, id="held"):
        self.path = write(root / ".segments/sessions.sqlite", b"")
        self.images = [home.image(f"{name}.png") for name in ("text", "blob", "cold")]
        text, blob, cold = (line({"content": [image.block]}) for image in self.images)
        self.archive = write(root / ".segments/sessions.sqlite.cold/a1.jsonl.zst", frame(cold))
        self.run("CREATE TABLE sessions (session_key INTEGER PRIMARY KEY, session_id, header)")
        self.run("CREATE TABLE events (segment_id, seq, codec, data)")
        self.run("CREATE TABLE cold_segments (segment_id, archive, sha256, bytes)")
        self.run("INSERT INTO sessions VALUES (1, ?, '{}')", id)
        for row in ((1, 0, 254, b""), (2, 1, 0, text.decode()), (2, 2, 1, frame(blob))):
            self.run("INSERT INTO events VALUES (?, ?, ?, ?)", *row)
        content = self.archive.read_bytes()
        digest = sha256(content).hexdigest()
        self.run("INSERT INTO cold_segments VALUES (1, 'a1', ?, ?)", digest, len(content))
        patch(home, BACKEND % json.dumps(str(root)))

    def run(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute(statement, values)


@pytest.mark.parametrize("place", ["home/sessions", "another drive"])
def test_every_form_of_event_holds_its_image_and_nothing_is_in_doubt(home, tmp_path, place):
    Segments(home, tmp_path / place)
    orphan = home.image("orphan.png")
    assert swept(home) == {orphan.path}


DAMAGE = {
    "database emptied": (lambda s: write(s.path, b""), "misnamed"),
    "archive gone": (lambda s: s.archive.unlink(), "cold_archive_absent"),
    "archive emptied": (lambda s: write(s.archive, b""), "cold_archive_changed"),
    "archive cut": (
        lambda s: write(s.archive, s.archive.read_bytes()[:-9]),
        "cold_archive_changed",
    ),
    "another archive": (lambda s: write(s.archive, frame(b"{}\n")), "cold_archive_changed"),
    "no record of it": (lambda s: s.run("DELETE FROM cold_segments"), "events_unreadable"),
    "unreadable codec": (lambda s: s.run("UPDATE events SET codec = 255"), "events_unreadable"),
    "future codec": (lambda s: s.run("UPDATE events SET codec = 2"), "events_unreadable"),
    "blob without a head": (
        lambda s: s.run("UPDATE events SET data = substr(data, 5) WHERE codec = 1"),
        "events_unreadable",
    ),
    "blob cut": (
        lambda s: s.run("UPDATE events SET data = substr(data, 1, 40) WHERE codec = 1"),
        "value_damaged",
    ),
}


@pytest.mark.portable
@pytest.mark.parametrize(("damage", "code"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_refused_on_a_warm_index_and_only_salvage_passes_it(home, damage, code):
    segments = Segments(home, home.path / "sessions")
    next_tick(0.15)
    run(home, "mark")
    damage(segments)
    assert code in codes(sweep(home, "--trust-roots", code=3)["refusals"])
    assert all(image.path.exists() for image in segments.images)
    assert code in codes(ask(home, "sweep", "--salvage", "--trust-roots")["warnings"])


def test_a_database_that_is_gone_is_refused_even_when_roots_are_trusted(home):
    shutil.rmtree(Segments(home, home.path / "sessions").path.parent)
    assert codes(sweep(home, "--trust-roots", code=3)["refusals"]) == ["session_root_absent"]


def test_no_purge_is_offered_of_what_a_database_holds(home):
    frozen = home.session("Frozen")
    Segments(home, home.path / "sessions", frozen.id).run(
        "INSERT INTO sessions VALUES (2, 'new', '')"
    )
    assert ask(home, "mark")["sessions_in_databases"] == 2
    for command in (["usage"], ["why", frozen.id], ["why", "new"]):
        assert "dsh-gc purge" not in run(home, *command).stdout
    assert "sessions.sqlite" in run(home, "why", "new").stdout


@pytest.mark.parametrize("held", ["head", "subagent", "no log"])
def test_what_a_database_holds_is_not_purged_by_name_or_by_age(home, held):
    head, other = home.session("Frozen", days_ago=9), home.session("Only a log", days_ago=9)
    child = head.subagent("Child", days_ago=9)
    id = {"head": head.id, "subagent": child.id, "no log": "elsewhere"}[held]
    Segments(home, home.path / "sessions", id)
    named = "elsewhere" if held == "no log" else head.id
    assert ask(home, "purge", named, "--apply", code=2)["code"] == "cannot_be_purged"
    if held != "no log":
        done = ask(home, "purge", "--older-than", "1d", "--apply")
        assert (done["purged_sessions"], codes(done["skipped"])) == (
            [other.id],
            ["held_by_database"],
        )


@pytest.mark.parametrize(
    ("place", "code"), [("sessions-sqlite/p/a/session.db", 2), ("backup/session.db", 0)]
)
def test_the_old_backend_holds_a_conversation_too_unless_it_is_a_backup(home, place, code):
    session = home.session("Frozen")
    with closing(sqlite3.connect(write(home.path / place, b""))) as database, database:
        database.execute("CREATE TABLE sessions (id, version)")
        database.execute("INSERT INTO sessions VALUES (?, 0)", [session.id])
    answer = ask(home, "purge", session.id, code=code)
    assert code or codes(answer["kept"]) == ["copy_of_session"]


def test_a_backup_beside_the_database_shares_its_archives(home):
    segments = Segments(home, home.path / "sessions")
    shutil.copy(segments.path, f"{segments.path}.bak")
    assert swept(home) == set()


def test_a_plugins_statistics_do_not_hold_a_conversation(home):
    session = home.session("Counted")
    with closing(sqlite3.connect(home.path / "usage.db")) as database, database:
        database.execute("CREATE TABLE events (session_id, cost)")
        database.execute("CREATE TABLE sessions (id, tokens)")
        database.execute("INSERT INTO sessions VALUES (?, 9)", [session.id])
    assert codes(ask(home, "purge", session.id)["kept"]) == ["copy_of_session"]


def test_a_backend_that_has_never_been_used_is_only_a_doubt(home):
    home.session("In a log")
    patch(home, BACKEND.replace("disabled: true", "disabled: false") % "!!js dshHomePath('db')")
    assert codes(sweep(home, "--trust-roots")["warnings"]) == ["other_backend"]


def test_what_a_database_holds_is_neither_exported_nor_imported(home, other, tmp_path):
    session = home.session("Frozen")
    run(home, "export", session.id, "-o", archive := tmp_path / "a.zip")
    for one in (home, other):
        Segments(one, one.path / "sessions", session.id)
    skipped = ask(home, "export", "--all", "-o", tmp_path / "b.zip", code=5)["skipped"]
    assert codes(skipped) == ["only_a_frozen_copy"]
    (other.path / "cordis.patch.yml").unlink()  # it has gone back to logs
    skipped = ask(other, "import", archive, "--apply", code=5)["skipped"]
    assert codes(skipped) == ["other_version_is_here"]
