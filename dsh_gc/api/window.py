"""What is particular to DSH's own window: its options, its overview, and what is off there."""

import shutil
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from dsh_gc.api import questions, terminal, tidying
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.places import places_for
from dsh_gc.base.errors import Error, RefusedError, UsageError
from dsh_gc.base.shells import quote
from dsh_gc.dsh.host import Host
from dsh_gc.execute import reserve
from dsh_gc.explain.check import find_damage
from dsh_gc.explain.logs import unopenable_logs
from dsh_gc.explain.projects import lost_projects
from dsh_gc.journal.runs import read_runs
from dsh_gc.model import margins
from dsh_gc.model.answers.window import Overview, Status, Suspects
from dsh_gc.model.home.live import TO_CHANGE_SESSIONS, DshPart, LiveDsh, require_all
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.settings import Options, Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.trash.undo import interrupted

T = TypeVar("T")

# A sweep and a repair need none: they keep to the rules for any running DSH. An undo may need some.
_NEEDS: dict[str, Set[DshPart]] = {
    "purge": {*TO_CHANGE_SESSIONS, DshPart.UPLOADS},
    "shrink": {*TO_CHANGE_SESSIONS, DshPart.UPLOADS},
    "redact": {*TO_CHANGE_SESSIONS, DshPart.UPLOADS},
    "empty": {DshPart.ROOTS, DshPart.UPLOADS},
    "import": TO_CHANGE_SESSIONS,
    "move": TO_CHANGE_SESSIONS,
    "revive": TO_CHANGE_SESSIONS,
    "remedy": TO_CHANGE_SESSIONS,
}


def require_parts(job: str, dsh: LiveDsh) -> None:
    require_all(_NEEDS.get(job, set()), dsh.lacks)


def options(
    home: str,
    *,
    for_good: bool = False,
    young: bool = False,
    all_caches: bool = False,
    all_temp: bool = False,
    waive: Sequence[str] = (),
) -> Options:
    """Here only a tick deletes for good, and never `keep = '0'` in `config.toml`."""
    return Options(
        keep=timedelta(0) if for_good else load_settings(home, None).keep or margins.KEEP,
        grace=timedelta(0) if young else None,
        all_caches=all_caches or None,
        all_temp=all_temp or None,
        waived=waive,
    )


def with_room(job: str, home: str, changes: bool, work: Callable[[], T]) -> T:
    """Around each job. The reserve is first made by `recover`, with which every DSH starts.

    Whatever has filled the disk may take the reserve too, so a preview first tries without it.
    """
    if changes:
        reserve.spend_if_needed(home)
    try:
        return work()
    except (Error, OSError) as error:
        may_help = not (changes or isinstance(error, UsageError | RefusedError))
        if not (may_help and reserve.spend_if_needed(home)):
            raise
        return work()
    finally:
        reserve.fill(home, may_create=job == "recover")


def status(home: str, dsh: LiveDsh, host: Host) -> Status:
    settings = load_settings(home, None)
    return Status(
        home=settings.home,
        program=" ".join(quote(word, terminal.users_shell()) for word in terminal.program()),
        lacks=sorted(dsh.lacks),
        off=[job for job, parts in _NEEDS.items() if parts & dsh.lacks],
        other_dsh=host.running(places_for(settings, host)) if dsh.roots else None,
        interrupted=[journal.run for journal in interrupted(read_runs(settings.home)[0])],
    )


def overview(mark: Mark, host: Host, suspects: Suspects) -> Overview:
    logs = unopenable_logs(mark, False, Watcher())
    if hidden := set(suspects.sessions).difference(one.session.id for one in logs):
        logs += unopenable_logs(mark, True, Watcher(), hidden)
    damage = find_damage(mark, False, suspects.digests)
    return Overview(
        questions.usage(mark, host=host),
        questions.conversations(mark, Selectors(), host=host),
        replace(damage, unopenable=logs, lost_projects=lost_projects(mark.survey)),
        shutil.disk_usage(mark.survey.settings.home).free,
        tidying.schedule(mark.survey.settings.home),
    )
