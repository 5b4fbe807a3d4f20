"""The plugin tidies by itself, with seconds in the place of days."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from playwright.sync_api import expect

from dsh_gc.sample.builder import HomeBuilder, write
from tests.real_dsh.runtime import check
from tests.real_dsh.tabs import Tab
from tests.real_dsh.test_live_races import at_work
from tests.real_dsh.web import collectors, completes_a_turn, eventually
from tests.support import OWN, attempt, configure, damage, run, trashed
from tests.tidying import heavy, is_whole, rules

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]


def receipts(live):
    paths = sorted((live.path / OWN).glob("receipts/*.json"))
    return [one for one in map(json.loads, (p.read_bytes() for p in paths)) if one.get("trigger")]


def aged(live, **days):
    """DSH cannot write in the past, so these are built. It has to accept them all the same."""
    home = HomeBuilder(live.path, seed=7)
    made = {}
    for title, age in days.items():
        made[title] = session = home.session(title, cwd=str(live.workspace), days_ago=age)
        session.output = session.spill(b"A line of output\n" * 5000)
        for _ in range(3):
            session.use_tool("Fine")
    return made


def test_trash_goes_with_no_click_and_no_process_starts_before(older, dsh, live):
    configure(live, "keep = '15s'")
    dsh.apply("purge", ids=[live.id("long")])
    idle = collectors(dsh)
    for _ in range(100):
        assert trashed(live) and collectors(dsh) == idle
        time.sleep(0.1)
    eventually(lambda: not trashed(live))

    # Nobody tells the plugin of this sweep. Its own tidy may still hold the lock for a moment.
    eventually(lambda: attempt(live, "sweep", "--apply", "--grace", "0", "--keep", "5s") == 0)
    assert trashed(live)
    eventually(lambda: not trashed(live))


def test_garbage_since_dsh_started_goes_and_a_file_in_the_composer_stays(
    browser, start, live, tmp_path
):
    # Older trash would bring a tidy of its own, and one that gives way to the purge is put off.
    run(live, "sweep", "--apply", "--grace", "0", "--keep", "0")
    rules(live, "sweep = true", "grace = '2s'\nkeep = '8s'")
    with start() as dsh:
        eventually(lambda: receipts(live))  # shortly after DSH starts
        assert not trashed(live)
        tab = Tab(browser, dsh).show_all()
        tab.open("long")
        picked = write(tmp_path / "unsent.txt", b"Not sent yet")
        tab.page.locator("input[type=file]").first.set_input_files(picked)
        unsent = eventually(lambda: list(live.path.glob("attachments/v1/files/*/*/unsent.txt")))[0]
        orphan = HomeBuilder(live.path).image("made since.png").path
        dsh.apply("purge", ids=[live.id("files")])  # its expiry brings the next tidy
        eventually(lambda: not orphan.exists())
        assert unsent.read_bytes() == b"Not sent yet"
        tab.say("Read it.")
        assert eventually(lambda: dsh.steer("endings", id=live.id("long"))) == ["completed"]
    assert check(live.path)["errors"] == []


def test_rules_saved_in_the_page_take_what_they_showed_and_can_be_undone(browser, start, live):
    made = aged(live, Ancient=400, Older=200, Idle=40, Viewed=300, Lately=10)
    configure(live, "# Mine\n")
    with start() as dsh:
        assert completes_a_turn(dsh, made["Lately"].id)
        dsh.steer("pin", id=made["Viewed"].id)
        tab, before = Tab(browser, dsh), set(dsh.steer("listed"))
        panel = tab.open_storage("Automatic")
        expect(panel).to_contain_text("They take nothing today.")
        panel.get_by_role("checkbox", name="Delete any session").check()
        panel.get_by_role("spinbutton", name="Delete any session").fill("300")
        expect(titles := panel.locator(".gc-opener")).to_have_text(["Ancient"])
        panel.get_by_role("spinbutton", name="Delete any session").fill("180")
        panel.get_by_role("checkbox", name="Shrink sessions").check()
        expect(titles).to_have_text(["Ancient", "Older", "Idle"])
        tab.press("Save…", panel)
        expect(tab.dialog.locator(".gc-opener")).to_have_text(["Ancient", "Older", "Idle"])
        assert (live.path / OWN / "config.toml").read_bytes() == b"# Mine\n"
        tab.confirm("Save and tidy", "Saved the rules. Deleted 2 sessions. Shrank 1 session.")
        assert before - set(dsh.steer("listed")) == {made["Ancient"].id, made["Older"].id}
        assert not made["Idle"].output.exists()
        expect(panel).to_contain_text("Last tidied")
        expect(panel).to_contain_text("Next: ")
        assert (live.path / OWN / "config.toml").read_bytes().startswith(b"# Mine\n")

        tab.undo()
        assert all(is_whole(made[one]) for one in ("Ancient", "Older", "Idle"))
        expect(tab.turn_to("Trash")).to_contain_text("Nothing that you have deleted")
        expect(tab.turn_to("Automatic")).to_contain_text("They take nothing today.")
        assert completes_a_turn(dsh, made["Ancient"].id)
        assert not tab.errors


def test_an_unseen_run_is_told_once_even_after_a_restart(browser, start, live):
    made = aged(live, Ancient=400, Idle=40)
    rules(live, "older-than = '180d'; shrink-after = '30d'")
    with start() as dsh:
        eventually(lambda: receipts(live))
        assert made["Ancient"].id not in dsh.steer("listed")
    with start() as dsh:
        tab = Tab(browser, dsh)
        expect(tab.notice).to_contain_text("Deleted 1 session. Shrank 1 session.")
        second = Tab(browser, dsh)
        expect(second.open_storage("Automatic")).to_contain_text("Last tidied")
        expect(second.notices).to_have_count(0)
        tab.undo()
        assert all(map(is_whole, made.values()))
    assert len(receipts(live)) == 1


def test_it_waits_for_turns_and_gives_way_to_the_user(dsh, live):
    made = aged(live, Ancient=400)
    gate = at_work(dsh, live.id("long"))
    dsh.steer("pause", point="moved")
    rules(live, "older-than = '180d'")
    time.sleep(30)  # for the editor to be done, and more
    assert is_whole(made["Ancient"]) and not collectors(dsh)
    gate.set()
    dsh.steer("paused", point="moved")
    (process,) = collectors(dsh)
    assert process.nice() > psutil.Process(dsh.process.pid).nice()

    request = {"ids": [live.id("files")]}
    request |= {"plan": dsh.job("purge", **request)["plan"], "apply": True}
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(dsh.job, "purge", **request)
        time.sleep(1)
        dsh.steer("resume", point="moved")
        assert answer.result()["deleted"] == [live.id("files")]
    assert is_whole(made["Ancient"]) and made["Ancient"].id in dsh.steer("listed")
    assert [one["error"] for one in receipts(live)] == ["interrupted"]


def test_a_refused_run_has_a_badge_and_its_remedy(browser, start, live):
    damage(heavy(HomeBuilder(live.path, seed=7), "Broken", 1))
    rules(live, "sweep = true")
    with start() as dsh:
        eventually(lambda: receipts(live))
        tab = Tab(browser, dsh)
        panel = tab.open_storage("Automatic")
        expect(label := tab.storage.get_by_role("tab", name="Automatic")).to_have_text("Automatic!")
        tab.press("Delete…", panel), tab.confirm("Delete", "Moved “Broken”")
        panel.get_by_role("button", name="Tidy now…").first.click()
        tab.confirm("Tidy now", "Tidied.")
        expect(label).to_have_text("Automatic")
