"""The selectors that `list`, `purge` and `export` share."""

import json
import os
from datetime import date, datetime, timedelta

import pytest

from dsh_gc.sample.builder import frame, write
from tests.support import (
    ask,
    codes,
    decoded,
    listed,
    offered,
    paste,
    posix_only,
    run,
    selected,
    spawn,
)


@pytest.fixture
def four(home):
    sessions = [
        home.session("Fix the Login page", cwd="/work/Shop", days_ago=1),
        home.session("整理 报告", home.image("a.png", padding=9000), cwd="/work/shop", days_ago=10),
        home.session("Login audit", cwd="D:\\code\\shop", days_ago=20),
        home.session("Elsewhere", cwd="/work/shop/docs", days_ago=30),
    ]
    home.register(sessions, archived=sessions[2:3], pinned=sessions[3:])
    home.storage("schedule", 1, {"tasks": {"t": {"sessionId": sessions[0].id}}})
    return sessions


def ago(days):
    return (date.today() - timedelta(days)).isoformat()


def test_list_shows_each_conversation_once_with_its_marks_and_subagents(home, four):
    child = four[1].subagent("Helper", days_ago=10)
    rows = ask(home, "list")["conversations"]
    assert [(one["id"], one["archived"], one["pinned"], one["scheduled"]) for one in rows] == [
        (four[0].id, False, False, True),
        (four[1].id, False, False, False),
        (four[2].id, True, False, False),
        (four[3].id, False, True, False),
    ]
    assert rows[1]["subagents"] == [child.id]
    own = [
        four[1].log,
        four[1].record,
        child.log,
        child.record,
        home.image("a.png", padding=9000).path,
    ]
    assert rows[1]["frees"] == sum(path.stat().st_size for path in own)
    assert child.id[:8] not in run(home, "list").stdout
    assert child.id[:8] in run(home, "list", "--verbose").stdout


@pytest.mark.parametrize(
    ("order", "expected"), [("size", [1]), ("title", [3, 0, 2, 1]), ("project", [0, 1, 3, 2])]
)
def test_list_sorts(home, four, order, expected):
    ids = [one["id"] for one in ask(home, "list", "--sort", order)["conversations"]]
    assert ids[: len(expected)] == [four[n].id for n in expected]


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        (["--project", "SHOP"], [0, 1, 2]),
        (["--project", "/work/shop/"], [0, 1]),
        (["--project", "d:/code/shop"], [2]),
        (["--project", "sho"], []),
        (["--title", "LOGIN"], [0, 2]),
        (["--title", "整理  报"], [1]),
        (["--title", "login", "--archived"], [2]),
        (["--before", ago(15)], [2, 3]),
        (["--after", ago(15).replace("-", "/")], [0, 1]),
        (["--after", ago(25), "--before", ago(5)], [1, 2]),
    ],
)
def test_the_three_commands_select_alike(home, four, tmp_path, selectors, expected):
    ids = {four[n].id for n in expected}
    answers = [
        ask(home, *one, *selectors) for one in (["list"], ["export", "-o", tmp_path / "x.zip"])
    ]
    assert [{one["id"] for one in answer["conversations"]} for answer in answers] == [ids, ids]
    preview, protected = ask(home, "purge", *selectors), {four[0].id, four[3].id}
    assert {one["id"] for one in preview["conversations"]} == ids - protected
    assert {one["id"] for one in preview["skipped"]} == ids & protected


@posix_only
def test_a_day_starts_at_local_midnight(home):
    session = home.session("Early")
    session.time = int(datetime.fromisoformat("2026-03-01T00:30+08:00").timestamp() * 1000)
    session.say("Half past midnight in Beijing")
    found = {}
    for zone in ("CST-8", "UTC0"):
        arguments = ("list", "--before", "2026年3月1日", "--json", "--home", home.path)
        answer = spawn(*arguments, env=os.environ | {"TZ": zone}).stdout
        found[zone] = len(json.loads(answer)["conversations"])
    assert found == {"CST-8": 0, "UTC0": 1}


@pytest.mark.parametrize(
    "text", ["03/04/2026", "3.4.26", "2026-13-01", "2026-03", "0001-01-01", ""]
)
def test_a_date_that_is_not_clear_gets_the_accepted_form(home, text):
    assert "write 2026-03-31" in run(home, "list", "--before", text, code=2).stderr


@pytest.mark.parametrize("option", ["--project", "--title", "--containing"])
def test_an_empty_text_selects_nothing(home, four, option):
    assert ask(home, "purge", option, " ", "--apply", code=2)["code"] == "selector_empty"


def test_a_relative_project_is_offered_in_full(home, tmp_path, monkeypatch):
    session = home.session("Here", cwd=str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path / "user")
    command = offered(run(home, "purge", "--project", ".", "--after", ago(2)).stdout, "--apply")
    monkeypatch.chdir(tmp_path)
    paste(command)
    assert not session.log.exists()


