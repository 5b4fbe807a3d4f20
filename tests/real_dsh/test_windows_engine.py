"""The Windows package that DSH_GC_WINDOWS_PACKAGES names, under Wine, on a real home."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from dsh_gc import __version__
from tests.real_dsh.runtime import check
from tests.real_dsh.turns import completes_a_turn

PACKAGES = os.environ.get("DSH_GC_WINDOWS_PACKAGES")
pytestmark = [
    pytest.mark.real_dsh,
    pytest.mark.skipif(not PACKAGES, reason="needs the stage `windows_engine` of .ci/run"),
]


@pytest.fixture
def engine(real, tmp_path):
    with tarfile.open(f"{PACKAGES}/dsh-gc-win32-x64-{__version__}.tgz") as tar:
        tar.extractall(tmp_path / "插件", filter="data")
    program = tmp_path / "插件/package/app/dsh-gc.exe"
    # Windows has this library, and Wine 8 does not.
    shutil.copy(
        Path(os.environ["WINEPREFIX"]).parent / "python/bcryptprimitives.dll", program.parent
    )

    def engine(*words):
        command = ["wine", program, *words, "--json", "--home", f"Z:{real.path}"]
        environment = os.environ | {"DSH_GC_CACHE": f"Z:{tmp_path}/index", "WINEDEBUG": "-all"}
        result = subprocess.run(command, input=b"", capture_output=True, env=environment)
        assert result.returncode == 0, result
        return json.loads(result.stdout)

    return engine


def test_it_sweeps_and_undoes(real, engine):
    deleted = {real.id(label) for label in ("archived", "files")}
    for label in ("archived", "files"):
        shutil.rmtree(real.folder(label))
    needed = real.stored(real.truth["sessions"].keys() - deleted)
    garbage = real.stored() - needed
    engine("sweep", "--grace", "0", "--apply")
    assert garbage and set(filter(Path.exists, real.stored())) == needed
    assert check(real.path)["errors"] == []
    assert completes_a_turn(real, "images")
    engine("undo")
    assert all(one.exists() for one in garbage if "request-images" not in one.parts)
