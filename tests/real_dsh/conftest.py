import importlib.util
import json
import os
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
def once(tmp_path_factory, worker_id):
    """Builds something in a folder, unless another worker has. Gives it, and the result."""
    import fcntl

    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def once(name, build):
        with open(base / f"{name}.json", "a+", encoding="utf-8") as result:
            fcntl.flock(result, fcntl.LOCK_EX)
            if not os.fstat(result.fileno()).st_size:
                (base / name).mkdir()
                json.dump(build(base / name), result)
            result.seek(0)
            return base / name, json.load(result)

    return once


@pytest.fixture(scope="session")
def written(once):
    from tests.real_dsh.script import make

    folder, truth = once("written", lambda folder: make(folder / "home", folder / "project"))
    return Real(folder / "home", truth, folder / "project")


@pytest.fixture
def real(written, tmp_path):
    """A copy of a home that the real DSH wrote, hard links and all."""
    subprocess.run(["cp", "-a", written.path, tmp_path / "real"], check=True)
    return Real(tmp_path / "real", written.truth, written.workspace)


@pytest.fixture(scope="session")
def equipped(written, once):
    """That home once DSH's web profile has run on it, with labels for titles, and the plugin."""
    return once("equipped", partial(_equip, written))[0] / "home"


def _equip(written, folder):
    from tests.real_dsh.web import eventually, serve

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


@pytest.fixture
def tab(browser, dsh):
    from tests.real_dsh.tabs import Tab

    opened = Tab(browser, dsh).show_all()
    yield opened
    assert not opened.errors
