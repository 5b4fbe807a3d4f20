"""When a temp folder is old enough, by the processes that run."""

import os
from dataclasses import replace

import pytest

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.home.host import Activity, Running
from dsh_gc.model.home.mark import Verdict
from dsh_gc.model.home.nodes import Leftover, ShellOutput
from dsh_gc.model.home.survey import TempFolder
from dsh_gc.model.kinds import Kind
from tests.letters import HOUR, NOW, path, survey


def verdicts(pid_started=None, first_dsh=None, hidden=False, running=None, hours=100):
    """Of an empty folder, and of a shell output in another. Both are 100 hours old."""

    def file(name, age):
        return File(path(name), 0, 1, 0, 1, NOW - age * HOUR, 1)

    def ago(age):
        return age and NOW - age * HOUR

    output = ShellOutput(file(f"full{os.sep}output", 100), "key", (), False, 7)
    folders = [
        TempFolder(Leftover(Kind.TEMP_FOLDER, file(name, hours)), inside)
        for name, inside in (("empty", []), ("full", [output]))
    ]
    activity = Activity({7: ago(pid_started)} if pid_started else {}, ago(first_dsh), hidden)
    marked = mark_survey(
        replace(
            survey(unused="A", all_temp=True, running=running),
            spills=[output],
            unclaimed=folders,
            activity=activity,
        )
    )
    if hours == 100:  # then whatever is not garbage is in some process's use
        assert set(marked.abandoned) == set(marked.verdicts[Verdict.GARBAGE])
    return " ".join(os.path.basename(one) for one in marked.paths(Verdict.GARBAGE))


@pytest.mark.parametrize(
    ("facts", "garbage"),
    [
        ({}, "empty output"),
        ({"hours": 1}, ""),
        ({"first_dsh": 50}, "empty output"),
        ({"first_dsh": 200}, ""),
        ({"pid_started": 200}, "empty"),
        ({"pid_started": 50}, "empty output"),
        ({"hidden": True}, ""),
        ({"running": Running(Message("dsh_lease"), None)}, ""),
    ],
)
def test_it_is_older_than_the_grace_period_and_every_dsh_and_its_process_has_ended(facts, garbage):
    assert verdicts(**facts) == garbage
