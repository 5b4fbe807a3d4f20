"""Deleting from DSH's own page, in Chromium."""

import json
import threading

import pytest
from playwright.sync_api import expect

from dsh_gc.sample.builder import HomeBuilder
from tests.real_dsh.runtime import check
from tests.real_dsh.tabs import Tab, completes_a_turn
from tests.real_dsh.turns import image_path
from tests.real_dsh.web import collectors, eventually
from tests.support import OWN, run, stored

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]
MARKUP = '<img src=x onerror="window.ran=1"> **b** [a](//x) ```'


def arrangement(live):
    """The pins, the tasks, and the order of the conversations that the script made."""
    registry = stored(live, "workspace")
    (workspace,) = registry["tables"]["workspaces"].values()
    order = [id for id in workspace["sessionIds"] if id in live.truth["sessions"]]
    return registry["global"], order, stored(live, "schedule")["tables"]


def test_open_running_and_parent_vanish_from_two_tabs_and_come_back(browser, start, live):
    labels = ["images", "long", "parent"]
    conversation = {live.id(label) for label in (*labels, "spawned", "forked")}
    with start() as dsh:
        dsh.steer("pin", id=live.id("parent")), dsh.steer("pin", id=live.id("files"))
        dsh.steer("schedule", id=live.id("images"), seconds=86_400)
        tab, other = (Tab(browser, dsh).show_all() for _ in range(2))
        dsh.model.stalls["Think long."] = threading.Event()
        tab.open("long")
        tab.say("Think long.")
        eventually(lambda: any("Think long." in heard for heard in dsh.model.heard))
        other.open("images")
        before = arrangement(live)

        warnings = ["Scheduled: its tasks", "A turn is running in “long”", "Pinned: the pin"]
        for label, warning in zip(labels, warnings, strict=True):
            expect(tab.ask_to_delete(label)).to_contain_text(warning)
            assert dsh.steer("endings", id=live.id("long")) == [] or label == "parent"
            tab.confirm("Delete", f"Moved “{label}” to the trash.")
            for one in (tab, other):
                expect(one.row(label)).to_have_count(0)
        for one in (tab, other):  # nor does either go on showing what it had open
            expect(one.page.get_by_role("textbox", name="Describe what")).to_be_visible()
        assert not tab.errors + other.errors
        tab.page.close(), other.page.close()

    assert not [id for id in conversation if any(live.path.glob(f"sessions/*/{id}"))]
    storages = b"".join(path.read_bytes() for path in live.path.glob("storages/**/*.json"))
    assert not [id for id in conversation if id.encode() in storages]
    with start() as dsh:
        assert conversation.isdisjoint(dsh.steer("listed"))
        tab = Tab(browser, dsh)
        tab.open_storage("Trash")
        for label in reversed(labels):
            tab.restore(label)
        assert arrangement(live) == before
        tab.page.keyboard.press("Escape")
        tab.show_all()
        assert all(completes_a_turn(tab, dsh, live, label) for label in labels)
    assert check(live.path)["errors"] == []


def test_by_keyboard_a_deletion_is_undone_and_its_task_then_fires(tab, dsh, live):
    keys, id = tab.page.keyboard, live.id("long")
    tab.open("long")
    tab.menu("long").get_by_role("menuitem", name="Archive session").focus()
    keys.press("ArrowDown"), keys.press("ArrowDown"), keys.press("Enter")
    expect(tab.dialog).to_contain_text("moves to the trash")
    keys.press("Escape")
    expect(tab.dialog).to_have_count(0)

    dsh.steer("schedule", id=id, seconds=86_400)
    tab.ask_to_delete("long")
    expect(tab.dialog.get_by_role("button", name="Delete")).to_be_enabled()
    for _ in range(12):
        if not tab.dialog.locator("button:focus", has_text="Delete").count():
            keys.press("Tab")
    keys.press("Enter")
    expect(tab.notice).to_contain_text("Moved “long”")
    (journal,) = (live.path / OWN).glob("journals/*.json")
    ((*_, (task,)),) = (
        one for one in json.loads(journal.read_bytes())["steps"] if "schedule.json" in one[1]
    )
    due = task["value"]["record"]["scheduledAt"]  # as if its time had come meanwhile
    journal.write_bytes(journal.read_bytes().replace(due.encode(), b"2026-01-01T00:00:00.000Z"))
    keys.press("Tab"), keys.press("Enter")
    expect(tab.notice).to_contain_text("Undone.")
    eventually(lambda: any("Time is up." in heard for heard in dsh.model.heard))
    eventually(lambda: dsh.steer("endings", id=id))
    assert completes_a_turn(tab, dsh, live, "long")


