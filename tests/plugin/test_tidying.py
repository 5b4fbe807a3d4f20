"""When the plugin tidies, and what saving rules in the window does."""

import os
import tomllib

import pytest

from dsh_gc.api import tidying
from dsh_gc.planning.tidy.rules import Rules
from dsh_gc.sample.builder import HomeBuilder
from dsh_gc.scan import survey
from tests.support import OWN, ask, codes, configure, damage, run, state, trashed
from tests.tidying import heavy, is_whole, rules, solid, taken

DAY = 86_400_000


def due_in(scene):
    """In days."""
    due = scene.dsh.ask("schedule")["schedule"]["due"]
    return due and round(max(due - survey.clock() // 10**6, 0) / DAY, 2)


def timer(scene):
    return scene.dsh.job("timer", apply=True)["run"]


def test_nothing_is_due_without_rules_or_trash_and_trash_is_due_on_time(scene, spend):
    assert (due_in(scene), timer(scene)) == (None, None)
    configure(scene.home, "keep = '36h'")
    scene.dsh.apply("purge", ids=[scene.doomed.id])
    assert due_in(scene) == 1
    spend(days=1.01)
    scene.dsh.calls = []
    assert timer(scene) and scene.dsh.calls == []  # a look at the clock, and no scan
    assert due_in(scene) == 0.49
    spend(days=0.5), timer(scene)
    assert (trashed(scene.home), due_in(scene)) == ([], None)


def test_rules_are_due_at_once_and_then_daily_whatever_a_terminal_does(scene, spend):
    rules(scene.home, "sweep = true")
    run(scene.home, "tidy", "--apply")
    assert due_in(scene) == 0
    assert timer(scene) and not timer(scene)  # as by a second DSH
    assert due_in(scene) == 1
    spend(days=1.01)
    assert timer(scene)


def test_a_second_dsh_that_was_only_a_little_later_does_not_run_it_again(scene, monkeypatch):
    rules(scene.home, "sweep = true")
    real, others = tidying.apply, []

    def late(*arguments, **options):
        monkeypatch.setattr(tidying, "apply", real)
        others.append(type(scene.dsh)(scene.home).job("timer", apply=True)["run"])
        return real(*arguments, **options)

    monkeypatch.setattr(tidying, "apply", late)
    assert timer(scene) is None
    assert [one.stem for one in (scene.home.path / OWN / "receipts").iterdir()] == others


@pytest.mark.parametrize("make", [solid, heavy])
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_it_never_closes_a_session(scene, make, when):
    old = make(scene.home, "Old", 100)
    rules(scene.home, "older-than = '60d'" if make is solid else "shrink-after = '60d'")
    if when == "before":
        scene.dsh.open = [old.id]
    scene.dsh.at("planned", lambda: scene.dsh.open.append(old.id))
    answer = scene.dsh.ask("timer", apply=True)
    assert (is_whole(old), old.output.exists()) == (True, True)
    assert not answer["schedule"]["is_held_up"]
    assert due_in(scene) == (1 if when == "before" else 0.01)


def test_it_takes_garbage_since_dsh_started_and_spares_what_is_unsent_or_under_way(scene):
    orphan, unsent = scene.home.image("orphan.png"), scene.home.image("unsent.png")
    staging, name = scene.home.staging(), {"name": "unsent.png", "isImage": True}
    scene.dsh.unsent = [{"attachmentId": f"sha256:{unsent.digest}", **name}]
    rules(scene.home, "sweep = true", "grace = '0'")
    scene.dsh.lacks = ["uploads"]
    assert scene.dsh.job("tidy")["garbage"]["files"] == 0
    scene.dsh.lacks = []
    timer(scene)
    assert [one.exists() for one in (orphan.path, unsent.path, staging)] == [False, True, True]


def test_a_run_that_took_conversations_is_news_until_it_is_told(scene, spend):
    solid(scene.home, "Old", 200), heavy(scene.home, "Idle", 40)
    rules(scene.home, "shrink-after = '30d'; older-than = '180d'")
    done = timer(scene)
    spend(days=1.01), timer(scene)
    news = scene.dsh.ask("schedule")["schedule"]["news"]
    assert (news["deleted"], news["shrunk"], news["undo"]) == (1, 1, [done])
    assert scene.dsh.ask("schedule", told=news["runs"])["schedule"]["news"] is None


def test_a_refused_run_is_held_up_and_nothing_is_waived_for_it(scene):
    rules(scene.home, "sweep = true")
    damage(scene.stays)
    answer = scene.dsh.ask("timer", apply=True)
    assert (answer["error"]["code"], answer["schedule"]["is_held_up"]) == ("refused", True)
    assert [one["waiver"] for one in scene.dsh.job("tidy")["refusals"]] == [None]
    assert due_in(scene) == 1

    plan = scene.dsh.job("tidy", policy={"sweep": False, "older-than": "9d"})
    assert (plan["refusals"], codes(plan["standing"])) == ([], ["no_frame"])
    scene.dsh.apply("tidy", policy={"sweep": False, "older-than": "9d"})
    assert scene.dsh.job("overview")["policy"]["older-than"] == 9 * 86_400


def test_a_mistyped_policy_is_never_due(scene):
    rules(scene.home, "older-than = 1")
    assert scene.dsh.ask("schedule")["schedule"] is None
    assert scene.dsh.refusal("timer", apply=True) == "config_wrong_value"


def test_saving_takes_what_was_shown_or_saves_nothing(scene):
    old, draft = solid(scene.home, "Old", 200), {"older-than": "180d"}
    before, plan = state(scene.home), scene.dsh.job("tidy", policy=draft)
    assert (taken(plan), state(scene.home)) == ({"Old": ("delete", "older-than")}, before)
    approved = {"plan": plan["plan"], "apply": True}
    assert scene.dsh.refusal("tidy", policy={"older-than": "199d"}, **approved) == "plan_changed"
    late = solid(scene.home, "Imported by hand", 200)
    assert scene.dsh.refusal("tidy", policy=draft, **approved) == "plan_changed"
    assert not (scene.home.path / OWN / "config.toml").exists()
    late.delete()
    answer = scene.dsh.ask("tidy", policy=draft, **approved)
    assert (answer["value"]["deleted"], answer["schedule"]["news"]) == ([old.id], None)
    assert due_in(scene) == 1
    assert scene.dsh.refusal("tidy", apply=True) == "bad_request"


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_saving_keeps_the_users_comments_and_spelling(scene, tmp_path, start, newline):
    lines = [
        "# 我的设置",
        "keep = '14d'  # long",
        "",
        "[tidy]",
        "# why",
        "older-than = '26w'  # half",
    ]
    text = start + newline.join([*lines, "max-size = '2GB'", ""])
    path, folder = configure(scene.home, text), str(tmp_path / "it's 旧")
    draft = {"older-than": False, "shrink-after": "30d", "sweep": False, "export-to": folder}
    scene.dsh.apply("tidy", policy=draft)
    saved = path.read_bytes().decode()
    assert saved.startswith(text.replace("'26w'", "false"))
    assert saved.count("\n") == saved.count(newline) == text.count("\n") + 2
    assert tomllib.loads(saved.removeprefix(start))["tidy"]["export-to"] == folder


@pytest.mark.parametrize("draft", [{"keep": "0"}, {"older-than": "0d"}, {"max-size": "1e9GB"}])
def test_a_wrong_draft_is_not_saved(scene, draft):
    assert scene.dsh.ask("tidy", policy=draft, plan="0" * 16, apply=True)["error"]["exit_code"] == 2
    assert not os.path.exists(scene.home.path / OWN / "config.toml")


@pytest.mark.parametrize("make", [solid, heavy])
@pytest.mark.parametrize("point", ["planning", "moved"])
def test_a_pin_during_the_run_keeps_the_conversation(scene, monkeypatch, make, point):
    old, real = make(scene.home, "Old", 100), Rules.choose

    def pin():
        HomeBuilder(scene.home.path).register([old], pinned=[old])

    if point == "planning":
        monkeypatch.setattr(Rules, "choose", lambda *given: (pin(), real(*given))[1])
    scene.dsh.at(point, pin)
    rules(scene.home, "older-than = '60d'" if make is solid else "shrink-after = '60d'")
    assert scene.dsh.refusal("timer", apply=True) == "tags_changed"
    assert (is_whole(old), old.output.exists()) == (True, True)


def test_a_terminal_that_leaves_it_to_the_plugin_clears_no_badge(scene, monkeypatch):
    for n in range(11):
        scene.home.session(f"Old {n}", days_ago=200)
    rules(scene.home, "older-than = '180d'")
    timer(scene)
    monkeypatch.setenv("DSH_SHELL", "1"), monkeypatch.setenv("DSH_HOME", str(scene.home.path))
    run(scene.home, "tidy", "--apply"), monkeypatch.delenv("DSH_SHELL")
    assert scene.dsh.ask("schedule")["schedule"]["is_held_up"]
    run(scene.home, "tidy", "--apply", "--plan", ask(scene.home, "tidy")["plan"])
    assert not scene.dsh.ask("schedule")["schedule"]["is_held_up"]


def test_a_bare_undo_means_the_users_deletion_and_not_the_daily_sweep(scene):
    orphan = scene.home.image("orphan.png")
    rules(scene.home, "sweep = true", "grace = '0'")
    run(scene.home, "purge", scene.doomed.id, "--apply"), timer(scene), run(scene.home, "undo")
    assert (scene.doomed.log.exists(), orphan.path.exists()) == (True, False)
    run(scene.home, "undo")
    assert orphan.path.exists()
