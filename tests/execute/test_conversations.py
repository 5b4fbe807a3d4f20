"""A conversation goes to the trash whole, and comes back whole."""

import shutil
from contextlib import ExitStack

import pytest

import dsh_gc
from tests.faults import deny_renaming_to
from tests.runs import undo_one
from tests.support import At, ask, files, holding, posix_only, run, snapshot, stored

pytestmark = pytest.mark.portable


@pytest.mark.parametrize("cwd", ["/work/shop", "/work/other"])
def test_undo_skips_a_session_whose_id_exists_again(home, registered, cwd):
    run(home, "purge", registered.id, "--apply")
    twin = home.session("Imported again", id=registered.id, cwd=cwd)
    assert "exists again" in run(home, "undo", code=5).stdout
    assert list(home.path.glob(f"sessions/*/{twin.id}")) == [twin.folder]
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == []
    twin.delete()
    run(home, "undo")
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [registered.id]


def test_a_conversation_goes_whole_or_not_at_all(home):
    image = home.image("shared by both.png")
    stuck, free = home.session("Stuck", image, days_ago=9), home.session("Free", image, days_ago=9)
    child = stuck.subagent("Child", days_ago=9)
    home.register([stuck, free], archived=[stuck, free])
    watcher = At("journalled", lambda: child.say("Still writing"))
    receipt = dsh_gc.apply(home.path, purge=dsh_gc.Purge(archived=True), watcher=watcher)
    assert [one.exists() for one in (stuck.log, child.log, image.path, free.log)] == [
        True,
        True,
        True,
        False,
    ]
    assert (receipt.purged_sessions, receipt.restored_files) == ([free.id], 0)
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [stuck.id]


def test_a_lease_taken_at_the_last_moment_stops_the_whole_purge(home):
    parent = home.session("Parent", home.image("a.png"))
    child = parent.subagent("Child")
    before = snapshot(home, skip=["session.lock"])
    with ExitStack() as stack, pytest.raises(dsh_gc.BusyError, match=child.id):
        watcher = At("journalled", lambda: stack.enter_context(holding(child)))
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(ids=[parent.id]), watcher=watcher)
    assert snapshot(home, skip=["session.lock"]) == before


@posix_only
def test_the_trash_of_sessions_on_another_volume_is_outside_their_root(home, other_volume):
    (other_volume / "sessions").mkdir()
    (home.path / "sessions").rmdir()
    (home.path / "sessions").symlink_to(other_volume / "sessions")
    session = home.session("Purged", home.image("a.png"))
    run(home, "purge", session.id, "--apply")
    assert [name.split("/")[0] for name in files(other_volume)] == [".dsh-gc-trash"]
    run(home, "undo")
    assert session.log.exists()


def test_a_trash_on_an_unplugged_drive_is_not_taken_for_an_empty_one(home, other_volume):
    image = home.image("a.png")
    session = home.session("Purged", image)
    home.store.symlink_to(shutil.move(home.store, other_volume / "v1"))
    run(home, "purge", session.id, "--apply", "--trust-roots")
    (other_volume / "v1").rename(other_volume / "unplugged")
    assert "Reconnect" in run(home, "undo", code=5).stdout
    assert not session.log.exists()
    (other_volume / "unplugged").rename(other_volume / "v1")
    run(home, "undo")
    assert (session.log.exists(), image.path.exists()) == (True, True)


@pytest.fixture
def three(home):
    """Three purged conversations, each with the files that it needs. All share an image."""
    shared = home.image("shared.png")
    needs = {}
    for title in "ABC":
        file = home.file(f"{title}.txt")
        session = home.session(title, shared, file)
        record = home.path / f"storages/session_projcache/sessions/{session.id}.json"
        needs[session] = {session.log, session.subagent("Child").log, record, session.spill()}
        needs[session] |= {shared.path, file.path, file.object}
    home.register([*needs, home.session("Stays")], archived=needs)
    before = snapshot(home)
    run(home, "purge", "--archived", "--apply")
    return needs, before


def test_one_conversation_comes_back_alone_with_all_that_it_needs(home, three):
    needs, before = three
    a, b, c = needs
    assert undo_one(home.path, b.id).is_complete
    assert {path for paths in needs.values() for path in paths if path.exists()} == needs[b]
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [b.id]
    assert [(one["state"], one["sessions"]) for one in ask(home, "trash", "list")["runs"]] == [
        ("kept", 4)
    ]
    undo_one(home.path, a.id)
    undo_one(home.path, c.id)
    assert ask(home, "trash", "list")["runs"] == []
    assert snapshot(home).keys() == before.keys()
    assert sorted(stored(home, "workspace")["global"]["archivedSessionIds"]) == sorted(
        one.id for one in needs
    )


def test_the_rest_of_the_run_can_expire_without_the_one_that_came_back(home, three):
    needs, _ = three
    a, *_ = needs
    undo_one(home.path, a.id)
    run(home, "trash", "empty", "--apply")
    assert {path for paths in needs.values() for path in paths if path.exists()} == needs[a]


def test_undoing_the_rest_does_not_archive_again_the_one_that_came_back(home, three):
    a, b, c = three[0]
    undo_one(home.path, a.id)
    home.register([a])
    run(home, "undo")
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [b.id, c.id]


def test_a_failed_undo_of_one_conversation_brings_back_no_other(home, three, monkeypatch):
    needs, _ = three
    a, *_ = needs
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, a.id)
        assert not undo_one(home.path, a.id).is_complete
    run(home, "sweep", "--apply")
    assert {path for paths in needs.values() for path in paths if path.exists()} == needs[a]
    run(home, "undo")
    assert all(session.log.exists() for session in needs)


def test_no_session_is_back_before_its_attachments_and_no_purge_starts_meanwhile(home, monkeypatch):
    image = home.image("a.png")
    session, other = home.session("Purged", image), home.session("Other")
    run(home, "purge", session.id, "--apply")
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, image.digest)
        failures = ask(home, "undo", code=5)["failures"]
        assert [one["code"] for one in failures] == ["system_error", "waits_for_attachments"]
        assert ask(home, "purge", other.id, "--apply", code=1)["code"] == "recovery_failed"
    assert (session.log.exists(), other.log.exists()) == (False, True)


@pytest.mark.parametrize("then", ["undo", "another"])
def test_an_unfinished_undo_of_one_conversation_does_not_override_the_next(
    home, three, monkeypatch, then
):
    a, b, c = three[0]
    with monkeypatch.context() as patch:
        deny_renaming_to(patch, a.id)
        undo_one(home.path, a.id)
    receipt = dsh_gc.undo(home.path) if then == "undo" else undo_one(home.path, b.id)
    assert receipt.is_complete
    assert [one.log.exists() for one in (a, b, c)] == [True, True, then == "undo"]


def test_a_conversation_that_is_back_already_gets_a_warning_and_harms_no_other(home, three):
    a, b, _ = three[0]
    undo_one(home.path, a.id)
    assert [one.code for one in undo_one(home.path, a.id).warnings] == ["not_in_trash"]
    assert not b.log.exists()
    run(home, "undo")
    assert b.log.exists()
