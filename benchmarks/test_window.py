"""How long a person waits in DSH's window. This is the real DSH, in Chromium."""

import base64
import json
import shutil
import sys
import time

import pytest

pytest.importorskip("deepseek_harness")

from benchmarks.processes import execute
from dsh_gc.sample.builder import HomeBuilder
from dsh_gc.sample.pictures import screenshot
from tests.browser import PATIENCE, chromium
from tests.real_dsh.tabs import Tab
from tests.real_dsh.web import collectors, completes_a_turn, eventually, serve
from tests.releases import SECOND, unpacked

# Clicks, and gives the seconds until the page has each of these things, or has it no longer.
_STOPWATCH = """async (button, [conditions, patience]) => {
  const holds = ([path, isWanted]) =>
    document.evaluate(`boolean(${path})`, document).booleanValue === isWanted
  if (conditions.some(holds)) throw new Error('there is nothing to wait for')
  const start = performance.now()
  button.click()
  return Promise.all(conditions.map(async (condition) => {
    while (!holds(condition)) {
      if (performance.now() - start > patience) throw new Error(`waited in vain for ${condition}`)
      await new Promise(requestAnimationFrame)
    }
    return (performance.now() - start) / 1000
  }))
}"""
_A_GLANCE = 1  # in seconds, between one click and the next
_FILLED = "//dialog//button[.='Delete' and not(@disabled)]"
_ROW = "//*[@role='treeitem']//*[text()='Doomed']"
_NOTICE = "//*[contains(@class, 'gc-notice')][contains(., 'Moved “Doomed”')]"


def seconds_after_click(button, *conditions):
    return button.evaluate(_STOPWATCH, [conditions, PATIENCE])


def write_a_conversation(dsh, tab, path):
    id = json.loads(tab.page.evaluate("localStorage['dsh.sessions.current']"))["sessionId"]
    assert completes_a_turn(dsh, id, image=base64.b64encode(screenshot("new", 0)).decode())
    dsh.steer("rename", id=id, title="Doomed")
    record = path / f"storages/session_projcache/sessions/{id}.json"
    eventually(lambda: record.exists() and b'"val": "Doomed"' in record.read_bytes())
    tab.page.close()
    return id


def test_deleting_one_conversation(home, rounds, size, tmp_path, monkeypatch):
    if size == "huge":
        pytest.skip("measured on the homes that people have")
    path, scratch = tmp_path / "home", tmp_path / "scratch"
    execute(["cp", "-a", home.path, path])
    seen = "- id: ui-settings-general\n  config:\n    welcomeNoticeVersion: 2026-09-28.1\n"
    # DSH makes its workspaces anew, of the projects that exist.
    (path / "storages/workspace.json").unlink()
    HomeBuilder(path, seed=3).session("First", cwd=str(tmp_path))
    with serve(path, scratch):
        pass
    (path / "profiles/web/cordis.patch.yml").write_text(seen, encoding="utf-8")
    execute([sys.executable, "-m", "dsh_gc", "plugin", "install", "--home", path])

    release = unpacked(SECOND, tmp_path / "release")

    def earlier_mark():
        with monkeypatch.context() as patch:
            patch.setenv("DSH_GC_CACHE", str(tmp_path / "index"))
            start = time.perf_counter()
            answer = json.loads(release(home, "mark", "--grace", "0", "--json"))
            assert answer["garbage"]["files"] == len(home.garbage)
            return time.perf_counter() - start

    earlier_mark()
    with chromium() as browser:
        with serve(path, scratch) as dsh:
            id = write_a_conversation(dsh, Tab(browser, dsh), path)
        with serve(path, scratch) as dsh:  # now it is closed, as most are
            tab = Tab(browser, dsh)
            dsh.job("overview")  # the first mark

            def one_round(record):
                start = time.perf_counter()
                assert dsh.job("purge", ids=[id])["conversations"]
                record("preview, no head start", time.perf_counter() - start)
                item = tab.menu("Doomed").get_by_role("menuitem", name="Delete session…")
                time.sleep(_A_GLANCE)
                record("click to dialog", *seconds_after_click(item, (_FILLED, True)))
                time.sleep(_A_GLANCE)
                assert not dsh.steer("isOpen", id=id)  # closing it would take its row away
                button = tab.dialog.get_by_role("button", name="Delete", exact=True)
                gone, told = seconds_after_click(button, (_ROW, False), (_NOTICE, True))
                record("confirm to row gone", gone)
                record("confirm to notice", told)
                assert not any(path.glob(f"sessions/*/{id}"))
                time.sleep(_A_GLANCE)
                (engine,) = collectors(dsh)
                record("idle engine", _A_GLANCE, engine.memory_info().rss)
                tab.undo()
                record(f"warm mark at {SECOND}", earlier_mark())

            rounds(one_round)
    shutil.rmtree(path)
