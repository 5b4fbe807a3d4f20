"""`import`: its preview, its run, and its undo."""

import os

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run
from dsh_gc.archive.placing import place_archive
from dsh_gc.archive.reading import read_export
from dsh_gc.archive.target import find_target
from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host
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
from dsh_gc.model.settings import Options
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.importing import plan_import
from dsh_gc.planning.trash.unimporting import imported_conversations, plan_undoing_import
from dsh_gc.scan.lookups.copies import digests_at


def plan(
    mark: Mark,
    path: PathLike,
    *,
    profile: str | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Import:
    return _plan(mark, _read(path, watcher), profile, host)


def apply(
    home: PathLike | None,
    path: PathLike,
    options: Options | None = None,
    *,
    profile: str | None = None,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[Import, Receipt]:
    """The archive is read to its end before the home is so much as locked."""
    run = Run(Command.IMPORT, load_settings(home, options), host, watcher or Watcher())
    archive = _read(path, watcher)
    with run.marked(plan_id) as mark:
        planned = _plan(mark, archive, profile, host)
        run.approve(planned.plan, plan_id)
        for conversation, why in planned.faults:
            run.receipt.fail(archive.path, Message("not_imported", id=conversation.id, why=why))
        for clash in planned.clashes:
            run.receipt.fail(clash.path, clash.message)
        run.apply(planned.plan)
    return planned, run.receipt


def undo_import(run: Run, mark: Mark, part: RunPart, host: Host) -> None:
    """Move what it added to the trash, except a conversation that has gone on since."""
    journal, places, receipt = part.journal.part(part.ids), mark.survey.places, run.receipt
    present = digests_at(journal.logs)
    conversations, changed = imported_conversations(mark, journal, present)
    receipt.undone_runs.append(journal.run)
    for session in changed:
        receipt.fail(session.log.path, Message("log_has_gone_on"))
    ids = {session.id for session in members(conversations)}
    if conversations:
        records, entries = host.cache_records(places, ids), host.entries(places, ids)
        run.apply(plan_undoing_import(mark, conversations, journal.paths, records, entries))
    stuck = ids.difference(receipt.purged_sessions)
    done = {one.id for one in journal.conversations if one.sessions.isdisjoint(stuck)}
    rewrite_journal(part.journal.without(done))


def _read(path: PathLike, watcher: Watcher | None) -> Archive:
    return read_export(absolute(os.path.expanduser(path)), watcher or Watcher())


def _plan(mark: Mark, archive: Archive, profile: str | None, host: Host) -> Import:
    places = mark.survey.places
    arrivals = place_archive(archive, find_target(places, profile), places)
    # An archive that only another home can take is not one to export again.
    if all(one.fault and one.fault.code != "needs_compressed_logs" for one in arrivals):
        why = next((one.fault for one in arrivals if one.fault), Message("no_conversation"))
        raise UsageError(Message("archive_unusable", path=archive.path, why=why))
    sessions = [s for one in arrivals for s in one.sessions]
    files = [new for one in arrivals for new in one.files]
    files += (new for s in sessions if s.is_contained or not s.existing for new in s.files)
    present = digests_at({new.path for new in files})
    had = host.entries(places, {session.header.id for session in sessions})
    planned = plan_import(mark, archive.path, arrivals, present, had)
    require_room_to_add(planned.plan)
    return planned