def test_except_spares_a_whole_conversation_and_a_typo_spares_all(home):
    one, other, goes = (home.session(title) for title in ("One", "Other", "Goes"))
    flags = ["--project", "shop", "--except", one.id[8:14], "--except", other.subagent("Sub").id]
    assert (
        ask(home, "purge", *flags, "--except", "nope", "--apply", code=2)["code"]
        == "unknown_session"
    )
    assert ask(home, "purge", *flags[2:], "--apply", code=2)["code"] == "no_selector"
    paste(offered(run(home, "purge", *flags).stdout, "--apply"))
    assert (set(listed(home)), goes.log.exists()) == ({"One", "Other"}, False)


def silent(home, title, *events):
    """A session with its header, its title and just these events."""
    session = home.session(title)
    write(session.log, frame(decoded(session.log).splitlines(keepends=True)[0]))
    session.events.clear()
    session.append(("session/title", {"title": title}), *events)
    return session


def test_empty_means_that_the_user_has_surely_said_nothing(home):
    def message(kind):
        return {"content": [], "source": {"kind": kind}}

    silent(home, "Only a title")
    silent(home, "Only context", ("user/message", message("runtime-context")))
    silent(home, "Goal", ("user/message", message("goal")))
    silent(home, "Queued", ("agent/inbox/spliced", {"inserted": [message("user")]}))
    silent(home, "With a subagent").subagent("Has a prompt")
    home.session("Spoken")
    torn = silent(home, "Torn", ("user/message", message("user")))
    write(torn.log, torn.log.read_bytes()[:-9])
    older = silent(home, "In an older log")
    write(older.log.with_name("session.v3.jsonl.zstd"), home.session("Copied").log.read_bytes())
    assert set(listed(home, "--empty")) == {"Only a title", "Only context"}


def test_free_takes_the_oldest_and_counts_a_shared_file_with_its_last_holder(home):
    shared, own = (home.image(name, padding=100_000) for name in ("shared.png", "own.png"))
    pinned = home.session("Pinned", home.image("pinned.png", padding=500_000), days_ago=9)
    for days, title, *images in [(8, "A", shared), (7, "B"), (6, "C", shared), (5, "D", own)]:
        home.session(title, *images, days_ago=days)
    home.register([pinned], pinned=[pinned])
    assert (
        selected(home, "--free", "50KB") == set(listed(home, "--free", "50KB")) == {"A", "B", "C"}
    )
    assert selected(home, "--free", "1") == {"A"}
    assert ask(home, "purge", "--free", "150KB")["warnings"] == []
    short = ask(home, "purge", "--free", "400KB")
    assert (len(short["conversations"]), codes(short["warnings"])) == (4, ["cannot_free_that_much"])


def test_several_projects_of_one_name_are_told_of(home, four):
    assert codes(ask(home, "purge", "--project", "shop")["warnings"]) == ["several_projects"]
    assert ask(home, "purge", "--project", "docs")["warnings"] == []


def test_a_mistyped_project_names_the_nearest(home):
    for project in ("/work/checkout", "/work/blog"):
        home.session("A", cwd=project)
    (warning,) = ask(home, "purge", "--project", "chekout")["warnings"]
    assert warning["code"] == "unknown_project"
    assert warning["detail"].partition("are: ")[2].startswith("/work/checkout")


def test_unreadable_tags_refuse_a_list_only_if_it_asks_for_the_archived(home):
    home.session("One")
    (home.path / "storages/workspace.json").write_bytes(b"no JSON")
    run(home, "list"), run(home, "list", "--archived", code=3)


def test_a_known_project_is_not_called_unknown_when_nothing_else_fits(home):
    home.session("One")
    assert ask(home, "list", "--project", "shop", "--title", "Other")["warnings"] == []


def test_two_projects_of_one_name_are_already_several(home):
    home.session("One", cwd="/a/shop"), home.session("Other", cwd="/b/shop")
    assert codes(ask(home, "purge", "--project", "shop")["warnings"]) == ["several_projects"]


def test_a_limit_itself_is_after_and_is_neither_before_nor_larger(home):
    session = home.session("At midnight")
    session.time = int(datetime(2026, 3, 31).timestamp() * 1000) - 1
    session.say("Now")
    size = session.log.stat().st_size + session.record.stat().st_size
    assert listed(home, "--after", "2026-03-31") == listed(home, "--larger-than", f"{size - 1}B")
    assert listed(home, "--after", "2026-03-31") == ["At midnight"]
    assert listed(home, "--before", "2026-03-31") == listed(home, "--larger-than", f"{size}B") == []


@pytest.mark.parametrize("is_torn", [False, True])
def test_of_two_copies_the_later_speaks_unless_one_is_torn(home, is_torn):
    old = home.session("Stale", id="twin", cwd="/work/a", days_ago=9)
    home.session("Fresh", id="twin", cwd="/work/b")
    write(old.log, old.log.read_bytes()[: -1 if is_torn else None])
    assert listed(home, "--title", "Fresh") == ([] if is_torn else ["Fresh"])


def test_a_session_that_is_here_and_in_the_trash_is_not_called_purged(home, session):
    content = session.log.read_bytes()
    home.session("Stays"), run(home, "purge", session.id, "--apply")
    write(session.log, content)
    assert ask(home, "purge", session.id)["already_purged"] == []
