"""`mark`: one look at a home, which every other job starts from."""

import os
from dataclasses import replace

from dsh_gc.api.config import load_settings
from dsh_gc.api.hosts import STOPPED_DSH
from dsh_gc.api.places import places_for
from dsh_gc.base.codes import Code
from dsh_gc.base.errors import Error, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.mark.graph import new_graph
from dsh_gc.mark.temp import temp_claims
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.mark import Mark
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.survey import Situation, Survey
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.survey import look_up, take_survey


def mark(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Mark:
    """Read a home and judge every stored file. Nothing in the home changes."""
    with os_errors():
        settings = load_settings(home, options)
        situation = look_up(places_for(settings), host)
        return take_mark(settings, situation, host, watcher or Watcher())


def take_mark(settings: Settings, situation: Situation, host: Host, watcher: Watcher) -> Mark:
    survey = take_survey(settings, situation, host, watcher, meanwhile=new_graph)
    if settings.all_temp and survey.temp_folders:
        survey = _with_claims_of_other_homes(survey, watcher)
    return mark_survey(survey)


def _with_claims_of_other_homes(survey: Survey, watcher: Watcher) -> Survey:
    """A home that cannot be read whole may claim any folder."""
    settings, problems = survey.settings, list(survey.problems)
    options = Options(all_temp=False, jobs=settings.jobs, ignore=settings.ignore)
    folders = {os.path.realpath(one.file.path): one.file.path for one in survey.temp_folders}
    claimed: set[str] = set()
    for home in survey.places.other_homes:
        try:
            claims = temp_claims(mark(home, options, watcher=watcher))
        except Error:
            claims = None
        if claims is None:
            problems.append(Problem(Cause.WARNING, home, Message(Code.OTHER_HOME_UNREAD)))
        claimed.update(folders if claims is None else map(os.path.realpath, claims))
    elsewhere = {path for real, path in folders.items() if real in claimed}
    return replace(survey, claimed_elsewhere=elsewhere, problems=problems)
