"""The steps of a release, which the workflow only puts in order."""

import hashlib
import platform
import shutil
import sys

import pytest

from dsh_gc import __version__
from dsh_gc.sample.builder import write
from tests import packages, test_standalone
from tests.packages import PACKAGES, for_every_system, registry, tool
from tools.systems import PROJECT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these steps run on Linux")
SYSTEMS = ("darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64")


@pytest.mark.parametrize(
    ("tag", "heading", "complaint"),
    [
        (f"v{__version__}", __version__, ""),
        (f"v{__version__}1", __version__, "but the source is"),
        (f"v{__version__}", "Unreleased", "has no heading"),
    ],
)
def test_a_tag_must_name_the_version_of_the_source_and_the_changelog(
    tmp_path, tag, heading, complaint
):
    for folder in ("tools", "dsh_gc/plugin/bundle"):
        shutil.copytree(PROJECT / folder, tmp_path / folder)
    write(tmp_path / "CHANGELOG.md", f"# Changelog\n\n## {heading}\n".encode())
    result = tool("release.py", "tag", tag, project=tmp_path)
    assert result.returncode == bool(complaint) and complaint in result.stderr


def test_sums_are_written_only_for_a_whole_release(tmp_path):
    downloads = ("macos-arm64", "macos-x64", "linux-arm64", "linux-x64")
    names = [f"dsh-gc-{one}.tar.gz" for one in downloads] + ["dsh-gc-windows-x64.zip"]
    names += [f"dsh-gc{k}-{one}-{__version__}.tgz" for one in SYSTEMS for k in ("", "-offline")]
    names += [f"dsh-gc-{__version__}.tgz", f"dsh_gc-{__version__}-py3-none-any.whl"]
    for name in names[1:]:
        write(tmp_path / name, name.encode())
    assert f"lacks {names[0]}." in tool("release.py", "sums", tmp_path).stderr
    assert not (tmp_path / "SHA256SUMS").exists()
    write(tmp_path / names[0], names[0].encode())
    assert tool("release.py", "sums", tmp_path).returncode == 0
    expected = {f"{hashlib.sha256(name.encode()).hexdigest()}  {name}" for name in names}
    assert set((tmp_path / "SHA256SUMS").read_text("utf-8").splitlines()) == expected


@test_standalone.pytestmark
def test_a_build_that_needs_too_new_a_glibc_is_refused():
    def glibc(oldest):
        return tool("release.py", "glibc", test_standalone.BUILD, "--oldest", oldest)

    assert glibc(platform.libc_ver()[1]).returncode == 0
    assert "These need a newer glibc than 2.5: " in glibc("2.5").stderr


@packages.needed
def test_the_plugin_is_published_after_every_engine_and_a_second_try_goes_on(tmp_path):
    folder = for_every_system(PACKAGES, tmp_path / "dist")
    engines = [f"dsh-gc-{one}" for one in SYSTEMS]
    with registry(tmp_path / "user") as npm:
        npm.refused = {engines[1]}
        assert f"did not publish {engines[1]}" in npm.publish(folder).stderr
        assert list(npm.packages) == engines[:1]
        npm.refused = set()
        assert npm.publish(folder).returncode == 0
        assert list(npm.packages) == [*engines, "dsh-gc"]
        assert npm.fetched[-2:] == [f"{one}-{__version__}.tgz" for one in (engines[-1], "dsh-gc")]
        assert npm.tarballs[packages.PLUGIN.name] == packages.PLUGIN.read_bytes()

        shutil.copy(folder / packages.PLUGIN.name, folder / packages.ENGINE.name)
        assert f"npm has another dsh-gc-{packages.SYSTEM} " in npm.publish(folder).stderr