def test_a_fork_and_a_sharer_go_on_after_a_deletion_for_good(tab, dsh, live):
    for label, stays in {"tools": "user-fork", "images": "shares-image"}.items():
        expect(tab.ask_to_delete(label)).to_contain_text(stays)
        tab.dialog.get_by_label("Delete for good").check()
        expect(tab.dialog).to_contain_text("This cannot be undone.")
        tab.confirm("Delete for good", f"Deleted “{label}” for good")
        expect(tab.row(label)).to_have_count(0)
        expect(tab.notice.get_by_role("button", name="Undo")).to_have_count(0)
        assert completes_a_turn(tab, dsh, live, stays)
    assert not image_path(live, "small.png").exists()
    assert not list((live.path / OWN).glob("trash/*"))


def test_an_archived_sessions_menu_deletes_all_archived(tab, dsh, live):
    tab.menu("long").get_by_role("menuitem", name="Archive session").click()
    expect(tab.row("long")).to_have_count(0)
    expect(tab.menu("files")).not_to_contain_text("Delete all archived…")
    tab.page.keyboard.press("Escape")
    tab.press("View options", tab.page)
    tab.page.get_by_role("menuitem", name="Archived only").click()
    tab.menu("long").get_by_role("menuitem", name="Delete all archived…").click()
    tab.confirm("Delete", "“Review this old material.”")
    gone = set(live.truth["sessions"]) - {path.name for path in live.path.glob("sessions/*/*")}
    assert {live.id("long"), live.id("archived")} <= gone
    assert live.folder("files").exists()


def test_a_file_in_the_composer_outlives_a_sweep_and_a_purge_and_is_sent(older, tab, dsh, live):
    """One that no log has, and one that only the doomed conversation's log has."""
    paths = [
        live.path / next(one["path"] for key, one in live.truth["files"].items() if name in key)
        for name in ("orphan.txt", "a.csv")
    ]
    contents = [path.read_bytes() for path in paths]
    tab.open("long")
    tab.page.locator("input[type=file]").set_input_files(
        [{"name": p.name, "mimeType": "text/plain", "buffer": p.read_bytes()} for p in paths]
    )
    purge = {"ids": [live.id("files")], "for_good": True}
    eventually(lambda: "unsent" in str(dsh.job("purge", **purge)["kept"]))
    assert dsh.apply("sweep", young=True)["trashed"]
    assert not image_path(live, "orphan.png").exists()
    assert dsh.apply("purge", **purge)["deleted"]
    dsh.apply("empty")
    assert [path.read_bytes() for path in paths] == contents
    assert completes_a_turn(tab, dsh, live, "long")
    verdict = check(live.path)
    assert (verdict["errors"], len(verdict["sessions"][live.id("long")]["files"])) == ([], 2)


