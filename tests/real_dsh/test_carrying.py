"""The real DSH, and its page in Chromium, judge conversations that were carried or recovered."""

import json
import shlex
import shutil

import pytest
from playwright.sync_api import expect

from dsh_gc.sample.builder import HomeBuilder, frame, line, write
from tests.archives import header_of, log_of, named_files, workspaces
from tests.cli.test_docs import SECTIONS
from tests.real_dsh.runtime import check
from tests.real_dsh.tabs import Tab
from tests.real_dsh.web import completes_a_turn, eventually, serve
from tests.support import ask, decoded, run

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]
WINDOWS = "D:\\work\\shop"


def follow(recipe, homes, **values):
    """Runs its commands as written, each in its home."""
    commands = SECTIONS[f"docs/recipes.md: {recipe}"]
    for command, home in zip(commands, homes, strict=True):
        for name, value in values.items():
            command = command.replace(
                name, str(value) if f"'{name}" in command else shlex.quote(str(value))
            )
        run(home, *shlex.split(command))


@pytest.fixture
def laptop(equipped, tmp_path):
    """DSH has started there once, with a workspace of its own, and has the plugin."""
    home, notes = HomeBuilder(tmp_path / "laptop/home"), tmp_path / "laptop/notes"
    shutil.copytree(equipped / "profiles", home.path / "profiles", symlinks=True)
    notes.mkdir()
    times = dict.fromkeys(("createdAt", "updatedAt"), "2026-01-01T00:00:00.000Z")
    table = {"w": {"path": str(notes), "title": "notes", "sessionIds": [], **times}}
    home.storage(
        "workspace", 2, {"workspaces": table}, {"initialized": True, "workspaceIds": ["w"]}
    )
    run(home, "plugin", "install")
    return home.path


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path / "代码" / "shop").mkdir(parents=True)
    return folder


def set_project(home, project):
    """As if DSH had written the home there."""
    key = (
        "--"
        + "-".join(filter(None, project.replace(":", "/").replace("\\", "/").split("/")))
        + "--"
    )
    for log in list(home.glob("sessions/*/*/session.v4.jsonl.zstd")):
        header, rest = header_of(log) | {"cwd": project}, decoded(log).partition(b"\n")[2]
        write(log, frame(line(header)) + frame(rest))
        (home / "sessions" / key).mkdir(exist_ok=True)
        log.parent.rename(home / "sessions" / key / log.parent.name)


def reads_its_spill(dsh, home, id):
    """The model reads the path that the log gives it, and hears what is there."""
    (path,) = named_files(log_of(home, id))
    assert path.is_relative_to(home)
    dsh.model.scripts["Read it."] = [("read", {"file_path": str(path), "limit": 5})]
    before = len(dsh.steer("endings", id=id))
    dsh.steer("say", id=id, text="Read it.")
    assert eventually(lambda: dsh.steer("endings", id=id)[before:]) == ["completed"]
    after = lambda: decoded(log_of(home, id)).rpartition(b"Read it.")[2]  # noqa: E731
    eventually(lambda: b'"turn/end"' in after())
    return json.dumps(path.read_text().splitlines()[3])[1:-1].encode() in after()


def rows_under(tab, project):
    group = tab.page.get_by_role("treeitem").filter(has_text=project).first
    if group.get_attribute("aria-expanded") == "false":
        group.click()
    return group


def test_a_home_from_windows_goes_to_a_laptop_and_a_conversation_comes_back(
    browser, live, laptop, shop, tmp_path
):
    id, windows = live.id("tools"), shutil.copytree(live.path, tmp_path / "windows", symlinks=True)
    set_project(windows, WINDOWS)
    values = {"DRIVE/all.zip": tmp_path / "all.zip", "OLD=NEW": f"D:\\work={shop.parent}"}
    follow("Take my conversations to a new laptop", [windows, laptop, laptop], **values)
    shutil.rmtree(windows)
    verdict = check(laptop)
    assert (verdict["errors"], verdict["sessions"].keys()) == (
        [],
        check(live.path)["sessions"].keys(),
    )
    with serve(laptop, tmp_path / "scratch") as dsh:
        tab = Tab(browser, dsh).show_all()
        expect(tab.row("shop")).to_have_count(1)
        for title in ("tools", "long", "user-fork"):
            expect(tab.row(title)).to_have_count(1)
        expect(tab.page.get_by_text("Ungrouped")).to_have_count(0)
        assert reads_its_spill(dsh, laptop, id)

    with serve(live.path, tmp_path / "scratch") as dsh:  # looking at it is not going on
        Tab(browser, dsh).show_all().open("tools")
    run(laptop, "export", id, "-o", tmp_path / "back.zip")
    assert ask(live, "import", tmp_path / "back.zip", "--apply")["conversations"][0]["continued"]
    assert header_of(log_of(live.path, id))["cwd"] == str(live.workspace)
    with serve(live.path, tmp_path / "scratch") as dsh:
        tab = Tab(browser, dsh).show_all()
        tab.open("tools")
        expect(tab.page.get_by_text("Read it.", exact=True).first).to_be_visible()
        assert completes_a_turn(dsh, id)


