"""Seeing a running DSH, and what follows from it."""

import os
import time

import pytest

from dsh_gc.dsh.host.processes import boots_a_profile, is_dsh_command
from dsh_gc.sample.builder import HomeBuilder, line, write
from tests.support import ask, holding, linux_only, posix_only, run, running, snapshot, sweep, swept


def test_what_cannot_be_undone_waits_for_dsh_to_quit(home):
    session, purged = home.session("Open"), home.session("Purged")
    run(home, "purge", purged.id, "--apply")
    home.image("orphan.png")
    with holding(session):
        before = snapshot(home, own=True, skip=["receipts/", "clock.json"])
        for command in (
            "sweep --keep 0 --apply",
            "trash empty --apply",
            f"purge {session.id} --apply",
            "undo",
        ):
            assert "Quit DSH" in run(home, *command.split(), code=4).stderr
        assert "quit DSH" in run(home, "purge", session.id).stdout
        assert snapshot(home, own=True, skip=["receipts/", "clock.json"]) == before
    run(home, "undo")


@linux_only
def test_whatever_changed_since_dsh_started_is_too_young(home, wait):
    session, older = home.session("Open"), home.image("older.png")
    time.sleep(1.1)  # a process's start is known only to the second
    with holding(session) as process:
        newer = home.image("in the composer.png")
        wait(days=30)
        assert ask(home, "mark")["dsh_running"]["evidence"] == f"process {process.pid}"
        assert swept(home) == {older.path}
    assert swept(home) == {newer.path}


def test_an_agents_shell_counts_as_a_dsh_of_unknown_start(home, monkeypatch, wait, tmp_path):
    home.session("The agent's")
    orphan = home.image("orphan.png")
    monkeypatch.setenv("DSH_SHELL", "1")
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "another home"))
    assert ask(home, "mark")["dsh_running"] is None
    monkeypatch.setenv("DSH_HOME", str(home.path))
    assert swept(home) == set()
    sweep(home, "--keep", "0", code=4)
    wait(hours=25)
    assert swept(home) == {orphan.path}


@posix_only
def test_a_dsh_process_counts_only_for_its_own_home(home, tmp_path):
    home.session("Not open")
    for value, is_ours in (("home", True), ("user", False)):
        environment = os.environ | {"DSH_HOME": value}
        with running(
            ["dsh", "-c", "echo; read x"], executable="/bin/sh", env=environment, cwd=tmp_path
        ):
            assert bool(ask(home, "mark")["dsh_running"]) == is_ours


def pretending(program, *arguments, **options):
    return running([program, "-c", "echo; read x", *arguments], executable="/bin/sh", **options)


@linux_only
@pytest.mark.parametrize(("package", "is_dsh"), [("@deepseek-ai/dsh", True), ("other", False)])
def test_a_source_checkout_is_known_by_its_package(home, tmp_path, package, is_dsh):
    write(tmp_path / "fork/apps/cli/package.json", line({"name": package}))
    options = {"cwd": tmp_path / "fork", "env": os.environ | {"DSH_HOME": str(home.path)}}
    with pretending("node-22", "--import", "tsx/esm", "apps/cli/src/bin.ts", **options):
        assert bool(ask(home, "mark")["dsh_running"]) == is_dsh


@linux_only
def test_a_desktop_shell_of_any_name_may_be_on_the_desktop_home(tmp_path):
    desktop = HomeBuilder(tmp_path / "user/.config/dsh-desktop/harness")
    (tmp_path / "app/resources/app/node_modules/@deepseek-ai/dsh").mkdir(parents=True)
    with pretending(str(tmp_path / "app/whale")):
        assert ask(desktop, "mark")["dsh_running"]
    with pretending(str(tmp_path / "whale")):
        assert not ask(desktop, "mark")["dsh_running"]


@posix_only
def test_looking_takes_no_lock(home, monkeypatch):
    session = home.session("Open")
    with holding(session):
        for name in ("flock", "lockf"):
            monkeypatch.setattr(f"fcntl.{name}", lambda *_: pytest.fail("a lock was taken"))
        assert ask(home, "mark")["dsh_running"]


@pytest.mark.parametrize(
    ("command", "is_dsh"),
    [
        (["/usr/bin/node", "/usr/local/bin/dsh", "web"], True),
        (["C:\\node.exe", "C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js"], True),
        (["C:\\Apps\\DeepSeek Harness.exe"], True),
        (["/x/deepseek-harness-sdk-runtime-linux-x64", "--profile", "sdk"], True),
        (["/usr/bin/python3", "/usr/bin/dsh-gc", "mark"], False),
        (["dsh-gc.exe", "mark"], False),
        (["vim", "dsh"], False),
        (["node", "/home/a/.dsh/profiles/web/tool.js"], False),
        ([], False),
        (["node-22", "/usr/bin/dsh"], True),
        (["/opt/node22.11", "/srv/node_modules/@deepseek-ai/dsh/lib/bin.js"], True),
        (["C:\\鲸鱼.exe", "C:\\app.asar\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js"], True),
        (["/opt/DSH Desktop"], True),
        (["C:\\Apps\\DSH NEXT.exe", "C:\\Apps\\resources\\app.asar\\lib\\host.js"], True),
        (["/Applications/DSH NEXT.app/Contents/MacOS/DSH NEXT"], True),
        (["dsh-nextcloud"], False),
        (["vim", "/srv/node_modules/@deepseek-ai/dsh/lib/bin.js"], False),
        (["node", "/srv/node_modules/@deepseek-ai/dsh-mcp/index.js"], False),
    ],
)
def test_dsh_is_known_by_its_command(command, is_dsh):
    assert is_dsh_command(command) == is_dsh


@pytest.mark.parametrize(
    ("command", "boots"),
    [
        ("/usr/bin/node /usr/local/bin/dsh web", True),
        ("node.exe C:\\npm\\@deepseek-ai\\dsh\\lib\\bin.js tui --resume a", True),
        ("/x/deepseek-harness-sdk-runtime-linux-x64 --patch a --profile=sdk", True),
        ("/x/deepseek-harness-sdk-runtime-linux-x64 -- bash --profile web", False),
        ("/x/deepseek-harness-sdk-runtime-linux-x64 /snapshot/worker.js", False),
        ("/x/deepseek-harness-sdk-runtime-linux-x64 134217728", False),
        ("dsh-desktop.exe --type=renderer", False),
    ],
)
def test_a_second_dsh_is_told_from_a_worker_of_the_first(command, boots):
    assert boots_a_profile(command.split()) == boots


@linux_only
def test_spill_that_a_sandbox_may_hide_is_a_refusal_only_there(home, monkeypatch, tmp_path):
    home.session("Spilled").spill(root=tmp_path / "temp/dsh-spill-Ab12Cd")
    (tmp_path / "temp").rename(tmp_path / "hidden")
    run(home, "mark")
    monkeypatch.setenv("DSH_SHELL", "1")
    monkeypatch.setenv("DSH_HOME", str(home.path))
    assert "sandbox" in run(home, "sweep", "--apply", code=3).stderr
