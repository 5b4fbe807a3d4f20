"""What in the temp folder is nobody's, and what a process may still be using."""

import math
from typing import NamedTuple

from dsh_gc.base.codes import Code
from dsh_gc.model import margins
from dsh_gc.model.host import Activity
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import ShellOutput, Spill, Stored
from dsh_gc.model.survey import Survey


class Temp(NamedTuple):
    # What `--all-temp` may take, each with the last change of its whole folder.
    unclaimed: dict[Stored, int]
    busy: set[Stored]  # a running DSH does not make its folder again


def judge_temp(survey: Survey) -> Temp:
    """A folder with spill in it goes file by file, since a log may name any of them."""
    activity, running = survey.activity, survey.running
    is_blind = activity.is_hidden or bool(running and running.since is None)
    by_root: dict[str, list[Spill]] = {}
    for spill in survey.spills:
        by_root.setdefault(spill.root, []).append(spill)

    temp = Temp({}, set())
    for spills in by_root.values():
        outputs = [one for one in spills if isinstance(one, ShellOutput)]
        if outputs and (is_blind or any(_has_writer(one, activity) for one in outputs)):
            temp.busy.update(spills)
    for folder in survey.temp_folders:
        if folder.file.path not in survey.claimed_elsewhere:
            contents: list[Stored] = [*by_root.get(folder.file.path, [folder])]
            temp.unclaimed.update(dict.fromkeys(contents, folder.file.touched))
            if is_blind or folder.file.touched >= (activity.first_dsh or math.inf):
                temp.busy.update(contents)
    return temp


def _has_writer(output: ShellOutput, activity: Activity) -> bool:
    start = activity.starts.get(output.pid, math.inf)
    return start <= output.file.touched + margins.nanoseconds(margins.PID_REUSE)


def temp_claims(mark: Mark) -> set[str] | None:
    """The folders that a home has made or needs. None if some of its logs may be out of sight."""
    if any(one.code not in (Code.NO_LOGS, Code.STORE_OUTSIDE_HOME) for one in mark.refusals):
        return None
    needed = {spill.root for spill in mark.survey.spills if spill.ours or spill in mark.live}
    return needed.union(mark.survey.places.spill_roots, mark.survey.settings.spill_roots)
