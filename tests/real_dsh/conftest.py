import importlib.util
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("deepseek_harness") else ["test_*.py"]


@dataclass
class Real:
    path: Path
    truth: dict
    workspace: Path | None = None

    def id(self, label):
        return next(id for id, one in self.truth["sessions"].items() if one["label"] == label)

    def folder(self, label):
        return next(self.path.glob(f"sessions/*/{self.id(label)}"))

    def stored(self, ids=None):
        """The files that these sessions need, by what the script did; or all that it stored."""
        truth = self.truth
        kinds = ("images", "files", "spill")
        sessions = truth["sessions"]
        images, files, spills = (
            truth[kind] if ids is None else [key for id in ids for key in sessions[id][kind]]
            for kind in kinds
        )
        names = {*spills, *(name for key in files for name in truth["files"][key].values())}
        for key in images:
            names |= {truth["images"][key]["path"], *truth["images"][key]["variants"]}
        return {self.path / name for name in names}


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    from tests.real_dsh.script import make

    folder = tmp_path_factory.mktemp("real")
    return Real(folder / "home", make(folder / "home", folder / "project"), folder / "project")


@pytest.fixture
def real(written, tmp_path):
    """A copy of a home that the real DSH wrote, hard links and all."""
    subprocess.run(["cp", "-a", written.path, tmp_path / "real"], check=True)
    return Real(tmp_path / "real", written.truth, written.workspace)
