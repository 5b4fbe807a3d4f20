"""Pins, archive marks and schedules, from whichever backend has them. Unknown is never none."""

import json
import sqlite3
from contextlib import closing

import pytest

from dsh_gc.sample.builder import write
from tests.support import ask, codes, patch, run, selected

pytestmark = pytest.mark.portable

SQLITE = """
- insert:
  - name: '@deepseek-ai/dsh-storage-sqlite'
    config: {path: !!js "dshHomePath('data.db')"}
"""
STORAGE = """- {id: storage-json, config: {root: !!js "%s"}}"""
DOMAIN = "- {id: storage-domain, config: %s}\n"


@pytest.fixture
def old(home):
    return {title: home.session(title, days_ago=9) for title in ("Pinned", "Scheduled", "Plain")}


def fill_database(home, old):
    state = {"pinnedSessionIds": [old["Pinned"].id], "archivedSessionIds": [old["Plain"].id]}
    with closing(sqlite3.connect(home.path / "data.db")) as database, database:
        database.execute("CREATE TABLE unit_globals (unit, value)")
        database.execute("CREATE TABLE u_schedule_tasks (key, value)")
        database.execute("INSERT INTO unit_globals VALUES ('workspace', ?)", [json.dumps(state)])
        task = json.dumps({"sessionId": old["Scheduled"].id})
        database.execute("INSERT INTO u_schedule_tasks VALUES ('t', ?)", [task])


@pytest.mark.parametrize("profile", [None, "web"])
@pytest.mark.parametrize(
    "choice",
    ["{backend: sqlite}", "{backend: json, routes: {workspace: sqlite, schedule: sqlite}}"],
)
def test_the_selected_backend_counts_and_what_json_has_left_does_not(home, old, choice, profile):
    home.register(list(old.values()), archived=[old["Scheduled"]], pinned=[old["Plain"]])
    fill_database(home, old)
    patch(home, SQLITE + DOMAIN % choice, profile)
    assert selected(home, "--older-than", "1d") == selected(home, "--archived") == {"Plain"}
    assert "entries_in_database" in codes(ask(home, "purge", old["Scheduled"].id)["kept"])


def test_a_later_patch_takes_the_storages_back_from_a_database(home, old):
    home.register(list(old.values()), archived=[old["Pinned"]])
    fill_database(home, old)
    patch(home, SQLITE + DOMAIN % "{backend: sqlite}", "web")
    patch(home, DOMAIN % "{backend: json}")
    assert selected(home, "--archived") == {"Pinned"}


def test_of_two_profiles_any_pin_counts_and_only_a_mark_that_both_have(home, old):
    home.register(list(old.values()), archived=old.values())
    fill_database(home, old)
    patch(home, SQLITE + DOMAIN % "{backend: sqlite}", "web"), patch(home, "[]", "sdk")
    assert selected(home, "--older-than", "1d") == {"Plain"}
    assert [one["title"] for one in ask(home, "purge", "--archived")["skipped"]] == []


UNKNOWN = {
    "no database": lambda home: patch(home, SQLITE + DOMAIN % "{backend: sqlite}"),
    "not a database": lambda home: (
        patch(home, SQLITE + DOMAIN % "{backend: sqlite}"),
        write(home.path / "data.db", b"junk" * 99),
    ),
    "no row for it": lambda home: patch(
        home, DOMAIN % "{backend: json, routes: {schedule: sqlite}}"
    ),
    "another backend": lambda home: patch(home, DOMAIN % "{backend: redis}"),
    "backend by code": lambda home: patch(home, DOMAIN % "!!js pick()"),
    "folder by code": lambda home: patch(home, "- {id: storage-json, config: {root: !!js pick()}}"),
    "folder unplugged": lambda home: patch(
        home, json.dumps([{"id": "storage-json", "config": {"root": f"{home.path}-drive"}}])
    ),
    "folder gone": lambda home: patch(home, STORAGE % "dshHomePath('moved')"),
    "variable unset": lambda home: patch(
        home, STORAGE % "process.env.A ?? dshHomePath('storages')"
    ),
    "broken patch": lambda home: patch(home, "- id: storage-domain\n\t["),
    "pins are no list": lambda home: home.storage("workspace", 2, {}, {"pinnedSessionIds": "a"}),
    "pins are no ids": lambda home: home.storage("workspace", 2, {}, {"pinnedSessionIds": [{}]}),
    "state is a list": lambda home: home.storage("workspace", 2, {}, []),
    "registry is a list": lambda home: write(home.path / "storages/workspace.json", b"[]"),
    "tasks are a list": lambda home: home.storage("schedule", 1, {"tasks": []}),
    "task of nobody": lambda home: home.storage("schedule", 1, {"tasks": {"t": {"session": "a"}}}),
}


@pytest.mark.parametrize("spoil", UNKNOWN.values(), ids=UNKNOWN)
def test_a_purge_that_depends_on_unknown_tags_refuses(home, spoil):
    parent, alone = home.session("Parent", days_ago=9), home.session("Alone", days_ago=9)
    child = parent.subagent("Child", days_ago=9)
    spoil(home)
    for selectors in (["--older-than", "1d"], ["--archived"], [parent.id]):
        refused = ask(home, "purge", *selectors, "--apply", "--trust-roots", code=3)
        assert set(codes(refused["refusals"])) == {"tags_unreadable"}
    run(home, "purge", parent.id, child.id, alone.id, "--trust-roots", "--apply")
    run(home, "sweep", "--trust-roots", "--apply")
