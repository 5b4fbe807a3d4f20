"""What the rules of `[tidy]` take, and what they never do."""

import os
import zipfile

import pytest

import dsh_gc
from dsh_gc.sample.builder import write
from tests.faults import deny_renaming_to
from tests.shrinking import go_on, shot
from tests.support import (
    OWN,
    At,
    ask,
    codes,
    configure,
    damage,
    files,
    holding,
    listed,
    offered,
    paste,
    run,
    state,
    trashed,
)
from tests.tidying import heavy, is_whole, rules, solid, taken, tidy

pytestmark = pytest.mark.usefixtures("no_dsh")


def test_with_no_policy_only_the_trash_expires(home, spend):
    old, doomed = heavy(home, "Old", 900), solid(home, "Doomed", 1)
    home.image("orphan.png")
    run(home, "purge", doomed.id, "--apply")
    before = state(home)
    spend(days=6.9)
    assert tidy(home)["expired_runs"] == []
    spend(days=0.2)
    assert "No rule is on" in run(home, "tidy").stdout
    assert len(tidy(home)["expired_runs"]) == 1
    assert (state(home), trashed(home), is_whole(old)) == (before, [], True)


def test_each_rule_takes_its_own_in_one_run_that_one_undo_takes_back(home):
    old, archived = solid(home, "Old", 200), solid(home, "Archived", 40)
    idle, young = heavy(home, "Idle", 40), heavy(home, "Young", 20)
    old.subagent("Child", home.image("child.png"), days_ago=200)
    home.register([old, archived, idle, young], archived=[archived, young])
    garbage = [orphan := home.image("orphan.png").path, home.staging()]
    text = "sweep = true; shrink-after = '30d'; archived-after = '30d'; older-than = '180d'"
    rules(home, text, before="grace = '0'\nkeep = '0'")
    before, preview = state(home), ask(home, "tidy")
    expected = {
        "Old": ("delete", "older-than"),
        "Archived": ("delete", "archived-after"),
        "Idle": ("shrink", "shrink-after"),
    }
    assert (taken(preview), state(home)) == (expected, before)
    assert (preview["keep_seconds"], preview["to_delete"]) == (7 * 86_400, [])

    done = tidy(home, "--plan", preview["plan"])
    assert (taken(done), done["freed"]["bytes"]) == (expected, 0)
    assert set(listed(home)) == {"Idle", "Young"}
    assert not any(one.exists() for one in (*garbage, old.output, archived.output, idle.output))
    assert is_whole(young)
    (entry,) = ask(home, "trash", "list")["runs"]
    assert sorted(one["title"] for one in entry["conversations"]) == sorted(expected)
    assert ask(home, "sweep")["to_put_back"] == []
    assert "2 conversations with 1 subagent and 1 log" in run(home, "undo").stdout
    assert (state(home), orphan.exists()) == (before, True)


def test_one_conversation_of_a_tidy_comes_back_or_goes_for_good_by_itself(home):
    first, second, idle = (
        solid(home, "First", 200),
        solid(home, "Second", 200),
        heavy(home, "I", 40),
    )
    orphan = home.image("orphan.png")
    rules(home, "sweep = true; shrink-after = '30d'; older-than = '180d'", "grace = '0'")
    done = tidy(home)
    run(home, "undo", "--session", first.id)
    run(home, "trash", "empty", "--session", second.id, "--apply")
    assert (is_whole(first), first.output.exists(), idle.output.exists()) == (True, True, False)
    run(home, "trash", "empty", "--session", idle.id, "--apply")
    run(home, "undo", done["run"])
    assert (orphan.path.exists(), second.log.exists(), trashed(home)) == (True, False, [])


def test_a_preview_that_a_shrink_needs_is_not_swept_as_garbage(home, spend):
    session = go_on(home.session("Idle", shot(home, "a.png"), days_ago=40))
    run(home, "shrink", session.id, "--apply")
    run(home, "undo")
    rules(home, "sweep = true; shrink-after = '30d'")
    spend(days=31), run(home, "sweep", "--apply", "--grace", "90d"), spend(days=8)
    moved = []
    watcher = At("moved", lambda: moved.append(dsh_gc.check(home.path)["damage"]))
    assert taken(dsh_gc.tidy(home.path, apply=True, watcher=watcher)) == {
        "Idle": ("shrink", "shrink-after")
    }
    assert moved == [[]]


