"""Homes that older releases of DSH wrote, each a tar with a truth file beside it.

They are not in this repository. DSH_GC_RECORDED_HOMES names their folder.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.real_dsh.conftest import Real
from tests.real_dsh.runtime import check
from tests.support import ask, run, snapshot, swept

pytestmark = pytest.mark.real_dsh
FOLDER = os.environ.get("DSH_GC_RECORDED_HOMES")
DELETED = {
    "as it is": [],
    "a fork's parent": ["tools", "images", "files", "archived", "parent"],
    "the fork too": ["tools", "user-fork", "files-alias", "spawned", "shares-image"],
}


@pytest.mark.parametrize("labels", DELETED.values(), ids=DELETED)
@pytest.mark.parametrize(
    "tar", sorted(Path(FOLDER).glob("*.tar")) if FOLDER else [], ids=lambda tar: tar.stem
)
def test_a_sweep_takes_exactly_what_the_truth_implies(tmp_path, tar, labels):
    subprocess.run(["tar", "-xf", tar, "-C", tmp_path], check=True)
    real = Real(tmp_path / tar.stem, json.loads(tar.with_suffix(".truth.json").read_bytes()))
    sessions = real.truth["sessions"]
    for label in {one["label"] for one in sessions.values()}.intersection(labels):
        shutil.rmtree(real.folder(label))
    garbage = real.stored() - real.stored(
        [id for id in sessions if sessions[id]["label"] not in labels]
    )
    deleted = [id for id in sessions if sessions[id]["label"] in labels]
    garbage |= {
        record
        for id in deleted
        for record in real.path.glob(f"storages/session_projcache/*/{id}.json")
    }
    before = snapshot(real)
    assert "grace period" in run(real, "sweep", "--apply").stdout
    assert snapshot(real) == before
    assert swept(real) == garbage
    assert check(real.path)["errors"] == []
    answer = ask(real, "check", "--read-data")
    assert answer["damage"] == answer["unopenable"] == []
    run(real, "undo")
    variants = {
        path.relative_to(real.path).as_posix() for path in garbage if "request-images" in str(path)
    }
    assert snapshot(real) == {name: before[name] for name in before.keys() - variants}
