"""Homes as users have them: linked, copied, backed up, and full of plugins' bins."""

import json
import os
import shutil
import socket

import pytest

import dsh_gc
from dsh_gc.sample.builder import line, write
from tests.support import (
    NOW,
    as_ordinary_user,
    ask,
    files,
    posix_only,
    remove,
    run,
    spawn,
    sweep,
    swept,
)

pytestmark = pytest.mark.portable


def test_one_id_in_two_projects_is_two_roots_and_a_warning(home, session, orphan):
    home.session("Twin", home.image("twin.png"), id=session.id, cwd="/work/other")
    assert "same id" in run(home, "mark").stderr
    assert swept(home) == {orphan}


def test_the_digest_alone_decides(home, orphan):
    image, file = home.image("a.png"), home.file("a.txt")
    image.block["attachment"] |= {"bytes": 1, "mediaType": "image/gif"}
    file.block["attachment"] |= {"mediaType": "image/png", "width": 1, "height": 1}
    home.session("Confused", image, file)
    assert swept(home) == {orphan}


def test_a_copy_without_hard_links_gets_the_same_verdicts(home, tmp_path):
    live, lost = home.file("live.txt", b"l" * 100), home.file("lost.txt", b"o" * 30)
    unused = home.file("unused.txt", live.content)
    home.session("Stays", live)
    copy = shutil.copytree(home.path, tmp_path / "copy")
    assert ask(copy, "mark", "--grace", "0")["garbage"]["bytes"] == 160
    garbage = (lost.path, lost.object, unused.path)
    assert swept(copy) == {copy / path.relative_to(home.path) for path in garbage}


def test_strangers_in_the_store_are_left_alone(home, orphan):
    file = home.file("lost.txt")
    for folder in (
        home.store,
        orphan.parent,
        orphan.parent.parent,
        file.path.parent,
        home.staging().parent,
    ):
        for name in (".DS_Store", "Thumbs.db", "desktop.ini", "notes.txt"):
            write(folder / name, b"not ours")
    write(orphan.with_name(f"{orphan.name}.sync-conflict-20260101-ABCDEFG"), b"copy")
    write(orphan.with_name(f"{orphan.name} (1)"), b"copy")
    write(file.path.with_name("lost.sync-conflict-20260101-ABCDEFG.txt"), file.content)
    write(home.store / "objects/zz" / ("0" * 64), b"in the wrong folder")
    assert len(swept(home)) == 4  # the image, the object, its link and the staging file
    assert not file.path.exists()


def test_leftover_ids_and_locks_keep_nothing_alive(home, session, image, orphan):
    spill = session.spill()
    home.register([session], archived=[session])
    write(home.path / "storages/session_projcache.json", line(image.block))
    remove(session.log)
    write(session.folder / "session.lock", b"")
    assert swept(home) == {orphan, image.path, spill, session.record}


@pytest.mark.parametrize("escapes", [1, 2])
def test_paths_from_another_machine_give_the_same_verdicts(home, orphan, escapes):
    image, parent = home.image("in a spill.png"), home.session("Parent")
    there = "C:\\Users\\张三\\.dsh"
    spilled = json.dumps(f"{there}\\attachments\\v1\\objects\\{image.digest[:2]}\\{image.digest}")
    spill = parent.spill(f"[Image: {spilled}; image/png]".encode())
    parent.delete()
    locator = f"{there}\\spill\\{spill.parent.name}\\{spill.name}"
    home.session("Fork", cwd="D:\\项目").say(json.dumps(locator) if escapes == 2 else locator)
    assert ask(home, "mark")["in_use"]["files"] == 2
    assert swept(home) == {orphan}


@pytest.mark.parametrize(
    "place",
    [
        "session-trash/a",
        "sessions-trash/project/a",
        "sessions-archive/2026/project/a",
        "recyclebin/a",
        "session-manager-trash/a",
        ".dsh-reclaim-trash/20260101/sessions/project/a",
        "plugin-data/some-plugin/a",
        "plugin-data/some-plugin/logs/a",
        "profiles/web/node_modules/@scope/plugin/state/trash/a",
        "attachments/a bin that nobody has heard of",
    ],
)
def test_a_session_in_any_bin_keeps_its_files(home, session, orphan, place):
    session.spill()
    session.move(home.path / place)
    assert swept(home) == {orphan}


def test_a_plain_snapshot_is_a_root(home, orphan):
    file = home.file("sent.txt")
    unused = home.file("unused.txt", file.content)
    write(home.path / "plugin-data/p/session.json", json.dumps([file.block], indent=4).encode())
    assert swept(home) == {orphan, unused.path}


@pytest.mark.parametrize("copy", ["", "backups/2026/.dsh/"])
@pytest.mark.parametrize(
    "place",
    [
        "logs/today.log",
        "llm-deepseek/files-v3.json",
        "dsh-runtimes/x/manifest",
        "speech-to-text/x",
        ".git/index",
        "cache/attachments/notes",
        "attachments/v1/notes",
        "storages/session_projcache/notes.json",
        "profiles/web/node_modules/plugin/state.json",
        "plugin-data/dsh-gc/notes",
    ],
)
def test_derived_files_are_no_roots_here_or_in_a_nested_copy(home, orphan, copy, place):
    for marker in ("sessions", "storages"):
        (home.path / copy / marker).mkdir(parents=True, exist_ok=True)
    write(home.path / copy / place, orphan.name.encode())
    assert swept(home) == {orphan}


