"""What is deleted for good is gone, with all that waited for it and all that named it."""

import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

import dsh_gc
from dsh_gc.base.filesystem import absolute
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.steps import Move
from dsh_gc.sample.builder import NO_PID, HomeBuilder, frame, write
from dsh_gc.scan import index
from tests.archives import members
from tests.faults import deny_renaming_to
from tests.runs import apply_steps, conversation
from tests.support import (
    NOW,
    OWN,
    At,
    ask,
    codes,
    damage,
    files,
    holding,
    listed,
    next_tick,
    remove,
    run,
    sweep,
    trashed,
)


@pytest.fixture
def pair(home, session):
    """Two conversations share a picture and a file. The first is in the trash."""
    image, file = home.image("shared.png"), home.file("shared.txt")
    first, second = (home.session(title, image, file) for title in ("First", "Second"))
    name = ask(home, "purge", first.id, "--apply")["run"]
    paths = [image.path, file.path, file.object]
    return SimpleNamespace(first=first, second=second, run=name, paths=paths, image=image)


def present(pair):
    (answer,) = {path.exists() for path in pair.paths}
    return answer


@pytest.mark.parametrize("keep", ["7d", "0"])
@pytest.mark.parametrize("by", ["emptying", "expiry"])
def test_a_file_that_waited_only_for_the_trash_goes_with_it(home, pair, wait, by, keep):
    run(home, "purge", pair.second.id, "--keep", keep, "--apply")
    assert present(pair)
    wait(days=8 * (by == "expiry"))
    command = ["trash", "empty"] if by == "emptying" else ["purge", "--title", "none such"]
    done = ask(home, *command, "--apply")
    assert (present(pair), trashed(home)) == (False, [])
    assert done["freed"]["bytes"] > len(pair.image.content)


def test_it_waits_for_the_last_that_needs_it(home, pair):
    run(home, "purge", pair.second.id, "--apply")
    run(home, "trash", "empty", "--session", pair.second.id, "--apply")
    assert present(pair)
    run(home, "trash", "empty", pair.run, "--apply")
    assert not present(pair)


def test_a_damaged_copy_that_is_only_a_warning_does_not_hold_it(home, session, pair):
    write(
        session.folder / f"{session.log.name}.bak", session.log.read_bytes()[:-60] + bytes([1]) * 50
    )
    run(home, "purge", pair.second.id, "--apply")
    run(home, "trash", "empty", "--apply")
    assert not present(pair)


@pytest.mark.parametrize("why", ["logs only", "damage", "uploaded again", "attached again"])
def test_it_stays_if_anything_else_may_want_it(home, session, pair, why):
    run(home, "purge", pair.second.id, "--apply", *["--logs-only"][: why == "logs only"])
    next_tick()
    if why == "damage":
        damage(session)
    if why.endswith("again"):
        home.image("shared.png")
    if why == "attached again":
        session.say("Look", pair.image)
    run(home, "trash", "empty", "--apply")
    assert pair.image.path.read_bytes() == pair.image.content


def test_beside_a_running_dsh_it_moves_to_the_trash(home, session, pair, wait):
    run(home, "purge", pair.second.id, "--apply")
    wait(days=8)
    next_tick(1.5)
    with holding(session):
        name = ask(home, "sweep", "--apply", "--grace", "30d")["run"]
    assert not present(pair)
    run(home, "undo", name)
    assert present(pair)


def test_a_purge_that_selects_nothing_expires_what_is_due(home, pair, wait):
    assert [one["due"] for one in ask(home, "trash", "list")["runs"]] == [False]
    wait(days=8)
    assert [one["due"] for one in ask(home, "trash", "list")["runs"]] == [True]
    assert "(due)" in run(home, "trash", "list").stdout
    run(home, "purge", "--older-than", "900d", "--apply")
    assert trashed(home) == []


def naming(tmp_path, *texts):
    """The files that have one of these."""
    found = files(tmp_path, own=True).values()
    return [one for one in found if any(text.encode() in one.read_bytes() for text in texts)]


