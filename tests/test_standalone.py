"""The build in the folder that DSH_GC_STANDALONE names, with no Python on PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from dsh_gc.sample.builder import write
from dsh_gc.scan.pool import SMALL
from tests.support import OWN, patch

BUILD = os.environ.get("DSH_GC_STANDALONE")
pytestmark = pytest.mark.skipif(not BUILD, reason="needs DSH_GC_STANDALONE: see docs/building.md")
PROGRAM = Path(BUILD or "", "dsh-gc.exe" if os.name == "nt" else "dsh-gc").absolute()


def start(*arguments, program=PROGRAM, path=""):
    environment = {key: value for key, value in os.environ.items() if "PYTHON" not in key}
    result = subprocess.run(
        [program, *arguments], env=environment | {"PATH": path}, capture_output=True, input=b""
    )
    assert result.returncode == 0, result
    return result.stdout.decode()


@pytest.mark.parametrize(
    ("language", "undone", "heading"),
    [("en", "put back 14 files", "Where the space is"), ("zh", "已恢复 14 个文件", "空间占用")],
)
def test_the_demo_and_its_report(tmp_path, language, undone, heading):
    home, page = tmp_path / "演示 1", tmp_path / "report.html"
    assert undone in start("demo", home, "--lang", language)
    start("report", page, "--home", home, "--lang", language)
    assert all(part in page.read_text("utf-8") for part in (heading, "data:image/webp"))
    start("purge", "--archived", "--export", tmp_path / "a.zip", "--apply", "--home", home)
    start("import", tmp_path / "a.zip", "--apply", "--home", home)
    assert "digraph" in start("graph", "--home", home)
    assert "<graphml" in start("graph", "--format", "graphml", "--home", home)


def test_no_command_needs_a_module_that_was_left_out(tmp_path):
    home = tmp_path / "home"
    start("demo", home)
    write(home / "profiles/web/cordis.patch.yml", b"[]")
    write(home / OWN / "config.toml", b"[tidy]\nolder-than = '3650d'\n")
    for command in (
        "usage",
        "list --secrets",
        "check --read-data",
        "shrink --all --keep-turns 0 --apply",
        "undo",
        "redact --secrets",
        "tidy",
        "trash list",
        "plugin status",
        "sweep --help",
    ):
        assert start(*command.split(), "--home", home)


def test_it_offers_commands_by_its_path_unless_it_is_on_path(home):
    assert str(PROGRAM) in start("mark", "--home", home.path)
    assert str(PROGRAM) not in start("mark", "--home", home.path, path=str(PROGRAM.parent))


def test_worker_processes_find_the_references(home):
    for number in range(4):
        session = home.session(f"Number {number}")
        session.say(Random(number).randbytes(SMALL // 3).hex("-", 8), home.image(f"{number}.png"))
    orphan = home.image("orphan.png")
    plan = json.loads(
        start("sweep", "--jobs", "2", "--grace", "0", "--json", "--full-ids", "--home", home.path)
    )
    assert [one["path"] for one in plan["to_trash"]] == [str(orphan.path)]


def test_the_plugin_starts_the_build_wherever_it_has_been_put(home, tmp_path):
    patch(home, "[]", "web")
    moved = shutil.copytree(BUILD, tmp_path / "我的 工具", symlinks=True) / PROGRAM.name

    def row(command, program):
        answer = start("plugin", command, "--json", "--home", home.path, program=program)
        return json.loads(answer)["profiles"][0]

    assert row("install", moved)["starts"] == [str(moved)]
    assert row("status", PROGRAM)["state"] == "dsh_gc_moved"
    assert json.loads(start("plugin", "serve", program=moved))["protocol"] == 3
