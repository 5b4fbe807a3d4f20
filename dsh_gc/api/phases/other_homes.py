"""The temp folder is every home's, so the other homes are asked before anything in it may go."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.home import is_home
from dsh_gc.dsh.spill import is_temp_folder
from dsh_gc.model.home.host import Activity
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Spill
from dsh_gc.model.home.survey import Survey


def yield_to_other_homes(survey: Survey, mark_other: Callable[[str], Mark]) -> Survey:
    """A file that another home needs is not ours, and a folder that it made is claimed."""
    settings, real = survey.settings, cache(os.path.realpath)
    is_taking_all = settings.all_temp and bool(survey.unclaimed)
    has_own = any(one.ours and _is_in_temp(one) for one in survey.spills)
    if not (survey.places.other_homes and (is_taking_all or has_own)):
        return survey

    marks = {home: _try(mark_other, home) for home in filter(is_home, survey.places.other_homes)}
    others = [mark for mark in marks.values() if mark]
    # One with logs out of sight may need any file, and claim any folder.
    unsure = [home for home, mark in marks.items() if not mark or _may_hide_logs(mark)]
    needed = {one.file.identity for mark in others for one in mark.live if isinstance(one, Spill)}
    claimed = {real(folder) for mark in others for folder in _folders(mark)}

    def yielded(spill: Spill) -> Spill:
        is_theirs = spill.file.identity in needed or (unsure and _is_in_temp(spill))
        return replace(spill, ours=False) if spill.ours and is_theirs else spill

    unclaimed = [one for one in survey.unclaimed if real(one.whole.file.path) not in claimed]
    warnings = (Problem(Cause.WARNING, home, Message("other_home_unread")) for home in unsure)
    return replace(
        survey,
        spills=list(map(yielded, survey.spills)),
        unclaimed=[] if unsure else unclaimed,
        activity=_with_leases(survey.activity, others),
        problems=[*survey.problems, *warnings],
    )


def _is_in_temp(spill: Spill) -> bool:
    return is_temp_folder(os.path.basename(spill.root))


def _try(mark_other: Callable[[str], Mark], home: str) -> Mark | None:
    try:
        return mark_other(home)
    except (Error, OSError):
        return None


def _may_hide_logs(mark: Mark) -> bool:
    return any(refusal.code != "store_outside_home" for refusal in mark.refusals)


def _with_leases(activity: Activity, others: list[Mark]) -> Activity:
    """A DSH under another name shows only by its leases, and its start may be unknown."""
    starts = [mark.survey.running.since for mark in others if mark.survey.running]
    first_dsh = min(filter(None, (activity.first_dsh, *starts)), default=None)
    return activity._replace(first_dsh=first_dsh, is_hidden=activity.is_hidden or None in starts)


def _folders(mark: Mark) -> list[str]:
    survey = mark.survey
    roots = [spill.root for spill in survey.spills if spill.ours or spill in mark.live]
    return [*roots, *survey.places.spill_roots, *survey.settings.spill_roots]