def test_no_rule_takes_what_is_pinned_scheduled_or_recent(home):
    names = ["Pinned", "Scheduled", "Its subagent is pinned", "Its subagent is recent", "Goes"]
    pinned, scheduled, parent, busy, _ = sessions = [heavy(home, one, 400) for one in names]
    sessions += [heavy(home, "Recent", 6.9), child := parent.subagent("Child", days_ago=400)]
    busy.subagent("New")
    home.register(sessions, archived=sessions[:-1], pinned=[pinned, child])
    home.storage("schedule", 1, {"tasks": {"task": {"sessionId": scheduled.id}}})
    for text in ("shrink-after = '1s'", "archived-after = '1s'", "older-than = '1s'"):
        rules(home, text)
        assert list(taken(ask(home, "tidy"))) == ["Goes"]
    rules(home, "max-size = '550KB'")
    assert list(taken(ask(home, "tidy"))) == ["Goes"]


@pytest.mark.parametrize("how", ["undo", "session", "import"])
@pytest.mark.parametrize(("rule", "days"), [("older-than = '90d'", 90), ("max-size = '50KB'", 30)])
def test_what_the_user_brought_back_is_left_alone_for_the_rules_period(
    home, tmp_path, spend, how, rule, days
):
    home.session("Anchor", days_ago=-400)
    session = solid(home, "Back", 200)
    run(home, "export", session.id, "-o", tmp_path / "a.zip")
    rules(home, rule)
    tidy(home)
    if how == "import":
        run(home, "trash", "empty", "--apply")
        run(home, "import", tmp_path / "a.zip", "--apply")
    else:
        run(home, "undo", *(["--session", session.id] if how == "session" else []))
    spend(days=days - 1)
    assert taken(ask(home, "tidy")) == {}
    spend(days=1.1)
    assert list(taken(ask(home, "tidy"))) == ["Back"]


def test_a_shrink_that_was_undone_waits_and_one_that_stands_is_not_read_again(home, spend):
    session = heavy(home, "Idle", 40)
    rules(home, "shrink-after = '30d'")
    tidy(home), run(home, "undo"), spend(days=29)
    assert (taken(tidy(home)), is_whole(session)) == ({}, True)
    spend(days=2)
    assert list(taken(tidy(home))) == ["Idle"]
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("dsh_gc.rewrite.shrinks.past_of")
        assert taken(tidy(home)) == {}


def test_a_damaged_record_of_returns_spares_everything_for_a_period(home, spend):
    solid(home, "Old", 200)
    rules(home, "older-than = '30d'")
    write(home.path / OWN / "tidied.json", b"{")
    assert taken(tidy(home)) == {}
    spend(days=31)
    assert list(taken(ask(home, "tidy"))) == ["Old"]


@pytest.mark.parametrize(
    ("most", "expected"),
    [
        ("500KB", {}),
        ("350KB", {"B": "shrink"}),
        ("250KB", {"B": "shrink", "D": "shrink"}),
        ("150KB", {"A": "delete", "B": "shrink", "D": "shrink"}),
        ("50KB", {"A": "delete", "B": "delete", "C": "delete", "D": "shrink"}),
    ],
)
def test_max_size_shrinks_and_then_deletes_the_oldest_and_no_more(home, most, expected):
    solid(home, "A", 90), heavy(home, "B", 80), solid(home, "C", 70), heavy(home, "D", 60)
    rules(home, f"max-size = '{most}'")
    assert taken(tidy(home)) == {title: (one, "max-size") for title, one in expected.items()}
    sizes = {one.stat().st_ino: one.stat().st_size for one in files(home).values()}
    assert sum(sizes.values()) <= int(most[:-2]) * 1000
    assert taken(tidy(home)) == {}


def test_a_size_out_of_reach_deletes_nothing_and_says_what_is_in_the_way(home):
    old, pinned = solid(home, "Old", 90), solid(home, "Pinned", 90)
    solid(home, "Recent", 1), heavy(home, "Shrinks", 90)
    home.register([old, pinned], pinned=[pinned])
    rules(home, "max-size = '150KB'")
    assert "Active in the last 7 days  1 conversation  101 KB" in run(home, "tidy").stdout
    done = tidy(home, code=5)
    assert (taken(done), is_whole(old)) == ({"Shrinks": ("shrink", "max-size")}, True)
    assert codes(done["failures"]) == ["max_size_out_of_reach"]
    assert [(one["why"], one["conversations"]) for one in done["size"]["in_the_way"]] == [
        ("pinned", 1),
        ("recent", 1),
    ]


