"""The real DSH overflows a command's output, and goes on through a sweep of the temp folder."""

import json
import re
import time
from pathlib import Path

import pytest

from dsh_gc.dsh.host.processes import dsh_processes
from dsh_gc.sample.builder import HomeBuilder
from tests.real_dsh.runtime import boot, check
from tests.support import run, sweep, with_mounts

pytestmark = pytest.mark.real_dsh


def overflow(runtime, id, prompt):
    """Returns the file that DSH says has the whole output."""
    call = {"command": "seq 1 200000", "description": "Count"}
    runtime.model.scripts[prompt] = [("bash", call)]
    result = runtime.harness.run([{"type": "text", "text": prompt}], session_id=id)
    results = json.dumps([event for event in result.events if event["type"] == "tool/result"])
    return Path(re.search(r"full output: ([^]]+)]", results)[1])


def test_dsh_goes_on_overflowing_through_a_sweep_of_all_temp(tmp_path, temp):
    home, other = tmp_path / "home", tmp_path / "elsewhere/home"
    options = {"TMPDIR": str(temp), "DSH_PERMISSION_MODE": "danger-full-access"}
    abandoned = HomeBuilder(tmp_path / "deleted/home").shell_output(temp / "dsh-subprocess-Ab12Cd")
    with boot(home, **options) as runtime:
        earlier = overflow(runtime, "session-earlier", "Count earlier.")
    time.sleep(1.1)  # DSH's start is known only to the second

    with boot(home, **options) as runtime, boot(other, **options) as unknown:
        first = overflow(runtime, "session-now", "Count once.")
        theirs = overflow(unknown, "session-theirs", "Count in a home that is out of sight.")
        with pytest.MonkeyPatch.context() as patch:  # leave out the DSHs of other tests
            mine = [one for one in dsh_processes() if one.environ().get("TMPDIR") == str(temp)]
            patch.setattr("dsh_gc.dsh.host.running.dsh_processes", lambda: mine)
            sweep(home, "--all-temp")
        assert [one.exists() for one in (abandoned.parent, earlier, first, theirs)] == [
            False,
            True,
            True,
            True,
        ]
        for dsh, id in ((runtime, "session-now"), (unknown, "session-theirs")):
            assert overflow(dsh, id, "Go on counting.").read_text().endswith("200000\n")

    run(home, "purge", "session-earlier", "--apply")
    assert (earlier.exists(), first.exists()) == (False, True)
    run(home, "undo")
    assert (earlier.exists(), check(home)["errors"]) == (True, [])


def test_dsh_passes_over_a_trash_in_a_session_root_that_is_a_mount(real, tmp_path):
    project = real.folder("archived").parent
    for label, mount in (("archived", project.parent), ("long", project)):
        script = (
            f"""mount --bind {mount} {mount}; "$@" purge {real.id(label)} --apply --home real"""
        )
        with_mounts(script, tmp_path)
        assert list(mount.glob(".dsh-gc-trash/*/*/session.v4.jsonl.zstd"))
    verdict = check(real.path)
    purged = {real.id(label) for label in ("archived", "archived-child", "long")}
    assert (verdict["errors"], verdict["sessions"].keys()) == (
        [],
        real.truth["sessions"].keys() - purged,
    )
