"""Which conversations a purge selects."""

import os

import pytest

from dsh_gc.sample.builder import frame, line, write
from tests.support import ask, codes, purged, run, selected, snapshot


def test_selectors_intersect_and_age_is_the_conversations_last_event(home):
    big = home.session("Big, old", home.image("big.png", padding=200_000), days_ago=100)
    small = home.session("Small, old", days_ago=100)
    busy = home.session("Old, with a busy subagent", days_ago=100)
    busy.subagent("Busy")
    new = home.session("New")
    os.utime(new.log, (1e9, 1e9))
    home.register([big, small, busy, new], archived=[small, new])
    assert selected(home, "--older-than", "90d") == {"Big, old", "Small, old"}
    assert selected(home, "--larger-than", "100KB") == {"Big, old"}
    assert selected(home, "--archived", "--older-than", "12w") == {"Small, old"}
    assert selected(home, "--archived", big.id, new.id) == {"New"}
    assert "Say which conversations" in run(home, "purge", "--apply", code=2).stderr


def test_a_pinned_or_scheduled_session_goes_only_when_named(home):
    pinned, scheduled, plain = (
        home.session(t, days_ago=9) for t in ("Pinned", "Scheduled", "Plain")
    )
    home.register([pinned, scheduled, plain], pinned=[pinned])
    home.storage("schedule", 1, {"tasks": {"t": {"sessionId": scheduled.id, "status": "active"}}})
    assert selected(home, "--older-than", "1d") == {"Plain"}
    assert "it is pinned" in run(home, "purge", "--older-than", "1d").stdout
    assert selected(home, pinned.id, scheduled.id) == {"Pinned", "Scheduled"}
    write(home.path / "storages/workspace.json", b"{ cut")
    assert ask(home, "purge", "--older-than", "1d", code=3)["conversations"] == []


def test_only_a_parent_that_is_nowhere_makes_an_orphan(home):
    parents = {
        title: home.session(title)
        for title in ("deleted", "binned", "headless", "snapshot", "here")
    }
    for title, parent in parents.items():
        parent.subagent(f"Child of {title}", days_ago=9)
    parents["deleted"].fork("A fork is no orphan")
    parents["deleted"].delete()
    parents["binned"].move(home.path / "session-trash/0001")
    write(parents["headless"].log, frame(b"not a header\n"))
    write(
        home.path / "plugin-data/p/1/session.json", line({"meta": {"id": parents["snapshot"].id}})
    )
    parents["snapshot"].delete()
    assert selected(home, "--orphaned-subagents", "--salvage") == {"Child of deleted"}
    assert selected(home, "--older-than", "1d", "--salvage") == {"Child of deleted"}
    assert "still copying" in run(home, "purge", "--orphaned-subagents", "--salvage").stdout
    assert "dsh-gc purge --orphaned-subagents" in run(home, "mark").stdout


@pytest.mark.parametrize("id", ["session-nope", "..", "../sessions", "*", "", "session-", "abcdef"])
def test_an_unknown_or_ambiguous_id_changes_nothing(home, id):
    good = home.session("One", id="abcdef01-0000-0000")
    home.session("Two", id="abcdef02-0000-0000")
    before = snapshot(home, own=True)
    assert "id" in run(home, "purge", good.id, id, "--apply", code=2).stderr
    assert snapshot(home, own=True) == before


def test_repeating_a_purge_is_harmless_and_odd_ids_work(home):
    session = home.session("Odd", id="会话/../1 😀")
    home.session("Stays")
    assert purged(home, session.id) == {session.log}
    assert "already in the trash" in run(home, "purge", session.id, "--apply").stdout


def test_a_stray_log_does_not_make_a_project_a_session(home):
    session = home.session("Stays")
    write(
        session.folder.parent / "session.jsonl.zstd",
        frame(line({"type": "session", "id": "stray", "createdAt": 1})),
    )
    assert selected(home, "--older-than", "1d") == set()


