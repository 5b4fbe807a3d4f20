"""Undos that cannot finish, and damage to dsh-gc's own journals, trash and output."""

import json
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from dsh_gc.cli import cli
from dsh_gc.sample.builder import line, write
from tests.support import (
    OWN,
    ask,
    codes,
    configure,
    files,
    holding,
    linux_only,
    next_tick,
    offered,
    paste,
    posix_only,
    remove,
    run,
    snapshot,
    stored,
    sweep,
    swept,
)


@pytest.fixture(autouse=True)
def stays(home):
    return home.session("Stays")


def test_a_session_whose_pin_waits_in_a_journal_is_not_purged(home):
    session = home.session("Pinned", days_ago=9)
    home.register([session], pinned=[session])
    name = ask(home, "purge", session.id, "--apply")["run"]
    whole = (registry := home.path / "storages/workspace.json").read_bytes()
    write(registry, b"{"), run(home, "undo", code=5), write(registry, whole)
    done = ask(home, "purge", "--older-than", "1d", "--keep", "0", "--apply")
    assert (codes(done["skipped"]), session.log.exists()) == (["undo_unfinished"], True)
    assert name in ask(home, "purge", session.id, "--apply", code=2)["error"]
    assert "is empty" not in run(home, "trash", "empty", "--apply").stdout
    session.delete()
    assert ask(home, "trash", "empty", "--apply")["expired_runs"] == [name]


def test_a_session_whose_root_has_moved_to_another_volume_blocks_no_purge(
    home, stays, other_volume
):
    session, root = home.session("Purged"), home.path / "sessions"
    name = ask(home, "purge", session.id, "--apply")["run"]
    root.symlink_to(shutil.move(root, other_volume))
    assert codes(ask(home, "undo", code=5)["failures"]) == ["place_on_other_volume"]
    run(home, "purge", stays.id, "--apply")
    shutil.move(home.path / OWN / "trash" / name / "0", session.folder)
    run(home, "undo", name)


def test_spill_in_another_trash_of_a_run_without_a_journal_holds_its_image(
    home, other_volume, monkeypatch
):
    other_volume.chmod(0o1777)
    monkeypatch.setenv("TMPDIR", str(other_volume))
    image = home.image("a.png")
    purged, sharing = home.session("Purged"), home.session("Shares it", image)
    purged.shell_output(other_volume / "dsh-subprocess-Ab12Cd", image.digest.encode())
    journal_of(home, ask(home, "purge", purged.id, "--apply")["run"]).unlink()
    sharing.delete()
    assert swept(home) == set()


def journal_of(home, run):
    return next(home.path.glob(f"{OWN}/journals/{run}.*"))


SPOILS = {
    "cut": lambda path: write(path, b'{"unit'),
    "gone": lambda path: path.unlink(),
    "newer": lambda path: write(path, line({"unit": {"version": 9}})),
    "misshapen": lambda path: write(
        path, line(json.loads(path.read_bytes()) | {"global": [], "tables": []})
    ),
}


@pytest.mark.portable
@pytest.mark.parametrize("name", ["schedule", "workspace"])
@pytest.mark.parametrize("spoil", SPOILS.values(), ids=SPOILS)
def test_entries_wait_for_their_storage_however_long(home, registered, wait, name, spoil):
    path, before = home.path / f"storages/{name}.json", snapshot(home, skip=["session.lock"])
    name = ask(home, "purge", registered.id, "--apply")["run"]
    whole = path.read_bytes()
    spoil(path)
    said = run(home, "undo", code=5).stdout
    assert path.name in said and registered.log.exists()
    wait(days=30)
    assert sweep(home)["expired_runs"] == []
    assert ask(home, "trash", "empty", "--apply")["expired_runs"] == []
    assert "did not finish" in run(home, "trash", "list").stdout
    write(path, whole)
    assert offered(said, "undo")[1] == name
    paste(offered(said, "undo"))
    assert snapshot(home, skip=["session.lock"]) == before
    assert ask(home, "trash", "list")["runs"] == []


