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
from tests.real_dsh.test_verdicts import appending, copy_of, verdicts
from tests.support import ask, run, snapshot, swept

pytestmark = pytest.mark.real_dsh
FOLDER = os.environ.get("DSH_GC_RECORDED_HOMES")
DELETED = {
    "as it is": [],
    "a fork's parent": ["tools", "images", "files", "archived", "parent"],
    "the fork too": ["tools", "user-fork", "files-alias", "spawned", "shares-image"],
}


@pytest.fixture(params=sorted(Path(FOLDER).glob("*.tar")) if FOLDER else [], ids=lambda t: t.stem)
def real(request, tmp_path):
    tar = request.param
    subprocess.run(["tar", "-xf", tar, "-C", tmp_path], check=True)
    return Real(tmp_path / tar.stem, json.loads(tar.with_suffix(".truth.json").read_bytes()))


def test_check_judges_a_plugins_event_in_each_format_as_dsh_does(real):
    copy_of(real, "images", "required", appending())
    copy_of(real, "images", "optional", appending(ignorable=True))
    failing, named = verdicts(real)
    assert "required" in failing == named


@pytest.mark.parametrize("labels", DELETED.values(), ids=DELETED)
def test_a_sweep_takes_exactly_what_the_truth_implies(real, labels):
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
