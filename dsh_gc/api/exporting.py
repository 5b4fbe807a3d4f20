"""`export`, and the export that a purge writes first."""

import os
from collections.abc import Sequence

from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.selecting import find_matches
from dsh_gc.archive.folders import can_be_imported, files_of, left_out_by_import, unmanaged_files
from dsh_gc.base.errors import RefusedError, UsageError
from dsh_gc.base.filesystem import absolute, resolves_inside
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.explain.check import nearby_copies
from dsh_gc.model.answers.archives import ExportResult
from dsh_gc.model.archive import Export
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.settings import Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.export import backups_among, exportable, plan_export
from dsh_gc.planning.selection import Selection, select_to_read


def export(
    mark: Mark,
    selectors: Selectors,
    path: PathLike,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> ExportResult:
    """Nothing in the home changes, so DSH may be running. With no selector, it takes all."""
    from dsh_gc.execute.export import write_export

    places, watcher = mark.survey.places, watcher or Watcher()
    records = host.cache_records(places)
    matches = find_matches(mark, selectors, records, watcher, is_unseen=True)
    if matches.in_databases:
        id, database = min(matches.in_databases.items())
        raise UsageError(Message("cannot_be_exported", id=id, path=database))
    wanted = select_to_read(mark, matches, selectors, records)
    selection = only_exportable(mark, wanted, keeps_backups=False)
    if selection.refusals:
        outcome = Message("nothing_added")
        raise RefusedError(Message("refused", outcome=outcome), selection.refusals)
    entries = host.entries(places, {session.id for session in members(selection.conversations)})
    planned = prepare_export(mark, selection.conversations, entries, path, keeps_backups=False)
    # They are about other conversations, and a damaged home needs a backup most.
    unverified = (Problem(Cause.WARNING, one.path, one.message) for one in mark.refusals)
    is_all = len(selection.conversations) == len(wanted.conversations)
    exported = write_export(planned, watcher) if selection.conversations else None
    warnings = [*planned.warnings, *(exported.warnings if exported else ()), *entries.warnings]
    return ExportResult(
        mark,
        selection.conversations,
        exported,
        selection.skipped,
        selection.already_purged,
        [*warnings, *selection.warnings, *mark.warnings, *unverified],
        is_complete=is_all and not (wanted.already_purged or matches.loose),
        search=matches.search,
    )


def only_exportable(mark: Mark, selection: Selection, keeps_backups: bool) -> Selection:
    unlistable = {one for one in members(selection.conversations) if not can_be_imported(one)}
    return exportable(mark, selection, unlistable, keeps_backups)


def prepare_export(
    mark: Mark,
    conversations: Sequence[Conversation],
    entries: SessionEntries,
    path: PathLike,
    keeps_backups: bool,
) -> Export:
    """Another tool's backup of a log may have what that tool has since redacted in the log."""
    folders = {session: files_of(session) for session in members(conversations)}
    backups = {file.path for one, files in folders.items() for file in backups_among(one, files)}
    told = Message("backup_packed") if keeps_backups else Message("backup_left_out")
    if not keeps_backups:
        folders = {s: [f for f in files if f.path not in backups] for s, files in folders.items()}
    unmanaged = unmanaged_files(mark.survey.store)
    planned = plan_export(mark, conversations, folders, unmanaged, entries, _free_place(mark, path))
    odd = (path for folder in folders.items() for path in left_out_by_import(*folder))
    warnings = [Problem(Cause.WARNING, one, told) for one in sorted(backups)]
    warnings += (Problem(Cause.WARNING, one, Message("only_by_unzip")) for one in odd)
    spares: dict[str, list[str]] = {}
    for node in nearby_copies(
        mark, {a.digest for one in planned.conversations for a in one.attachments}
    ):
        spares.setdefault(node.digest, []).append(node.file.path)
    return planned._replace(warnings=[*planned.warnings, *warnings], spares=spares)


def _free_place(mark: Mark, given: PathLike) -> str:
    """An earlier export may be the only copy of its conversations, so not even that is replaced."""
    path, places = absolute(os.path.expanduser(given)), mark.survey.places
    if not path.lower().endswith(".zip"):
        raise UsageError(Message("export_not_zip", path=path))
    if os.path.lexists(path):
        raise UsageError(Message("export_exists", path=path))
    if not os.path.isdir(os.path.dirname(path)):
        raise UsageError(Message("export_folder_absent", path=os.path.dirname(path)))
    for folder in (places.home, *places.session_roots, *places.stores, *places.spill_roots):
        if resolves_inside(path, folder):
            raise UsageError(Message("export_inside_home", path=folder))
    return path
