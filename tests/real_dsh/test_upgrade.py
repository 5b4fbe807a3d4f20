"""Runs that earlier releases made are undone by this one, and the real DSH accepts the home."""

import json
import shutil

import pytest

from tests.real_dsh.runtime import check
from tests.releases import FIRST, SECOND
from tests.support import OWN, ask, snapshot

pytestmark = pytest.mark.real_dsh


@pytest.mark.parametrize(
    ("commit", "version", "command", "moves"),
    [
        (FIRST, 1, "sweep --grace 0", 0),
        (FIRST, 1, "purge --archived", 3),
        (SECOND, 2, "sweep --grace 0", 3),
        (SECOND, 2, "purge --archived", 0),
    ],
)
def test_a_run_of_an_earlier_release_is_undone(real, release, commit, version, command, moves):
    for label in ("tools", "files"):
        shutil.rmtree(real.folder(label))
    derived = ("request-images", "v1/tmp/", "session.lock")
    before = snapshot(real, skip=derived)
    release(commit)(real, *command.split(), "--apply", killed_after=moves)
    (journal,) = real.path.glob(f"{OWN}/journals/*.{'open' if moves else 'kept'}.json")
    assert json.loads(journal.read_bytes())["format"] == version
    assert snapshot(real, skip=derived) != before

    assert ask(real, "undo")["restored"]["files"] >= 3
    assert snapshot(real, skip=derived) == before
    assert check(real.path)["errors"] == []
