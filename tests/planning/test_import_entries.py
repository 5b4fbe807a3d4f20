"""Where an import puts pins, tasks and workspaces, and which sessions it takes for new."""

import pytest

from dsh_gc.sample.builder import write
from tests.archives import as_dsh_exports, zipped
from tests.support import ask, codes, patch, run, stored

TASK = {"record": {}, "status": "active"}


def members_of_workspaces(home):
    return {
        w["path"]: w["sessionIds"]
        for w in stored(home, "workspace")["tables"]["workspaces"].values()
    }


def test_one_that_was_in_no_workspace_leads_that_of_its_project(home, other, tmp_path):
    other.register([resident := other.session("Resident")])
    head = home.session("Head")
    child = home.session("Whose parent is gone").subagent("Lone subagent")
    for number, session in enumerate((head, child)):
        run(other, "import", zipped(tmp_path / f"{number}.zip", as_dsh_exports(session)), "--apply")
    assert members_of_workspaces(other) == {"/work/shop": [head.id, resident.id]}


def test_one_whose_workspace_is_not_here_joins_its_projects_and_keeps_its_pin(home, other, archive):
    other.register([resident := other.session("Resident")])
    session = home.session("Filed elsewhere")
    state = {"archivedSessionIds": [], "pinnedSessionIds": ["first", session.id]}
    home.storage(
        "workspace", 2, {"workspaces": {"w": {"path": "/else", "sessionIds": [session.id]}}}, state
    )
    run(home, "export", session.id, "-o", archive), run(other, "import", archive, "--apply")
    assert members_of_workspaces(other) == {"/work/shop": [session.id, resident.id]}
    assert stored(other, "workspace")["global"]["pinnedSessionIds"] == [session.id]


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "old.zip"


@pytest.mark.parametrize("unit", ["schedule", "workspace"])
@pytest.mark.parametrize("backend", ["sqlite", "unknown"])
def test_an_entry_that_has_no_json_storage_is_told_of(home, other, archive, unit, backend):
    session = home.session("Pinned, with a task")
    home.register([session], pinned=[session])
    home.storage("schedule", 1, {"tasks": {"task": TASK | {"sessionId": session.id}}})
    other.register([other.session("Resident")])
    database = write(other.path / "data.db", b"")
    patch(
        other,
        f"- {{id: storage-domain, config: {{routes: {{{unit}: {backend}}}}}}}\n"
        "- {id: storage-sqlite, config: {path: !!js \"dshHomePath('data.db')\"}}\n",
    )
    run(home, "export", session.id, "-o", archive)
    warnings = ask(other, "import", archive, "--with-tasks", "--apply")["warnings"]
    told = [one["path"] for one in warnings if one["code"] == "entries_not_added"]
    assert told == [str(database if backend == "sqlite" else other.path)]
    is_pinned = stored(other, "workspace")["global"]["pinnedSessionIds"] == [session.id]
    has_task = (other.path / "storages/schedule.json").exists()
    assert (is_pinned, has_task) == (unit == "schedule", unit == "workspace")


def test_of_two_ids_that_differ_in_case_only_one_is_added(home, other, archive):
    other.session("Resident")
    home.session("Lower", id="job", cwd="/a"), home.session("Upper", id="JOB", cwd="/b")
    run(home, "export", "job", "JOB", "-o", archive)
    assert len(ask(other, "import", archive)["conversations"]) == 1


def test_only_the_subagents_that_are_new_are_listed(home, other, archive):
    head = home.session("Head")
    run(home, "export", head.id, "-o", archive), run(other, "import", archive, "--apply")
    child, newer = head.subagent("Child"), archive.with_name("newer.zip")
    write(other.path / head.log.relative_to(home.path), head.log.read_bytes())
    run(home, "export", head.id, "-o", newer)
    answer = ask(other, "import", newer)
    assert [one["subagents"] for one in answer["conversations"]] == [[child.id]]


def test_a_damaged_log_is_named_by_its_title_and_only_when_it_is_written(home, other, archive):
    session = home.session("Damaged")
    write(session.log, session.log.read_bytes() + b"junk at the end")
    run(home, "export", session.id, "-o", archive, "--salvage")
    said = ask(other, "import", archive, "--apply", "--salvage")["warnings"]
    assert ["Damaged" in one["detail"] for one in said if one["code"] == "has_damaged_log"] == [
        True
    ]
    assert "has_damaged_log" not in codes(ask(other, "import", archive, "--salvage")["warnings"])
