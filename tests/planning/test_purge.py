"""What a purge selects, what goes with it, and how it comes back."""

import json
import os
import shutil
from contextlib import ExitStack

import pytest

import dsh_gc
from dsh_gc.sample.builder import frame, line, write
from tests.dsh.test_running import holding
from tests.support import At, ask, files, posix_only, run, snapshot, swept


def selected(home, *selectors):
    return {one["title"] for one in ask(home, "purge", *selectors)["conversations"]}


def purged(home, *selectors, code=0):
    before = set(files(home).values())
    ask(home, "purge", *selectors, "--apply", code=code)
    return {path for path in before - set(files(home).values()) if "projcache" not in str(path)}


def stored(home, name):
    return json.loads((home.path / f"storages/{name}.json").read_bytes())


def test_subagents_go_to_any_depth_with_what_only_they_held_and_forks_stay(home):
    shared, inherited, own = (home.image(f"{name}.png") for name in ("shared", "inherited", "own"))
    file = home.file("shared.txt")
    other_name = home.file("my name for it.txt", file.content)
    home.session("Other", shared, file)
    parent = home.session("Parent", inherited)
    inherited_spill = parent.spill()
    fork = parent.fork("Fork")
    parent.say("After the fork", shared, other_name)
    child = parent.subagent("Child")
    grandchild = child.subagent("Grandchild", own)
    going = {parent.log, child.log, grandchild.log, own.path, other_name.path}
    going |= {home.variant(own), child.spill()}
    home.image("an orphan, which is for a sweep.png")
    before = snapshot(home)

    preview = run(home, "purge", parent.id, "-v").stdout
    assert 'image shared.png is held by "Other"' in preview
    assert f'"Fork" ({fork.id[:16]}) is a fork' in preview
    assert "model provider" in preview
    assert purged(home, parent.id[:16]) == going
    assert inherited_spill.exists()
    run(home, "undo")
    assert snapshot(home) == before


def test_selectors_intersect_and_age_is_the_familys_last_event(home):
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
    assert "Say what to purge" in run(home, "purge", "--apply", code=2).stderr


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
    assert selected(home, "--older-than", "1d") == set()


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
    assert selected(home, "--orphaned-subagents") == {"Child of deleted"}
    assert selected(home, "--older-than", "1d") == {"Child of deleted"}
    assert "partial copy" in run(home, "purge", "--orphaned-subagents").stdout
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


def test_lineage_that_loops_is_one_family(home):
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


def test_lineage_5000_deep_is_one_family(home):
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


def test_logs_only_leaves_files_that_the_trash_then_holds(home):
    image = home.image("own.png")
    session = home.session("Purged", image)
    assert purged(home, session.id, "--logs-only") == {session.log}
    assert swept(home) == set()
    assert ask(home, "mark")["held_by_trash"]["files"] == 1
    home.session("Stays")
    run(home, "trash", "empty", "--apply")
    assert swept(home) == {image.path}


def test_a_session_in_the_trash_brings_nothing_back_by_itself(home):
    image = home.image("own.png")
    run(home, "purge", home.session("Purged", image).id, "--apply")
    assert ask(home, "sweep", "--apply")["restored"]["files"] == 0
    home.session("Wants it too", image)
    assert ask(home, "sweep", "--apply")["restored"]["files"] == 1


def test_only_a_surviving_damaged_log_is_a_refusal(home):
    damaged, other = home.session("Damaged"), home.session("Other")
    write(damaged.log, damaged.log.read_bytes() + b"junk at the end")
    assert purged(home, other.id, code=3) == set()
    assert purged(home, damaged.id) == {damaged.log}


@pytest.fixture
def registered(home):
    stays, session = (
        home.session("Stays"),
        home.session("Top secret title", home.image("secret.png")),
    )
    home.register([session, stays], archived=[session], pinned=[stays, session])
    registry = stored(home, "workspace")
    registry["global"]["future"] = {"field": "未知 \ud83d"}
    text = json.dumps(registry, indent=2, ensure_ascii=False) + "\n"
    write(home.path / "storages/workspace.json", text.encode(errors="backslashreplace"))
    rows = {session.id: {"title": "Top secret title"}, stays.id: {"title": "Stays"}}
    home.storage("session_projcache", 3, {"sessions": rows})
    home.storage("message_feedback", 0, {"sessions": rows})
    tasks = {f"task {n}": {"sessionId": one.id} for n, one in enumerate((stays, session, stays))}
    home.storage("schedule", 1, {"tasks": tasks})
    write(
        home.path / f"storages/session_projcache/sessions/{session.id}.json.bak.1",
        b"Top secret title",
    )
    return session


def test_no_storage_names_a_purged_session_and_undo_is_exact(home, registered):
    before = snapshot(home)
    run(home, "purge", registered.id, "--apply")
    for name, path in files(home).items():
        assert registered.id not in name
        assert registered.id.encode() not in path.read_bytes()
    assert stored(home, "workspace")["global"]["future"] == {"field": "未知 \ud83d"}
    assert list(stored(home, "schedule")["tables"]["tasks"]) == ["task 0", "task 2"]
    run(home, "undo")
    assert snapshot(home) == before


def test_undo_merges_into_the_registry_of_today(home, registered):
    run(home, "purge", registered.id, "--apply")
    new = home.session("Since then")
    home.register([new], archived=[new])  # the same project, under a new workspace id
    run(home, "undo")
    registry = stored(home, "workspace")
    assert set(registry["global"]["archivedSessionIds"]) == {registered.id, new.id}
    assert [set(w["sessionIds"]) for w in registry["tables"]["workspaces"].values()] == [
        {registered.id, new.id}
    ]