@pytest.mark.parametrize("lost", ["image", "session", "everything"])
def test_undo_names_what_has_left_the_trash_and_reaches_no_older_run(home, lost):
    older, image = home.session("Older"), home.image("a.png")
    run(home, "purge", older.id, "--apply")
    session = home.session("Purged", image)
    home.register([session], pinned=[session])
    folder = home.path / OWN / "trash" / ask(home, "purge", session.id, "--apply")["run"]
    for path in files(folder).values():
        is_image = path.read_bytes() == image.content
        if lost == "everything" or (is_image if lost == "image" else path.name == session.log.name):
            remove(path)
    if lost != "image":
        shutil.rmtree(folder / "0")
    failures = ask(home, "undo", code=5)["failures"]
    expected = {"image": [image.path], "session": [session.folder]}.get(
        lost, [session.folder, image.path]
    )
    assert [(one["path"], one["code"]) for one in failures] == [
        (str(p), "lost_from_trash") for p in expected
    ]
    assert stored(home, "workspace")["global"]["pinnedSessionIds"] == [session.id] * (
        lost == "image"
    )
    assert not older.log.exists()


@pytest.mark.parametrize("damage", ["emptied", "deleted", "wrong type"])
def test_undo_does_not_pass_over_a_run_that_it_cannot_read(home, damage):
    first, second = home.session("First"), home.session("Second")
    older, newer = (ask(home, "purge", one.id, "--apply")["run"] for one in (first, second))
    path = journal_of(home, newer)
    if damage == "deleted":
        path.unlink()
    else:
        wrong = json.loads(path.read_bytes()) | {"keep_until_ns": "0"}
        write(path, b"" if damage == "emptied" else line(wrong))
    for named in ([], [newer]):
        assert ask(home, "undo", *named, code=1)["code"] == "run_unusable"
    assert not first.log.exists()
    run(home, "undo", older)
    assert first.log.exists()


def test_a_damaged_journal_of_an_older_run_does_not_stop_an_undo(home):
    write(home.path / OWN / "journals/20200101-000000-0000.kept.json", b"")
    image = home.image("a.png")
    sweep(home)
    assert (codes(ask(home, "undo")["warnings"]), image.path.exists()) == (
        ["journal_unusable"],
        True,
    )


def test_any_value_of_the_wrong_type_makes_a_journal_unusable(home, registered):
    path = journal_of(home, ask(home, "purge", registered.id, "--apply")["run"])
    good = json.loads(path.read_bytes())
    wrong = [good | {key: 1.5} for key in good]
    wrong += [good | {key: [[None] * 4]} for key in ("steps", "conversations", "trashes")]
    wrong += [good | {"time_ns": float("inf")}, good | {"trashes": ["a\0"]}, good | {"trashes": []}]
    for step in good["steps"]:
        wrong += (good | {"steps": [[*step[:n], 1.5, *step[n + 1 :]]]} for n in range(len(step)))
    for document in wrong:
        write(path, json.dumps(document).encode())
        assert "journal_unusable" in codes(ask(home, "trash", "list")["warnings"])


def test_trash_without_a_journal_is_never_deleted_and_the_way_shown_recovers_it(home, wait):
    session = home.session("税表", home.image("a.png"), home.file("a.txt"), cwd="C:\\项目")
    before = snapshot(home, skip=["session.lock", "projcache"])
    journal_of(home, ask(home, "purge", session.id, "--apply")["run"]).unlink()
    wait(days=30)
    for command in (["sweep", "--keep", "0"], ["trash", "empty"]):
        assert codes(ask(home, *command, "--apply")["warnings"]) == ["trash_without_journal"]
    (stray,) = ask(home, "trash", "list")["without_journal"]
    os.rename(stray["sessions"][0]["path"], stray["sessions"][0]["place"])
    paste(offered(run(home, "trash", "list").stdout, "--repair"))
    assert snapshot(home, skip=["session.lock", "projcache"]) == before