def test_lineage_that_loops_is_one_conversation(home):
    for id, parent in (("aaaa", "bbbb"), ("bbbb", "aaaa"), ("0000", "bbbb"), ("self", "self")):
        home.session(id, id=id, origin="subagent", parentSession=parent)
    home.session("Stays")
    assert len(ask(home, "usage")["conversations"]) == 3
    assert ask(home, "purge", "aaaa", "bbbb", "self", "--apply")["purged_sessions"] == [
        "0000",
        "aaaa",
        "bbbb",
        "self",
    ]


def test_lineage_5000_deep_is_one_conversation(home):
    head, stays = home.session("Head", id="d0"), home.session("Stays")
    for depth in range(1, 5001):
        header = {
            "type": "session",
            "id": f"d{depth}",
            "origin": "subagent",
            "parentSession": f"d{depth - 1}",
        }
        write(head.folder.with_name(f"d{depth}") / "session.jsonl", line(header))
    assert len(ask(home, "usage")["conversations"][0]["subagents"]) == 5000
    run(home, "purge", "d0", "--apply")
    assert list(head.folder.parent.iterdir()) == [stays.folder]


def test_a_purged_id_never_comes_to_mean_a_longer_one(home):
    first, tenth = home.session("First", id="job-1"), home.session("Tenth", id="job-10")
    assert purged(home, "job-1", "--keep", "0") == {first.log}
    assert purged(home, "job-1", "--keep", "0", code=2) == set()
    assert tenth.log.exists()


def test_a_session_of_unknown_age_is_never_too_old(home):
    damaged, newer = home.session("Damaged", days_ago=200), home.session("Newer", days_ago=200)
    write(damaged.folder / "session.v5.jsonl.zstd", b"\0" * 50)
    write(newer.log, newer.log.read_bytes() + frame(line({"at": "2099-01-01", "kind": "message"})))
    header = {"type": "session", "id": "empty", "createdAt": 1}
    write(newer.folder.with_name("empty") / "session.jsonl", line(header))
    assert [
        one["id"] for one in ask(home, "purge", "--older-than", "90d", "--salvage")["conversations"]
    ] == ["empty"]


def test_a_registry_that_keeps_its_pins_elsewhere_protects_everything(home):
    session = home.session("Perhaps pinned", days_ago=9)
    home.storage("workspace", 3, {}, {"pins": [session.id]})
    assert ask(home, "purge", "--older-than", "1d", code=3)["conversations"] == []


@pytest.mark.parametrize("count", [2, 4, 5])
def test_an_ambiguous_id_is_shown_with_four_that_it_fits(home, count):
    ids = [home.session("Alike", id=f"abcdef0{n}-0000-0000").id for n in range(count)]
    some = ", ".join([*ids[:4], *["..."] * (count > 4)])
    said = " ".join(run(home, "purge", "abcdef", code=2).stderr.split())
    assert f"fits {count} sessions ({some})" in said


def test_a_session_in_a_bin_is_known_and_not_purged(home):
    home.session("Stays"), (binned := home.session("Binned")).move(home.path / "session-trash/1")
    assert ask(home, "purge", binned.id, code=2)["code"] == "session_not_listed"


def test_freeing_exactly_what_is_wanted_is_enough(home):
    session = home.session("All there is")
    size = session.log.stat().st_size + session.record.stat().st_size
    assert codes(ask(home, "purge", "--free", f"{size}B")["warnings"]) == []
    assert codes(ask(home, "purge", "--free", f"{size + 1}B")["warnings"]) == [
        "cannot_free_that_much"
    ]


def test_unreadable_pins_stop_only_a_selection_that_they_could_change(home):
    home.session("Stays")
    session = home.session("Named", days_ago=9)
    write(home.path / "storages/workspace.json", b"{ cut")
    assert ask(home, "purge", session.id)["refusals"] == []
    assert ask(home, "purge", session.id, "--archived", code=3)["refusals"]
    assert ask(home, "purge", "--older-than", "1d", code=3)["refusals"]
    assert "still copying" not in run(home, "purge", session.id).stdout
