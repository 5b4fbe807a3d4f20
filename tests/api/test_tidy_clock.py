"""What `tidy` does when the clock jumps, or the machine has been off."""

import pytest

from tests.support import (
    codes,
    run,
    trashed,
)
from tests.tidying import is_whole, rules, solid, taken, tidy

pytestmark = pytest.mark.usefixtures("no_dsh")


@pytest.mark.parametrize("days", [8, 400])
def test_a_clock_that_jumps_expires_nothing_early_and_ages_nothing(home, wait, spend, days):
    doomed, session = solid(home, "Doomed", 1), solid(home, "Stays", 24)
    rules(home, "older-than = '30d'")
    run(home, "purge", doomed.id, "--apply")
    wait(days=days)
    for _ in range(3):
        done = tidy(home)
        assert (done["expired_runs"], codes(done["spared"])) == ([], ["clock_is_doubted"])
        assert is_whole(session)
        spend(days=0.8)
    wait(days=-days)  # it is put right
    assert (tidy(home)["expired_runs"], is_whole(session)) == ([], True)
    spend(days=4.7)
    assert len(tidy(home)["expired_runs"]) == 1


def test_a_long_absence_counts_once_the_clock_has_held_for_a_week(home, wait, spend):
    home.session("Anchor", days_ago=-900), solid(home, "Old", 1)
    rules(home, "older-than = '180d'")
    tidy(home), wait(days=400)
    assert taken(tidy(home)) == {}
    spend(days=7.1)
    assert list(taken(tidy(home))) == ["Old"]


def test_nights_with_the_machine_off_delay_nothing(home, wait, spend):
    home.session("Stays")
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply")
    expired = []
    for _ in range(7):
        wait(hours=16), spend(hours=8)
        expired.append(len(tidy(home)["expired_runs"]))
    assert expired == [0] * 6 + [1]


def test_nor_does_a_clock_that_was_behind_and_is_put_right_expire_anything(home, wait, spend):
    home.session("Stays")
    tidy(home), spend(days=10), tidy(home), wait(days=-400)
    run(home, "purge", solid(home, "Doomed", 500).id, "--apply")
    spend(hours=1), wait(days=400)
    assert tidy(home)["expired_runs"] == []


def test_nor_one_that_makes_the_same_jump_twice_or_before_any_run(home, wait, spend):
    session = solid(home, "Stays", -8)
    rules(home, "older-than = '180d'")
    wait(days=400), tidy(home), wait(days=-400)
    for _ in range(9):
        spend(days=1), tidy(home)
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply"), wait(days=400)
    assert (tidy(home)["expired_runs"], is_whole(session)) == ([], True)


def test_a_second_jump_does_not_confirm_the_first(home, wait):
    session = solid(home, "Stays", 1)
    rules(home, "older-than = '180d'")
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply")
    for _ in range(2):
        wait(days=400)
        assert (tidy(home)["expired_runs"], is_whole(session)) == ([], True)


def test_a_machine_that_is_on_once_a_week_gets_rid_of_its_trash(home, wait, spend):
    home.session("Stays")
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply")
    for _ in range(3):
        wait(days=6.9), spend(days=0.1), tidy(home)
    assert trashed(home) == []


def test_one_step_back_cancels_one_jump(home, wait):
    home.session("Stays")
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply")
    for days in (2.5, 2.5, 2.5, -2.5, 2.6):
        wait(days=days)
        assert tidy(home)["expired_runs"] == []
