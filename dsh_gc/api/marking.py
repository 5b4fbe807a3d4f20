"""`mark`: one look at a home, which every other job starts from."""

import os
from dataclasses import replace

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.other_homes import yield_to_other_homes
from dsh_gc.api.phases.places import places_for
from dsh_gc.base.errors import os_errors
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.journal.deferred import read_deferred
from dsh_gc.journal.runs import read_runs, runs_of_other_homes
from dsh_gc.journal.upgrade import with_conversations
from dsh_gc.mark.building import new_graph
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.memory import Memory
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.survey import Situation
from dsh_gc.model.secrets import Secret
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan import survey
from dsh_gc.scan.survey import take_survey


def mark(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Mark:
    """Read a home and judge every stored file. Nothing in the home changes."""
    return mark_for_text(home, options, None, watcher or Watcher(), host)


def mark_for_text(
    home: PathLike | None,
    options: Options | None,
    text: Secret | None,
    watcher: Watcher,
    host: Host = STOPPED_DSH,
) -> Mark:
    """The same, for a search: the index forgets each title that has the text."""
    with os_errors():
        return mark_with(replace(load_settings(home, options), secret=text), watcher, host)


def mark_with(settings: Settings, watcher: Watcher, host: Host) -> Mark:
    situation = look_up(places_for(settings, host), host)
    return take_mark(settings, situation, host, watcher, live_side(host).memory())


def take_mark(
    settings: Settings, situation: Situation, host: Host, watcher: Watcher, memory: Memory
) -> Mark:
    def mark_other(home: str) -> Mark:
        ignored = [glob for glob in settings.ignore if os.path.isabs(os.path.expanduser(glob))]
        theirs = load_settings(home, Options(jobs=settings.jobs, ignore=ignored))
        found = look_up(places_for(theirs, STOPPED_DSH), STOPPED_DSH)
        return mark_survey(take_survey(theirs, found, STOPPED_DSH, watcher, new_graph, Memory()))

    memory.must_end |= settings.secret is not None
    if earlier := memory.mark.graph if memory.mark else None:
        earlier.drop_reversed()
    surveyed = take_survey(settings, situation, host, watcher, new_graph, memory)
    surveyed = with_conversations(yield_to_other_homes(surveyed, mark_other))
    found = memory.mark = mark_survey(surveyed, earlier)
    watcher.marked(found)
    return found


def look_up(places: Places, host: Host) -> Situation:
    now, running = survey.clock(), host.running(places)
    live, (runs, unusable) = live_side(host).flush(), read_runs(places.home)
    theirs = runs_of_other_homes(places)
    return Situation(places, now, running, live, runs, unusable, theirs, read_deferred(places.home))