def test_the_list_and_the_preview_name_the_conversations_and_agree_on_the_bytes(home):
    file, outside = home.file("a.txt"), home.file("b.txt")
    home.file("another name.txt", file.content)
    os.link(outside.object, home.path.with_name("my own link"))
    session = home.session("Tax return", file, outside)
    session.subagent("Child")
    sweep(home), run(home, "purge", session.id, "--apply")
    for command in (["trash", "list"], ["trash", "empty"]):
        said = run(home, *command).stdout
        assert "Tax return" in said and "Child" not in said
    held = {p.stat().st_ino: p.stat().st_size for p in files(home.path / OWN / "trash").values()}
    size = sum(held.values()) - len(outside.content)
    assert sum(one["bytes"] for one in ask(home, "trash", "list")["runs"]) == size
    assert ask(home, "trash", "empty")["frees"] == size
    assert ask(home, "trash", "empty", "--apply")["freed"]["bytes"] == size


PIPES = [
    "storages/workspace.json",
    "storages/schedule.json",
    "storages/session_projcache.json",
    "cordis.patch.yml",
    "profiles/web/package.json",
    "session-persistence-in-project/roots.json",
    "llm-deepseek/files-v3.json",
    "{session}/session.lock",
    f"{OWN}/config.toml",
    f"{OWN}/journals/20200101-000000-0000.kept.json",
    f"{OWN}/receipts/20200101-000000-0000.json",
    f"{OWN}/trash/20200101-000000-0000",
]


@posix_only
@pytest.mark.parametrize("place", PIPES)
def test_a_pipe_in_place_of_a_file_does_not_hang(home, place):
    image = home.image("a.png")
    session = home.session("Purged", image)
    home.variant(image)
    path = home.path / place.format(session=session.folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(path)
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(60)
    try:
        for command in (["mark"], ["usage"], ["purge", session.id, "--apply"], ["undo"]):
            CliRunner().invoke(cli, [*command, "--home", str(home.path)], catch_exceptions=False)
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, previous)
    assert path.is_fifo() and session.log.exists() and image.path.exists()


@linux_only
def test_output_that_cannot_be_written_does_not_deny_what_was_done(home):
    session = home.session("Purged")

    def to_a_full_disk(*arguments):
        command = [sys.executable, "-m", "dsh_gc", *arguments, "--home", home.path]
        with open("/dev/full", "wb") as full:
            return subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)

    assert to_a_full_disk("mark").returncode == 1
    result = to_a_full_disk("purge", session.id, "--apply")
    assert (result.returncode, session.log.exists()) == (0, False)
    assert "has been carried out" in result.stderr


def test_runs_that_refuse_or_fail_leave_receipts_and_mark_tells(home, stays):
    def last():
        past = ask(home, "mark", "--salvage")["last_run"]
        return past["exit_code"], past["error"], past["refusals"], past["streak"]

    assert ask(home, "mark")["last_run"] is None
    with holding(stays):
        sweep(home, "--keep", "0", code=4)
    assert last() == (4, "dsh_running", [], 1)
    config = configure(home, "keep = 7")
    next_tick(), sweep(home, code=2), config.unlink()
    assert last() == (2, "config_wrong_value", [], 2)
    write(stays.log, stays.log.read_bytes() + b"junk at the end")
    next_tick(), sweep(home, code=3)
    next_tick(), run(home, "trash", "empty", "--apply", "--salvage")
    assert last() == (3, "refused", ["no_frame"], 3)
    assert "was refused (no_frame), 3 times" in run(home, "mark", code=3).stdout
    assert not any(stays.id in path.read_text() for path in home.path.glob(f"{OWN}/receipts/*"))
    next_tick(), sweep(home, "--salvage")
    assert last() == (0, None, [], 1)


def test_two_runs_in_one_second_never_get_the_same_name(home, monkeypatch):
    sessions, draws = [home.session(title) for title in "AB"], iter([b"ab", b"ab", b"cd"])
    monkeypatch.setattr(
        "dsh_gc.journal.receipts.time", SimpleNamespace(strftime=lambda _: "20260101-120000")
    )
    monkeypatch.setattr(
        "dsh_gc.journal.receipts.os",
        SimpleNamespace(path=os.path, urandom=lambda _: next(draws), lstat=os.lstat),
    )
    runs = [ask(home, "purge", one.id, "--apply")["run"] for one in sessions]
    assert runs == ["20260101-120000-6162", "20260101-120000-6364"]
