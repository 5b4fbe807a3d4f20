"""What the npm packages contain, and their command."""

import json
import os
import shutil
import signal
import subprocess
import tarfile

import psutil
import pytest

from dsh_gc import __version__
from tests import packages
from tests.packages import ENGINE, OFFLINE, PLUGIN, SYSTEM
from tests.support import posix_only

pytestmark = packages.needed
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


def read(tarball, name):
    with tarfile.open(tarball) as tar:
        return tar.extractfile(f"package/{name}").read().decode()


def unpacked(tarball, folder):
    with tarfile.open(tarball) as tar:
        tar.extractall(folder, filter="data")
    return folder / "package"


@pytest.mark.parametrize("tarball", [PLUGIN, ENGINE, OFFLINE], ids=["plugin", "engine", "offline"])
def test_each_is_small_and_only_files(tarball):
    with tarfile.open(tarball) as tar:
        members = tar.getmembers()
    assert all(member.isreg() for member in members)
    assert sum(member.size for member in members) < 45 << 20
    assert tarball.stat().st_size < 20 << 20
    manifest = json.loads(read(tarball, "package.json"))
    assert manifest["version"] == __version__
    assert manifest.keys().isdisjoint({"scripts", "dependencies"})
    assert read(tarball, "LICENSE").startswith("MIT")


def test_the_plugin_asks_for_each_engine_of_its_version_and_the_offline_one_for_none():
    plugin, engine, offline = (
        json.loads(read(one, "package.json")) for one in (PLUGIN, ENGINE, OFFLINE)
    )
    systems = ("win32-x64", "darwin-arm64", "darwin-x64", "linux-x64", "linux-arm64")
    assert plugin["optionalDependencies"] == {f"dsh-gc-{one}": __version__ for one in systems}
    assert engine["name"] == "dsh-gc-{}-{}".format(*engine["os"], *engine["cpu"])
    assert (offline["name"], offline["os"], offline["private"]) == ("dsh-gc", engine["os"], True)
    assert "optionalDependencies" not in offline


def test_the_engine_has_the_licences_of_what_it_contains():
    notices = read(ENGINE, "app/THIRD-PARTY.txt")
    for words in ("PYTHON SOFTWARE FOUNDATION", "libwebp", "Bootloader", "Unicode License", "pyo3"):
        assert words.lower() in notices.lower()
    with tarfile.open(ENGINE) as tar:
        names = " ".join(tar.getnames())
    assert "libcrypto" not in names or "openssl" in notices.lower()


@needs_node
def test_npx_runs_the_engine_and_gives_its_exit_code(home, tmp_path):
    home.session("会话 one")
    command = [shutil.which("npx"), "--offline", "--yes", f"--package={OFFLINE}", "dsh-gc"]
    environment = os.environ | {"npm_config_cache": str(tmp_path / "npm")}

    def npx(*words):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True}
        return subprocess.run([*command, *words, "--home", home.path], **options)

    listed = npx("list", "--json")
    assert [one["title"] for one in json.loads(listed.stdout)["conversations"]] == ["会话 one"]
    assert npx("list", "--no-such-flag").returncode == 2


@needs_node
def test_the_command_with_no_engine_says_what_to_install(tmp_path):
    result = subprocess.run(["node", unpacked(PLUGIN, tmp_path) / "bin.js"], capture_output=True)
    assert result.returncode == 1
    assert f"dsh-gc-offline-{SYSTEM}-{__version__}.tgz".encode() in result.stderr


@needs_node
@posix_only
def test_the_command_outlasts_ctrl_c_and_does_not_leave_its_engine_behind(tmp_path):
    command = ["node", unpacked(OFFLINE, tmp_path) / "bin.js", "plugin", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        assert b"protocol" in launcher.stdout.readline()
        (engine,) = psutil.Process(launcher.pid).children()
        launcher.send_signal(signal.SIGINT)
        launcher.terminate()
        assert launcher.wait(30) == 128 + signal.SIGTERM
        assert not engine.is_running()
