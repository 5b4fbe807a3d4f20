"""A bare `undo` never reaches past a run that cannot be undone, and none offers one in vain."""

import re

import pytest

from tests.support import ask, codes, listed, run, state, sweep

FINAL = {
    "purge": lambda home: run(home, "purge", home.session("Gone").id, "--keep", "0", "--apply"),
    "sweep": lambda home: (home.image("orphan.png"), sweep(home, "--keep", "0")),
    "caches": lambda home: (home.staging(), sweep(home)),
    "empty": lambda home: (
        name := ask(home, "purge", home.session("Gone").id, "--apply")["run"],
        run(home, "trash", "empty", name, "--apply"),
    ),
}


@pytest.fixture
def imported(made, other, archive):
    other.session("Was here")
    return ask(other, "import", archive, "--apply")["run"]


@pytest.mark.parametrize("final", FINAL.values(), ids=FINAL)
def test_after_a_final_run_undo_changes_nothing_and_names_the_older(other, imported, final):
    final(other)
    before = state(other)
    error = ask(other, "undo", code=1)
    assert (error["code"], imported in error["error"]) == ("latest_run_is_final", True)
    assert state(other) == before
    run(other, "undo", imported)
    assert listed(other) == ["Was here"]


def test_ordinary_runs_since_a_final_one_are_undone_in_turn(home, session):
    sessions = [home.session(title) for title in "ABC"]
    run(home, "purge", sessions[0].id, "--apply")
    FINAL["purge"](home)
    for one in sessions[1:]:
        run(home, "purge", one.id, "--apply")
    for code, back in [(0, "C"), (0, "BC"), (1, "BC")]:
        run(home, "undo", code=code)
        assert sorted(listed(home)) == [*back, "Stays"]


def test_a_run_that_did_nothing_is_not_in_the_way(home, session):
    run(home, "purge", home.session("Back").id, "--apply")
    run(home, "sweep", "--keep", "0", "--apply")
    run(home, "undo")
    assert "Back" in listed(home)


def test_with_no_older_run_undo_says_that_the_last_was_final(home, session):
    FINAL["purge"](home)
    assert codes(ask(home, "undo")["warnings"]) == ["only_final_run"]


def test_an_import_is_not_listed_as_trash_nor_offered_once_it_has_gone_on(made, other, imported):
    said = run(other, "trash", "list").stdout
    assert ("the trash is empty" in said, f"undo {imported}" in said) == (True, True)
    made.head.log = other.path / made.head.log.relative_to(made.head.home.path)
    made.head.time += 60_000
    made.head.say("And on")
    (one,) = ask(other, "trash", "list")["runs"]
    assert (one["only_added"], one["can_be_undone"]) == (True, False)
    assert "undo " not in run(other, "trash", "list").stdout


def test_a_preview_and_its_receipt_count_alike(home, session):
    heads = [home.session(title) for title in "ABC"]
    heads[0].subagent("Child")
    for flags in ([], ["--apply"]):
        said = run(home, "purge", *(head.id for head in heads), *flags).stdout
        assert ("3 conversations" in said, bool(re.search("1 subagent|Subagents +1", said))) == (
            True,
            True,
        )
        assert "4 sessions" not in said
    assert "3 conversations" in run(home, "undo").stdout