@pytest.mark.parametrize("where", ["here", "moved", "seen from next door"])
def test_no_index_keeps_the_title_the_names_or_the_project(home, session, tmp_path, where):
    doomed = home.session("Secret title", home.file("secret-name.txt"), cwd="/secret-project")
    next_tick()
    run(home, "list")
    if where == "seen from next door":
        neighbour = HomeBuilder(tmp_path / "neighbour", seed=1)
        neighbour.session("Theirs")
        run(neighbour, "mark", "--root", home.path)
    assert naming(tmp_path / "index", "Secret title")
    path = home.path.rename(tmp_path / "moved") if where == "moved" else home.path
    run(path, "purge", doomed.id, "--keep", "0", "--apply")
    assert naming(tmp_path, "Secret title", "secret-name", "secret-project") == []


def test_ctrl_c_waits_until_it_is_forgotten(home, session, tmp_path, monkeypatch, terminal):
    doomed, drop_vanished = home.session("Secret title"), index.drop_vanished
    next_tick()

    def press_first():
        assert naming(tmp_path / "index", "Secret title")
        signal.raise_signal(signal.SIGINT)
        return drop_vanished()

    monkeypatch.setattr(index, "drop_vanished", press_first)
    assert ask(home, "purge", doomed.id, "--keep", "0", "--apply", code=5)["interrupted"]
    assert naming(tmp_path, "Secret title") == []


def test_the_journal_of_an_import_forgets_what_was_deleted(home, other, archive):
    doomed = home.session("Secret title", home.file("secret-name.txt"), cwd="/secret-project")
    stays = home.session("Stays too")
    run(home, "export", doomed.id, stays.id, "-o", archive)
    other.session("Was here")
    name = ask(other, "import", archive, "--apply")["run"]
    run(other, "purge", doomed.id, "--keep", "0", "--apply")
    assert naming(other.path / OWN, "Secret title", "secret-name", "secret-project") == []
    run(other, "undo", name)
    assert not list(other.path.glob(f"sessions/*/{stays.id}"))


def transfer(temp, pid):
    return write(temp / f"dsh-gc-transfer-{pid}-abc123" / "file", b"an archive")


def test_a_transfer_goes_once_its_dsh_has_or_with_a_deletion_for_good(home, session, temp):
    dead, wanted = transfer(temp, NO_PID), transfer(temp, os.getpid())
    run(home, "purge", home.session("Doomed").id, "--apply")
    assert (dead.exists(), wanted.exists()) == (False, True)
    theirs = write(temp / f"dsh-gc-transfer-{os.getpid()}-theirs" / "home", os.fsencode(temp))
    write(wanted.with_name("home"), os.fsencode(home.path))
    run(home, "trash", "empty", "--apply")
    assert (wanted.exists(), theirs.exists()) == (False, True)


def test_a_guard_takes_its_transfer_when_its_input_ends_and_nothing_else(temp):
    own, foreign = transfer(temp, os.getpid()), write(temp / "documents" / "file", b"")
    for path in (own, foreign):
        command = [sys.executable, "-m", "dsh_gc", "plugin", "guard", path.parent]
        subprocess.run(command, input=b"", check=True)
    assert (own.exists(), foreign.exists()) == (False, True)


@pytest.mark.parametrize(
    "name", ["session.v4.jsonl.zstd.bak", "session.v4.jsonl.zstd.redact-1", "backup/session.jsonl"]
)
def test_an_export_packs_a_backup_only_if_the_original_goes(home, session, archive, name):
    doomed = home.session("Redacted")
    secret = b'{"type":"user/message","data":"hunter2"}\n'
    content = doomed.log.read_bytes() + frame(secret) if "zstd" in name else secret
    write(doomed.folder / name, content)
    answer = ask(home, "export", doomed.id, "-o", archive)
    assert codes(answer["warnings"]) == ["backup_left_out"]
    assert content not in members(archive).values()
    archive.unlink()
    answer = ask(home, "purge", doomed.id, "--export", archive, "--keep", "0", "--apply")
    assert "backup_packed" in codes(answer["warnings"])
    assert content in members(archive).values()
    sweep(home)


