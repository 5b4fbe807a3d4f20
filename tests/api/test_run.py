"""What every run asks of its host, checks before it acts, and tells its watcher."""

import os
from collections import Counter
from contextlib import nullcontext

import pytest

import dsh_gc
from dsh_gc.api import marking
from dsh_gc.api.phases import places
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.execute.run import carry_out
from dsh_gc.execute.site import Site
from dsh_gc.journal.receipts import new_receipt
from dsh_gc.model.home.host import SessionEntries, SessionTags, StorageEntry
from dsh_gc.sample.builder import write
from tests.support import NOW, At, ask, holding, run, snapshot, stored


class Scripted:
    """A DSH that has its storages in memory, and does as it is asked."""

    def __init__(self, *archived):
        self.archived, self.asked = set(archived), []

    def running(self, places):
        self.asked.append("running")

    def tags(self, places):
        return SessionTags(archived=set(self.archived))

    def cache_records(self, places, ids=None):
        return {}

    def entries(self, places, ids):
        return SessionEntries(
            [StorageEntry(id, "memory", (), 0, id, None) for id in self.archived if id in ids]
        )

    def lease(self, folder):
        self.asked.append(os.path.basename(folder))
        return nullcontext()

    def remove(self, entries, leaving):
        self.archived -= {entry.session for entry in entries}

    def restore(self, entries):
        self.archived |= {entry.session for entry in entries}
        return {}


class Notes(dsh_gc.Watcher):
    def __init__(self, look=lambda: None):
        self.look, self.points = look, {}

    def reached(self, point):
        self.points[point] = self.look()


def test_a_purge_and_its_undo_reach_dsh_through_the_host_alone(home):
    session, other = home.session("Archived in memory"), home.session("Archived on disk")
    home.register([session, other], archived=[other])
    storages, host = snapshot(home.path / "storages"), Scripted(session.id)
    with holding(session) if os.name != "nt" else nullcontext():
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(archived=True), host=host)
        assert (session.log.exists(), other.log.exists(), host.archived) == (False, True, set())
        assert host.asked == ["running", session.id, "running"]
        dsh_gc.undo(home.path, host=host)
    assert (session.log.exists(), host.archived) == (True, {session.id})
    assert snapshot(home.path / "storages") == storages


@pytest.mark.parametrize(
    ("command", "marks"), [("mark", 1), ("sweep --apply", 2), ("purge --archived --apply", 2)]
)
def test_places_journals_and_processes_are_looked_up_once_for_each_mark(
    home, monkeypatch, command, marks
):
    session = home.session("Archived")
    home.register([session], archived=[session])
    home.image("orphan.png")
    calls = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.update([name]) or real(*given))

    count(places, "find_places")
    count(marking, "read_runs"), count(STOPPED_DSH, "running"), count(marking, "mark_survey")
    run(home, *command.split(), "--grace", "0")
    assert calls == dict.fromkeys(["find_places", "read_runs", "running", "mark_survey"], marks)


def test_the_code_that_deletes_refuses_a_plan_that_has_refusals(home):
    write(home.session("Damaged").log, b"junk")
    home.image("orphan.png"), home.staging()
    plan, before = dsh_gc.plan(dsh_gc.mark(home.path, NOW)), snapshot(home, own=True)
    assert len(plan.paths) == 2
    with pytest.raises(dsh_gc.RefusedError) as refused:
        site = Site(
            plan.mark.survey.places,
            STOPPED_DSH,
            new_receipt(plan.command, str(home.path)),
            dsh_gc.Watcher(),
        )
        carry_out(plan, site, pytest.fail, pytest.fail)
    assert refused.value.problems == plan.refusals
    assert snapshot(home, own=True) == before


def test_a_task_scheduled_after_the_preview_changes_the_plan(home):
    session = home.session("Purged")
    approved = ask(home, "purge", session.id)["plan"]
    home.storage("schedule", 1, {"tasks": {"t": {"sessionId": session.id}}})
    assert (
        ask(home, "purge", session.id, "--apply", "--plan", approved, code=3)["code"]
        == "plan_changed"
    )
    assert session.log.exists()


def test_an_entry_that_is_in_no_journal_is_not_removed(home, registered):
    tasks = {"new": {"sessionId": registered.id}}
    watcher = At("moved", lambda: home.storage("schedule", 1, {"tasks": tasks}))
    with pytest.raises(dsh_gc.Error, match="changed during the purge"):
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(ids=[registered.id]), watcher=watcher)
    assert registered.log.exists()
    assert "new" in stored(home, "schedule")["tables"]["tasks"]


def test_a_watcher_sees_a_purge_go_and_come_back_step_by_step(home):
    image = home.image("a.png")
    session = home.session("Purged", image)
    going, coming = (Notes(lambda: (image.path.exists(), session.log.exists())) for _ in range(2))
    dsh_gc.apply(home.path, purge=dsh_gc.Purge(ids=[session.id]), watcher=going)
    dsh_gc.undo(home.path, watcher=coming)
    assert list(going.points.items()) == [
        ("planned", (True, True)),
        ("journalled", (True, True)),
        ("moved", (False, False)),
        ("marked again", (False, False)),
    ]
    assert list(coming.points.items()) == [
        ("reopened", (False, False)),
        ("files back", (True, False)),
        ("sessions back", (True, True)),
    ]


@pytest.mark.parametrize("point", ["moved", "marked again"])
def test_a_task_for_another_of_the_purged_rolls_the_run_back(home, point):
    sessions = [home.session(title) for title in ("Has a task", "Gets one")]
    home.session("Stays")
    tasks = {one.id: {"sessionId": one.id} for one in sessions}
    home.storage("schedule", 1, {"tasks": {sessions[0].id: tasks[sessions[0].id]}})
    watcher = At(point, lambda: home.storage("schedule", 1, {"tasks": tasks}))
    with pytest.raises(dsh_gc.Error) as caught:
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(ids=list(tasks)), watcher=watcher)
    assert caught.value.code == "storage_changed"
    assert all(one.log.exists() for one in sessions)