@pytest.mark.parametrize("cwd", ["/work/shop", "/work/other"])
def test_undo_skips_a_session_whose_id_exists_again(home, registered, cwd):
    run(home, "purge", registered.id, "--apply")
    twin = home.session("Imported again", id=registered.id, cwd=cwd)
    assert "exists again" in run(home, "undo", code=5).stdout
    assert list(home.path.glob(f"sessions/*/{twin.id}")) == [twin.folder]
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == []
    twin.delete()
    run(home, "undo")
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [registered.id]


def test_a_storage_of_an_unknown_version_is_left_alone_with_a_warning(home, registered):
    path = home.storage("schedule", 2, {"tasks": {"t": {"sessionId": registered.id}}})
    content = path.read_bytes()
    assert "schedule.json has a version" in run(home, "purge", registered.id, "--apply").stderr
    assert path.read_bytes() == content


def test_keep_0_leaves_no_byte_unless_it_is_listed(home, registered, tmp_path):
    secret = home.image("secret.png")
    home.variant(secret)
    registered.spill(b"Top secret output")
    registered.subagent("Top secret child", home.file("Top secret.txt"))
    run(home, "mark")
    assert ask(home, "purge", registered.id, "--apply", "--keep", "0")["kept"] == []
    for name, path in files(tmp_path, own=True).items():
        content = path.read_bytes()
        assert b"Top secret" not in content + name.encode(), name
        assert content != secret.content
    assert files(home.path / "cache") == {}


def test_copies_that_outlive_a_purge_are_listed(home, registered):
    file = home.file("sent.txt")
    registered.say("And this", file)
    home.file("swept earlier.txt", file.content)
    swept(home)
    write(
        home.path / "backups/old.jsonl.zstd", frame(line({"type": "session", "id": registered.id}))
    )
    output = run(home, "purge", registered.id, "--apply", "--keep", "0").stdout
    assert "backups/old.jsonl.zstd holds a copy" in output
    assert "swept earlier.txt has a copy in the trash" in output


def test_a_family_goes_whole_or_not_at_all(home):
    image = home.image("shared by both.png")
    stuck, free = home.session("Stuck", image, days_ago=9), home.session("Free", image, days_ago=9)
    child = stuck.subagent("Child", days_ago=9)
    home.register([stuck, free], archived=[stuck, free])
    watcher = At("journalled", lambda: child.say("Still writing"))
    receipt = dsh_gc.apply(home.path, purge=dsh_gc.Purge(archived=True), watcher=watcher)
    assert [one.exists() for one in (stuck.log, child.log, image.path, free.log)] == [
        True,
        True,
        True,
        False,
    ]
    assert (receipt.purged_sessions, receipt.restored_files) == ([free.id], 0)
    assert stored(home, "workspace")["global"]["archivedSessionIds"] == [stuck.id]


def test_a_lease_taken_at_the_last_moment_stops_the_whole_purge(home):
    parent = home.session("Parent", home.image("a.png"))
    child = parent.subagent("Child")
    before = snapshot(home, skip=["session.lock"])
    with ExitStack() as stack, pytest.raises(dsh_gc.BusyError, match=child.id):
        watcher = At("journalled", lambda: stack.enter_context(holding(child)))
        dsh_gc.apply(home.path, purge=dsh_gc.Purge(ids=[parent.id]), watcher=watcher)
    assert snapshot(home, skip=["session.lock"]) == before


@posix_only
def test_the_trash_of_sessions_on_another_volume_is_outside_their_root(home, other_volume):
    (other_volume / "sessions").mkdir()
    (home.path / "sessions").rmdir()
    (home.path / "sessions").symlink_to(other_volume / "sessions")
    session = home.session("Purged", home.image("a.png"))
    run(home, "purge", session.id, "--apply")
    assert [name.split("/")[0] for name in files(other_volume)] == [".dsh-gc-trash"]
    run(home, "undo")
    assert session.log.exists()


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
    assert selected(home, "--older-than", "1d") == set()


def test_what_may_be_a_copy_of_a_purged_attachment_goes_or_is_listed(home, tmp_path):
    alone, twin = home.file("密码 - 副本.txt"), home.file("key.txt")
    session = home.session("Secret", alone, twin, home.image("a.png"))
    write(twin.path.with_name("key (conflicted copy).txt"), twin.content)
    write(home.path / "cache/attachments/request-images/aa" / ("a" * 64), b"by an unusual route")
    copy = shutil.copytree(home.path, tmp_path / "without hard links")
    skipped = ask(copy, "purge", session.id, "--apply", "--keep", "0")["skipped"]
    assert [os.path.basename(one["path"]) for one in skipped] == [
        "key (conflicted copy).txt",
        "request-images",
    ]
    assert [path.name for path in files(copy / "attachments").values()] == [
        "key (conflicted copy).txt"
    ]


def test_a_trash_on_an_unplugged_drive_is_not_taken_for_an_empty_one(home, other_volume):
    image = home.image("a.png")
    session = home.session("Purged", image)
    home.store.symlink_to(shutil.move(home.store, other_volume / "v1"))
    run(home, "purge", session.id, "--apply", "--trust-roots")
    (other_volume / "v1").rename(other_volume / "unplugged")
    assert "Reconnect" in run(home, "undo", code=5).stdout
    assert not session.log.exists()
    (other_volume / "unplugged").rename(other_volume / "v1")
    run(home, "undo")
    assert (session.log.exists(), image.path.exists()) == (True, True)
