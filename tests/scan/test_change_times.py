"""On Windows a change time is read late, and only where it matters."""

import os
from collections import Counter
from types import SimpleNamespace

import pytest

from dsh_gc import Purge, Verdict, Watcher, apply, mark
from dsh_gc.base.files import UNREAD
from dsh_gc.base.filesystem import glance, is_enough_to_glance
from dsh_gc.base.paths import plain
from dsh_gc.dsh.store import list_store
from tests.support import ask, next_tick, run, swept, windows_only


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    if os.name != "nt":
        for module in ("dsh.store", "dsh.storages.files", "scan.trash"):
            monkeypatch.setattr(
                f"dsh_gc.{module}.glance", lambda path: glance(path)._replace(changed=UNREAD)
            )


@pytest.fixture
def reads(monkeypatch):
    from dsh_gc.base import windows

    counted, change_time = Counter(), windows.change_time

    def counting(path, *, follow):
        counted[plain(path)] += 1
        return change_time(path, follow=follow)

    monkeypatch.setattr(windows, "change_time", counting)
    return counted


@windows_only
def test_only_roots_and_what_would_go_cost_a_call_and_each_costs_one(home, reads):
    images = [home.image(f"{number}.png") for number in range(20)]
    variants = [home.variant(image) for image in images]
    stays = home.session("Stays", home.file("a.txt"), *images[2:])
    stays.say(home.image("mentioned.png").digest)
    doomed = home.session("Doomed", *images[1:3])
    trashed = home.session("Trashed", home.image("trashed.png"))
    run(home, "purge", trashed.id, "--apply")
    roots = [stays.log, doomed.log, *home.path.glob("plugin-data/**/session.v4.*")]
    garbage = [images[0].path, variants[0]]

    for command, going in [
        (["mark"], garbage),
        (["list"], garbage),
        (["sweep", "--grace", "0"], garbage),
        (["purge", doomed.id], [*garbage, images[1].path, variants[1]]),
    ]:
        reads.clear()
        ask(home, *command)
        assert reads == Counter(map(str, [*roots, *going])), command


def test_age_is_by_the_change_time(home, wait):
    home.session("Stays")
    orphan = home.image("orphan.png")
    os.utime(orphan.path, (0, 0))
    assert mark(home.path).paths(Verdict.YOUNG) == [str(orphan.path)]
    wait(days=2)
    assert mark(home.path).paths(Verdict.GARBAGE) == [str(orphan.path)]


class Meanwhile(Watcher):
    """Acts once, while the logs are read: after the survey began, and before any late reading."""

    def __init__(self, action):
        self._actions = [action]

    def scanned(self, done, total):
        while self._actions:
            next_tick()
            self._actions.pop()()


def test_a_purge_leaves_what_was_uploaded_again_before_its_time_was_read(home):
    home.session("Stays")
    pasted, other = home.image("pasted.png"), home.image("other.png")
    doomed = home.session("Doomed", pasted, other)
    next_tick()
    watcher = Meanwhile(lambda: home.image("pasted.png"))
    receipt = apply(home.path, purge=Purge(ids=[doomed.id]), watcher=watcher)
    assert [(one.path, one.code) for one in receipt.failures] == [
        (str(pasted.path), "file_changed")
    ]
    assert (pasted.path.exists(), other.path.exists()) == (True, False)


@pytest.mark.parametrize("seconds", [-30, 30])
def test_on_a_share_with_another_clock_an_upload_after_the_listing_is_seen(
    home, monkeypatch, wait, seconds
):
    def list_and_upload(places):
        store = list(map(list, list_store(places)))
        next_tick()
        home.image("pasted.png")
        return store

    home.session("Stays")
    doomed = home.session("Doomed", pasted := home.image("pasted.png"))
    wait(seconds=seconds)
    monkeypatch.setattr("dsh_gc.dsh.store.is_enough_to_glance", lambda folder: False)
    monkeypatch.setattr("dsh_gc.scan.stock.list_store", list_and_upload)
    receipt = apply(home.path, purge=Purge(ids=[doomed.id]))
    assert [one.path for one in receipt.failures] == [str(pasted.path)]


@windows_only
def test_a_time_is_read_late_on_the_system_drive_and_not_on_an_unknown_one():
    assert not is_enough_to_glance("Q:\\absent")
    assert is_enough_to_glance(os.environ["SYSTEMROOT"])


def test_a_file_from_before_the_clock_was_set_back_can_be_purged(home, wait):
    home.session("Stays")
    doomed = home.session("Doomed", image := home.image("a.png"))
    wait(hours=-8)
    assert apply(home.path, purge=Purge(ids=[doomed.id])).failures == []
    assert not image.path.exists()


def test_a_file_whose_time_cannot_be_read_stays(home, monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    home.session("Stays")
    home.image("orphan.png")
    monkeypatch.setattr("dsh_gc.scan.change_times.describe", denied)
    assert swept(home) == set()
    assert ask(home, "mark", "--grace", "0")["too_young"]["files"] == 1


@windows_only
def test_a_file_that_cannot_be_opened_is_told_of(home, monkeypatch):
    """Python then takes what it can from the folder's listing, which has no inode."""
    from dsh_gc.base import windows

    def unopened(path, lstat=os.lstat):
        found = lstat(path)
        if not str(path).endswith(orphan.digest):
            return found
        return SimpleNamespace(st_ino=0, st_size=found.st_size)

    def denied(path, *, follow, change_time=windows.change_time):
        if path.endswith(orphan.digest):
            raise PermissionError(13, "Permission denied")
        return change_time(path, follow=follow)

    home.session("Stays")
    orphan = home.image("orphan.png")
    monkeypatch.setattr(os, "lstat", unopened)
    monkeypatch.setattr(windows, "change_time", denied)
    assert [one.code for one in mark(home.path).warnings] == ["store_unreadable"]