@pytest.mark.parametrize(("old", "new", "waits"), [(10, 0, False), (11, 11, False), (11, 10, True)])
def test_over_half_and_more_than_ten_waits_for_a_yes(home, old, new, waits):
    for n in range(old + new):
        home.session(f"Session {n}", days_ago=200 * (n < old))
    orphan = home.image("orphan.png")
    rules(home, "older-than = '180d'; sweep = true", "grace = '0'")
    done = tidy(home, code=5 * waits)
    assert (len(listed(home)), orphan.path.exists()) == (new + old * waits, False)
    if waits:
        assert (done["held"]["code"], len(done["waiting"])) == ("needs_a_yes", old)
        paste(offered(run(home, "tidy").stdout, "--apply"))
        assert len(listed(home)) == new


def test_it_archives_first_and_a_search_looks_there(home, other, tmp_path):
    old, idle = solid(home, "Old", 200), heavy(home, "Idle", 40)
    old.say("My password is hunter2-zebra")
    (folder := tmp_path / "旧 会话").mkdir()
    rules(home, f"shrink-after = '30d'; older-than = '180d'; export-to = '{folder}'")
    output, done = idle.output.read_bytes(), tidy(home)
    assert [str(one) for one in folder.iterdir()] == [done["export"]]
    assert tidy(home)["export"] is None
    with zipfile.ZipFile(done["export"]) as archive:
        assert output in map(archive.read, archive.namelist())
    run(home, "trash", "empty", "--apply")
    found = ask(home, "list", "--containing", "HUNTER2")
    assert {one["path"] for one in found["hits"]} == {done["export"]}
    remains = ask(home, "redact", "--containing", "hunter2-zebra")["remains"]
    assert [one["path"] for one in remains] == [done["export"]]
    other.register([])
    run(other, "import", done["export"], "--map", f"/work/shop={tmp_path}", "--apply")
    assert set(listed(other)) == {"Old", "Idle"}
    folder.rename(tmp_path / "unplugged")
    assert ask(home, "list", "--containing", "hunter2")["not_searched"]["unreadable"] == 1


@pytest.mark.parametrize("fault", ["absent", "in the home", "unwritable"])
def test_without_its_archive_it_neither_shrinks_nor_deletes(home, tmp_path, monkeypatch, fault):
    sessions, orphan = [solid(home, "Old", 200), heavy(home, "Idle", 40)], home.image("a.png")
    folder = {"absent": tmp_path / "drive", "in the home": "sessions"}.get(fault, tmp_path)
    text = f"sweep = true; shrink-after = '30d'; older-than = '180d'; export-to = '{folder}'"
    rules(home, text, "grace = '0'")
    deny_renaming_to(monkeypatch, ".zip")
    assert codes(tidy(home, code=5)["failures"]) == ["export_to_unusable"]
    assert (list(map(is_whole, sessions)), orphan.path.exists()) == ([True, True], False)


def test_a_run_that_takes_nothing_leaves_no_archive(home, tmp_path):
    old = solid(home, "Old", 200)
    (folder := tmp_path / "old").mkdir()
    rules(home, f"older-than = '180d'; export-to = '{folder}'")
    done = dsh_gc.tidy(home.path, apply=True, watcher=At("exported", lambda: old.say("Back")))
    assert (done["conversations"], is_whole(old), list(folder.iterdir())) == ([], True, [])


def test_garbage_that_cannot_go_does_not_keep_a_conversation_from_shrinking(home):
    idle, orphan = heavy(home, "Idle", 40), home.image("a.png")
    rules(home, "sweep = true; shrink-after = '30d'", "grace = '0'")
    touch = At("journalled", lambda: os.utime(orphan.path, (1, 1)))
    done = dsh_gc.tidy(home.path, apply=True, watcher=touch)
    assert (codes(done["failures"]), idle.output.exists()) == (["file_changed"], False)


