"""Marking, on one-letter nodes."""

from dataclasses import replace
from datetime import timedelta

import pytest

from dsh_gc.base.files import UNREAD
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.home.host import Running
from tests.letters import HOUR, NOW, mark, name_of, names, run, survey

NO_GRACE = timedelta(0)


def verdicts(*facts, **more):
    marked = mark(*facts, **more)
    return {verdict.value: names(nodes) for verdict, nodes in marked.verdicts.items() if nodes}


def wanted(*facts, **more):
    return " ".join(sorted(one.item.path[-1] for one in mark(*facts, **more).wanted_back))


def dsh(hours_ago):
    return Running(Message("dsh_lease"), hours_ago and NOW - hours_ago * HOUR)


def test_what_no_root_reaches_is_garbage():
    assert verdicts("A attaches x", "R attaches y", "z makes v", unused="w f1") == {
        "in_use": "x y",
        "garbage": "f f1 v w z",
    }


def test_a_session_in_a_bin_is_a_root():
    assert verdicts("A attaches x", binned="A") == {"in_use": "x"}


def test_spill_passes_on_only_the_life_that_it_has():
    assert verdicts("A spills s", "s attaches x", "t attaches y") == {
        "in_use": "s x",
        "garbage": "t y",
    }


def test_a_mention_counts_unless_mentions_are_ignored():
    facts = ("A mentions x", "x makes v", "A spills s", "s mentions y")
    assert verdicts(*facts) == {"in_use": "s", "only_mentioned": "v x y"}
    assert verdicts(*facts, ignore_mentions=True) == {"in_use": "s", "garbage": "v x y"}


def test_spill_in_the_trash_that_is_named_again_passes_on_its_mentions():
    assert verdicts("A spills s", "s mentions x", trashed="s") == {"only_mentioned": "x"}


def test_a_session_in_the_trash_holds_what_is_in_the_store_and_wants_nothing_back():
    facts = ("A attaches x", "A attaches y")
    assert verdicts(*facts, trashed="A y") == {"held_by_trash": "x"}
    assert wanted(*facts, trashed="A y") == ""


def test_spill_that_may_be_another_homes_is_never_garbage():
    assert verdicts(unused="A s t", foreign="s") == {"not_ours": "s", "garbage": "t"}


def test_all_caches_takes_a_live_images_variant_and_nothing_else():
    assert verdicts("A attaches x", "x makes v", all_caches=True) == {"in_use": "x", "garbage": "v"}


def test_a_file_is_young_until_the_grace_period_is_over():
    more = {"unused": "A x y z", "hours": {"x": 23, "y": 24, "z": 25}}
    assert verdicts(**more) == {"too_young": "x y", "garbage": "z"}
    assert mark(**more).young_until == NOW + HOUR


def test_what_a_young_file_leads_to_waits_with_it_and_so_do_all_links_of_an_object():
    assert verdicts("s attaches x", unused="f1 f2 y", hours={"s": 1, "f1": 1}) == {
        "too_young": "f f1 f2 s x",
        "garbage": "y",
    }


def test_a_young_name_of_a_live_file_does_not_hold_up_its_old_ones():
    assert verdicts("A attaches f1", unused="f2 f3", hours={"f2": 1})["garbage"] == "f3"


def test_without_a_grace_period_only_what_came_during_the_survey_is_young():
    assert verdicts(unused="x y", hours={"x": 0.001, "y": -0.001}, grace=NO_GRACE) == {
        "too_young": "y",
        "garbage": "x",
    }


def test_all_that_changed_since_dsh_started_is_young():
    more = {"unused": "x y", "hours": {"x": 99, "y": 101}, "running": dsh(100)}
    assert verdicts(**more) == {"too_young": "x", "garbage": "y"}
    assert mark(**more).young_until is None


def test_under_a_dsh_of_unknown_start_the_grace_period_is_a_day_or_more():
    more = {"unused": "x y", "hours": {"x": 23, "y": 25}, "running": dsh(None)}
    assert verdicts(**more, grace=NO_GRACE) == {"too_young": "x", "garbage": "y"}
    assert verdicts(**more, grace=timedelta(days=2)) == {"too_young": "x y"}


def test_what_a_root_reaches_in_the_trash_is_wanted_back():
    assert wanted("A spills s", "s attaches x", "R mentions y", trashed="s x y z") == "s x y"


def test_the_policy_of_the_run_that_moved_a_file_says_whether_a_mention_brings_it_back():
    assert wanted("A mentions x", trashed="x", ignore_mentions=True) == "x"
    assert wanted("A mentions x", trashed="x", runs=[run(ignore_mentions=True)]) == ""


def test_an_attachment_that_is_only_in_the_trash_is_missing():
    missing = mark("A attaches x", "A mentions y", "B attaches z", trashed="x y").missing
    assert [(name_of(one.holder), one.reference.name) for one in missing] == [("A", "x")]


@pytest.mark.parametrize(
    ("settings", "refused", "warned"),
    [
        ({}, "damaged over_limit unreadable unverified", "warning"),
        ({"salvage": True}, "over_limit unreadable unverified", "damaged warning"),
        ({"trust_roots": True}, "damaged over_limit unreadable", "unverified warning"),
    ],
)
def test_each_switch_passes_one_cause_of_refusal(settings, refused, warned):
    problems = [Problem(cause, cause.value, Message("empty_log")) for cause in Cause]
    marked = mark(unused="A", problems=problems, **settings)
    assert [one.path for one in marked.refusals] == refused.split()
    assert [one.path for one in marked.warnings] == warned.split()


@pytest.mark.parametrize(("unused", "codes"), [("x", ["no_logs"]), ("x A", []), ("w", [])])
def test_attachments_with_no_log_anywhere_are_a_refusal(unused, codes):
    assert [one.code for one in mark(unused=unused).refusals] == codes


def test_the_very_moment_of_the_survey_is_before_it_and_that_of_dshs_start_is_after():
    assert verdicts(unused="x", hours={"x": 0}, grace=NO_GRACE) == {"garbage": "x"}
    assert mark(unused="x", hours={"x": 100}, running=dsh(100)).young_until is None


def test_a_change_time_that_could_not_be_read_counts_as_now():
    unread = replace(survey(unused="x"), timed=lambda file: file._replace(changed=UNREAD))
    assert mark_survey(unread).young_until == NOW + 24 * HOUR
