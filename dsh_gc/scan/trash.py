"""What earlier runs have in the trash, as nodes that the graph can reach."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe, entries
from dsh_gc.base.paths import ancestor, join
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.spill import key_of
from dsh_gc.model.journal import VOLUME_TRASH, Moved, State, home_trash
from dsh_gc.model.nodes import Attachment, FileObject, Findings, Image, Link, Session, Spill, Stored
from dsh_gc.model.settings import Settings
from dsh_gc.model.trash import Trash, Trashed, TrashedRun
from dsh_gc.scan.journals import require_listed
from dsh_gc.scan.roots import make_session
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import is_ignored, list_folders


def read_trash(runs: Sequence[TrashedRun], scanner: Scanner) -> Trash:
    """What is wrong with a session or a spill file in the trash stops nothing."""
    require_listed(runs)
    stored: dict[Stored, Trashed] = {}
    spills: dict[File, Trashed] = {}
    folders: dict[Trashed, list[File]] = {}
    for run in runs:
        journal = run.journal
        for item in run.items:
            trashed = Trashed(journal, item)
            with suppress(FileNotFoundError):
                if item.kind == Session.kind and journal.state != State.EXPIRING:
                    folders[trashed] = list_folders([item.trashed], journal.home).roots
                elif item.kind == Spill.kind:
                    spills[describe(item.trashed)] = trashed
                elif attachment := _attachment(item):
                    stored[attachment] = trashed

    findings = _readable(scanner.scan(spills, spills=True))
    for file, trashed in spills.items():
        found = findings.get(file.path, Findings())
        stored[Spill(file, key_of(trashed.item.origin) or "", (found,), True)] = trashed

    findings = _readable(scanner.scan(file for files in folders.values() for file in files))
    sessions = [
        make_session(
            item.trashed, files, findings, listed=False, run=journal.run, origin=item.origin
        )
        for (journal, item), files in folders.items()
        if files
    ]
    return Trash(runs, stored, sessions)


def stray_sessions(
    settings: Settings,
    folders: Iterable[str],
    runs: Sequence[TrashedRun],
    scanner: Scanner,
    problems: list[Problem],
) -> Iterator[Session]:
    """Those of a run whose journal is lost, or is from a newer release. They may yet come back.

    `folders` are the session roots and the links that were followed: a trash may be beside each.
    """
    beside = {join(ancestor(os.path.realpath(folder), 1), VOLUME_TRASH) for folder in folders}
    known = {run.journal.run for run in runs}

    def listed(folder: str) -> list[os.DirEntry[str]]:
        try:
            return [] if is_ignored(folder, settings) else entries(folder)
        except OSError as error:
            problems.append(Problem.unreadable(folder, error))
            return []

    trashes = (home_trash(settings.home), *sorted(beside))
    for stray in (one for trash in trashes for one in listed(trash) if one.name not in known):
        for entry in listed(stray.path):
            if entry.is_dir() and (files := list_folders([entry.path], settings.home).roots):
                findings = _readable(scanner.scan(files))
                yield make_session(entry.path, files, findings, listed=False, run=stray.name)


def trashed_digests(runs: Iterable[TrashedRun]) -> Iterator[str]:
    for item in (item for run in runs for item in run.items):
        with suppress(FileNotFoundError):
            if attachment := _attachment(item):
                yield attachment.digest


def _attachment(item: Moved) -> Attachment | None:
    *_, folder, name = item.origin.rsplit(os.sep, 2)
    match item.kind:
        case Image.kind:
            return Image(describe(item.trashed), name)
        case FileObject.kind:
            return FileObject(describe(item.trashed), name)
        case Link.kind:
            return Link(describe(item.trashed), folder, name)
    return None


def _readable(results: dict[str, Findings | OSError]) -> dict[str, Findings]:
    return {path: found for path, found in results.items() if isinstance(found, Findings)}