@pytest.mark.parametrize("form", ["folder", "zip", "gztar", "xztar"])
def test_a_backup_of_the_home_keeps_its_sessions_files_but_not_its_orphans(
    home, session, orphan, tmp_path, form
):
    write(home.path / "llm-deepseek/files-v3.json", orphan.name.encode())
    write(home.path / "logs/dsh.log", orphan.name.encode())
    if form == "folder":
        backup = shutil.copytree(home.path, tmp_path / "backup")
    else:
        backup = shutil.make_archive(tmp_path / "backup", form, tmp_path, "home")
    shutil.move(backup, home.path)
    session.delete()
    assert swept(home) == {orphan}


@posix_only
def test_sockets_pipes_and_harmless_dangling_links_are_passed_over(home, orphan, monkeypatch):
    monkeypatch.chdir(home.path)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("dsh.sock")
    os.mkfifo("sessions/pipe")
    os.symlink("gone", "AGENTS.md")
    os.symlink(".", "sessions/loop")
    os.symlink("attachments/v1", "shortcut")
    os.makedirs("profiles/web/node_modules")
    os.symlink("gone", "profiles/web/node_modules/plugin")
    write(home.store / "notes", orphan.name.encode())
    assert swept(home) == {orphan}


@posix_only
@pytest.mark.parametrize(
    "part", [".", "sessions", "sessions/--work-shop--", "a-bin", "attachments", "attachments/v1"]
)
def test_links_are_followed_and_a_dangling_one_is_refused(
    home, session, image, orphan, tmp_path, part
):
    home.session("Binned", home.image("binned.png")).move(home.path / "a-bin/a")
    link = (home.path / part).resolve()
    target = link.rename(tmp_path / "elsewhere")
    link.symlink_to(tmp_path / "unplugged")
    assert str(link) in json.dumps(sweep(home, "--trust-roots", code=2 if part == "." else 3))
    link.unlink()
    link.symlink_to(target)
    if "attachments" in part:
        assert "outside the home" in run(home, "sweep", "--apply", "--grace", "0", code=3).stderr
    assert sweep(home, *["--trust-roots"] * ("attachments" in part))["trashed"]["files"] == 1
    assert (image.path.exists(), orphan.exists()) == (True, False)


def test_a_store_on_another_drive_has_its_trash_there(home, session, orphan, other_volume):
    home.store.symlink_to(shutil.move(home.store, other_volume / "v1"))
    assert sweep(home, "--trust-roots")["trashed"]["files"] == 1
    assert len(files(other_volume / "v1/.dsh-gc-trash")) == 1
    run(home, "undo")
    assert orphan.exists()


@posix_only
def test_a_link_deep_in_the_home_is_pointed_out(home, orphan, tmp_path):
    (home.path / "plugin-data").mkdir()
    (home.path / "plugin-data/bin").symlink_to(tmp_path / "user")
    assert "--root" in run(home, "mark").stderr


@posix_only
@pytest.mark.parametrize("what", ["log", "folder"])
def test_a_root_that_cannot_be_read_is_refused_until_ignored(home, session, image, orphan, what):
    locked = getattr(session, what)
    locked.chmod(0)
    command = ("sweep", "--apply", "--grace", "0", "--home", home.path)
    refused = spawn(*command, prefix=as_ordinary_user())
    assert (refused.returncode, orphan.exists()) == (3, True)
    assert b"Permission denied" in refused.stderr
    ignore = ("--ignore", locked.relative_to(home.path))
    assert spawn(*command, *ignore, prefix=as_ordinary_user()).returncode == 0
    assert not orphan.exists()
    locked.chmod(0o700)


def test_attachments_without_any_log_are_refused_until_the_logs_are_named(home, session, tmp_path):
    orphan = home.image("orphan.png").path
    session.move(tmp_path / "sdk/.sessions/a")
    assert "--trust-roots" in run(home, "sweep", "--apply", "--grace", "0", code=3).stderr
    assert swept(home, "--root", tmp_path / "typo", "--trust-roots", code=3) == set()
    assert swept(home, "--root", tmp_path / "sdk") == {orphan}


def test_a_root_above_the_home_does_not_make_derived_files_roots(home, orphan, tmp_path):
    run(home, "mark")
    write(home.path / "logs/dsh.log", orphan.name.encode())
    assert swept(home, "--root", tmp_path) == {orphan}


@pytest.mark.parametrize(
    "glob", ["old-bin", "old-bin/", "old-*/**", "*.zstd.bak", "{home}/old-bin"]
)
def test_ignore_takes_a_path_a_glob_or_a_name(home, session, image, orphan, glob):
    session.move(home.path / "old-bin/a")
    session.log.rename(f"{session.log}.bak")
    assert swept(home, "--ignore", glob.format(home=home.path)) == {
        orphan,
        image.path,
        session.record,
    }


def test_a_session_that_moves_during_the_scan_is_found_again(home, session, orphan):

    class Mover(dsh_gc.Watcher):
        def scanned(self, done, total):
            if not (home.path / "bin").exists():
                for one in sessions:
                    one.move(home.path / "bin" / one.id)

    sessions = [home.session(f"{n}", home.image(f"{n}.png")) for n in range(3)]
    mark = dsh_gc.mark(home.path, NOW, watcher=Mover())
    assert (mark.paths(dsh_gc.Verdict.GARBAGE), mark.refusals) == ([str(orphan)], ())
