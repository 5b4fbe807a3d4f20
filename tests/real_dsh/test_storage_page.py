"""The plugin's Storage page, in Chromium."""

import zipfile

import pytest
from playwright.sync_api import expect

from dsh_gc.sample.builder import HomeBuilder, write
from tests.real_dsh.tabs import Tab, completes_a_turn
from tests.real_dsh.turns import image_path
from tests.real_dsh.web import eventually
from tests.support import OWN, remove

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]


def test_the_storage_page_exports_deletes_empties_and_imports(tab, dsh, live, tmp_path):
    sessions = tab.open_storage("Sessions")
    sessions.get_by_role("searchbox").fill("Here is the design")
    expect(sessions).to_contain_text("Each match is masked")
    expect(sessions.get_by_role("listitem")).to_have_count(1)
    expect(sessions).to_contain_text("parent")
    sessions.get_by_label("Select all shown").check()
    with tab.page.expect_download() as download:
        tab.press("Export", sessions)
    download.value.save_as(archive := tmp_path / "导出 1.zip")
    assert zipfile.ZipFile(archive).testzip() is None

    tab.press("Delete…", sessions)
    tab.confirm("Delete", "Moved “parent”")
    tab.press("Empty the trash…", tab.turn_to("Trash"))
    expect(tab.dialog).to_contain_text("parent")
    expect(tab.dialog.get_by_role("button", name="Delete for good")).to_be_disabled()
    tab.dialog.get_by_role("checkbox").check()
    tab.confirm("Delete for good", "Freed")
    assert not image_path(live, "design.png").exists()

    picker = tab.storage.locator("input[type=file]").first
    picker.set_input_files(write(tmp_path / "not.zip", b"no zip"))
    expect(tab.dialog.get_by_role("alert")).to_contain_text("It is no zip")
    tab.press("Cancel")
    picker.set_input_files(archive)
    tab.press("Import")
    expect(tab.dialog).to_contain_text("Imported 1 session.")
    tab.press("Close")
    eventually(lambda: not list(tmp_path.glob("scratch/dsh-gc-transfer-*")))
    tab.reload()  # so that the row's title is not one that the tab remembers
    tab.show_all()
    assert completes_a_turn(tab, dsh, live, "parent")


def test_the_storage_page_sweeps_repairs_and_revives(older, tab, dsh, live, tmp_path):
    backup = write(tmp_path / "late.png", image_path(live, "late.png").read_bytes())
    remove(image_path(live, "late.png")), remove(image_path(live, "design.png"))
    tab.open("parent")
    tab.press("Clean up… Recent unused files", tab.open_storage("Space"))
    expect(tab.dialog.get_by_role("img")).to_have_js_property("naturalWidth", 160)
    expect(tab.dialog).to_contain_text("moves to the trash")
    expect(tab.dialog).not_to_contain_text("Frees")
    tab.confirm("Clean up", "to the trash, where it still takes space")
    expect(tab.notice).not_to_contain_text("Freed")
    tab.press("Free the space now…", tab.notice)
    tab.dialog.get_by_role("checkbox").check()
    tab.confirm("Delete for good", "Freed")
    expect(tab.notices).to_have_count(1)  # the clean-up can no longer be undone
    assert not list((live.path / OWN).glob("trash/*"))

    repair = tab.turn_to("Repair")
    expect(repair).to_contain_text("late.png")
    repair.locator("input[type=file]").set_input_files(backup)
    expect(tab.notice).to_contain_text("Repaired 1 file.")
    expect(repair).not_to_contain_text("late.png")
    tab.press("Revive…", repair)
    tab.confirm("Revive", "Revived.")
    expect(tab.storage).to_have_count(0)  # the tab has left "parent", which closes Settings
    expect(tab.open_storage("Changes")).to_contain_text("Revived")
    expect(tab.turn_to("Trash")).to_contain_text("Nothing that you have deleted")
    tab.page.keyboard.press("Escape")
    assert completes_a_turn(tab, dsh, live, "parent")
    assert completes_a_turn(tab, dsh, live, "long")


def test_two_thousand_conversations_in_chinese_at_800_px(browser, start, live):
    home = HomeBuilder(live.path, seed=7)
    for n in range(2000):
        home.session(f"对话 {n}", days_ago=n + 1).record.unlink()
    with start() as dsh:
        tab = Tab(browser, dsh, "zh-CN", viewport={"width": 800, "height": 600})
        rows = tab.open_storage("会话", ("账号菜单", "设置", "存储空间")).get_by_role("listitem")
        tab.press("最近活动", tab.storage), tab.press("最近活动 ↓", tab.storage)
        expect(rows.first).to_contain_text("对话 1999")
        assert rows.count() <= 30
        rows.first.get_by_role("checkbox").focus()
        for n in range(1998, 1960, -1):
            tab.page.keyboard.press("Tab"), tab.page.keyboard.press("Tab")  # past its title
            expect(tab.storage.locator("li:focus-within")).to_contain_text(f"对话 {n}")
        assert tab.storage.evaluate("page => page.scrollWidth <= page.clientWidth")


def test_a_search_shows_where_and_a_damaged_log_is_named_and_deleted(browser, start, live):
    broken = next(live.folder("spawned").glob("session.v4.*"))
    broken.write_bytes(broken.read_bytes() + b"junk at the end")
    with start() as dsh:
        tab = Tab(browser, dsh).show_all()
        sessions = tab.open_storage("Sessions")
        sessions.get_by_role("searchbox").fill("IS THE DESIGN")
        tab.press("Search content too", sessions)
        expect(sessions.get_by_role("listitem")).to_contain_text("Here ***_")
        expect(sessions).to_contain_text("the damaged parts of 1 file")
        expect(tab.turn_to("Repair")).to_contain_text("a subagent of “parent”")
        tab.page.keyboard.press("Escape")
        for label in ("long", "parent"):
            tab.delete(label)
        assert (image_path(live, "late.png").exists(), broken.exists()) == (True, False)
        assert not tab.errors
