"""Planning, on one-letter nodes."""

from dataclasses import replace
from datetime import timedelta

import pytest

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.written import Authorship, WrittenFile
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Append, Create, Delete, Move, Replace
from dsh_gc.model.settings import Settings
from dsh_gc.planning.sweep import plan_sweep
from dsh_gc.planning.trash.deferral import with_disposal
from dsh_gc.planning.trash.emptying import plan_emptying
from dsh_gc.planning.trash.retention import dispose_of, due
from dsh_gc.planning.trash.undo import choose_run
from dsh_gc.planning.written import obstacle
from tests.letters import HOME, HOUR, NOW, leaving, mark, name_of, path, purge, run

RUNS = [
    run("over", until=NOW),
    run("waiting", until=NOW + 1),
    run("begun", State.EXPIRING),
    run("open", State.OPEN, until=NOW - HOUR),
]


def expiring(plan):
    return [one.journal.run for one in plan.expiring]


def file(name):
    return File(path(name), 1, 1, 0, 1, 1, 1)


def written(name, *writers):
    return WrittenFile(
        path(name),
        path(name),
        Authorship.CREATED,
        frozenset(writers),
        HOME,
        file=file(name),
        is_regular=True,
        is_as_written=True,
    )


def expire(plan):
    return with_disposal(plan, dispose_of(plan.mark, due(plan.mark), {}))


def test_a_sweep_moves_links_before_their_objects_and_deletes_only_what_is_derived():
    plan = plan_sweep(mark("A attaches x", unused="f1 f2 s v w y z", hours={"z": 1}))
    assert (leaving(plan.of(Move)), leaving(plan.of(Delete))) == ("f1 f2 f y s", "v w")


def test_only_runs_whose_time_is_up_expire_and_an_open_one_never():
    marked = mark(unused="A", runs=RUNS)
    assert expiring(expire(plan_sweep(marked))) == ["over", "begun"]
    assert expiring(expire(purge(marked, archived=True))) == ["over", "begun"]
    assert expiring(plan_emptying(marked, {})) == ["over", "waiting", "begun"]


@pytest.mark.parametrize("cause", [Cause.DAMAGED, Cause.UNREADABLE])
def test_damage_stops_a_sweep_and_what_is_out_of_sight_stops_every_plan(cause):
    problem = Problem(cause, path("B"), Message("misnamed"))
    marked = mark(unused="A B", problems=[problem])
    assert plan_sweep(marked).refusals == (problem,)
    for plan in (plan_emptying(marked, {}), purge(marked, "A")):
        assert plan.refusals == (() if cause is Cause.DAMAGED else (problem,))


@pytest.mark.parametrize(
    ("cause", "is_excused"), [(Cause.DAMAGED, True), (Cause.UNREADABLE, False)]
)
def test_only_damage_is_excused_in_a_log_that_is_purged(cause, is_excused):
    plan = purge(mark(unused="A", problems=[Problem(cause, path("A"), Message("misnamed"))]), "A")
    assert (len(plan.refusals), len(plan.warnings)) == ((0, 1) if is_excused else (1, 0))


def test_a_purge_moves_sessions_first_and_objects_after_their_links():
    marked = mark("A starts B", "B attaches f1", "A attaches x", "x makes v", unused="f2 y")
    assert leaving(purge(marked, "A", records={"B": [file("b")]}).of(Move)) == "A B b f1 f2 v x f"


@pytest.mark.parametrize(
    ("facts", "more"),
    [
        (["B attaches x"], {}),
        (["B mentions x"], {}),
        (["R attaches x"], {}),
        (["B attaches x"], {"binned": "B"}),
        (["B attaches x"], {"trashed": "B"}),
        (["B spills s", "s attaches x"], {}),
        (["A forks B", "B attaches x"], {}),
    ],
)
def test_a_purge_leaves_what_any_other_root_reaches(facts, more):
    plan = purge(mark("A attaches x", "A attaches y", *facts, **more), "A")
    assert leaving(plan.of(Move)) == "A y"
    assert "x" in [name_of(one.what) for one in plan.notes.survivors]


def test_what_a_shared_file_leads_to_stays_with_it():
    marked = mark("A spills s", "B spills s", "s attaches x", "x makes v")
    assert leaving(purge(marked, "A").of(Move)) == "A"
    assert leaving(purge(marked, "A B").of(Move)) == "A B s v x"


def test_garbage_does_not_save_a_file_from_a_purge():
    assert leaving(purge(mark("A attaches x", "s attaches x"), "A").of(Move)) == "A x"


def test_a_purge_leaves_spill_that_may_be_another_homes_and_what_is_in_the_trash():
    marked = mark("A spills s", "A attaches x", foreign="s", trashed="x")
    assert leaving(purge(marked, "A").of(Move)) == "A"


def test_logs_only_takes_no_file():
    assert leaving(purge(mark("A attaches x"), "A", logs_only=True).of(Move)) == "A"


