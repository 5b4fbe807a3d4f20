"""`import`, where the home has some of the archive already."""

import shutil

import pytest

from dsh_gc.sample.builder import write
from tests.archives import PLAIN, log_of, there
from tests.support import (
    ask,
    codes,
    decoded,
    offered,
    paste,
    patch,
    posix_only,
    remove,
    run,
    state,
    stored,
)


@pytest.mark.parametrize("flags", [[], ["--ignore", "--elsewhere--"]])
def test_an_id_that_is_there_is_never_doubled_or_overwritten(other, made, archive, flags):
    for one in (made.head, made.child):
        other.session("Twin", id=one.id.upper(), cwd="/elsewhere")
    before = state(other)
    assert codes(ask(other, "import", archive, "--apply", *flags, code=5)["skipped"]) == [
        "other_version_is_here"
    ]
    assert state(other) == before


def test_a_corrupt_image_in_its_place_stays_and_is_told(home, other, made, archive):
    corrupt = write(there(other, home, made.own.path), b"other bytes")
    assert "other_bytes_there" in codes(ask(other, "import", archive)["warnings"])
    for _ in range(2):  # the archive has the only good copy, so it is never called imported
        result = ask(other, "import", archive, "--apply", code=5)
        assert codes(result["failures"]) == ["other_bytes_there"]
    assert corrupt.read_bytes() == b"other bytes"
    remove(corrupt)
    run(other, "import", archive, "--apply")
    assert corrupt.read_bytes() == made.own.content


def test_a_corrupt_object_stays_and_its_link_is_sound(home, other, made, archive):
    corrupt = write(there(other, home, made.file.object), b"other bytes")
    run(other, "import", archive, "--apply")
    assert corrupt.read_bytes() == b"other bytes"
    assert there(other, home, made.file.path).read_bytes() == made.file.content


def test_a_conversation_that_is_here_gets_the_files_that_it_has_lost(home, made, archive):
    made.head.say("It has gone on")
    remove(made.own.path)
    paste(offered(run(home, "import", archive).stdout, "--apply"))
    assert made.own.path.read_bytes() == made.own.content


@pytest.mark.parametrize("name", ["notes.md", "session.v3.jsonl.zstd"])
def test_a_file_of_a_sessions_folder_comes_back_but_replaces_nothing(home, archive, name):
    session = home.session("Head")
    write(session.folder / "notes.md", b"notes")
    home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    run(home, "export", session.id, "-o", archive)
    session.say("It has gone on")
    before = state(home)
    write(session.folder / name, b"")
    assert codes(ask(home, "import", archive, "--apply", code=5)["failures"]) == [
        "other_bytes_there"
    ]
    (session.folder / name).unlink()
    assert "1 file that" in run(home, "import", archive, "--apply").stdout
    run(home, "undo")
    assert {n: v[0] for n, v in state(home).items()} == {n: v[0] for n, v in before.items()}


def test_a_file_that_has_grown_has_all_that_the_archive_has(home, archive, temp):
    session = home.session("Shell")
    output = session.shell_output(temp / "dsh-subprocess-abc123")
    notes = write(session.folder / "notes.md", b"notes")
    run(home, "export", session.id, "-o", archive)
    for path in (output, notes):
        write(path, path.read_bytes() + b"more")
    assert codes(ask(home, "import", archive, "--apply")["skipped"]) == ["already_imported"]


def test_a_task_comes_only_when_it_is_asked_for_even_afterwards(other, made, archive):
    assert "  task\n" in run(other, "import", archive).stdout
    left_out = ask(other, "import", archive, "--apply")["tasks_left_out"]
    assert [one["session"] for one in left_out] == [made.head.id]
    assert not (other.path / "storages/schedule.json").exists()
    assert ask(other, "import", archive, "--with-tasks", "--apply")["scheduled_tasks"] == 1
    assert list(stored(other, "schedule")["tables"]["tasks"]) == ["task"]
    assert ask(other, "import", archive)["tasks_left_out"] == []


def test_an_overlong_event_is_compared_like_any_other(home, other, archive):
    session = home.session("Long")
    patch(other, PLAIN)
    run(home, "export", session.id, "-o", archive)
    run(other, "import", archive, "--apply")
    session.say("x" * (33 << 20))
    run(home, "export", session.id, "-o", later := archive.with_name("later.zip"))
    run(other, "import", later, "--apply", code=5)
    run(other, "purge", session.id, "--keep", "0", "--apply")
    run(other, "import", later, "--apply")
    assert log_of(other, session.id).read_bytes() == decoded(session.log)
    assert codes(ask(other, "import", later)["skipped"]) == ["already_imported"]


@pytest.mark.parametrize("way", ["free", "a file", pytest.param("a link", marks=posix_only)])
@pytest.mark.parametrize("has_log", [True, False])
def test_a_lost_file_comes_back_only_inside_its_sessions_folder(
    home, archive, tmp_path, way, has_log
):
    session = home.session("Head")
    notes = write(session.folder / "plugin" / "deep" / "notes.md", b"notes")
    run(home, "export", session.id, "-o", archive)
    shutil.rmtree(plugin := session.folder / "plugin")
    (outside := tmp_path / "outside").mkdir()
    if way == "a link":
        plugin.symlink_to(outside)
    elif way == "a file":
        write(plugin, b"")
    if not has_log:
        session.log.unlink()
    result = ask(home, "import", archive, "--apply", code=0 if way == "free" else 5)
    assert [one["path"] for one in result["failures"]] == [str(plugin)] * (way != "free")
    assert (notes.exists(), session.log.exists()) == (way == "free", True)
    assert list(outside.iterdir()) == []


def test_a_damaged_older_log_comes_back_with_a_warning(home, archive):
    session = home.session("Head")
    older = home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    write(older.log, older.log.read_bytes() + b"junk")
    run(home, "export", session.id, "-o", archive, "--salvage")
    older.log.unlink()
    assert "has_damaged_log" in codes(ask(home, "import", archive)["warnings"])
