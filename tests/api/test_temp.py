"""Shell output, and the temp folders that no home claims."""

import os
import shutil
import sys
from dataclasses import replace

import pytest

import dsh_gc
from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import (
    NOW,
    At,
    ask,
    codes,
    configure,
    files,
    holding,
    posix_only,
    run,
    running,
    snapshot,
    sweep,
)

pytestmark = pytest.mark.usefixtures("no_dsh")


@pytest.fixture
def session(home):
    return home.session("Runs commands")


@pytest.fixture
def folder(temp):
    return temp / "dsh-subprocess-Ab12Cd"


def taken(home, temp, *flags):
    before = set(files(temp).values())
    sweep(home, *flags)
    return before - set(files(temp).values())


def test_a_sweep_takes_what_nothing_names_from_the_folders_that_logs_claim(
    home, session, temp, folder
):
    image = home.image("named by the output.png")
    named = session.shell_output(folder, str(image.path).encode())
    dead, stranger = home.shell_output(folder), write(folder / "notes.txt", b"mine")
    home.shell_output(temp / "dsh-subprocess-zzzzzz")
    before = snapshot(temp)
    assert taken(home, temp) == {dead}
    assert all(path.exists() for path in (named, stranger, image.path))
    run(home, "undo")
    assert snapshot(temp) == before


def test_a_background_job_names_several_files_and_windows_paths_are_escaped(
    home, session, temp, folder
):
    first, second, dead = (home.shell_output(folder) for _ in range(3))
    paths = ", ".join(f"C:\\Temp\\{folder.name}\\{path.name}" for path in (first, second))
    session.say(f"[some output was dropped from memory; full output: {paths}]")
    assert taken(home, temp) == {dead}


def test_an_agent_that_lists_another_homes_folder_does_not_claim_it(home, session, temp, folder):
    seen, unseen = home.shell_output(folder), home.shell_output(folder)
    session.say(f"$ ls\n{seen}")
    assert taken(home, temp) == set()
    assert taken(home, temp, "--all-temp") == {unseen}


@pytest.mark.parametrize("flags", [[], ["--all-temp"]])
def test_output_stays_while_its_process_lives(home, session, temp, folder, flags):
    with running([sys.executable, "-c", "print(flush=True); input()"]) as process:
        session.shell_output(folder, pid=process.pid)
        ours = home.shell_output(folder, pid=process.pid)
        theirs = home.shell_output(temp / "dsh-subprocess-zzzzzz", pid=process.pid)
        assert taken(home, temp, *flags) == set()
        process.stdin.write(b"\n")
    del process  # on Windows, its handle would keep the pid in use
    assert taken(home, temp, *flags) == {ours, *([theirs] if flags else [])}


def test_a_purge_takes_what_only_it_named_and_leaves_the_folder(home, session, folder):
    shared = session.shell_output(folder)
    session.fork("Fork")
    image = home.image("named by the output.png")
    own = session.shell_output(folder, image.digest.encode())
    run(home, "purge", session.id, "--apply")
    assert [path.exists() for path in (shared, own, image.path)] == [True, False, False]
    run(home, "undo")
    assert own.exists() and image.path.exists()


def test_output_that_is_named_during_the_run_comes_back_with_what_it_names(home, session, folder):
    image = home.image("a.png")
    session.shell_output(folder)
    late = home.shell_output(folder, image.digest.encode())
    dsh_gc.apply(home.path, NOW, watcher=At("moved", lambda: session.say(f"full output: {late}]")))
    assert late.exists() and image.path.exists()


def test_output_that_nothing_names_is_never_read(home, session, folder):
    session.shell_output(folder)
    home.shell_output(folder, b"x" * 1_000_000)
    totals = []
    watcher = dsh_gc.Watcher()
    watcher.scanned = lambda done, total: totals.append(total)
    assert dsh_gc.apply(home.path, NOW, watcher=watcher).trashed_files == 1
    assert 0 < max(totals) < 100_000


def test_our_own_output_keeps_no_shell_output_alive(home, session, temp, folder):
    session.shell_output(folder)
    dead = home.shell_output(folder)
    for form in ("--verbose", "--json"):
        session.say(run(home, "sweep", "--grace", "0", form).output)
    assert folder.name in str(session.events[-1])
    assert taken(home, temp) == {dead}