def test_a_shared_file_is_in_the_part_of_each_conversation_that_needs_it():
    marked = mark("A attaches x", "B attaches x", "B starts C", "C attaches f1", unused="f2")
    a, _, c = marked.survey.sessions
    plan = purge(
        marked, "A B", records={"C": [file("c")]}, written=[written("m", a), written("n", a, c)]
    )
    parts = {one.id: (one.sessions, one.paths) for one in plan.conversations}
    assert parts == {
        "A": ({"A"}, set(map(path, "Axmn"))),
        "B": ({"B", "C"}, set(map(path, [*"BCcxfn", "f1", "f2"]))),
    }


@pytest.mark.parametrize(
    ("tags", "code"),
    [
        ({"pinned": {"A"}}, "pinned"),
        ({"pinned": {"B"}}, "subagent_pinned"),
        ({"scheduled": {"A"}}, "scheduled"),
        ({"scheduled": {"B"}}, "subagent_scheduled"),
        ({"unreadable": [Problem.unreadable("workspace.json", OSError())]}, "tags_unknown"),
    ],
)
def test_a_protected_conversation_goes_only_when_named(tags, code):
    marked = mark("A starts B", tags={"archived": {"A"}, **tags})
    plan = purge(marked, archived=True)
    assert (leaving(plan.of(Move)), [one.reason.code for one in plan.notes.skipped]) == ("", [code])
    assert leaving(purge(marked, "A B").of(Move)) == "A B"


def test_a_conversation_is_as_old_as_its_latest_event_and_of_unknown_age_if_any_member_is():
    marked = mark("A starts B", "C starts D", unused="E F", hours={"B": 1, "D": None, "F": 24})
    assert leaving(purge(marked, older_than=timedelta(days=1)).of(Move)) == "E"


def test_a_subagent_whose_parent_is_in_the_trash_waits_for_it():
    marked = mark("A starts B", trashed="A")
    assert leaving(purge(marked, older_than=timedelta(0)).of(Move)) == ""
    assert leaving(purge(marked, orphaned_subagents=True).of(Move)) == ""


def test_a_plans_id_covers_all_that_it_would_do():
    task = StorageEntry("A", "schedule.json", ("tables", "tasks"), 0, "t", {"prompt": "one"})

    def id(*facts, entries=(task,), **more):
        return expire(purge(mark("A attaches x", *facts, **more), "A", entries)).id

    others = [
        id(entries=[]),
        id(entries=[task._replace(value={"prompt": "two"})]),
        id(entries=[task._replace(key="u")]),
        id("A attaches y"),
        id(keep=timedelta(0)),
        id(runs=RUNS),
    ]
    assert len({id(), *others}) == 7
    assert id() == id(entries=[task._replace(position=5)]) == id("B attaches y")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"authorship": Authorship.INHERITED}, "written_by_parent"),
        ({"authorship": Authorship.EDITED}, "written_only_edited"),
        ({"project": None}, "written_elsewhere"),
        ({"project": path("elsewhere")}, "written_outside_project"),
        ({"is_behind_link": True}, "written_behind_link"),
        ({"is_in_home": True}, "written_in_home"),
        ({"unreadable": Message("not_json"), "file": None}, "written_unreadable"),
        ({"file": None}, "written_gone"),
        ({"is_regular": False}, "written_not_regular"),
        ({"is_as_written": False}, "written_changed"),
        ({"real_path": "theirs"}, "written_by_survivor"),
    ],
)
def test_any_one_doubt_leaves_a_written_file(change, code):
    assert obstacle(written("m"), {"theirs"}) is None
    assert obstacle(written("m")._replace(**change), {"theirs"}).code == code


def test_undo_takes_the_latest_run_that_has_anything_or_was_interrupted():
    older, full = (run(name)._replace(items=["an item"]) for name in ("older", "full"))
    assert choose_run([RUNS[3], older, full, run("empty"), RUNS[2]], None).run == "full"
    assert choose_run([full, RUNS[3]], None).run == "open"


def test_a_plans_id_covers_its_home_each_files_state_and_what_it_adds():
    plan = plan_sweep(mark(unused="A x"))
    (move,) = plan.steps
    elsewhere = replace(plan.mark.survey, settings=Settings(home=path("other")))
    swap = Replace(
        path("A"), Kind.EARLIER_LOG, 0, target=path("A"), old=Content("", 1), new=Content("one", 1)
    )
    other_steps = [
        replace(move, files=(move.files[0]._replace(size=11),)),
        replace(move, files=(move.files[0]._replace(modified=2),)),
        *(Create(path("y"), Kind.IMAGE, digest, 0o400) for digest in ("one", "other")),
        *(Append(path("A"), *facts) for facts in ((10, b"one"), (11, b"one"), (10, b"other"))),
        swap,
        replace(swap, new=Content("other", 1)),
        replace(swap, files=move.files),
    ]
    changes = [{}, {"mark": replace(plan.mark, survey=elsewhere)}]
    changes += ({"steps": [step]} for step in other_steps)
    assert len({replace(plan, **change).id for change in changes}) == len(changes)
