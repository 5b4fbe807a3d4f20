"""`check --recover`: its preview, and its run."""

from collections.abc import Iterator, Sequence

from dsh_gc.api.checking import require_present
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.api.phases.run import Run
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.workspaces import workspace_folder
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.explain.logs import unopenable_logs
from dsh_gc.model.answers.moves import RecoveryPlan
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.settings import Options
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.moving import plan_recovery_of_logs
from dsh_gc.planning.workspaces import Joining
from dsh_gc.rewrite.moves import own_spills
from dsh_gc.rewrite.remedies import remedy_for
from dsh_gc.scan.lookups.copies import find_logs


def plan(
    mark: Mark,
    *,
    ids: Sequence[str] = (),
    sources: Sequence[str] = (),
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> RecoveryPlan:
    """For every log that DSH will not open, or for those of these sessions."""
    require_present(sources)
    survey, warnings = mark.survey, list[Problem]()
    unopenable = unopenable_logs(mark, True, watcher or Watcher(), ids)
    sessions = [one.session for one in unopenable if one.is_faulty]
    wanted, damaged = {one.id for one in sessions}, {one.log.path for one in sessions}
    places = dict.fromkeys([*_holders(survey, wanted), *map(absolute, sources)]) if wanted else {}
    copies: dict[str, list[Source]] = {}
    for id, source in find_logs(wanted, places, warnings):
        if source.path not in damaged:
            copies.setdefault(id, []).append(source)
    listed = {session.id for session in survey.sessions if session.listed}
    spills = own_spills(survey.spills, survey.places.home)
    with rewriter_for(mark, host) as rewriter:
        remedies = [
            remedy_for(one, copies.get(one.id, ()), spills, listed, rewriter) for one in sessions
        ]
    joinings = [
        Joining(one.new_id, workspace_folder(project, is_given=False), [project])
        for one in remedies
        if one.steps and one.new_id and (project := one.session.project)
    ]
    planned = plan_recovery_of_logs(mark, remedies, joinings, warnings)
    require_room_to_add(planned)
    return RecoveryPlan(planned, remedies, [one for one in unopenable if not one.is_faulty])


def apply(
    home: PathLike | None,
    options: Options | None = None,
    *,
    ids: Sequence[str] = (),
    sources: Sequence[str] = (),
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[RecoveryPlan, Receipt]:
    run = Run(Command.RECOVER, load_settings(home, options), host, watcher or Watcher())
    planned = run.perform(
        lambda mark: plan(mark, ids=ids, sources=sources, watcher=watcher, host=host), plan_id
    )
    return planned, run.receipt


def _holders(survey: Survey, ids: set[str]) -> Iterator[str]:
    """The files in which the mark has seen their headers: in the trash, a bin or an archive."""
    strays = (session for stray in survey.trash.strays for session, _ in stray.sessions)
    files = [(root.file, root.findings[0]) for root in survey.others]
    files += (
        pair for one in (*survey.sessions, *survey.trash.sessions, *strays) for pair in one.contents
    )
    return (file.path for file, found in files if not ids.isdisjoint(found.session_ids))
