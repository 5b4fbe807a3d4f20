"""The plugin's host half in the real DSH, through its routes."""

import json
import re
import shutil
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from deepseek_harness_runtime import bundled_runtime_path

from dsh_gc.plugin import BUNDLE
from dsh_gc.plugin.serving import PROTOCOL
from tests.real_dsh.runtime import boot, check
from tests.real_dsh.turns import image_path
from tests.real_dsh.web import collectors, completes_a_turn, eventually, paused
from tests.support import OWN, ask, codes, run, stored

pytestmark = [pytest.mark.real_dsh, pytest.mark.web]


@pytest.fixture
def upgrade(live, tmp_path, monkeypatch):
    newer = shutil.copytree(BUNDLE, tmp_path / "newer")
    (newer / "page/new.js").write_text("// newer", encoding="utf-8")
    monkeypatch.setattr("dsh_gc.plugin.BUNDLE", newer)
    return lambda: run(live, "plugin", "install")


def marks(live):
    return stored(live, "workspace")["global"], stored(live, "schedule")["tables"]


def pinned_and_scheduled(dsh, live):
    id = live.id("parent")
    dsh.steer("pin", id=id), dsh.steer("schedule", id=id, seconds=86_400)
    assert completes_a_turn(dsh, id)
    return id, marks(live)


def test_routes_need_the_login_and_take_no_path(dsh, live):
    stranger = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    module = dsh.job("page")["module"].removeprefix("api/dsh-gc/")
    requests = dict.fromkeys(("status", "purge", "upload", "page"), b"{}")
    for route, body in {**requests, "download?id=1": None, module: None}.items():
        with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
            stranger.open(f"{dsh.origin}/api/dsh-gc/{route}", body)
        refusal.value.close()
    assert dsh.job("status") | {"version": "", "program": ""} == {
        "version": "",
        "program": "",
        "home": str(live.path),
        "folder": str(live.path / "plugin-data/dsh-gc"),
        "other_dsh": None,
        "lacks": [],
        "off": [],
        "interrupted": [],
    }
    assert dsh.post("/api/dsh-gc/purge", b"[1")[0] == 400
    assert dsh.ask("import", upload=str(live.path))["error"]["code"] == "transfer_failed"
    assert dsh.ask("import", file=str(live.path))["error"]["code"] == "bad_request"


def test_cancelling_or_killing_dsh_gc_puts_all_back(dsh, live):
    id, before = pinned_and_scheduled(dsh, live)
    endings = {
        "interrupted": lambda: dsh.job("cancel", ticket="ours"),
        "dsh_gc_crashed": lambda: [one.kill() for one in collectors(dsh)],
    }
    for code, end in endings.items():
        with paused(dsh, "marked again", "purge", ids=[id], for_good=True) as answer:
            assert id not in dsh.steer("listed")
            end()
        assert answer.result()["error"]["code"] == code
        assert marks(live) == before
        assert completes_a_turn(dsh, id)


def test_uninstalling_meanwhile_puts_all_back(dsh, live):
    id, before = pinned_and_scheduled(dsh, live)
    with paused(dsh, "moved", "purge", ids=[id], for_good=True) as answer:
        run(live, "plugin", "uninstall")
        eventually(lambda: dsh.post("/api/dsh-gc/page", {})[0] == 404)
    assert answer.result()["error"]["code"] == "interrupted"
    assert marks(live) == before
    assert not list((live.path / OWN).glob("journals/*"))
    assert completes_a_turn(dsh, id)


def test_an_upgrade_with_one_job_killed_and_one_waiting_puts_all_back(dsh, live, upgrade):
    id, before = pinned_and_scheduled(dsh, live)
    with ThreadPoolExecutor() as pool, paused(dsh, "moved", "purge", ids=[id]) as answer:
        waiting = pool.submit(dsh.ask, "recover", apply=True)
        dsh.job("status"), upgrade()
        eventually(lambda: dsh.post("/api/dsh-gc/page", {})[0] == 404)
        collectors(dsh)[0].kill()
        dsh.steer("resume", point="moved")
    assert [one.result()["error"]["code"] for one in (answer, waiting)] == [
        "dsh_gc_crashed",
        "interrupted",
    ]
    assert marks(live) == before
    assert completes_a_turn(dsh, id)
    eventually(lambda: dsh.post("/api/dsh-gc/page", {})[0] == 200)


def test_after_a_kill_of_both_the_next_dsh_puts_the_run_back(start, live):
    with start() as dsh:
        id, before = pinned_and_scheduled(dsh, live)
        with paused(dsh, "marked again", "purge", ids=[id], for_good=True):
            (collector,) = collectors(dsh)
            collector.suspend(), dsh.process.kill(), collector.kill()
    assert not image_path(live, "design.png").exists()
    with start() as dsh:
        eventually(lambda: not dsh.job("status")["interrupted"])
        assert marks(live) == before
        assert completes_a_turn(dsh, id)
    assert check(live.path)["errors"] == []


def test_two_tabs_and_a_terminal_take_turns(dsh, live):
    with ThreadPoolExecutor() as pool:
        with paused(dsh, "moved", "purge", ids=[live.id("long")]) as first:
            assert ask(live, "sweep", "--apply", code=4)["code"] == "locked"
            request = {"ids": [live.id("tools")]}
            plan = dsh.job("purge", **request)["plan"]
            second = pool.submit(dsh.ask, "purge", **request, plan=plan, apply=True)
            dsh.job("status")
            assert not second.done()
        assert first.result()["value"]["deleted"] and second.result()["value"]["deleted"]
    assert "use Settings, Storage" in run(live, "undo", code=4).stderr


