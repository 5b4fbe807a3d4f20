"""`import`: its preview, its run, and its undo."""

import os
from dataclasses import replace
from itertools import chain

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.api.phases.run import Run
from dsh_gc.archive.placing import Placer
from dsh_gc.archive.reading import read_export
from dsh_gc.archive.selecting import Contents
from dsh_gc.archive.target import find_target
from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.projects import Route, is_absolute_anywhere
from dsh_gc.dsh.workspaces import folder_here
from dsh_gc.execute.journals import rewrite_journal
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.model.answers.archives import Import
from dsh_gc.model.archive import Archive
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import RunPart
from dsh_gc.model.settings import Arriving, Options
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.importing import plan_import
from dsh_gc.planning.matching import match_packed
from dsh_gc.planning.trash.unimporting import imported_conversations, plan_undoing_import
from dsh_gc.scan.lookups.copies import digests_at


def plan(
    mark: Mark,
    path: PathLike,
    wanted: Arriving,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Import:
    routes = _routes(wanted)
    return _plan(mark, _read(path, watcher), wanted, routes, host)


def apply(
    home: PathLike | None,
    path: PathLike,
    wanted: Arriving,
    options: Options | None = None,
    *,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[Import, Receipt]:
    """The archive is read to its end before the home is so much as locked."""
    settings = replace(load_settings(home, options), secret=wanted.containing)
    run = Run(Command.IMPORT, settings, host, watcher or Watcher())
    routes, archive = _routes(wanted), _read(path, watcher)
    planned = run.perform(lambda mark: _plan(mark, archive, wanted, routes, host), plan_id)
    return planned, run.receipt


def undo_import(run: Run, mark: Mark, part: RunPart, host: Host) -> None:
    """Move the logs that it wrote to the trash, except in a conversation that has gone on since."""
    journal, places, receipt = part.journal.part(part.ids), mark.survey.places, run.receipt
    imported = imported_conversations(mark, journal, digests_at(journal.logs))
    receipt.undone_runs.append(journal.run)
    for session in imported.gone_on:
        receipt.fail(session.log.path, Message("log_has_gone_on"))
    with rewriter_for(mark, host) as rewriter:
        restorations = {one: rewriter.restoration(one, step) for one, step in imported.extended}
    ids = {session.id for session in members(imported.added)}
    if ids or restorations:
        records, entries = host.cache_records(places, ids), host.entries(places, ids)
        run.apply(
            plan_undoing_import(mark, imported.added, journal.paths, records, entries, restorations)
        )
    stuck = ids.difference(receipt.purged_sessions)
    stuck.update(one.id for one in restorations if one.log.path not in receipt.added)
    done = {one.id for one in journal.conversations if one.sessions.isdisjoint(stuck)}
    rewrite_journal(part.journal.leaving(done))


def _routes(wanted: Arriving) -> list[Route]:
    for old, _ in wanted.maps:
        if not is_absolute_anywhere(old):
            raise UsageError(Message("map_not_absolute", path=old))
    return [Route(old, folder_here(new)) for old, new in wanted.maps]


def _read(path: PathLike, watcher: Watcher | None) -> Archive:
    return read_export(absolute(os.path.expanduser(path)), watcher or Watcher())


def _plan(
    mark: Mark, archive: Archive, wanted: Arriving, routes: list[Route], host: Host
) -> Import:
    survey, target = mark.survey, find_target(mark.survey.places, wanted.profile)
    with rewriter_for(mark, host) as rewriter:
        chosen = match_packed(archive, wanted, Contents(archive, rewriter.reader), survey.now)
        arrivals = list(map(Placer(archive, target, survey, routes, rewriter).arrival, chosen))
    # Any other fault has a way forward that needs no new export.
    faults = [one.fault for one in arrivals if one.fault and one.fault.code == "log_header_invalid"]
    if len(faults) == len(archive.conversations):
        why = next(iter(faults), Message("no_conversation"))
        raise UsageError(Message("archive_unusable", path=archive.path, why=why))
    sessions = [session for one in arrivals for session in one.sessions]
    files = chain(*(one.files for one in arrivals), *(one.files for one in sessions))
    had = host.entries(survey.places, {session.header.id for session in sessions})
    present = digests_at({new.path for new in files})
    planned = plan_import(mark, archive, arrivals, present, had, wanted.with_tasks, routes)
    require_room_to_add(planned.plan)
    return planned
