"""Files that a run creates and bytes that it appends, and what an undo takes back of them."""

from dataclasses import replace

import pytest

import dsh_gc
from dsh_gc.sample.builder import HomeBuilder, frame, write
from tests.faults import Fault, Killed
from tests.runs import appended, apply_additions, conversation, new_file, undo_one
from tests.support import At, ask, codes, holding, on_lease, run, state

EVENT = frame(b'{"type":"image/offload"}\n')


def killed_at_the_end(home, **additions):
    fault = Fault(10**9)
    with pytest.raises(Killed), fault.striking():
        watcher = At("marked again", lambda: setattr(fault, "step", fault.seen))
        apply_additions(home.path, watcher, **additions)


@pytest.fixture
def session(home):
    return home.session("Stays")


@pytest.fixture
def arrival(home, session, tmp_path):
    """A conversation from another home: its image, then its two logs."""
    other = HomeBuilder(tmp_path / "other", seed=1)
    image = other.image("a.png")
    parent = other.session("Arrives", image)
    sources = [
        ("image", image.path),
        ("session", parent.log),
        ("session", parent.subagent("Child").log),
    ]
    paths = [home.path / source.relative_to(other.path) for _, source in sources]
    files = [
        new_file(kind, path, source) for (kind, source), path in zip(sources, paths, strict=True)
    ]
    return paths, {"new_files": files, "conversations": [conversation(parent.id, *paths)]}


def test_what_a_finished_run_created_is_not_deleted_by_an_undo(home, arrival):
    paths, additions = arrival
    assert len(apply_additions(home.path, **additions).added) == 3
    assert "nothing to undo" in run(home, "undo").stdout
    assert all(path.exists() for path in paths)


def test_rolling_back_takes_new_logs_and_leaves_their_attachments_to_a_sweep(home, arrival):
    (image, *logs), additions = arrival
    before = state(home)
    killed_at_the_end(home, **additions)
    assert ask(home, "mark")["in_use"]["files"] == 1
    run(home, "undo")
    assert not any(log.parent.exists() for log in logs)
    assert ask(home, "trash", "list")["runs"] == []
    assert ask(home, "sweep", "--grace", "0", "--apply")["trashed"]["files"] == 1
    assert (state(home), image.exists()) == (before, False)


@pytest.mark.parametrize("log", ["session.v4.jsonl.zstd", "session.v5.jsonl.zstd"])
def test_a_conversation_that_has_gone_on_stays_whole(home, arrival, log):
    (_, parent, _), additions = arrival
    killed_at_the_end(home, **additions)
    write(parent.with_name(log), parent.read_bytes() + EVENT)
    before = state(home)
    assert [one["code"] for one in ask(home, "undo", code=5)["failures"]] == ["log_has_gone_on"]
    assert state(home) == before
    assert ask(home, "trash", "list")["runs"] == []


def test_a_log_that_was_there_before_is_neither_overwritten_nor_taken_back(home, arrival):
    (_, _, child), additions = arrival
    with open(additions["new_files"][2].source.path, "rb") as source:
        write(child, source.read())
    before = state(home)
    assert not apply_additions(home.path, **additions).is_complete
    run(home, "undo")
    assert state(home) == before


def test_a_log_that_appears_during_the_run_is_not_overwritten(home, arrival):
    (_, parent, child), additions = arrival
    with pytest.raises(dsh_gc.Error, match="something else"):
        apply_additions(home.path, At("journalled", lambda: write(parent, EVENT)), **additions)
    assert (parent.read_bytes(), child.exists()) == (EVENT, False)


def test_no_log_is_created_without_its_attachment(home, arrival):
    _, additions = arrival
    before = state(home)
    first, *logs = additions["new_files"]
    additions["new_files"] = [replace(first, source=logs[0].source), *logs]
    with pytest.raises(dsh_gc.Error, match="source changed"):
        apply_additions(home.path, **additions)
    assert state(home) == before


@pytest.mark.parametrize("written", [0, 7, len(EVENT)])
def test_an_append_is_undone_however_much_of_it_was_written(home, session, written):
    before = session.log.read_bytes()
    apply_additions(home.path, appends=[appended(session.log, EVENT)])
    assert session.log.read_bytes() == before + EVENT
    write(session.log, before + EVENT[:written])
    run(home, "undo")
    assert session.log.read_bytes() == before


@pytest.mark.parametrize(
    "since", [lambda log: log + EVENT, lambda log: log[:-1] + b"?", lambda log: log[:50]]
)
def test_a_log_that_has_changed_since_an_append_is_left_as_it_is(home, session, since):
    apply_additions(home.path, appends=[appended(session.log, EVENT)])
    changed = write(session.log, since(session.log.read_bytes())).read_bytes()
    run(home, "undo", code=5)
    assert session.log.read_bytes() == changed


def test_nothing_is_appended_to_a_log_that_has_grown_or_is_open(home, session):
    append = appended(session.log, EVENT)
    with holding(session), pytest.raises(dsh_gc.BusyError):
        apply_additions(home.path, appends=[append])
    with pytest.raises(dsh_gc.Error, match="changed after"):
        apply_additions(home.path, At("journalled", lambda: session.say("Go on")), appends=[append])
    assert EVENT not in session.log.read_bytes()


def test_an_append_is_not_undone_while_dsh_runs(home, session):
    apply_additions(home.path, appends=[appended(session.log, EVENT)])
    with holding(home.session("Open")):
        run(home, "undo", code=4)
    assert session.log.read_bytes().endswith(EVENT)


def test_the_append_to_one_conversation_is_undone_alone(home, session):
    other = home.session("Other")
    both = (session, other)
    receipt = apply_additions(
        home.path,
        appends=[appended(one.log, EVENT) for one in both],
        conversations=[conversation(one.id, one.log) for one in both],
    )
    undo_one(home.path, session.id, receipt.run)
    assert [one.log.read_bytes().endswith(EVENT) for one in both] == [False, True]
    run(home, "undo")
    assert not other.log.read_bytes().endswith(EVENT)


def test_additions_stay_when_their_run_expires(home, session):
    apply_additions(home.path, appends=[appended(session.log, EVENT)])
    assert len(ask(home, "trash", "empty", "--apply")["expired_runs"]) == 1
    run(home, "undo")
    assert session.log.read_bytes().endswith(EVENT)


def test_an_undo_does_not_cut_off_a_message_that_came_just_before_the_lease(
    home, session, monkeypatch
):
    apply_additions(home.path, appends=[appended(session.log, EVENT)])
    grown = session.log.read_bytes() + frame(b"a new message\n")
    on_lease(monkeypatch, lambda: write(session.log, grown))
    assert codes(ask(home, "undo", code=5)["failures"]) == ["log_has_gone_on"]
    assert session.log.read_bytes() == grown


def test_a_new_log_that_goes_on_just_before_the_lease_is_not_removed(home, arrival, monkeypatch):
    (_, parent, child), additions = arrival
    killed_at_the_end(home, **additions)
    on_lease(monkeypatch, lambda: write(child, child.read_bytes() + EVENT))
    run(home, "undo", code=5)
    assert (child.read_bytes().endswith(EVENT), parent.exists()) == (True, True)


def test_nothing_is_appended_after_a_message_that_came_just_before_the_lease(
    home, session, monkeypatch
):
    on_lease(monkeypatch, lambda: session.say("Go on"))
    with pytest.raises(dsh_gc.Error, match="changed after"):
        apply_additions(home.path, appends=[appended(session.log, EVENT)])
    assert EVENT not in session.log.read_bytes()
