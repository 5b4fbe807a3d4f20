"""What the window shows to someone who is deciding what to delete."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.real_dsh.tabs import Tab
from tests.real_dsh.web import eventually
from tests.support import stored

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]


def test_a_conversation_is_looked_into_unwoken_and_only_what_is_in_sight_goes(tab, dsh, live):
    def look(place):
        tab.press("images", place)
        expect(tab.dialog).to_contain_text("What is in this photo?")
        expect(tab.dialog).to_contain_text("Compare these two.")
        expect(tab.dialog.get_by_role("img")).to_have_count(3)
        tab.page.keyboard.press("Escape")
        expect(place.get_by_role("button", name="images", exact=True)).to_be_focused()

    look(sessions := tab.open_storage("Sessions"))
    sessions.get_by_label("Select all shown").check()
    sessions.get_by_role("searchbox").fill("images")
    expect(sessions).to_contain_text("1 selected")
    tab.press("Delete…", sessions)
    look(tab.dialog)
    assert not dsh.steer("isOpen", id=live.id("images"))
    tab.confirm("Delete", "Moved “images” to the trash.")
    sessions.get_by_role("searchbox").fill("")
    expect(sessions).to_contain_text("0 selected")

    sessions.get_by_label("shares-image").check()
    tab.press("Delete…", sessions)
    expect(tab.dialog).to_contain_text("“Review this old material.”, “images” (in the trash)")
    tab.confirm("Delete", "Moved “shares-image”")
    look(trash := tab.turn_to("Trash"))
    expect(titles := trash.locator(".gc-opener")).to_have_text(["shares-image", "images"])
    tab.press("Size", trash)
    expect(titles).to_have_text(["images", "shares-image"])
    trash.get_by_role("searchbox").fill("SHARES")
    expect(titles).to_have_text(["shares-image"])
    trash.get_by_role("searchbox").fill("")
    trash.get_by_label("Select all shown").check()
    tab.press("Restore", trash)
    expect(trash).to_contain_text("Nothing that you have deleted")
    assert {live.id("images"), live.id("shares-image")} <= set(dsh.steer("listed"))


def test_several_are_archived_and_unarchived_at_once(tab, dsh, live):
    def archived():
        return set(stored(live, "workspace")["global"]["archivedSessionIds"])

    dsh.steer("schedule", id=live.id("files"), seconds=86_400)
    sessions, labels = tab.open_storage("Sessions"), ["long", "images", "files"]
    for label in labels:
        sessions.get_by_label(label, exact=True).check()
    tab.press("Archive", sessions)
    expect(tab.dialog.get_by_role("listitem")).to_have_text("filesIt has scheduled tasks.")
    assert archived() == set(map(live.id, ["long", "images", "archived"]))
    tab.confirm("Stop and archive", "Archived “files”.")

    sessions.get_by_role("combobox").select_option(label="Archived (4)")
    sessions.get_by_label("Select all shown").check()
    tab.press("Unarchive", sessions)
    expect(tab.notice).to_contain_text("and 2 more")
    assert archived() == set()


def test_at_800_by_600_the_dialog_holds_still_and_tells_of_workspace_files(
    browser, dsh, live, tmp_path
):
    (project := tmp_path / "shop").mkdir()
    id = dsh.steer("create", cwd=str(project))["sessionId"]
    writes = [("write", {"file_path": name, "content": name}) for name in ("a.txt", "b.txt")]
    dsh.model.scripts["Write."] = writes
    dsh.steer("say", id=id, text="Write.")
    eventually(lambda: dsh.steer("endings", id=id))
    dsh.steer("rename", id=id, title="Writer")
    tab = Tab(browser, dsh)
    tab.page.set_viewport_size({"width": 1100, "height": 600})
    tab.show_all().ask_to_delete("long")
    tab.page.keyboard.press("Escape")
    expect(tab.row("long")).to_be_focused()

    tab.page.set_viewport_size({"width": 800, "height": 600})
    sessions, held = tab.open_storage("Sessions"), []
    sessions.get_by_label("Writer").check()
    tab.page.route("**/api/dsh-gc/purge", lambda route: held.append(route), times=1)
    tab.press("Delete…", sessions)
    delete = tab.dialog.get_by_role("button", name="Delete", exact=True)
    before = delete.bounding_box()
    eventually(lambda: tab.page.wait_for_timeout(10) or held)[0].continue_()
    tab.dialog.get_by_role("combobox").select_option("written")
    expect(tab.dialog.get_by_text("b.txt")).to_be_in_viewport(ratio=1)
    expect(tab.dialog).to_contain_text(
        "Files that its shell commands made are not known, and stay."
    )
    expect(delete).to_be_enabled()
    assert delete.bounding_box() == before

    (project / "b.txt").write_text("My own work", encoding="utf-8")
    delete.click()
    expect(tab.dialog.get_by_role("listitem")).to_contain_text(["b.txtIt has changed since"])
    assert [path.name for path in project.iterdir()] == ["b.txt"]


def test_the_models_question_has_dates_and_its_choices_in_view(browser, dsh, live):
    tab = Tab(browser, dsh).show_all()
    tab.open("long")
    tab.page.set_viewport_size({"width": 800, "height": 700})
    calls = [{}, {"ids": ["nope"]}, {"match_case": True}, {"project": "project"}]
    dsh.model.scripts["Tidy up."] = [("delete_sessions", one) for one in calls]
    tab.say("Tidy up.")
    card = tab.page.get_by_role("region", name=re.compile(r"Delete \d+ sessions"))
    expect(card).to_contain_text(f"{time.localtime().tm_year} · project")
    for choice in (*card.get_by_role("radio").all(), card.get_by_role("textbox")):
        expect(choice).to_be_in_viewport(ratio=0.99)
    card.get_by_role("textbox").fill("Only the oldest, please")
    tab.press("Submit", card)
    eventually(lambda: dsh.steer("endings", id=live.id("long")))
    told = dsh.model.heard[-4:]
    assert "Say which sessions" in told[0] and "Only the oldest, please" in told[3]
    assert not [one for one in told if " --" in one or ": dsh-gc" in one]
