"""Cache records of sessions that exist nowhere, and runtimes that an update left."""

import json
import os
import shutil
import tracemalloc

import pytest

import dsh_gc
from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import (
    NOW,
    ask,
    codes,
    holding,
    next_tick,
    patch,
    run,
    snapshot,
    stored,
    sweep,
    swept,
)


@pytest.fixture(autouse=True)
def live(home):
    return home.session("Live")


def legacy(home, *ids, size=1):
    rows = {
        id: {"rows": {"title": '标题 \\ " }', "list": [{"n": n} for n in range(size)]}}
        for id in ids
    }
    return home.storage("session_projcache", 3, {"sessions": rows, "other": {"a": 1}})


def test_records_go_only_if_their_session_is_nowhere(home, live, tmp_path):
    dead, binned, zipped, purged = (home.session(title) for title in "abcd")
    dead.delete(by_hand=True)
    backup = write(dead.record.with_suffix(".json.bak.202601010000"), b"{}")
    binned.move(home.path / "recyclebin" / binned.id)
    shutil.make_archive(home.path / "backup", "zip", zipped.folder.parent, zipped.folder.name)
    zipped.delete(by_hand=True)
    run(home, "purge", purged.id, "--apply")
    cache = legacy(home, *(one.id for one in (live, dead, binned, zipped, purged)))
    before = snapshot(home)
    assert ask(home, "sweep")["frees"] == 0  # all is young
    assert swept(home) == {dead.record, backup}
    assert stored(home, "session_projcache")["tables"]["sessions"].keys() == {
        one.id for one in (live, binned, zipped, purged)
    }
    run(home, "undo")
    assert (snapshot(home), cache.exists()) == (before, True)


@pytest.mark.portable
@pytest.mark.parametrize("dead", ["a", "b", "c", "abc"])
@pytest.mark.parametrize("saved", ["as DSH does", "compact", "with a BOM and CRLF"])
def test_the_legacy_cache_is_edited_in_place_and_restored(home, dead, saved):
    for id in set("abc") - set(dead):
        home.session("Live", id=id)
    cache = legacy(home, *"abc")
    document = json.loads(cache.read_bytes())
    if saved == "compact":
        write(cache, json.dumps(document, separators=(",", ":")).encode())
    elif saved != "as DSH does":
        write(cache, cache.read_bytes().replace(b"\n", b"\r\n").decode().encode("utf-8-sig"))
    before = cache.read_bytes()
    assert sweep(home)["storage_entries"]["removed"] == len(dead)
    for id in dead:
        del document["tables"]["sessions"][id]
    assert json.loads(cache.read_bytes()) == document
    run(home, "undo")
    assert cache.read_bytes() == before


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"tables": {"sessions": {"a": 1', b"{} {}", b"[" * 9999]
)
def test_a_legacy_cache_that_is_broken_is_left_alone(home, content):
    cache = write(home.path / "storages/session_projcache.json", content)
    assert codes(sweep(home)["warnings"]) == ["storage_unreadable"]
    assert cache.read_bytes() == content


def test_the_legacy_cache_waits_for_dsh_to_quit(home, live, wait):
    before = legacy(home, "dead").read_bytes()
    next_tick(1.1)  # a process's start is known only to the second
    wait(days=2)
    with holding(live):
        sweep(home)
    assert (home.path / "storages/session_projcache.json").read_bytes() == before


@pytest.mark.portable
def test_a_legacy_cache_costs_little_more_memory_than_its_size(home):
    size = legacy(home, *(f"dead-{n}" for n in range(200)), size=300).stat().st_size
    dsh_gc.mark(home.path)  # loads the libraries
    tracemalloc.start()
    receipt = dsh_gc.apply(home.path, NOW)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(receipt.removed_entries), peak < 3 * size) == (200, True)


def test_the_bytes_of_legacy_records_are_counted_once_from_preview_to_emptying(home):
    before = (cache := legacy(home, "dead", size=999)).stat().st_size
    promised, done = ask(home, "sweep", "--grace", "0")["frees"], sweep(home)
    assert 0 <= before - cache.stat().st_size - promised < 20  # the white space around it
    (listed,) = ask(home, "trash", "list")["runs"]
    assert 0 < listed["bytes"] == done["trashed"]["bytes"] == promised - done["freed"]["bytes"]
    assert ask(home, "trash", "empty", "--apply")["freed"]["bytes"] == listed["bytes"]


def runtime(home, name, *names):
    for one in names or ("runtime.json", "bin/python"):
        write(home.path / "dsh-runtimes" / name / one, name.encode())
    return home.path / "dsh-runtimes" / name


def test_what_an_update_left_goes_whole_and_comes_back(home):
    primary, other = runtime(home, "dsh-primary-runtime"), runtime(home, "a plugin's")
    runtime(home, "dsh-primary-runtime.previous"), runtime(home, ".primary-runtime-Ab12Cd")
    before = snapshot(home)
    assert ask(home, "sweep")["to_trash"] == []
    freed = sweep(home)["trashed"]["bytes"]
    assert freed == 2 * len("dsh-primary-runtime.previous" + ".primary-runtime-Ab12Cd")
    assert set(primary.parent.iterdir()) == {primary, other}
    run(home, "undo")
    assert snapshot(home) == before


@pytest.mark.parametrize("primary", ["absent", "empty", "half made", "a link to it"])
def test_the_previous_runtime_stays_while_it_is_the_only_copy(home, primary):
    previous = runtime(home, "dsh-primary-runtime.previous")
    path = previous.with_suffix("")
    if primary == "empty":
        path.mkdir()
    elif primary == "half made":
        runtime(home, path.name, "bin/python")
    elif primary == "a link to it":
        if os.name == "nt":
            pytest.skip("needs symlinks")
        path.symlink_to(previous)
    assert swept(home) == set()


def test_records_in_storages_outside_the_home_may_be_another_homes(home, tmp_path):
    other = HomeBuilder(tmp_path / "other", seed=1)
    record = other.session("Theirs").record
    patch(
        home, json.dumps([{"id": "storage-json", "config": {"root": str(other.path / "storages")}}])
    )
    sweep(home)
    assert record.exists()


def test_a_record_stays_in_storages_that_another_home_is_patched_to_use(home, tmp_path):
    home.session("Ours")
    other = HomeBuilder(tmp_path / "other", seed=1)
    theirs = other.session("Theirs")
    config = {"root": str(home.path / "storages")}
    patch(other, json.dumps([{"id": "storage-json", "config": config}]))
    record = theirs.record.rename(home.path / theirs.record.relative_to(other.path))
    sweep(home)
    assert record.exists()
