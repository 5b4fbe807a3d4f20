"""What the trash deletes, and what it must not take for empty or for its own."""

import json
import os
import shutil

import pytest

from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import (
    OWN,
    as_ordinary_user,
    ask,
    files,
    linux_only,
    patch,
    posix_only,
    run,
    spawn,
    sweep,
    swept,
)


@pytest.fixture(autouse=True)
def session(home):
    return home.session("Stays")


def test_a_journal_that_cannot_be_read_keeps_its_trash(home, session, wait):
    home.image("orphan.png")
    sweep(home)
    (journal,) = home.path.glob("plugin-data/dsh-gc/journals/*")
    journal.write_bytes(journal.read_bytes().replace(b'"format": 3', b'"format": 4'))
    wait(days=8)
    assert "newer dsh-gc" in ask(home, "trash", "empty", "--apply")["warnings"][0]["detail"]
    assert swept(home) == set()
    assert len(files(home.path / "plugin-data/dsh-gc/trash")) == 1


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_session_in_a_trash_without_a_usable_journal_still_holds_its_files(
    home, request, is_elsewhere
):
    if is_elsewhere:
        sessions = home.path / "sessions"
        sessions.symlink_to(shutil.move(sessions, request.getfixturevalue("other_volume")))
    image = home.image("a.png")
    run(home, "purge", home.session("Purged", image).id, "--logs-only", "--apply")
    (journal,) = home.path.glob(f"{OWN}/journals/*")
    whole = journal.read_bytes()
    journal.write_bytes(whole.replace(b'"format": 3', b'"format": 4'))
    assert swept(home, "--keep", "0") == set()


def test_emptying_leaves_a_file_that_no_journal_lists(home):
    home.image("orphan.png")
    stranger = write(home.path / OWN / "trash" / sweep(home)["run"] / "mine.txt", b"mine")
    run(home, "trash", "empty", "--apply")
    assert list(files(home.path / OWN / "trash").values()) == [stranger]


@posix_only
def test_emptying_follows_no_link_out_of_a_sessions_folder(home, tmp_path):
    purged, outside = home.session("Purged"), write(tmp_path / "notes/mine.txt", b"mine")
    (purged.folder / "notes").symlink_to(outside.parent)
    run(home, "purge", purged.id, "--apply", "--keep", "0")
    assert (outside.exists(), files(home.path / OWN / "trash")) == (True, {})


def test_a_run_on_an_unplugged_drive_does_not_expire(home, other_volume):
    image = home.image("a.png")
    home.store.symlink_to(shutil.move(home.store, other_volume / "v1"))
    sweep(home, "--trust-roots")
    home.store.unlink()
    (other_volume / "v1").rename(other_volume / "unplugged")
    assert ask(home, "trash", "empty", "--apply", code=5)["expired_runs"] == []
    home.store.symlink_to((other_volume / "unplugged").rename(other_volume / "v1"))
    run(home, "undo")
    assert image.path.exists()


@posix_only
def test_a_trash_that_cannot_be_listed_stops_a_sweep_but_not_the_undo_of_another_run(home):
    home.image("first.png")
    unreadable = home.path / OWN / "trash" / sweep(home)["run"]
    second = home.image("second.png")
    sweep(home)
    unreadable.chmod(0)
    commands = (["sweep", "--apply"], ["undo", unreadable.name], ["undo"])
    results = [spawn(*one, "--home", home.path, prefix=as_ordinary_user()) for one in commands]
    unreadable.chmod(0o700)
    assert ([result.returncode for result in results], second.path.exists()) == ([1, 1, 0], True)


def test_undo_tells_other_bytes_of_the_same_size_and_time_from_its_own(home):
    image = home.image("a.png")
    before = image.path.stat()
    sweep(home)
    os.utime(write(image.path, image.content[::-1]), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [one["code"] for one in ask(home, "undo", code=5)["failures"]] == ["place_taken"]
    assert [path.read_bytes() for path in files(home.path / OWN / "trash").values()] == [
        image.content
    ]


@posix_only
def test_a_session_in_another_homes_trash_does_not_vouch_for_this_homes_logs(home, tmp_path):
    image = home.image("needed.png")
    home.session("Of another home").move(tmp_path / "volume/.dsh-gc-trash/20260101-000000-0000/0")
    shutil.rmtree(home.path / "sessions")
    (tmp_path / "volume/unmounted").mkdir()
    (home.path / "sessions").symlink_to(tmp_path / "volume/unmounted")
    assert [one["code"] for one in sweep(home, code=3)["refusals"]] == ["no_logs"]
    assert image.path.exists()


@linux_only
def test_no_trash_is_looked_for_beside_a_linked_file(home, tmp_path):
    home.session("Stays")
    (home.path / ".env").symlink_to(write(tmp_path / "secret/env", b""))
    (tmp_path / "secret").chmod(0)
    result = spawn("mark", "--home", home.path, prefix=as_ordinary_user())
    (tmp_path / "secret").chmod(0o700)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("place", ["user/.dsh", pytest.param("linked", marks=posix_only)])
def test_a_bin_that_serves_every_home_does_not_vouch_for_this_homes_logs(other, tmp_path, place):
    home = HomeBuilder(tmp_path / place)
    if place == "linked":
        (tmp_path / "user/.dsh").symlink_to(home.path)
    image = home.image("needed.png")
    other.session("Of another home").move(home.path / "sessions-manager-trash/x")
    assert [one["code"] for one in sweep(home, code=3)["refusals"]] == ["no_logs"]
    assert image.path.exists()


@linux_only
def test_a_run_on_an_unplugged_drive_is_not_offered_up(home, other_volume):
    session = home.session("Purged")
    home.session("Stays")
    (drive := other_volume / "drive").mkdir()
    (home.path / "sessions").symlink_to(shutil.move(home.path / "sessions", drive))
    run(home, "purge", session.id, "--apply")
    home.session("Twin", id=session.id, cwd="/elsewhere")
    run(home, "undo", code=5)
    drive.rename(other_volume / "unplugged")
    listing = run(home, "trash", "list").stdout
    assert ("Its undo did not finish" in listing, "give that up" in listing) == (True, False)


def test_a_known_bin_that_is_this_homes_session_root_has_its_logs(home, tmp_path):
    root = tmp_path / "user/.dsh-tui/sessions"
    session = home.session("Mine", home.image("needed.png"))
    session.move(root / session.folder.relative_to(home.path / "sessions"))
    patch(home, json.dumps([{"id": "session-persistence-jsonl", "config": {"root": str(root)}}]))
    assert swept(home) == set()


@posix_only
@pytest.mark.parametrize("link", ["sessions-manager-trash", "tui"])
def test_nor_does_such_a_bin_behind_a_link(other, tmp_path, link):
    home = HomeBuilder(tmp_path / "user/.dsh")
    home.image("needed.png")
    bin = tmp_path / ("user/.dsh-tui/sessions" if link == "tui" else "drive/bin")
    other.session("Of another home").move(bin / "x")
    (home.path / link).symlink_to(bin)
    assert [one["code"] for one in sweep(home, code=3)["refusals"]] == ["no_logs"]
