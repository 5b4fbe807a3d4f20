"""`mark`: one look at a home, which every other job starts from."""

from dsh_gc.api.config import load_settings
from dsh_gc.api.hosts import STOPPED_DSH
from dsh_gc.base.errors import os_errors
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.places import find_places
from dsh_gc.mark.graph import new_graph
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.mark import Mark
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.survey import Situation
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
        situation = look_up(find_places(settings.home), host)
        return take_mark(settings, situation, host, watcher or Watcher())


def take_mark(settings: Settings, situation: Situation, host: Host, watcher: Watcher) -> Mark:
    return mark_survey(take_survey(settings, situation, host, watcher, meanwhile=new_graph))
