"""`sweep`, `purge` and `trash empty`: their previews, and their runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from dsh_gc.api.exporting import only_exportable, prepare_export
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run, load_unattended
from dsh_gc.api.phases.selecting import find_matches
from dsh_gc.base.errors import RefusedError, UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.execute.volumes import obstacles
from dsh_gc.explain.dead import dead_entries
from dsh_gc.explain.sole_copies import sole_copies
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.settings import Options, Purge
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import select
from dsh_gc.planning.sweep import plan_sweep
from dsh_gc.planning.trash.deferral import with_disposal
from dsh_gc.planning.trash.emptying import plan_emptying
from dsh_gc.planning.trash.retention import dispose_of, due
from dsh_gc.planning.written import obstacle
from dsh_gc.scan.lookups.naming import files_naming
from dsh_gc.scan.lookups.written import inspect_written, paths_written_by

_SHORTEST_TEXT = 4  # in bytes. Nearly every conversation has a shorter one, so that is a slip


def plan(
    mark: Mark,
    purge: Purge | None = None,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Plan:
    """What a sweep, or this purge, would do. Nothing in the home changes."""
    with os_errors():
        planned = _plan(mark, purge, watcher or Watcher(), host, is_unseen=False)
        return replace(planned, warnings=(*planned.warnings, *obstacles(planned)))


def apply(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    purge: Purge | None = None,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Receipt:
    """Sweep a home, or purge it. The plan is made afresh under the lock; `plan_id` pins it."""
    command = Command.PURGE if purge else Command.SWEEP
    watcher = watcher or Watcher()
    settings = load_unattended(command, home, options)
    if text := purge and purge.containing:
        if len(text.encode(errors="replace")) < _SHORTEST_TEXT and plan_id is None:
            raise UsageError(Message("text_too_short"))
        settings = replace(settings, secret=text)
    run = Run(command, settings, host, watcher)
    planner = partial(_plan, purge=purge, watcher=watcher, host=host, is_unseen=plan_id is None)
    return run.collect(planner, plan_id)


def plan_empty_trash(mark: Mark, run: str | None = None, sessions: Sequence[str] = ()) -> Plan:
    return plan_emptying(mark, sole_copies(mark, mark.survey.trash.runs), run, sessions)


def empty_trash(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    run: str | None = None,
    sessions: Sequence[str] = (),
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Receipt:
    settings = load_unattended(Command.EMPTY_TRASH, home, options)
    emptying = Run(Command.EMPTY_TRASH, settings, host, watcher or Watcher())
    return emptying.collect(partial(plan_empty_trash, run=run, sessions=sessions), plan_id)


def _plan(mark: Mark, purge: Purge | None, watcher: Watcher, host: Host, is_unseen: bool) -> Plan:
    if purge:
        planned = _plan_purge(mark, purge, watcher, host, is_unseen)
    else:
        planned = plan_sweep(mark, dead_entries(mark, host))
    runs = due(mark)
    return with_disposal(planned, dispose_of(mark, runs, sole_copies(mark, runs)))


def _plan_purge(mark: Mark, purge: Purge, watcher: Watcher, host: Host, is_unseen: bool) -> Plan:
    places = mark.survey.places
    records = host.cache_records(places)
    selection = select(mark, find_matches(mark, purge, records, watcher, is_unseen), purge, records)
    if purge.export is not None:
        selection = only_exportable(mark, selection, keeps_backups=True)
    sessions = members(selection.conversations)
    ids = {session.id for session in sessions}
    entries, naming = host.entries(places, ids), list(files_naming(ids, mark.survey))
    workspaces = _read_workspaces(mark.survey, sessions) if purge.written_files else Workspaces()
    planned = plan_purge(mark, purge, selection, records, entries, workspaces, naming)
    if purge.export is None:
        return planned
    export = prepare_export(
        mark, selection.conversations, entries, purge.export, keeps_backups=True
    )
    warnings = (*planned.warnings, *export.warnings)
    if mark.survey.is_own(export.path):
        warnings += (Problem(Cause.WARNING, export.path, Message("export_is_a_root")),)
    return replace(planned, export=export if sessions else None, warnings=warnings)


def _read_workspaces(survey: Survey, sessions: Sequence[Session]) -> Workspaces:
    written = inspect_written(sessions, survey.settings.home)
    if all(map(obstacle, written)):  # nothing can go, so the other logs need not be read
        return Workspaces(written)
    problems: list[Problem] = []
    survivors = {*survey.sessions, *survey.trash.sessions}.difference(sessions)
    by_survivors = paths_written_by(survivors, problems)
    if problems:
        raise RefusedError(Message("survivor_unreadable"), problems)
    return Workspaces(written, by_survivors)