def test_a_renamed_project_goes_on_and_an_undo_keeps_its_turn(live, shop, tmp_path):
    id, original = live.id("images"), log_of(live.path, live.id("images")).read_bytes()
    follow("I renamed or moved a project", [live] * 3, OLD=live.workspace, NEW=shop)
    with serve(live.path, tmp_path / "scratch") as dsh:
        assert completes_a_turn(dsh, id)
    assert (
        json.dumps(str(shop), ensure_ascii=False)[1:-1].encode()
        in decoded(log_of(live.path, id)).partition(b"\n")[2]
    )
    turns = decoded(log_of(live.path, id)).count(b'"turn/end"')
    run(live, "undo")
    log = log_of(live.path, id)
    assert (log.read_bytes().startswith(original), decoded(log).count(b'"turn/end"')) == (
        True,
        turns,
    )
    assert check(live.path)["errors"] == []
    with serve(live.path, tmp_path / "scratch") as dsh:
        assert completes_a_turn(dsh, id)


def test_a_home_on_another_drive_reads_its_own_spill(live, tmp_path):
    values = {"BACKUP": live.path, "PROJECT": live.workspace}
    copy = shutil.copytree(live.path, tmp_path / "drive/home", symlinks=True)
    follow("Move the whole home to another drive", [copy] * 2, **values)
    shutil.rmtree(live.path)
    with serve(copy, tmp_path / "scratch") as dsh:
        assert reads_its_spill(dsh, copy, live.id("tools"))


def test_the_window_imports_into_a_folder_that_it_asks_for(browser, live, laptop, shop, tmp_path):
    set_project(live.path, WINDOWS)
    task = {"id": "t", "kind": "after", "title": "Deploy", "prompt": "Deploy.", "afterSeconds": 25}
    task = {
        "sessionId": live.id("tools"),
        "record": task | {"scheduledAt": "2026-01-01T00:00:00.000Z"},
    }
    unit = {
        "unit": {"name": "schedule", "version": 1},
        "global": None,
        "tables": {"tasks": {"t": task}},
    }
    write(live.path / "storages/schedule.json", line(unit))
    run(live, "export", *map(live.id, ["tools", "long", "images"]), "-o", tmp_path / "a.zip")
    with serve(laptop, tmp_path / "scratch") as dsh:
        tab = Tab(browser, dsh)
        tab.open_storage("Space")
        tab.storage.locator("input[type=file]").first.set_input_files(tmp_path / "a.zip")
        expect(tab.dialog).to_contain_text(f"It needs a folder in place of {WINDOWS}.")
        expect(tab.dialog.get_by_role("button", name="Import")).to_be_disabled()
        tab.dialog.get_by_role("textbox").fill(f'"{shop}"')
        tab.dialog.get_by_label("long", exact=True).uncheck()
        expect(tab.dialog).to_contain_text("Brings 2 sessions")
        tab.press("Import")
        expect(tab.dialog).to_contain_text("Imported 2 sessions.")
        expect(tab.dialog.get_by_role("listitem").filter(has_text="tools")).to_contain_text(
            f"In {shop}"
        )
        expect(tab.dialog).to_contain_text("left out: Deploy")
        tab.press("Close"), tab.page.keyboard.press("Escape")
        rows_under(tab, "shop")
        expect(tab.row("images")).to_have_count(1)
        assert set(workspaces(laptop)[str(shop)]) == {live.id("tools"), live.id("images")}
        assert reads_its_spill(dsh, laptop, live.id("tools"))


def test_the_window_moves_an_open_conversation_and_recovers_a_log(
    browser, start, live, shop, tmp_path
):
    gone, id = tmp_path / "gone", live.id("images")
    gone.mkdir()
    run(live, "move", id, "--to", gone, "--apply")
    log = log_of(live.path, live.id("long"))
    damaged = bytearray(log.read_bytes())
    damaged[(at := len(damaged) // 2) : at + 64] = bytes(64)
    write(log, bytes(damaged))
    with start() as dsh:
        tab = Tab(browser, dsh)
        rows_under(tab, "gone")
        tab.open("images")
        gone.rmdir()
        repair = tab.open_storage("Repair")
        expect(repair).to_contain_text("This folder is gone, so 1 session")
        tab.press("Move…", repair)
        tab.dialog.get_by_role("textbox").fill(str(shop))
        expect(tab.dialog).to_contain_text("Moves 1 session")
        tab.confirm("Move", f"Moved to {shop}.")
        assert workspaces(live)[str(shop)] == [id]
        rows_under(tab, "shop")
        tab.open("images")
        tab.say("Go on.")
        assert eventually(lambda: dsh.steer("endings", id=id)) == ["completed"]
        tab.undo()
        assert header_of(log_of(live.path, id))["cwd"] == str(gone)
        assert id not in workspaces(live).get(str(shop), ())  # the tab may start a session there
        gone.mkdir(exist_ok=True)
        assert completes_a_turn(dsh, id)

        tab.press("Recover…", tab.open_storage("Repair"))
        expect(tab.dialog).to_contain_text("A new session gets its first")
        tab.confirm("Recover", "Recovered its beginning")
        expect(tab.turn_to("Changes")).to_contain_text("long (2)")
        tab.page.keyboard.press("Escape")
        expect(tab.row("images")).to_have_count(1)
        expect(tab.row("long (2)")).to_have_count(1)
        (new,) = (
            one for one in ask(live, "list", code=3)["conversations"] if one["title"] == "long (2)"
        )
        assert completes_a_turn(dsh, new["id"])
        assert log.read_bytes() == damaged


def test_a_damaged_subagent_and_a_damaged_fork_are_recovered_too(real):
    for label in ("forked", "user-fork"):
        log = log_of(real.path, real.id(label))
        write(log, log.read_bytes() + frame(b"no event\n"))
    new = {one["new_id"] for one in ask(real, "check", "--recover", "--apply")["recovered"]}
    verdict = check(real.path)
    assert (len(new), new <= verdict["sessions"].keys(), len(verdict["errors"])) == (2, True, 2)