def test_a_second_dsh_is_named_and_leaves_only_the_sweep(older, dsh, live):
    request = {"ids": [live.id("long")]}
    plan = dsh.job("purge", **request)["plan"]
    with boot(live.path):
        error = dsh.ask("purge", **request, plan=plan, apply=True)["error"]
        pid = int(re.search(r"process (\d+)", error["words"]["en"])[1])
        assert (error["code"], "sdk" in psutil.Process(pid).cmdline()) == ("dsh_running", True)
        assert dsh.apply("sweep", young=True)["trashed"]
    child = psutil.Process(dsh.steer("spawn", command=[str(bundled_runtime_path()), "sdk"]))
    assert dsh.job("status")["other_dsh"]["words"]["en"] == f"process {child.pid}"
    child.kill()
    assert dsh.apply("purge", **request)["deleted"]


def test_the_real_roots_settle_code_and_an_overlay(start, live, tmp_path):
    shutil.move(live.path / "sessions", elsewhere := tmp_path / "else where")
    (live.path / "moved").mkdir()
    shutil.move(live.path / "attachments", live.path / "moved")
    with (live.path / "profiles/web/cordis.patch.yml").open("a", encoding="utf-8") as patch:
        patch.write("- id: session-persistence-jsonl\n  config:\n")
        patch.write(f"    root: !!js String('{elsewhere}')\n")
    assert "place_set_by_code" in codes(ask(live, "sweep", code=3)["refusals"])
    image = image_path(live, "late.png").relative_to(live.path)
    overlay = {"id": "attachment-local", "config": {"dshHome": str(live.path / "moved")}}
    with start(overlay) as dsh:
        done = dsh.apply("purge", ids=[live.id("long")])
        assert not [*elsewhere.glob(f"*/{live.id('long')}"), *live.path.glob(f"moved/{image}")]
        assert dsh.job("undo", run=done["run"], apply=True)["failures"] == []
        assert completes_a_turn(dsh, live.id("long"))


def test_a_private_part_that_has_changed_switches_deleting_off(dsh, live):
    dsh.steer("hideUploads")
    assert dsh.job("status")["off"] == ["purge", "shrink", "redact", "empty"]
    assert dsh.ask("purge", ids=[live.id("long")])["error"]["code"] == "dsh_lacks_parts"


def test_a_dsh_gc_that_hangs_crashes_or_is_another_leaves_dsh_working(start, live):
    script = live.path.with_name("fake.py")
    config = {"command": [sys.executable, str(script)], "patience": {"start": 5, "silence": 1}}
    greeting = "print('{{\"protocol\": {}}}', flush=True)\n".format
    fakes = {
        "dsh_gc_hung": greeting(PROTOCOL) + "import time; time.sleep(600)",
        "dsh_gc_crashed": greeting(PROTOCOL) + "raise SystemExit('oh no')",
        "plugin_other_version": greeting(PROTOCOL - 1) + "input()",
        "dsh_gc_absent": "import gone",
    }
    with start({"id": "dsh-gc", "config": config}) as dsh:
        for code, text in fakes.items():
            script.write_text(text, encoding="utf-8")
            assert dsh.ask("status")["error"]["code"] == code
        assert completes_a_turn(dsh, live.id("long"))
        eventually(lambda: not collectors(dsh))


def test_installing_again_upgrades_a_running_dsh(dsh, live, upgrade):
    old = dsh.job("page")["module"]
    upgrade()

    def upgraded():
        status, answer = dsh.post("/api/dsh-gc/page", {})
        return status == 200 and {json.loads(answer)["value"]["module"]} - {old}

    (module,) = eventually(upgraded)
    assert dsh.get(f"/{module}".replace("main.js", "new.js")) == b"// newer"
    assert dsh.apply("purge", ids=[live.id("long")])["deleted"]


def test_the_engine_stays_may_die_and_does_not_outlive_the_plugin(dsh, live):
    eventually(lambda: not collectors(dsh))  # the one that recovers when DSH starts
    dsh.job("prepare"), dsh.job("prepare")
    (first,) = eventually(lambda: collectors(dsh))
    done = dsh.apply("purge", ids=[live.id("long")])["run"]
    dsh.job("undo", run=done, apply=True)
    assert collectors(dsh) == [first]
    first.kill()
    assert dsh.job("status")["other_dsh"] is None

    (second,) = collectors(dsh)
    dsh.apply("purge", ids=[live.id("long")], for_good=True)
    assert not second.is_running() and not collectors(dsh)

    dsh.job("status")
    (third,) = collectors(dsh)
    run(live, "plugin", "uninstall")
    eventually(lambda: not third.is_running(), seconds=20)


def test_the_engine_ends_when_it_is_idle_or_a_terminal_has_changed_the_home(start, live):
    command = [sys.executable, "-m", "dsh_gc"]
    with start({"id": "dsh-gc", "config": {"command": command, "patience": {"idle": 12}}}) as dsh:
        dsh.job("status")
        eventually(lambda: not collectors(dsh), seconds=20)
        dsh.job("status")
        (engine,) = collectors(dsh)
        (live.path / OWN / "journals").mkdir(exist_ok=True)
        (live.path / OWN / "journals/passing").touch()
        eventually(lambda: not engine.is_running(), seconds=8)


def test_a_transfer_does_not_outlive_a_killed_dsh(dsh, live, tmp_path):
    dsh.job("export", ids=[live.id("long")])
    assert list(tmp_path.glob("scratch/dsh-gc-transfer-*/file.zip"))
    dsh.process.kill()
    eventually(lambda: not list(tmp_path.glob("scratch/dsh-gc-transfer-*")))