@pytest.fixture
def unclaimed(home, session, temp, folder):
    deleted = home.session("Deleted")
    deleted.spill(root=temp / "dsh-spill-Ab12Cd")
    deleted.delete()
    home.shell_output(folder)
    write(temp / "dsh-workspace-changes-Ab12Cd/objects/a", b"a copy")
    (temp / "dsh-subprocess-Empty1").mkdir()
    return sorted(temp.iterdir())


def test_all_temp_takes_old_unclaimed_folders_whole_and_undo_returns_them(
    home, temp, unclaimed, wait
):
    others = [write(temp / name / "a", b"a").parent for name in ("dsh-spill-notes.d", "dsh-Ab12Cd")]
    before = snapshot(temp)
    size = sum(path.stat().st_size for one in unclaimed for path in files(one).values())
    assert ask(home, "mark")["unclaimed_temp"]["bytes"] == size
    assert all("--all-temp" in run(home, command).stdout for command in ("mark", "usage"))
    assert ask(home, "sweep", "--all-temp")["to_trash"] == []
    wait(days=2)
    assert ask(home, "sweep")["to_trash"] == []
    run(home, "sweep", "--all-temp", "--apply")
    assert sorted(temp.iterdir()) == sorted(others)
    run(home, "undo")
    assert (snapshot(temp), sorted(temp.iterdir())) == (before, sorted(unclaimed + others))


def test_all_temp_leaves_the_spill_that_a_fork_has_from_its_deleted_parent(home, session, temp):
    spill = session.spill(root=temp / "dsh-spill-Ab12Cd")
    session.fork("Fork")
    later = session.spill(root=temp / "dsh-spill-Ab12Cd")
    session.delete()
    assert (taken(home, temp, "--all-temp"), spill.exists()) == ({later}, True)


def test_all_temp_leaves_what_another_known_home_claims(home, session, temp, folder, tmp_path):
    other = HomeBuilder(tmp_path / "user/.dsh", seed=1)
    theirs = other.session("Theirs")
    theirs.shell_output(folder), other.shell_output(folder)
    theirs.spill(root=temp / "dsh-spill-Ab12Cd")
    nobodys = home.shell_output(temp / "dsh-subprocess-zzzzzz")
    whole = theirs.log.read_bytes()
    write(theirs.log, whole + b"junk at the end")
    assert codes(sweep(home, "--all-temp")["warnings"]) == ["other_home_unread"]
    write(theirs.log, whole)
    assert taken(home, temp, "--all-temp") == {nobodys}


def test_a_folder_that_changes_after_the_mark_stays(home, temp, unclaimed):
    changes = temp / "dsh-workspace-changes-Ab12Cd"
    watcher = At("journalled", lambda: write(changes / "objects/a", b"changed since"))
    receipt = dsh_gc.apply(home.path, replace(NOW, all_temp=True), watcher=watcher)
    assert ([one.code for one in receipt.failures], changes.exists()) == (["file_changed"], True)


@posix_only
def test_all_temp_follows_no_link_and_takes_no_other_users_folder(home, session, temp, tmp_path):
    mine = write(tmp_path / "notes/a", b"mine")
    (temp / "dsh-workspace-changes-Linked").symlink_to(mine.parent)
    inside = write(temp / "dsh-workspace-changes-Ab12Cd/a", b"a")
    inside.with_name("link").symlink_to(mine.parent)
    theirs = write(temp / "dsh-workspace-changes-Theirs/a", b"a")
    if os.geteuid() == 0:
        os.chown(theirs.parent, 4242, 4242)
    sweep(home, "--all-temp", "--keep", "0")
    assert [path.exists() for path in (mine, inside, theirs)] == [True, False, os.geteuid() == 0]


def test_on_another_volume_the_trash_is_not_in_the_folders_that_go(
    home, session, other_volume, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(other_volume))
    other_volume.chmod(0o1777)
    output = home.shell_output(other_volume / "dsh-subprocess-Ab12Cd")
    sweep(home, "--all-temp")
    assert [path.name for path in other_volume.iterdir()] == [f".dsh-gc-trash-{os.geteuid()}"]
    run(home, "undo")
    assert list(files(other_volume).values()) == [output]


