"""What the earlier releases really wrote, finished or killed, and what they make of format 3."""

import json

import pytest

from dsh_gc.sample.builder import HomeBuilder
from tests.archives import conversation
from tests.execute.test_replace import build
from tests.releases import FIRST, SECOND
from tests.support import OWN, ask, files, listed, offloads, remove, run, state, stored

pytestmark = pytest.mark.portable


def formats(home):
    paths = home.path.glob(f"{OWN}/journals/*.json")
    return [(json.loads(path.read_bytes())["format"], path.name.split(".")[1]) for path in paths]


@pytest.fixture
def two(home):
    """Archived, with a shared image, and each with a subagent, a file and a task."""
    shared = home.image("shared.png")
    home.session("Stays")
    sessions = [home.session(title, shared, home.file(f"{title}.txt")) for title in ("一", "二")]
    for session in sessions:
        session.subagent("Child").spill()
    home.register(sessions, archived=sessions)
    home.storage("schedule", 1, {"tasks": {}})
    home.storage("message_feedback", 0, {"sessions": {one.id: {"items": []} for one in sessions}})
    home.storage("session_projcache", 3, {"sessions": {one.id: {"n": 1} for one in sessions}})
    return sessions


@pytest.mark.parametrize("moves", [0, 1, 11])
@pytest.mark.parametrize(("commit", "version"), [(FIRST, 1), (SECOND, 2)])
def test_a_purge_is_undone(home, two, release, commit, version, moves):
    before = state(home)
    release(commit)(home, "purge", "--archived", "--apply", killed_after=moves)
    assert formats(home) == [(version, "open" if moves else "kept")]
    assert state(home) != before
    run(home, "undo")
    assert (state(home), formats(home), files(home.path / OWN / "trash")) == (before, [], {})


@pytest.mark.parametrize("commit", [FIRST, SECOND])
def test_one_of_a_purge_is_deleted_and_the_other_comes_back(home, two, release, commit):
    release(commit)(home, "purge", "--archived", "--apply")
    assert ask(home, "mark")["last_run"]["command"] == "purge"
    run(home, "trash", "empty", "--session", two[0].id, "--apply")
    assert formats(home) == [(3, "kept")]
    assert not any(b"\\u4e00.txt" in one.read_bytes() for one in files(home.path / OWN).values())
    run(home, "undo", "--session", two[1].id)
    assert (listed(home, "--archived"), formats(home)) == (["二"], [])
    assert list(stored(home, "message_feedback")["tables"]["sessions"]) == [two[1].id]
    run(home, "check", "--read-data")


@pytest.mark.parametrize("moves", [0, 1, 3])
def test_an_undo_of_one_conversation_is_finished_and_the_other_follows(home, two, release, moves):
    before = state(home)
    release(SECOND)(home, "purge", "--archived", "--apply")
    release(SECOND)(home, "undo", "--session", two[0].id, killed_after=moves)
    run(home, "sweep", "--apply")
    assert listed(home, "--archived") == ["一"]
    run(home, "undo", "--session", two[1].id)
    assert (state(home).keys(), sorted(listed(home, "--archived"))) == (before.keys(), ["一", "二"])
    run(home, "check", "--read-data")


@pytest.mark.parametrize("moves", [0, 2, 6])
def test_its_archive_is_imported_and_its_import_undone(home, other, release, tmp_path, moves):
    made = conversation(home)
    other.register([other.session("Resident")])
    other.storage("schedule", 1, {"tasks": {}})
    before = state(other)
    release(SECOND)(home, "export", made.head.id, "-o", archive := tmp_path / "old.zip")
    release(SECOND)(other, "import", archive, "--apply", killed_after=moves)
    run(other, "undo")
    run(other, "sweep", "--apply", "--grace", "0")
    assert state(other) == before
    run(other, "import", archive, "--apply")
    assert listed(other, "--archived") == ["Moves"]


def test_a_revival_is_undone(home, release):
    session = home.session("Broken", lost := home.image("lost.png"))
    remove(lost.path)
    before = state(home)
    release(SECOND)(home, "check", "--drop-lost", "--apply")
    assert offloads(session)
    run(home, "undo")
    assert state(home) == before


def test_the_last_release_imports_what_this_one_exports(home, other, release, tmp_path):
    other.session("Resident")
    run(home, "export", conversation(home).head.id, "-o", archive := tmp_path / "new.zip")
    release(SECOND)(other, "import", archive, "--apply")
    assert listed(other, "--archived") == ["Moves"]


@pytest.mark.parametrize("job", ["replace", "purge"])
def test_the_last_release_removes_nothing_that_a_run_of_this_one_needs(tmp_path, release, job):
    """It cannot read the journal, so it reads each folder in that run's trash that has a log."""
    scene = build(tmp_path)
    orphan = HomeBuilder(scene.home, seed=2).image("orphan.png")
    if job == "replace":
        scene.swap()
    else:
        run(scene.home, "purge", scene.session.id, "--logs-only", "--apply")
    release(SECOND)(scene.home, "sweep", "--apply", "--grace", "0", "--keep", "0")
    release(SECOND)(scene.home, "trash", "empty", "--apply")
    assert not orphan.path.exists()
    (name,) = (one["run"] for one in ask(scene.home, "trash", "list")["runs"])
    run(scene.home, "undo", name)
    assert state(scene.home) == scene.before