def test_only_what_a_purge_left_for_the_trash_is_deferred(home):
    shared, own, others = (home.image(f"{name}.png") for name in ("shared", "own", "others"))
    home.session("Stays", others)
    first = home.session("First", shared, others)
    second = home.session("Second", shared, own, others)
    run(home, "purge", first.id, "--apply"), run(home, "purge", second.id, "--apply")
    deferred = json.loads((home.path / OWN / "deferred.json").read_bytes())["files"]
    assert list(deferred.values()) == [[second.id]]


@pytest.mark.parametrize("keep", ["7d", "0"])
def test_a_purge_that_expires_its_other_holder_takes_it_only_for_good(home, pair, wait, keep):
    wait(days=8)
    run(home, "purge", pair.second.id, "--keep", keep, "--apply")
    assert present(pair) == (keep == "7d")


def test_one_that_is_due_is_not_said_to_be_in_the_trash(home, pair, wait):
    assert len(ask(home, "purge", pair.first.id)["already_purged"]) == 1
    wait(days=8)
    assert ask(home, "purge", pair.first.id)["already_purged"] == []


def test_it_stays_while_its_holders_cannot_be_deleted(home, pair, wait, monkeypatch):
    orphan = home.image("orphan.png")
    run(home, "purge", pair.second.id, "--apply")
    wait(days=8)
    deny_renaming_to(monkeypatch, ".expiring.json")
    run(home, "sweep", "--apply", code=5)
    assert (present(pair), orphan.path.exists()) == (True, False)


@pytest.mark.parametrize("is_uploaded_again", [False, True])
def test_deleting_one_name_of_a_file_hides_no_change_to_another(home, wait, is_uploaded_again):
    session = home.session("Held it", file := home.file("first.txt"))
    home.session("Stays"), session.delete()
    os.link(file.object, home.staging().with_name("0" * 8 + "-0000-4000-8000-" + "0" * 12))
    remove(file.path), next_tick()
    watcher = At("planned", lambda: is_uploaded_again and file.object.chmod(0o400))
    dsh_gc.apply(home.path, NOW, watcher=watcher)
    assert file.object.exists() == is_uploaded_again


def test_of_what_is_nobodys_in_a_run_only_cached_images_go_with_one_conversation(home, session):
    first, second, image = home.session("First"), home.session("Second"), home.image("a.png")
    places = {Kind.IMAGE: image.path, Kind.VARIANT: home.variant(image)}
    steps = [Move(absolute(one.folder), Kind.SESSION, 0) for one in (first, second)]
    steps += (Move(absolute(path), kind, 0) for kind, path in places.items())
    parts = [conversation(one.id, one.folder) for one in (first, second)]
    name = apply_steps(home.path, steps, None, parts, Command.PURGE).run
    run(home, "trash", "empty", "--session", first.id, "--apply")
    run(home, "undo", name)
    assert [path.exists() for path in (first.log, second.log, *places.values())] == [
        False,
        True,
        True,
        False,
    ]


def test_of_two_copies_the_one_whose_latest_event_is_later_comes_back(home, session):
    for title, head_age, child_age in (("Later", 9, 1), ("Earlier", 5, 5)):
        head = home.session(title, id="twice", days_ago=head_age)
        head.subagent("Child", days_ago=child_age)
        run(home, "purge", "twice", "--apply")
    run(home, "undo", "--session", "twice")
    assert "Later" in listed(home)


def test_a_subagent_that_is_in_dsh_again_brings_back_nothing_of_its_own_run(home, session):
    child = (parent := home.session("Parent")).subagent("Child")
    content = child.log.read_bytes()
    run(home, "purge", child.id, "--apply"), run(home, "purge", parent.id, "--apply")
    write(child.log, content)
    assert ask(home, "undo", "--session", parent.id)["failures"] == []
