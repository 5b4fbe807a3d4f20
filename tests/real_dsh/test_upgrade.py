"""Runs that the first release made are undone by this one, and the real DSH accepts the home."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.real_dsh.runtime import check
from tests.support import OWN, ask, snapshot

pytestmark = pytest.mark.real_dsh
RELEASE = "5140969"

# Dies without any clean-up, after so many files have been moved.
RUN = """
import os, sys
from dsh_gc import cli, journal
assert journal.FORMAT == 1
left, rename = int(sys.argv[1]), os.rename
def counted(*paths):
    global left
    rename(*paths)
    if (left := left - 1) == 0:
        os._exit(9)
os.rename = counted
cli.cli(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(
        ["git", "archive", RELEASE, "dsh_gc"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.mark.parametrize("moves", [0, 3], ids=["finished", "killed"])
@pytest.mark.parametrize("command", ["sweep --grace 0", "purge --archived"])
def test_a_run_of_the_first_release_is_undone(real, release, command, moves):
    for label in ("tools", "files"):
        shutil.rmtree(real.folder(label))
    derived = ("request-images", "v1/tmp/", "session.lock")
    before = snapshot(real, skip=derived)
    arguments = [str(moves), *command.split(), "--apply", "--home", real.path]
    result = subprocess.run(
        [sys.executable, "-c", RUN, *arguments], cwd=release, capture_output=True
    )
    assert result.returncode == (9 if moves else 0), result
    (journal,) = real.path.glob(f"{OWN}/journals/*.{'open' if moves else 'kept'}.json")
    assert json.loads(journal.read_bytes())["format"] == 1
    assert snapshot(real, skip=derived) != before

    assert ask(real, "undo")["restored"]["files"] >= 3
    assert snapshot(real, skip=derived) == before
    assert check(real.path)["errors"] == []
