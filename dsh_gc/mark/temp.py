"""What in the temp folder is nobody's, and what a process may still be using."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.model import margins
from dsh_gc.model.home.host import Activity
from dsh_gc.model.home.nodes import ShellOutput, Stored
from dsh_gc.model.home.survey import Survey


class Temp(NamedTuple):
    # What is in the unclaimed folders, each with the last change of its whole folder.
    unclaimed: dict[Stored, int]
    busy: set[Stored]  # a running DSH does not make its folder again


def judge_temp(survey: Survey) -> Temp:
    """A folder with spill in it goes file by file, since a log may name any of them."""
    activity, running = survey.activity, survey.running
    is_blind = activity.is_hidden or bool(running and running.since is None)
    outputs = [spill for spill in survey.spills if isinstance(spill, ShellOutput)]
    in_use = {one.root for one in outputs if is_blind or _has_writer(one, activity)}

    temp = Temp({}, {output for output in outputs if output.root in in_use})
    for whole, spills in survey.unclaimed:
        contents: Sequence[Stored] = spills or [whole]
        temp.unclaimed.update(dict.fromkeys(contents, whole.file.touched))
        if is_blind or whole.file.touched >= (activity.first_dsh or math.inf):
            temp.busy.update(contents)
    return temp


def _has_writer(output: ShellOutput, activity: Activity) -> bool:
    start = activity.starts.get(output.pid, math.inf)
    return start <= output.file.touched + margins.nanoseconds(margins.PID_REUSE)
