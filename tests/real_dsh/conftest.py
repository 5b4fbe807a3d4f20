import importlib.util
import subprocess
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from tests.support import run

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


@pytest.fixture(scope="session")
def equipped(written, tmp_path_factory):
    """That home once DSH's web profile has run on it, with labels for titles, and the plugin."""
    from tests.real_dsh.web import eventually, serve

    folder = tmp_path_factory.mktemp("equipped")
    subprocess.run(["cp", "-a", written.path, folder / "home"], check=True)
    with serve(folder / "home", folder / "scratch") as dsh:
        for id, one in written.truth["sessions"].items():
            if not (one["archived"] or one["kind"].startswith("subagent")):
                dsh.steer("rename", id=id, title=one["label"])
                last = folder / f"home/storages/session_projcache/sessions/{id}.json", one["label"]
        eventually(lambda: f'"val": "{last[1]}"'.encode() in last[0].read_bytes())  # rows' titles
    seen = "- id: ui-settings-general\n  config:\n    welcomeNoticeVersion: 2026-09-28.1\n"
    (folder / "home/profiles/web/cordis.patch.yml").write_text(seen, encoding="utf-8")
    run(folder / "home", "plugin", "install")
    return folder / "home"


@pytest.fixture
def live(written, equipped, tmp_path):
    """A copy of it, for a DSH to run on."""
    subprocess.run(["cp", "-a", equipped, tmp_path / "live"], check=True)
    return Real(tmp_path / "live", written.truth, written.workspace)


@pytest.fixture
def older(live):
    """A sweep spares what changed since DSH started, which is known only to a second or so."""
    time.sleep(2.5)


@pytest.fixture
def start(live, tmp_path):
    from tests.real_dsh.web import serve

    return partial(serve, live.path, tmp_path / "scratch")


@pytest.fixture
def dsh(start):
    with start() as running:
        yield running
