"""The temp folder is every home's, so the other homes are asked before anything in it may go."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.home import is_home
from dsh_gc.dsh.spill import is_temp_folder
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Spill
from dsh_gc.model.survey import Survey

# These leave none of a home's logs out of sight, or show that it has none.
_HARMLESS = (Code.NO_LOGS, Code.STORE_OUTSIDE_HOME)


def yield_to_other_homes(survey: Survey, mark_other: Callable[[str], Mark]) -> Survey:
    """A file that another home needs is not ours, and a folder that it made is claimed."""
    settings, real = survey.settings, cache(os.path.realpath)
    is_taking_all = settings.all_temp and bool(survey.unclaimed)
    has_own = any(one.ours and is_temp_folder(os.path.basename(one.root)) for one in survey.spills)
    if not (survey.places.other_homes and (is_taking_all or has_own)):
        return survey

    others, unread = _marks(survey.places.other_homes, mark_other)
    needed = {one.file.identity for mark in others for one in mark.live if isinstance(one, Spill)}
    claimed = {real(folder) for mark in others for folder in _folders(mark)}
    # A DSH under another name shows only by its leases.
    starts = [mark.survey.running.since or 1 for mark in others if mark.survey.running]
    first_dsh = min(filter(None, (survey.activity.first_dsh, *starts)), default=None)
    problems = list(survey.problems)
    unclaimed = [one for one in survey.unclaimed if real(one.whole.file.path) not in claimed]
    if is_taking_all and unread:  # it may claim any of them
        problems += (
            Problem(Cause.WARNING, home, Message(Code.OTHER_HOME_UNREAD)) for home in unread
        )
        unclaimed = []
    return replace(
        survey,
        spills=[
            replace(one, ours=False) if one.ours and one.file.identity in needed else one
            for one in survey.spills
        ],
        unclaimed=unclaimed,
        activity=survey.activity._replace(first_dsh=first_dsh),
        problems=problems,
    )


def _marks(homes: list[str], mark_other: Callable[[str], Mark]) -> tuple[list[Mark], list[str]]:
    """The marks that could be taken, and the homes that could not be read whole."""
    marks, unread = [], []
    for home in filter(is_home, homes):
        try:
            marks.append(mark := mark_other(home))
            if any(refusal.code not in _HARMLESS for refusal in mark.refusals):
                unread.append(home)
        except (Error, OSError):
            unread.append(home)
    return marks, unread


def _folders(mark: Mark) -> list[str]:
    survey = mark.survey
    roots = [spill.root for spill in survey.spills if spill.ours or spill in mark.live]
    return [*roots, *survey.places.spill_roots, *survey.settings.spill_roots]