def test_beside_a_running_dsh_it_does_the_safe_part_and_says_who_does_the_rest(home, spend):
    old, doomed, open_now = solid(home, "Old", 200), solid(home, "Doomed", 1), home.session("Open")
    orphan = home.image("orphan.png")
    run(home, "purge", doomed.id, "--apply"), spend(days=8)
    rules(home, "sweep = true; older-than = '180d'")
    with holding(open_now):
        assert "plugin install" in run(home, "purge", old.id, "--apply", code=4).stderr
        (home.path / OWN / "plugin").mkdir()
        assert "plugin install" not in run(home, "purge", old.id, "--apply", code=4).stderr
        assert "The plugin does the rest" in run(home, "tidy").stdout
        done = tidy(home)
        assert (taken(done), list(taken(done, "waiting"))) == ({}, ["Old"])
        assert (len(done["expired_runs"]), is_whole(old)) == (1, True)
        assert done["held"]["code"] == "left_to_plugin"
        run(home, "undo")
        assert orphan.path.exists()


def test_a_refusal_stays_a_refusal(home):
    old, orphan = solid(home, "Old", 200), home.image("orphan.png")
    damage(home.session("Damaged"))
    rules(home, "sweep = true; older-than = '180d'", "grace = '0'")
    assert codes(tidy(home, code=3)["refusals"]) == ["no_frame"]
    assert (is_whole(old), orphan.path.exists()) == (True, True)
    assert ask(home, "mark", code=3)["last_run"]["command"] == "tidy"


def test_unreadable_pins_refuse_the_rules_for_conversations(home):
    old = solid(home, "Old", 200)
    write(home.path / "storages/workspace.json", b"{")
    rules(home, "older-than = '180d'")
    assert (codes(tidy(home, code=3)["refusals"]), is_whole(old)) == (["tags_unreadable"], True)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[tidy]\nolder_than = '1d'", "tidy.older_than"),
        ("[tidy]\nolder-than = 180", "'180' is not a duration"),
        ("[tidy]\nolder-than = '0'", "more than 0"),
        ("[tidy]\nolder-than = true", "not a duration"),
        ("[tidy]\nmax-size = 2", "'2' is not a size"),
        ("[tidy]\nmax-size = '0GB'", "more than 0"),
        ("[tidy]\nsweep = 'yes'", "true or false"),
        ("[tidy]\nexport-to = ''", "must be a folder"),
        ("[tidy]\nkeep = '1d'", "tidy.keep"),
        ("tidy = true", "[tidy]"),
        ("older-than = '1d'", "unknown key"),
    ],
)
def test_a_mistyped_policy_is_named_and_nothing_happens(home, spend, text, told):
    home.session("Old", days_ago=200)
    run(home, "purge", solid(home, "Doomed", 1).id, "--apply"), spend(days=8)
    configure(home, text)
    before = state(home), trashed(home)
    assert told in tidy(home, code=2)["error"]
    assert (state(home), trashed(home)) == before


def test_an_expiry_does_not_stand_in_the_way_of_a_bare_undo(home, spend):
    home.session("Stays")
    run(home, "purge", solid(home, "First", 1).id, "--apply"), spend(days=6)
    run(home, "purge", (second := solid(home, "Second", 1)).id, "--apply"), spend(days=2)
    assert len(tidy(home)["expired_runs"]) == 1
    run(home, "undo")
    assert is_whole(second)


def test_old_receipts_go(home):
    for n in range(600):
        write(home.path / OWN / f"receipts/20200101-{n:06}-abcd.json", b"{}")
    done, names = tidy(home), {one.stem for one in (home.path / OWN / "receipts").iterdir()}
    assert (len(names), done["run"] in names, "20200101-000599-abcd" in names) == (500, True, True)


@pytest.mark.parametrize("how", ["older-than", "purged", "max-size"])
def test_nothing_is_deleted_for_bytes_that_a_fork_still_shares_with_the_trash(home, spend, how):
    source = heavy(home, "Source", 200, 300_000)
    fork = home.session("Fork", parentSession=source.id, seed=source.events, days_ago=20)
    fork.turns = source.turns
    solid(home, "C", 50), solid(home, "D", 40)
    if how == "max-size":
        solid(home, "A", 150)
    elif how == "purged":
        run(home, "purge", source.id, "--apply")
    rules(home, "max-size = '250KB'" + "; older-than = '180d'" * (how == "older-than"))
    for _ in range(10):
        tidy(home), spend(days=1)
    assert (set(listed(home)), source.output.exists()) == ({"Fork", "C", "D"}, False)
