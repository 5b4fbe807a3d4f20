"""How a purge edits the storages of a stopped DSH, and how an undo merges into them."""

from tests.support import files, run, snapshot, stored


def test_no_storage_names_a_purged_session_and_undo_is_exact(home, registered):
    before = snapshot(home)
    run(home, "purge", registered.id, "--apply")
    for name, path in files(home).items():
        assert registered.id not in name
        assert registered.id.encode() not in path.read_bytes()
    assert stored(home, "workspace")["global"]["future"] == {"field": "未知 \ud83d"}
    assert list(stored(home, "schedule")["tables"]["tasks"]) == ["task 0", "task 2"]
    run(home, "undo")
    assert snapshot(home) == before


def test_undo_merges_into_the_registry_of_today(home, registered):
    run(home, "purge", registered.id, "--apply")
    new = home.session("Since then")
    home.register([new], archived=[new])  # the same project, under a new workspace id
    run(home, "undo")
    registry = stored(home, "workspace")
    assert set(registry["global"]["archivedSessionIds"]) == {registered.id, new.id}
    assert [set(w["sessionIds"]) for w in registry["tables"]["workspaces"].values()] == [
        {registered.id, new.id}
    ]


def test_a_storage_of_an_unknown_version_is_left_alone_with_a_warning(home, registered):
    path = home.storage("schedule", 3, {"tasks": {"t": {"sessionId": registered.id}}})
    content = path.read_bytes()
    assert "schedule.json has a version" in run(home, "purge", registered.id, "--apply").stderr
    assert path.read_bytes() == content
