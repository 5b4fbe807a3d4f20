"""`plugin install`, `status` and `uninstall`."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from dsh_gc.dsh.config.patches import load_patch
from dsh_gc.plugin import BUNDLE
from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import OWN, ask, files, patch, remove, run

NEW = "# Your patch layer\n[]\n"
SETTINGS = """\
# 我的设置
- id: llm   # the model
  config:
    key: !!js process.env.KEY
    prompt: |
      two

      paragraphs

# the end
"""
AS_SAVED = {
    "new": NEW,
    "settings": SETTINGS,
    "CRLF": SETTINGS.replace("\n", "\r\n"),
    "BOM": "\ufeff" + SETTINGS,
    "BOM, new and CRLF": "\ufeff" + NEW.replace("\n", "\r\n"),
    "no last newline": "- id: llm\n  disabled: true",
    "ends in a block": "- id: llm\n  config:\n    prompt: |\n      text\n",
    "ends in a block that keeps its lines": "- id: llm\n  config:\n    a: |+\n      text\n\n",
    "ends in an empty value": "- id: llm\n  config:\n",
    "ends in an alias": "- id: a\n  config: &c\n    x: 1\n- id: b\n  config: *c\n",
    "indented": "  - id: llm\n    disabled: true\n",
    "flow": '[{"id": "llm", "disabled": true}]\n',
    "markers": "---\n- id: llm\n  disabled: true\n...\n",
    "another insert": "- insert:\n    - id: other\n      name: other\n",
    "emoji": "# 😀\n- id: llm\n  config: {a: 😀}\n",
}


@pytest.fixture
def home(tmp_path):
    builder = HomeBuilder(tmp_path / "张 三" / "my home")
    builder.session("Any")
    return builder


def states(home, command, *flags, code=0):
    answer = ask(home, "plugin", command, *flags, code=code)
    return {one["profile"]: one["state"] for one in answer["profiles"]}


def own_row(path):
    items = load_patch(path.read_bytes())
    (row,) = (row for item in items for row in item.get("insert", ()) if row["id"] == "dsh-gc")
    return row


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_only_its_own_row_comes_and_goes(home, text):
    path = patch(home, text, "web")
    assert states(home, "install") == {"web": "installed"}
    installed = path.read_bytes()
    assert (b"\r\n" in installed) == ("\r\n" in text)
    assert installed.count(b"\r\n") in (0, installed.count(b"\n"))
    assert ask(home, "plugin", "install")["profiles"][0]["changed"] is False
    assert path.read_bytes() == installed
    assert states(home, "uninstall") == {"web": "not_installed"}
    assert path.read_bytes().decode().rstrip() == text.rstrip()
    assert load_patch(path.read_bytes()) == load_patch(text.encode())
    assert not files(home.path / OWN / "plugin", own=True)


def test_its_row_leads_to_a_whole_copy_and_a_command_that_greets(home):
    paths = [patch(home, NEW, profile) for profile in ("web", "desktop", "tui")]
    assert states(home, "install") == {"web": "installed", "desktop": "installed"}
    assert paths[2].read_text(encoding="utf-8") == NEW
    row = own_row(paths[0])
    copy = (paths[0].parent / row["name"]).resolve().parent
    assert files(copy, own=True).keys() == files(BUNDLE, own=True).keys()
    assert row["config"]["copy"] == copy.name
    command = [*row["config"]["command"], "plugin", "serve"]
    project = {"PYTHONPATH": str(BUNDLE.parents[2])}
    assert b"protocol" in subprocess.check_output(command, input=b"", env=os.environ | project)


def test_status_notices_an_old_copy_and_a_dsh_gc_that_has_moved(home, monkeypatch):
    path = patch(home, NEW, "web")
    assert states(home, "status") == {"web": "not_installed"}
    copy = Path(ask(home, "plugin", "install")["profiles"][0]["copy"])
    remove(copy / "host/jobs.js")
    assert states(home, "status") == {"web": "old_copy"}
    assert "plugin install" in run(home, "plugin", "status").stdout
    assert states(home, "install") == {"web": "installed"}
    monkeypatch.setattr(sys, "executable", str(home.path / "新的 python"))
    assert states(home, "status") == {"web": "dsh_gc_moved"}
    assert states(home, "install") == {"web": "installed"}
    assert own_row(path)["config"]["command"][0] == sys.executable


def test_an_upgrade_keeps_the_users_switch_and_settings_and_drops_the_old_copy(home):
    old = write(home.path / OWN / "plugin/0.0.1-old/index.js", b"")
    row = f"id: dsh-gc\n      name: ../../{OWN}/plugin/0.0.1-old/index.js"
    switch = "- id: dsh-gc\n  disabled: true\n"
    path = patch(home, f"- insert:\n    - {row}\n      config: {{patience: 5}}\n{switch}", "web")
    assert states(home, "install") == {"web": "switched_off"}
    assert own_row(path)["config"]["patience"] == 5
    assert not old.parent.exists()
    run(home, "plugin", "uninstall")
    assert load_patch(path.read_bytes()) == []


def test_an_upgrade_keeps_a_switch_in_its_own_row_and_mangles_no_code(home):
    row = "- insert:\n    - id: dsh-gc\n      name: ./old/index.js\n      disabled: {}\n".format
    patch(home, row("true"), "web")
    assert states(home, "install") == {"web": "switched_off"}
    patch(home, row("!!js isOff()"), "web")
    assert ask(home, "plugin", "install", code=2)["code"] == "patch_not_edited"


def test_a_copy_stays_while_another_profile_loads_it(home):
    patch(home, NEW, "web"), patch(home, NEW, "desktop")
    run(home, "plugin", "install")
    run(home, "plugin", "uninstall", "--profile", "web")
    assert states(home, "status") == {"web": "not_installed", "desktop": "installed"}


def test_a_plugin_that_something_else_loads_gets_no_second_row(home):
    path = patch(home, NEW, "web")
    patch(home, "- insert:\n    - id: dsh-gc\n      name: dsh-gc\n")
    assert states(home, "install") == {"web": "loaded_elsewhere"}
    assert path.read_text(encoding="utf-8") == NEW


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"- id: [unclosed\n", "patch_not_edited"),
        (b"id: not a list\n", "patch_not_edited"),
        ("# 设置\n[]\n".encode("gbk"), "config_not_utf8"),
        (NEW.encode("utf-16"), "config_not_utf8"),
    ],
)
def test_a_patch_that_cannot_be_edited_stays_as_it_is(home, content, code):
    path = write(home.path / "profiles/web/cordis.patch.yml", content)
    assert ask(home, "plugin", "install", code=2)["code"] == code
    assert path.read_bytes() == content
    assert [one.name for one in path.parent.iterdir()] == [path.name]


def test_it_makes_no_profile(home):
    assert ask(home, "plugin", "install", code=2)["code"] == "no_profile_with_window"
    patch(home, NEW, "web")
    for name in ("desktop", "../web", ""):
        answer = ask(home, "plugin", "install", "--profile", name, code=2)
        assert answer["code"] == "unknown_profile"


def test_it_waits_for_dshs_lock_and_keeps_what_dsh_saved_meanwhile(home):
    path = patch(home, NEW, "web")
    lock = write(path.with_name("package.json.lock"), b"%d\n" % os.getpid())
    saving = threading.Timer(1, lambda: (path.write_bytes(SETTINGS.encode()), lock.unlink()))
    saving.start()
    run(home, "plugin", "install")
    saving.join()
    assert own_row(path) and "process.env.KEY" in path.read_text(encoding="utf-8")


def test_it_takes_over_the_lock_of_a_dead_process_only(home, monkeypatch):
    monkeypatch.setattr("dsh_gc.execute.installing._WAIT", 0.3)
    path = patch(home, NEW, "web")
    lock = write(path.with_name("package.json.lock"), b"%d\n" % os.getpid())
    assert ask(home, "plugin", "install", code=4)["code"] == "profile_locked"
    assert lock.exists()
    write(lock, b"99999996\n")
    assert states(home, "install") == {"web": "installed"}
    assert not lock.exists()
