"""Whatever stops a job in the window, the window has the way on. And what it says is true."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dsh_gc.sample.builder import write
from tests.real_dsh.runtime import check
from tests.real_dsh.script import png
from tests.real_dsh.tabs import Tab
from tests.real_dsh.test_live_races import at_work
from tests.real_dsh.turns import image_path
from tests.real_dsh.web import completes_a_turn, eventually
from tests.support import OWN, remove

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]
GO_ON = "Go on with what can be read"


def with_full_access(tab, label):
    tab.open(label)
    tab.say("/permission danger-full-access")
    expect(tab.page.get_by_role("button", name="current: Full access")).to_be_visible()


def bash(command, **more):
    return "bash", {"command": command, "description": "Run it", **more}


def test_a_turn_that_keeps_making_files_stops_and_goes_with_them(tab, dsh, live, tmp_path):
    def made():
        found = [*live.path.glob("attachments/v1/objects/*/*"), *live.path.glob("spill/*/*")]
        return {*found, *tmp_path.glob("scratch/dsh-s*/**/*.*")}

    calls = []
    for n in range(200):
        picture = write(tmp_path / f"pictures/{n}.png", png(f"loop {n}"))
        calls += [("read_image", {"file_path": str(picture)}), bash("seq 1 30000; sleep 0.3")]
    for label, is_final in {"long": False, "files": True}.items():
        with_full_access(tab, label)
        before = made()
        dsh.model.scripts[f"Loop in {label}."] = calls[200 * is_final :]
        tab.say(f"Loop in {label}.")
        eventually(lambda before=before: len(made() - before) > 2)
        tab.ask_to_delete(label).get_by_label("Delete for good").set_checked(is_final)
        expect(tab.dialog).to_contain_text("cannot be undone" if is_final else "moves to the trash")
        expect(tab.dialog).to_contain_text(f"A turn is running in “{label}”")
        shown = made()
        eventually(lambda shown=shown: len(made() - shown) > 3)
        tab.confirm("Delete for good" if is_final else "Delete", f"“{label}”")
        assert live.id(label) not in dsh.steer("listed")
        assert len(made() - before) <= 1  # a call that was cut off may have logged no reference
    assert check(live.path)["errors"] == []


def test_a_damaged_log_is_named_and_every_job_can_go_on(browser, start, live, older):
    log = next(live.folder("files").glob("session.v4.*"))
    sound, middle = log.read_bytes(), log.stat().st_size // 2
    log.write_bytes(sound[:middle] + bytes(range(64)) + sound[middle + 64 :])
    with start() as dsh:
        tab = Tab(browser, dsh).show_all()

        def go_on():
            obstacle = tab.dialog.locator(".gc-caution")
            expect(obstacle).to_contain_text("files")
            expect(obstacle.get_by_role("button")).to_have_text(["Recover…", "Delete…", GO_ON])
            expect(obstacle).not_to_contain_text("session-")
            tab.press(GO_ON)
            expect(tab.dialog).to_contain_text("Going on with what can be read of “files”")

        tab.ask_to_delete("long"), go_on()
        tab.confirm("Delete", "Moved “long”")
        assert not image_path(live, "late.png").exists()
        expect(tab.open_storage("Sessions").locator("li", has_text="Damaged")).to_contain_text(
            "files"
        )
        expect(tab.turn_to("Repair")).to_contain_text("Some sessions cannot go on")
        tab.press("Clean up… Recent unused files", tab.turn_to("Space")), go_on()
        tab.confirm("Clean up", "to the trash")
        assert not image_path(live, "orphan.png").exists()
        tab.press("Empty the trash…", tab.turn_to("Trash")), go_on()
        tab.dialog.get_by_role("checkbox").check()
        tab.confirm("Delete for good", "Freed")
        assert not list((live.path / OWN).glob("trash/*"))
        tab.page.keyboard.press("Escape")

        tab.ask_to_delete("images")  # once the damaged one has gone, this dialog goes on by itself
        tab.press("Delete…")
        expect(tab.dialog.locator(".gc-card")).to_contain_text("Damaged")
        tab.press("Delete")
        expect(tab.dialog).to_contain_text("2 pictures")
        tab.confirm("Delete", "Moved “images”")
        assert not tab.errors


def test_a_search_finds_a_pasted_password_and_erases_it_from_shell_output(tab, dsh, live, tmp_path):
    sessions = tab.open_storage("Sessions")
    sessions.get_by_role("searchbox").fill("HUNTER2-zebra ")
    expect(sessions).to_contain_text("No session fits.")
    for label in ("long", "files"):
        dsh.steer("say", id=live.id(label), text="Log in with hunter2-Zebra, please")
        eventually(lambda label=label: dsh.steer("endings", id=live.id(label)))
    tab.press("Search content too", sessions)
    expect(sessions.get_by_role("listitem")).to_contain_text(["Log in with ***_ please"] * 2)
    dsh.apply("purge", ids=[live.id("long"), live.id("files")])
    expect(sessions).to_contain_text("It is only in the places above.")
    expect(sessions.locator("li", has_text="long (in the trash)")).to_contain_text(
        "with ***_ please"
    )
    tab.page.keyboard.press("Escape")

    def copies():
        files = [*tmp_path.glob("scratch/dsh-s*/**/*.*"), *live.path.glob("spill/*/*")]
        return [path for path in files if b"tangerine-Walrus-77" in path.read_bytes()]

    secret = write(tmp_path / "secret.txt", b"tangerine-Walrus-77\n")
    dsh.model.scripts["Print it."] = [bash(f"seq 1 100000; cat {secret}; seq 1 100000")]
    with_full_access(tab, "images"), tab.say("Print it.")
    eventually(lambda: dsh.steer("endings", id=live.id("images")))
    assert copies()
    tab.open_storage("Sessions").get_by_role("searchbox").fill("tangerine-walrus")
    tab.press("Erase this text…", sessions)
    tab.dialog.get_by_role("checkbox", name="cannot be undone").check()
    tab.press("Erase for good")
    expect(tab.dialog).to_contain_text("finds it nowhere")
    assert copies() == []
    assert completes_a_turn(dsh, live.id("images"))


def test_no_turn_is_stopped_without_a_word(tab, dsh, live):
    expect(tab.ask_to_delete("long")).to_contain_text("moves to the trash")
    gate = at_work(dsh, id := live.id("long"))
    tab.press("Delete")
    expect(tab.dialog).to_contain_text("Something changed meanwhile")
    expect(tab.dialog).to_contain_text("A turn is running in “long”, and will be stopped.")
    assert dsh.steer("endings", id=id) == []

    dsh.steer("pause", point="closed")
    tab.press("Delete")
    dsh.steer("paused", point="closed")
    with tab.page.expect_response("**/cancel"):
        tab.press("Cancel")
    dsh.steer("resume", point="closed"), gate.set()
    expect(tab.dialog).to_contain_text("But the turn in “long” had been stopped already.")
    expect(tab.dialog).not_to_contain_text("Nothing is lost")
    tab.press("Open it")
    expect(tab.page.get_by_role("navigation", name="Session hierarchy")).to_have_text("long")
    assert completes_a_turn(dsh, id)


def test_a_turn_that_waits_for_approval_and_a_scheduled_one_are_deleted(tab, dsh, live, tmp_path):
    more = {"sandbox_permissions": "danger-full-access", "justification": "It writes elsewhere."}
    dsh.model.scripts["Ask first."] = [bash(f"touch {tmp_path / 'ran'}", **more)]
    tab.open("long"), tab.say("Ask first.")
    expect(card := tab.page.get_by_text("It writes elsewhere.").last).to_be_visible()
    expect(tab.ask_to_delete("long")).to_contain_text("A turn is running in “long”")
    tab.confirm("Delete", "Moved “long”")
    expect(card).to_have_count(0)

    dsh.steer("schedule", id=live.id("images"), seconds=86_400)
    expect(tab.ask_to_delete("images")).to_contain_text("Scheduled: its tasks go with it.")
    tab.confirm("Delete", "Moved “images”")
    assert live.id("images").encode() not in (live.path / "storages/schedule.json").read_bytes()

    tab.press("Undo", tab.notices.filter(has_text="“long”"))  # the second has left the first's Undo
    expect(tab.notice).to_contain_text("Undone.")
    assert completes_a_turn(dsh, live.id("long"))
    assert not (tmp_path / "ran").exists()


def test_a_tab_learns_what_was_deleted_elsewhere_even_while_it_was_cut_off(browser, dsh, live):
    sockets, is_cut = [], []

    def connect(socket):
        if is_cut:
            return socket.close()
        return sockets.extend([socket, socket.connect_to_server()])

    tab = Tab(browser, dsh, prepare=lambda page: page.route_web_socket("**", connect)).show_all()
    sessions = tab.open_storage("Sessions")
    expect(sessions.get_by_label("files", exact=True)).to_be_visible()
    dsh.apply("purge", ids=[live.id("files")])
    expect(sessions.get_by_label("files", exact=True)).to_have_count(0)
    tab.page.keyboard.press("Escape")

    tab.open("long")
    expect(said := tab.page.get_by_text("Go on to note 3.", exact=True).first).to_be_visible()
    is_cut.append(True)
    assert sockets
    for socket in sockets:
        socket.close()
    dsh.apply("purge", ids=[live.id("long")])
    expect(said).to_be_visible()
    is_cut.clear()
    expect(tab.row("long")).to_have_count(0)
    expect(said).to_have_count(0)
    expect(tab.page.get_by_role("textbox", name="Describe what")).to_be_visible()


def test_a_deletion_whose_answer_is_lost_is_told_and_can_be_undone(tab, dsh, live):
    def lose(route):
        route.fetch(), route.abort("connectionreset")

    expect(tab.ask_to_delete("long")).to_contain_text("moves to the trash")
    tab.page.route("**/api/dsh-gc/purge", lose, times=2)
    tab.confirm("Delete", "Moved “long” to the trash.")
    tab.undo()

    expect(tab.ask_to_delete("long")).to_contain_text("moves to the trash")
    dsh.apply("purge", ids=[live.id("long")])  # as if DSH had forgotten its answer since
    tab.dialog.get_by_label("Delete for good").check()
    expect(tab.dialog).to_contain_text("“long” is in the trash already.")
    tab.press("Restore")
    expect(tab.row("long")).to_have_count(1)


def test_what_went_to_the_trash_meanwhile_is_not_said_to_be_gone_for_good(tab, dsh, live):
    tab.ask_to_delete("long").get_by_label("Delete for good").check()
    expect(tab.dialog).to_contain_text("cannot be undone")
    dsh.apply("purge", ids=[live.id("long")])
    tab.press("Delete for good")
    expect(tab.dialog).to_contain_text("This did not delete “long”")
    tab.press("Delete…"), tab.press("Delete for good…")
    tab.dialog.get_by_role("checkbox").check()
    tab.press("Delete for good")
    expect(tab.notice).to_contain_text("Freed")
    assert not list((live.path / OWN).glob("trash/*"))


def test_repair_gives_reasons_keeps_its_findings_and_can_be_cleared(tab, dsh, live):
    (key,) = (key for key in live.truth["files"] if key.endswith("/a.csv"))
    for path in live.truth["files"][key].values():
        remove(live.path / path)
    sound = (image := image_path(live, "late.png")).read_bytes()
    remove(image), write(image, sound[:-1] + b"?")
    repair = tab.open_storage("Repair")
    expect(repair).to_contain_text("a.csv")
    expect(label := tab.storage.get_by_role("tab", name="Repair")).to_have_text("Repair")
    assert completes_a_turn(dsh, live.id("files"))  # so that lost file deserves no badge

    tab.press("Check every byte", repair)
    expect(label).to_have_text("Repair1")
    tab.reload()
    expect(tab.open_storage("Repair")).to_contain_text("late.png")
    tab.press("Repair", repair)
    expect(tab.dialog).to_contain_text("have no copy of these")
    tab.press("Revive…")
    tab.confirm("Revive", "Revived.")
    expect(label).to_have_text("Repair")


def test_on_a_disk_with_no_free_byte_a_conversation_is_deleted_for_good(browser, start, live):
    inside = ["unshare", "--mount", "sh", "-ec"]
    mount = f"mount -t tmpfs -o size=40m none {live.path}"
    if not shutil.which("unshare") or subprocess.run([*inside, mount]).returncode:
        pytest.skip("cannot mount")
    copy = live.path.with_name("copy")
    script = f'cp -a {live.path} {copy}; {mount}; cp -a {copy}/. {live.path}; exec "$@"'
    with start(prefix=[*inside, script, "sh"]) as dsh:
        home = Path(f"/proc/{dsh.process.pid}/root{live.path}")
        tab = Tab(browser, dsh).show_all()
        tab.open("images")
        eventually(lambda: not dsh.job("recover", apply=True)["failures"])
        with pytest.raises(OSError, match="No space"):
            (home / "filling").write_bytes(bytes(40 << 20))
        assert os.statvfs(home).f_bavail == 0
        tab.ask_to_delete("images").get_by_label("Delete for good").check()
        expect(tab.dialog).to_contain_text("cannot be undone")
        tab.confirm("Delete for good", "Deleted “images” for good")
        assert not list(home.glob(f"sessions/*/{live.id('images')}"))
        (home / "filling").unlink()
        tab.delete("long")
        assert (home / OWN / "reserve").stat().st_size
