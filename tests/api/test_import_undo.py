"""Taking an import back: by `undo`, or after a kill."""

import os

import pytest

from dsh_gc.api import importing
from dsh_gc.model.settings import Arriving
from dsh_gc.sample.builder import write
from tests.archives import conversation, log_of, there
from tests.faults import Fault, Killed
from tests.support import (
    ask,
    codes,
    configure,
    listed,
    offered,
    paste,
    run,
    snapshot,
    state,
    stored,
    sweep,
)


def test_an_undo_moves_to_the_trash_just_what_was_added(other, made, archive):
    resident = other.session("Resident")
    other.register([resident])
    other.storage("schedule", 1, {"tasks": {}})
    other.image("own.png")  # an orphan that the import comes to rely on
    configure(other, "keep = '0'")
    before = state(other)
    run(other, "import", archive, "--apply")
    imported = state(other)
    output = run(other, "undo").stdout
    assert state(other) == before
    assert "nothing to undo" in run(other, "undo").stdout
    paste(offered(output, "undo"))
    assert state(other) == imported


def test_an_undo_leaves_what_has_gone_on_and_what_others_need_by_now(home, other, made, archive):
    run(home, "export", "--project", "shop", "-o", both := archive.with_name("both.zip"))
    run(other, "import", both, "--apply")
    made.stays.log = there(other, home, made.stays.log)
    made.stays.say("Go on")
    other.session("Newer", own := other.image("own.png"))
    assert codes(ask(other, "undo", code=5)["failures"]) == ["log_has_gone_on"]
    assert set(listed(other)) == {"Stays", "Newer"}
    assert (ask(other, "check")["damage"], own.path.exists()) == ([], True)


def test_an_undo_in_a_home_with_a_damaged_log_takes_only_sessions(other, made, archive):
    damaged = other.session("Damaged")
    write(damaged.log, damaged.log.read_bytes() + b"junk")
    run(other, "import", archive, "--apply")
    store = snapshot(other.store)
    run(other, "undo")
    assert (listed(other, code=3), snapshot(other.store)) == (["Damaged"], store)


def test_bringing_a_conversation_back_never_undoes_its_import(other, made, archive):
    imported = ask(other, "import", archive, "--apply")["run"]
    assert '"Moves"' in run(other, "trash", "list").stdout
    assert "trash empty" not in run(other, "mark").stdout
    run(other, "undo", "--session", made.head.id)
    assert listed(other) == ["Moves"]
    run(other, "undo", imported, "--session", made.head.id)
    assert listed(other) == []


def killed(other, archive, logs):
    """Kills an import once this many logs are in place."""
    fault, rename = Fault(10**9), os.rename

    def counting(source, target):
        rename(source, target)
        if len(list(other.path.glob("sessions/*/*/*.zstd"))) == logs:
            fault.step = min(fault.step, fault.seen)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "rename", counting)
        with pytest.raises(Killed), fault.striking():
            importing.apply(other.path, archive, Arriving(with_tasks=True))


@pytest.mark.parametrize(("logs", "titles"), [(1, []), (2, ["Moves"]), (3, ["Moves", "Zed"])])
def test_what_had_arrived_whole_outlives_a_kill_and_its_archive(home, other, archive, logs, titles):
    made = conversation(home)
    zed = home.session("Zed", id="session-zed")
    run(home, "export", made.head.id, zed.id, "-o", archive)
    killed(other, archive, logs)
    archive.unlink()
    assert ("import_interrupted" in codes(sweep(other, "--trust-roots")["warnings"])) == bool(
        titles
    )
    assert sorted(listed(other, "--trust-roots")) == titles
    assert list(stored(other, "schedule")["tables"]["tasks"]) == ["task"] * bool(titles)
    assert ask(other, "check", "--trust-roots")["damage"] == []


def test_of_two_copies_in_the_trash_the_longer_comes_back(home, made, archive):
    made.head.say("A later turn")
    longer = made.head.log.read_bytes()
    run(home, "purge", made.head.id, "--apply")
    assert "also_in_trash" in codes(ask(home, "import", archive, "--apply")["warnings"])
    run(home, "undo")
    run(home, "undo", "--session", made.head.id)
    assert (made.head.log.read_bytes(), made.child.log.exists()) == (longer, True)


def test_a_copy_is_as_late_as_the_latest_of_its_sessions(home, made, archive):
    made.head.time = made.child.time + 1000
    made.head.say("A later turn")
    longer = made.head.log.read_bytes()
    run(home, "purge", made.head.id, "--apply")
    run(home, "import", archive, "--apply")
    run(home, "undo")
    run(home, "undo", "--session", made.child.id)
    assert made.head.log.read_bytes() == longer


def test_a_subagent_of_an_older_copy_does_not_bring_that_copy_back(home, archive):
    home.session("Stays")
    head = home.session("Head")
    run(home, "export", head.id, "-o", archive)
    child = head.subagent("Only in the older copy")
    run(home, "purge", head.id, "--apply")
    run(home, "import", archive, "--apply")
    head.time = child.time + 1000
    head.say("A later turn")
    longer = head.log.read_bytes()
    run(home, "purge", head.id, "--apply")
    assert "other_copy_stays" in codes(ask(home, "undo", "--session", head.id)["warnings"])
    assert (head.log.read_bytes(), child.log.exists()) == (longer, False)


def test_nothing_advises_an_undo_of_what_a_killed_import_had_finished(other, made, archive):
    other.session("Resident")
    killed(other, archive, 3)
    assert "run the same import again" in run(other, "mark").stdout
    assert "put back" not in run(other, "sweep").stdout
    assert "not_in_trash" in codes(ask(other, "undo", "--session", made.head.id)["warnings"])
    assert sorted(listed(other)) == ["Moves", "Resident"]


def test_a_refusal_says_that_a_killed_import_was_taken_back(other, made, archive):
    killed(other, archive, 1)
    error = ask(other, "import", archive, "--apply", "--plan", "0" * 12, code=3)
    assert "interrupted run was taken back" in error["error"]


def test_an_import_that_was_killed_between_two_logs_is_finished_by_the_next(home, other, archive):
    session = home.session("Head")
    older = home.session("Head", id=session.id, log_name="session.v3.jsonl.zstd", version=3)
    run(home, "export", session.id, "-o", archive)
    killed(other, archive, 1)
    run(other, "import", archive, "--apply")
    assert there(other, home, older.log).read_bytes() == older.log.read_bytes()


def test_an_import_says_until_when_it_can_be_undone(other, made, archive):
    assert ask(other, "import", archive, "--apply")["trashed"]["until"]


def test_a_copy_that_was_put_in_a_bin_is_not_what_the_import_added(other, made, archive):
    run(other, "import", archive, "--apply")
    log = log_of(other, made.head.id)
    copy = write(other.path / "zz-trash" / made.head.id / log.name, log.read_bytes())
    run(other, "undo")
    assert (log.exists(), copy.exists()) == (False, True)
