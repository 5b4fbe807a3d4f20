"""What earlier runs have in the trash, as nodes that the graph can reach."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_gc.base.files import File, freed_sizes
from dsh_gc.base.filesystem import describe, glance
from dsh_gc.dsh.names import generation, session_id
from dsh_gc.dsh.spill import unread_spill
from dsh_gc.journal.runs import require_listed
from dsh_gc.model.home.nodes import (
    CACHE_RECORD,
    RUNTIME,
    TEMP_FOLDER,
    Attachment,
    FileObject,
    Findings,
    Image,
    Leftover,
    Link,
    Session,
    ShellOutput,
    Spill,
    Stored,
)
from dsh_gc.model.runs.journal import Journal, Moved, State
from dsh_gc.model.runs.trash import Trash, Trashed, TrashedRun
from dsh_gc.scan.roots import make_session
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import list_folders


def read_trash(runs: Sequence[TrashedRun], scanner: Scanner) -> Trash:
    """What is wrong with a session in the trash stops nothing. Spill is not read yet."""
    require_listed(runs)
    stored: dict[Stored, Trashed] = {}
    contents: dict[Moved, list[File]] = {}
    folders: list[Trashed] = []
    for run in runs:
        journal = run.journal
        for item in run.items:
            with suppress(FileNotFoundError):
                if item.kind == Session.kind:
                    contents[item] = list_folders([item.trashed], journal.home).roots
                    if contents[item] and journal.state != State.EXPIRING:
                        folders.append(Trashed(journal, item))
                elif node := _attachment(item) or _spill(item) or _swept_record(item, journal):
                    stored[node], contents[item] = Trashed(journal, item), [node.file]
                elif item.kind not in (RUNTIME, TEMP_FOLDER):
                    contents[item] = [glance(item.trashed)]

    findings = readable(scanner.scan(file for _, item in folders for file in contents[item]))
    sessions = [
        make_session(
            item.trashed,
            contents[item],
            findings,
            listed=False,
            run=journal.run,
            origin=item.origin,
        )
        for journal, item in folders
    ]
    return Trash(_measured(runs, contents), stored, sessions)


def _measured(runs: Iterable[TrashedRun], contents: Mapping[Moved, list[File]]) -> list[TrashedRun]:
    """A journal has what each item would free then. Links may have come and gone since."""
    sizes = iter(freed_sizes(file for files in contents.values() for file in files))
    frees = {item: sum(next(sizes) for _ in files) for item, files in contents.items()}

    def measured(item: Moved) -> Moved:
        size = frees.get(item, item.frees)
        return item if size == item.frees else item._replace(frees=size)

    return [run._replace(items=list(map(measured, run.items))) for run in runs]


def _swept_record(item: Moved, journal: Journal) -> Leftover | None:
    """Unless DSH has made another."""
    if item.kind != CACHE_RECORD or journal.command.takes_sessions or os.path.lexists(item.origin):
        return None
    id = session_id(os.path.basename(item.origin).partition(".json")[0])
    return Leftover(CACHE_RECORD, glance(item.trashed), id)


def _spill(item: Moved) -> Spill | None:
    if item.kind not in (Spill.kind, ShellOutput.kind):
        return None
    return replace(unread_spill(describe(item.trashed), item.origin), ours=True)


def trashed_digests(runs: Iterable[TrashedRun]) -> Iterator[str]:
    for item in (item for run in runs for item in run.items):
        with suppress(FileNotFoundError):
            if attachment := _attachment(item):
                yield attachment.digest


def _attachment(item: Moved) -> Attachment | None:
    *_, folder, name = item.origin.rsplit(os.sep, 2)
    match item.kind:
        case Image.kind:
            return Image(glance(item.trashed), name)
        case FileObject.kind:
            return FileObject(glance(item.trashed), name)
        case Link.kind:
            return Link(glance(item.trashed), folder, name)
    return None


def readable(results: dict[str, Findings | OSError]) -> dict[str, Findings]:
    return {path: found for path, found in results.items() if isinstance(found, Findings)}


def read_added(runs: Iterable[TrashedRun], scanner: Scanner) -> list[Session]:
    """The sessions that runs have imported or revived, since a journal has no titles."""
    folders: dict[str, list[File]] = {}
    for journal, *_ in runs:
        created = (creation.path for creation in journal.creations if creation.is_log)
        for path in (*created, *(append.path for append in journal.appends)):
            with suppress(OSError):
                if generation(os.path.basename(path)) is not None:
                    file = describe(path, follow=True)
                    folders.setdefault(os.path.dirname(path), []).append(file)
    findings = readable(scanner.scan(file for files in folders.values() for file in files))
    return [make_session(path, files, findings, listed=True) for path, files in folders.items()]
