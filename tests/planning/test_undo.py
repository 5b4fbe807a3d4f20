"""Which run an undo means, on runs that are only values."""

import os
from dataclasses import replace

import pytest

import dsh_gc
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.receipt import PastRun
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import ConversationPart, Create, Move, Replace
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.model.runs.trash_steps import Finish, Undo
from dsh_gc.planning.trash.undo import final_run, find_run, has_half_a_run, plan_recovery
from tests.letters import path, run

MOVE = Move(path("x"), Kind.IMAGE, 1)


def past(name, marked=5, command=Command.SWEEP, undone=(), has_deleted=True):
    return PastRun(
        name, command, marked, marked, 0, None, (), False, has_deleted, False, undone, ()
    )


def kept(name, **changes):
    return TrashedRun(replace(run(name).journal, **changes), [MOVE], None)


@pytest.mark.parametrize(
    ("others", "receipts", "final"),
    [
        ([], [past("final")], "final"),
        ([], [past("final", command=Command.EMPTY_TRASH)], "final"),
        ([], [past("at the same time", marked=0)], None),
        ([], [past("an undo", command=Command.UNDO)], None),
        ([], [past("undone"), past("other", undone=("undone",), has_deleted=False)], None),
        ([kept("still kept")], [past("still kept")], None),
        ([kept("expiring", time=5, state=State.EXPIRING)], [], "expiring"),
        ([kept("later, and whole", time=5)], [], None),
    ],
)
def test_a_later_run_that_cannot_be_undone_is_not_passed_over(others, receipts, final):
    latest = kept("latest")
    assert final_run(latest.journal, [latest, *others], receipts) == final


def test_only_an_emptying_is_passed_over_for_an_undo_that_is_stuck():
    stuck = kept("stuck", is_stuck=True)
    finals = [past("sweep"), past("emptying", command=Command.EMPTY_TRASH)]
    assert [final_run(stuck.journal, [stuck], [one]) for one in finals] == ["sweep", None]


@pytest.mark.parametrize(("usable", "unusable"), [("a1 a2", ""), ("a1", "a2")])
def test_a_name_that_fits_two_runs_is_refused(usable, unusable):
    with pytest.raises(dsh_gc.UsageError) as caught:
        find_run(list(map(kept, usable.split())), "a", unusable.split())
    assert caught.value.code == "ambiguous_run"


@pytest.mark.parametrize(
    ("facts", "is_half"),
    [
        ({}, False),
        ({"items": [MOVE]}, True),
        ({"unplugged": "drive"}, True),
        ({"error": OSError()}, True),
        (
            {
                "items": [
                    Replace(
                        path("A"),
                        Kind.EARLIER_LOG,
                        1,
                        target=path("A"),
                        old=Content("", 1),
                        new=Content("", 1),
                    )
                ]
            },
            False,
        ),
    ],
)
def test_half_a_run_is_one_whose_moves_may_still_be_in_the_trash(facts, is_half):
    recovered = run("recovered")._replace(**facts)
    assert has_half_a_run([recovered, kept("another")], [recovered.journal]) == is_half


@pytest.mark.parametrize(("command", "step"), [(Command.IMPORT, Finish), (Command.REPAIR, Undo)])
def test_only_an_import_keeps_what_had_arrived(command, step):
    log = os.path.join(path("one"), "session.v4.jsonl")
    part = ConversationPart("one", None, frozenset(["one"]), frozenset([log]))
    steps = [Create(log, Kind.SESSION, "", 0)]
    journal = kept("killed", command=command, steps=steps, conversations=[part]).journal
    assert list(map(type, plan_recovery([journal], {log}, False)[0])) == [step]