@pytest.mark.parametrize("reason", ["ignored", "a root", "named through a link", "oddly named"])
def test_a_folder_does_not_go_whole_with_something_that_must_stay(home, session, temp, reason):
    spill, flags = session.spill(root=temp / "dsh-spill-Ab12Cd"), []
    if reason == "named through a link":
        if os.name == "nt":
            pytest.skip("needs symlinks")
        (home.path / "tmp").symlink_to(temp)
    if reason in ("named through a link", "oddly named"):
        session.fork("Fork")
    if reason != "named through a link":
        spill = spill.rename(spill.with_name("notes.txt"))
        flags = {"ignored": ["--ignore", "notes.txt"], "a root": ["--root", spill]}.get(reason, [])
    home.session("Stays"), session.delete()
    sweep(home, "--all-temp", *flags)
    assert spill.exists()


def test_a_copy_of_a_home_leaves_what_the_original_names(home, session, temp, folder, tmp_path):
    both = session.shell_output(folder)
    copy = shutil.copytree(home.path, tmp_path / "copy")
    session.shell_output(folder)
    dead = home.shell_output(folder)
    assert taken(copy, temp) == {dead}
    assert "spill_not_ours" in codes(ask(copy, "purge", session.id, "--apply")["kept"])
    assert both.exists()


def test_a_dsh_that_shows_only_by_its_lease_on_another_home_keeps_its_folder(
    home, session, folder, tmp_path
):
    write(tmp_path / "my-plugin/cordis.patch.yml", b"[]")  # no home, and so in nobody's way
    with holding(HomeBuilder(tmp_path / "embedded", seed=1).session("Open")):
        folder.mkdir()
        sweep(home, "--all-temp")
        assert folder.exists()
    sweep(home, "--all-temp")
    assert not folder.exists()


def test_output_comes_back_after_the_home_has_moved_to_another_volume(
    home, session, folder, other_volume
):
    output = session.shell_output(folder, b"the output")
    run(home, "purge", session.id, "--apply")
    run(shutil.move(home.path, other_volume), "undo")
    assert [(path, path.read_bytes()) for path in files(folder).values()] == [
        (output, b"the output")
    ]


def test_a_trash_in_the_temp_folder_is_not_forgotten(
    home, session, other_volume, temp, monkeypatch, wait
):
    other_volume.chmod(0o1777)
    home.shell_output(other_volume / "dsh-subprocess-Ab12Cd")
    monkeypatch.setenv("TMPDIR", str(other_volume))
    name = sweep(home, "--all-temp")["run"]
    (trash,) = other_volume.iterdir()
    hidden = trash.rename(other_volume / "hidden")
    wait(days=8)
    with monkeypatch.context() as sandbox:
        sandbox.setenv("DSH_SHELL", "1"), sandbox.setenv("DSH_HOME", str(home.path))
        assert sweep(home)["expired_runs"] == []
    assert sweep(home)["expired_runs"] == [name]
    hidden.rename(trash)
    assert [one["run"] for one in ask(home, "trash", "list")["without_journal"]] == [name]
    run(home, "undo")


@pytest.mark.parametrize("hindrance", ["a broken config", "our own --ignore"])
def test_another_home_keeps_its_output_even_if_we_cannot_read_it(
    home, session, temp, folder, tmp_path, hindrance
):
    other = HomeBuilder(tmp_path / "other", seed=1)
    theirs = other.session("Theirs", cwd="/theirs")
    session.say(f"Why this? [output truncated; full output: {theirs.shell_output(folder)}]")
    theirs.shell_output(folder)
    if hindrance == "a broken config":
        configure(other, "root = [")
    assert taken(home, temp, "--ignore", "sessions/--theirs--") == set()


@pytest.mark.parametrize("flags", [[], ["--all-temp"]])
def test_another_home_keeps_its_output_while_its_logs_are_out_of_sight(
    home, session, temp, folder, tmp_path, flags
):
    other = HomeBuilder(tmp_path / "other", seed=1)
    theirs = other.session("Theirs", other.image("theirs.png"))
    session.say(f"Why this? [output truncated; full output: {theirs.shell_output(folder)}]")
    theirs.shell_output(folder)
    theirs.spill(root=temp / "dsh-spill-theirs")
    theirs.move(tmp_path / "away/from/its/home")
    assert "other_home_unread" in codes(ask(home, "sweep", *flags)["warnings"])
    assert taken(home, temp, *flags) == set()