def test_the_model_deletes_only_after_a_yes_and_markup_stays_text(browser, start, live):
    with start() as dsh:
        dsh.steer("rename", id=live.id("files"), title=MARKUP)
        tab = Tab(browser, dsh).show_all()
        tab.open("long")
        tab.say("/permission danger-full-access")
        expect(tab.page.get_by_role("button", name="current: Full access")).to_be_visible()
        card = tab.page.get_by_role("region", name="Delete 1 session?")
        ids = {"ids": [live.id("files"), live.id("long")]}
        answers = {
            "Keep": lambda: card.get_by_role("radio", name="Keep").click(),
            "Typed": lambda: card.get_by_role("textbox").fill("Delete"),
            "Delete": lambda: card.get_by_role("radio", name="Delete").click(),
        }
        for turn, (name, answer) in enumerate(answers.items(), 1):
            assert live.folder("files").exists()
            dry = ("delete_sessions", ids | {"dry_run": True})
            dsh.model.scripts[f"Tidy: {name}"] = [dry, ("delete_sessions", ids)]
            tab.say(f"Tidy: {name}")
            expect(card).to_contain_text(MARKUP)
            answer()
            tab.press("Submit", card)
            eventually(lambda n=turn: len(dsh.steer("endings", id=live.id("long"))) == n)
        assert "moved to the trash: 1" in dsh.model.heard[-1]
        assert sum(r"user_wrote\":\"Delete" in heard for heard in dsh.model.heard) == 1
        assert live.id("files") not in dsh.steer("listed")
        assert live.folder("long").exists()

        trash = tab.open_storage("Trash")
        expect(trash).to_contain_text(MARKUP)
        tab.restore(MARKUP)
        tab.turn_to("Sessions").get_by_label(MARKUP).check()
        tab.press("Delete…", tab.storage)
        expect(tab.dialog).to_contain_text(MARKUP)
        assert tab.page.evaluate("[window.ran, document.querySelector('img[src=x]')]") == [None] * 2


def test_it_comes_and_goes_in_an_open_tab_and_says_what_to_do_without_dsh_gc(
    tab, dsh, live, monkeypatch
):
    item = tab.page.get_by_role("menuitem", name="Delete session…")
    expect(tab.row("long")).to_be_visible()
    run(live, "plugin", "uninstall")
    expect(tab.page.locator("link[href*='api/dsh-gc']")).to_have_count(0)
    expect(tab.menu("long")).to_contain_text("Archive session")
    expect(item).to_have_count(0)
    tab.page.keyboard.press("Escape")

    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", str(live.path / "gone"))
        run(live, "plugin", "install")
    expect(tab.page.locator("link[href*='api/dsh-gc']")).to_have_count(1)
    expect(tab.ask_to_delete("long")).to_contain_text("dsh-gc cannot be started")
    run(live, "plugin", "install")
    eventually(lambda: dsh.post("/api/dsh-gc/status", {})[0] == 200)
    tab.reload()
    tab.delete("long")


def test_a_row_goes_before_the_second_mark_and_comes_back_if_that_refuses(tab, dsh, live):
    dsh.steer("pause", point="moved")
    tab.ask_to_delete("long")
    tab.press("Delete")
    dsh.steer("paused", point="moved")
    expect(tab.row("long")).to_have_count(0)
    damaged = HomeBuilder(live.path).session("Damaged meanwhile")
    damaged.log.write_bytes(damaged.log.read_bytes() + b"no frame at all")
    dsh.steer("resume", point="moved")
    expect(tab.dialog.get_by_role("alert")).to_be_visible()
    expect(tab.dialog).to_contain_text("Damaged meanwhile")
    expect(tab.row("long")).to_have_count(1)
    damaged.delete()
    tab.press("Cancel")
    assert completes_a_turn(tab, dsh, live, "long")


def test_the_plan_is_made_while_the_menu_is_open_and_one_engine_does_it_all(tab, dsh, live):
    eventually(lambda: not collectors(dsh))  # the one that recovers when DSH starts
    previews = []
    tab.page.on("request", lambda one: one.url.endswith("/purge") and previews.append(one))
    with tab.page.expect_response("**/purge"):
        tab.menu("long")
    (engine,) = collectors(dsh)
    tab.page.get_by_role("menuitem", name="Delete session…").click()
    expect(tab.dialog).to_contain_text("moves to the trash")
    assert len(previews) == 1
    tab.press("Cancel")

    with tab.page.expect_response("**/purge"):
        tab.menu("long")
    dsh.steer("rename", id=live.id("long"), title="Renamed meanwhile")
    tab.page.wait_for_timeout(5500)  # a plan that has waited is made again
    tab.page.get_by_role("menuitem", name="Delete session…").click()
    expect(tab.dialog).to_contain_text("Renamed meanwhile")
    dsh.steer("pause", point="moved")
    tab.press("Delete")
    dsh.steer("paused", point="moved")
    assert collectors(dsh) == [engine]
