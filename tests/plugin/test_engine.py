"""The engine that stays: what it remembers never shows, and when it has to go."""

import random
import shutil
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import dsh_gc
from dsh_gc.api.engine import Engine
from dsh_gc.model import margins
from dsh_gc.sample.builder import write
from tests.changing import CHANGES, Changing
from tests.scripted import Scripted, WithEngine
from tests.support import linux_only, run


@pytest.mark.portable
@pytest.mark.parametrize("seed", range(3))
def test_the_engine_that_stayed_plans_what_a_fresh_one_does(tmp_path, monkeypatch, seed):
    changing = Changing(tmp_path, chance := random.Random(seed))
    changes, plans = chance.sample([*CHANGES, "purge", "undo"] * 2, 2 * len(CHANGES) + 4), set()
    with closing(WithEngine(changing.home)) as stayed:
        for step, change in enumerate(changes):
            ids = [changing._session().id]
            if change in CHANGES:
                getattr(changing, change)()
            elif change == "purge" and "value" in stayed.ask("purge", ids=ids):
                stayed.ask("purge", **stayed.approved("purge", ids=ids))
            elif runs := sorted(changing.home.path.glob("plugin-data/*/journals/*.kept.json")):
                stayed.ask("undo", run=runs[-1].name.partition(".")[0], apply=True)
            if chance.random() < 0.7:  # only then does the index vouch for what has changed
                time.sleep(margins.FINE_TICK.total_seconds() * 1.2)
            for job, request in [("purge", {"ids": ids}), ("sweep", {"young": True})]:
                with monkeypatch.context() as patch:
                    patch.setenv("DSH_GC_CACHE", str(tmp_path / f"index {step} {job}"))
                    fresh = Scripted(changing.home).ask(job, **request)
                assert _settled(stayed.ask(job, **request)) == _settled(fresh), changes[: step + 1]
                plans.add(fresh.get("value", {}).get("plan"))
    assert stayed.starts == 1 and len(plans) > 15


def _settled(answer):
    return answer | {"extent": sorted(answer.get("extent") or ())}


def test_it_reads_neither_a_log_nor_the_index_again(scene, tmp_path):
    time.sleep(margins.FINE_TICK.total_seconds() * 1.2)
    scene.dsh.job("purge", ids=[scene.doomed.id])
    shutil.rmtree(tmp_path / "index")
    scene.dsh.calls.clear()
    receipt = scene.dsh.apply("purge", ids=[scene.doomed.id])  # which marks the trash too
    assert receipt["deleted"] == [scene.doomed.id]
    totals = [call["total"] for call in scene.dsh.calls if call["call"] == "scanned"]
    assert totals == []


@pytest.mark.parametrize(
    ("job", "request_", "ends"),
    [
        ("purge", {"apply": True}, False),
        ("purge", {"for_good": True}, False),
        ("purge", {"for_good": True, "apply": True}, True),
        ("search", {"containing": "Doomed"}, True),
        ("redact", {"containing": "Doomed"}, True),
    ],
)
def test_it_ends_once_it_has_seen_what_must_not_be_kept(scene, job, request_, ends):
    request = {key: value for key, value in request_.items() if key != "apply"}
    request |= {"ids": [scene.doomed.id]} if job == "purge" else {}
    with closing(WithEngine(scene.home)) as dsh:
        answer = dsh.ask(job, **dsh.approved(job, **request) if "apply" in request_ else request)
        assert "value" in answer and answer["must_end"] == ends
        dsh.job("status")
    assert dsh.starts == 1 + ends


def test_it_ends_after_emptying_the_trash(scene):
    run(scene.home, "purge", scene.doomed.id, "--apply")
    assert scene.dsh.ask("empty", **scene.dsh.approved("empty"))["must_end"]


@pytest.mark.parametrize(("keep", "starts"), [("7d", 1), ("0", 2)])
def test_it_does_no_job_after_a_terminal_has_deleted_for_good(scene, keep, starts):
    with closing(WithEngine(scene.home)) as dsh:
        dsh.job("status")
        run(scene.home, "purge", scene.doomed.id, "--keep", keep, "--apply")
        dsh.job("status"), dsh.job("status")
    assert dsh.starts == starts


def test_it_does_not_rest_if_that_happened_during_its_job(scene, monkeypatch):
    monkeypatch.setattr(margins, "IDLE_MEMORY", 10**12)
    engine = Engine()
    assert engine.can_rest()
    run(scene.home, "purge", scene.doomed.id, "--keep", "0", "--apply")
    assert not engine.can_rest()


def test_it_holds_no_lock_between_jobs(scene):
    with closing(WithEngine(scene.home)) as dsh:
        dsh.apply("purge", ids=[scene.doomed.id])
        run(scene.home, "undo")
        assert dsh.job("purge", ids=[scene.doomed.id])["conversations"] and dsh.starts == 1


@pytest.mark.portable
def test_after_an_upgrade_the_new_program_does_the_next_job(scene, tmp_path):
    package = shutil.copytree(Path(dsh_gc.__file__).parent, tmp_path / "source/dsh_gc")
    with closing(WithEngine(scene.home, cwd=package.parent)) as dsh:
        dsh.job("status"), dsh.job("status")
        assert dsh.starts == 1
        write(package / "base/version.py", b'__version__ = "99.0.0"\n')
        dsh.job("status")
        assert dsh.starts == 2


@linux_only
def test_it_gives_back_the_memory_of_the_images_that_it_has_shown(home):
    home.session("Stays")
    with closing(WithEngine(home)) as dsh:

        def at_rest():
            dsh.job("sweep", young=True), dsh.job("status")
            return psutil.Process(dsh.process.pid).memory_info().rss

        before = at_rest()
        for number in range(8):
            home.image(f"{number}.png")
        assert at_rest() < before + 20e6 and dsh.starts == 1


def test_it_does_not_rest_in_much_memory(monkeypatch):
    for limit, stays in ((10**12, True), (10**6, False)):
        monkeypatch.setattr(margins, "IDLE_MEMORY", limit)
        assert Engine().can_rest() == stays
