"""A `tidy` that is killed, or fails and tries again."""

import json
import os
import signal
from functools import partial

import pytest

import dsh_gc
from tests.faults import Killed
from tests.support import (
    OWN,
    At,
    ask,
    run,
)
from tests.tidying import heavy, is_whole, rules, solid, taken, tidy

pytestmark = pytest.mark.usefixtures("no_dsh")


def test_a_run_after_a_kill_keeps_its_archive_and_tells_what_it_took(home, tmp_path):
    def kill():
        patch.setattr("dsh_gc.execute.run.revert", lambda *_: None)
        raise Killed

    solid(home, "Old", 200), heavy(home, "Idle", 40)
    rules(home, text := "shrink-after = '30d'; older-than = '180d'")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        dsh_gc.tidy(home.path, apply=True, watcher=At("moved", kill))
    rules(home, f"{text}; export-to = '{tmp_path}'")
    done = tidy(home)
    assert (len(done["undone_runs"]), set(taken(done))) == (1, {"Old", "Idle"})
    assert os.path.exists(done["export"])


def deny_replacing(monkeypatch, sessions, meanwhile=lambda: None):
    real = os.replace

    def replace(source, target):
        is_stuck = any(one.id in target for one in sessions) and target.endswith(".zstd")
        if is_stuck and not source.endswith(".zstd"):
            meanwhile()
            raise PermissionError(13, "Permission denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_ctrl_c_in_a_try_that_fails_ends_the_tidy(home, terminal, monkeypatch):
    old, stuck = solid(home, "Old", 200), heavy(home, "Stuck", 50)
    deny_replacing(monkeypatch, [stuck], lambda: signal.raise_signal(signal.SIGINT))
    rules(home, "shrink-after = '30d'; older-than = '180d'")
    tidy(home, code=1)
    assert is_whole(old)


def test_a_second_try_takes_no_more_than_the_first_and_tells_what_that_expired(
    home, monkeypatch, spend
):
    source = heavy(home, "Source", 200)
    home.session("Fork", parentSession=source.id, seed=source.events, days_ago=40)
    solid(home, "Old", 200), deny_replacing(monkeypatch, [heavy(home, "Stuck", 50)])
    purge = ask(home, "purge", source.id, "--apply")["run"]
    rules(home, "shrink-after = '30d'; older-than = '180d'"), spend(days=8)
    done = tidy(home, "--plan", ask(home, "tidy")["plan"], code=5)
    assert (list(taken(done)), done["expired_runs"]) == (["Old"], [purge])
    assert done["freed"]["bytes"] > 0
    stored = [json.loads(path.read_bytes()) for path in (home.path / OWN / "receipts").iterdir()]
    assert [run for one in stored for run in one["expired_runs"]] == [purge]


def test_what_a_first_try_expired_does_not_hide_a_run_that_the_second_cannot_expire(
    home, monkeypatch, spend
):
    image = home.image("shared.png")
    sharing = [home.session(title, image, days_ago=200) for title in "AB"]
    solid(home, "Old", 200), deny_replacing(monkeypatch, [heavy(home, "Stuck", 50)])
    stays, goes = (ask(home, "purge", one.id, "--apply")["run"] for one in sharing)
    rules(home, "shrink-after = '30d'; older-than = '180d'"), spend(days=8)

    def deny(source, target, real):
        if stays in str(target) and "expiring" in str(target):
            raise PermissionError(13, "Permission denied")
        real(source, target)

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, partial(deny, real=getattr(os, name)))
    assert tidy(home, "--plan", ask(home, "tidy")["plan"], code=5)["expired_runs"] == [goes]
    run(home, "undo", stays)
    assert is_whole(sharing[0]) and image.path.exists()


@pytest.mark.parametrize("is_approved", [False, True])
@pytest.mark.parametrize("number", [1, 5])
def test_logs_that_cannot_be_replaced_are_named_and_stop_no_deletion(
    home, monkeypatch, number, is_approved
):
    stuck = [heavy(home, f"Stuck {n}", 50) for n in range(number)]
    solid(home, "Old", 200), heavy(home, "Idle", 40)
    deny_replacing(monkeypatch, stuck)
    rules(home, "shrink-after = '30d'; older-than = '180d'")
    done = tidy(home, *(["--plan", ask(home, "tidy")["plan"]] if is_approved else []), code=5)
    assert set(taken(done)) == ({"Old", "Idle"} if number == 1 else {"Old"})
    assert all(map(is_whole, stuck))
    assert {one["session"]["id"] for one in done["failures"]} >= {one.id for one in stuck}
