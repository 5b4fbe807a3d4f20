"""The npm packages, installed in the real DSH's Plugins page with no Python on PATH."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
from deepseek_harness_runtime import bundled_runtime_path
from playwright.sync_api import expect

from dsh_gc import __version__
from dsh_gc.sample.builder import write
from tests import packages
from tests.packages import ENGINE, OFFLINE, PACKAGES, PLUGIN, SYSTEM, for_every_system, tool
from tests.real_dsh.tabs import Tab
from tests.real_dsh.web import completes_a_turn, eventually, paused
from tests.releases import SECOND
from tests.support import OWN, ask, patch, run, snapshot
from tools.systems import PROJECT

pytestmark = [pytest.mark.real_dsh, pytest.mark.web, packages.needed]
NEXT = "99.0.0"


@pytest.fixture
def path(tmp_path):
    """Node, which must be 22 or later, and pnpm."""
    folder = tmp_path / "path"
    folder.mkdir()
    (folder / "node").symlink_to(shutil.which("node"))
    (folder / "pnpm").symlink_to((PROJECT / "node_modules/.bin/pnpm").resolve(strict=True))
    return folder


@pytest.fixture
def npm(tmp_path):
    """It is empty, and the only one that DSH knows."""
    with packages.registry(tmp_path / "scratch") as registry:
        yield registry


@pytest.fixture
def start(start, path, npm):
    return partial(start, path=path)


@pytest.fixture
def bare(live):
    run(live, "plugin", "uninstall")


@pytest.fixture
def add(live, path, npm):
    """`dsh plugin add`, in a terminal."""

    def add(typed):
        command = [bundled_runtime_path(), "plugin", "--profile", "web", "add", typed]
        environment = {"PATH": path, "HOME": npm.user, "TMPDIR": npm.user, "DSH_HOME": live.path}
        environment["DSH_TELEMETRY_MODE"] = "DISABLED"
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)

    return add


def built_as(version, folder):
    """The source with another number, and its packages."""
    for name in ("dsh_gc", "tools"):
        shutil.copytree(PROJECT / name, folder / name)
    for name in ("LICENSE", "pyproject.toml"):
        shutil.copy(PROJECT / name, folder)
    for file in (folder / "dsh_gc/base/version.py", folder / "dsh_gc/plugin/bundle/package.json"):
        file.write_text(file.read_text("utf-8").replace(__version__, version), "utf-8")
    result = tool("build_packages.py", folder / "built", project=folder)
    assert result.returncode == 0, result.stderr
    return for_every_system(folder / "built", folder / "dist", version)


def installed(live):
    return live.path / "profiles/web/node_modules"


def engines(live):
    """The processes that run from its packages."""
    processes = psutil.process_iter(["exe"])
    return [one for one in processes if str(installed(live)) in (one.info["exe"] or "")]


def status(dsh):
    code, answer = dsh.post("/api/dsh-gc/status", {})
    return json.loads(answer)["value"] if code == 200 else {}


def is_the_packages(dsh, live):
    return str(installed(live)) in status(dsh).get("program", "")


def patch_of(live):
    return (live.path / "profiles/web/cordis.patch.yml").read_text("utf-8")


def test_by_name_it_deletes_undoes_upgrades_and_goes(browser, start, live, bare, npm, tmp_path):
    assert npm.publish(for_every_system(PACKAGES, tmp_path / "dist")).returncode == 0
    newer = built_as(NEXT, tmp_path / "next")
    settings = write(live.path / OWN / "config.toml", b"keep = '9d'\n")
    with start() as dsh:
        tab = Tab(browser, dsh, has_plugin=False).show_all()
        npm.fetched.clear()
        tab.install("dsh-gc")
        assert sorted(npm.fetched) == [PLUGIN.name, ENGINE.name]
        tab.delete("long")
        assert live.id("long") not in dsh.steer("listed")
        tab.undo()
        assert completes_a_turn(dsh, live.id("long"))
        tab.delete("tools")
        items = {one["kind"]: one for one in ask(live, "usage")["items"]}
        assert items["dsh_gc_engine"]["name"] == "dsh-gc"
        assert items["dsh_gc_engine"]["bytes"] > ENGINE.stat().st_size

        tab.uninstall()
        eventually(lambda: not list(installed(live).glob("dsh-gc*")))
        assert npm.publish(newer, project=newer.parent).returncode == 0
        tab.install(f"dsh-gc@{NEXT}")
        assert eventually(lambda: status(dsh))["version"] == NEXT
        tab.open_storage("Trash")
        tab.storage.get_by_text(f"About dsh-gc {NEXT}").click()
        expect(tab.storage).to_contain_text(f"{installed(live)}/dsh-gc-{SYSTEM}/app/dsh-gc")
        tab.restore("tools")
        tab.page.keyboard.press("Escape")
        tab.delete("files")

        tab.uninstall()
        eventually(lambda: not list(installed(live).glob("dsh-gc*")))
        expect(tab.plugin).to_have_count(0)
        assert completes_a_turn(dsh, live.id("tools"))
        assert not tab.errors
    assert settings.read_bytes() == b"keep = '9d'\n"
    run(live, "undo")
    assert live.folder("files").is_dir()


def test_removing_it_puts_a_job_back_and_ends_every_engine_before_pnpm_starts(
    browser, start, live, bare, add, path
):
    add(OFFLINE)
    pnpm, seen = (path / "pnpm").resolve(), path / "seen"
    (path / "pnpm").unlink()
    look = f"{shutil.which('ls')} -l /proc/[0-9]*/exe >{seen} 2>&-"
    write(path / "pnpm", f'#!/bin/sh\n[ $1 = remove ] && {look}\nexec {pnpm} "$@"'.encode(), 0o700)
    before = snapshot(live.folder("images"), skip=["session.lock"])
    with start() as dsh:
        tab = Tab(browser, dsh)
        dsh.job("export", ids=[live.id("long")])  # which leaves a guard
        with paused(dsh, "moved", "purge", ids=[live.id("images")]) as answer:
            assert len(engines(live)) >= 2
            tab.uninstall()
            expect(tab.plugin).to_have_count(0)
            assert not seen.exists()
        assert answer.result()["error"]["code"] == "interrupted"
        eventually(lambda: not (installed(live) / "dsh-gc").exists())
        assert str(bundled_runtime_path()) in seen.read_text("utf-8")
        assert str(installed(live)) not in seen.read_text("utf-8")
        assert snapshot(live.folder("images"), skip=["session.lock"]) == before
        assert completes_a_turn(dsh, live.id("images"))


@pytest.mark.parametrize("by", ["this release", "0.3.0"])
def test_the_offline_one_takes_over_from_a_plugin_install(browser, start, live, npm, release, by):
    if by == "0.3.0":
        release(SECOND)(live, "plugin", "install")
    with start() as dsh:
        tab = Tab(browser, dsh).show_all()
        tab.install(OFFLINE)
        eventually(lambda: is_the_packages(dsh, live))
        assert "dsh-gc" not in patch_of(live) and "welcomeNoticeVersion" in patch_of(live)
        eventually(lambda: not (live.path / OWN / "plugin").exists())
        tab.delete("long")
        tab.undo()
        assert not tab.errors and not npm.fetched


def test_dsh_starts_with_both_in_either_order(browser, start, live, add, release):
    add(OFFLINE)
    with start() as dsh:
        eventually(lambda: is_the_packages(dsh, live))
        Tab(browser, dsh).show_all().delete("long")
    assert ask(live, "plugin", "install")["profiles"][0]["state"] == "loaded_elsewhere"
    release(SECOND)(live, "plugin", "install")
    assert "dsh-gc" not in patch_of(live)

    with start() as dsh:
        tab = Tab(browser, dsh)
        tab.open_plugins()
        switch = tab.page.get_by_role("switch", name="dsh-gc")
        switch.click()
        eventually(lambda: not status(dsh))
        run(live, "plugin", "install")
        assert "node_modules" not in eventually(lambda: status(dsh))["program"]
        switch.click()
        eventually(lambda: is_the_packages(dsh, live))
        tab.reload()
        tab.show_all().delete("tools")


@pytest.mark.parametrize("why", ["has no engine", "is switched off"])
def test_a_package_that_would_not_run_leaves_a_plugin_install_at_work(
    browser, start, live, add, why
):
    add(PLUGIN if why == "has no engine" else OFFLINE)
    if why == "is switched off":
        patch(live, patch_of(live) + "- {id: dsh-gc-package, disabled: true}\n", "web")
    with start() as dsh:
        Tab(browser, dsh).show_all().delete("long")
        assert dsh.steer("copies") == ["dsh-gc"]
    assert f"{OWN}/plugin" in patch_of(live)


def test_with_no_engine_it_takes_its_own_version_on_path_or_says_what_to_install(
    browser, start, live, bare, add, path
):
    def on_path(version):
        script = f"import dsh_gc.base.version as v; v.__version__ = {version!r}; import dsh_gc.cli"
        write(path / "dsh-gc", f"#!{sys.executable}\n{script}; dsh_gc.cli.main()".encode(), 0o700)

    add(PLUGIN)
    with start() as dsh:
        tab = Tab(browser, dsh).show_all()
        expect(tab.ask_to_delete("long")).to_contain_text(OFFLINE.name)
        on_path("0.0.1")
        error = dsh.ask("status")["error"]
        assert (error["code"], error["detail"]) == ("engine_missing", "dsh-gc 0.0.1")
        assert completes_a_turn(dsh, live.id("long"))
        on_path(__version__)
        tab.press("Try again")
        tab.confirm("Delete", "Moved “long” to the trash.")


def test_an_engine_that_is_replaced_under_it_asks_for_a_restart(start, live, bare, add):
    add(OFFLINE)
    with start() as dsh:
        program = Path(eventually(lambda: status(dsh))["program"])
        program.unlink()
        write(program, b"""#!/bin/sh\necho '{"protocol": 3, "version": "99.0.0"}'""", 0o700)
        assert dsh.ask("status")["error"]["code"] == "engine_replaced"
