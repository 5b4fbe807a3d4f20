"""What earlier runs have in the trash, as nodes that the graph can reach."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_gc.base.files import File, freed_sizes
from dsh_gc.base.filesystem import describe, glance
from dsh_gc.base.paths import parent
from dsh_gc.dsh.names import generation, record_owner
from dsh_gc.dsh.spill import unread_spill
from dsh_gc.model.home.nodes import (
    Attachment,
    FileObject,
    Findings,
    Image,
    Leftover,
    Link,
    Session,
    Spill,
    Stored,
)
from dsh_gc.model.home.references import DIGEST
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.steps import Move, Trashing
from dsh_gc.model.runs.trash import Trash, Trashed, TrashedRun
from dsh_gc.scan.roots import make_session
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import list_folders


def read_trash(runs: Sequence[TrashedRun], scanner: Scanner) -> Trash:
    """What is wrong with a session in the trash stops nothing. Spill is not read yet."""
    stored: dict[Stored, Trashed] = {}
    contents: dict[Trashing, list[File]] = {}
    folders: list[tuple[Journal, Trashing]] = []
    for run in runs:
        if run.error:  # a trash that cannot be listed must not pass for empty
            raise run.error
        journal = run.journal
        for item in run.items:
            with suppress(FileNotFoundError):
                if not isinstance(item, Move) or item.kind is Kind.SESSION:
                    contents[item] = list_folders([item.trashed], journal.home).roots
                    if contents[item] and journal.state != State.EXPIRING:
                        folders.append((journal, item))
                elif node := _attachment(item) or _spill(item) or _swept_record(item, journal):
                    stored[node], contents[item] = Trashed(journal, item), [node.file]
                elif Trait.FOLDER not in item.kind.traits:
                    contents[item] = [glance(item.trashed)]

    findings = readable(scanner.scan(file for _, item in folders for file in contents[item]))
    sessions = [_session(*one, contents[one[1]], findings) for one in folders]
    return Trash(_measured(runs, contents), stored, sessions)


def _session(
    journal: Journal, item: Trashing, files: list[File], findings: Mapping[str, Findings]
) -> Session:
    is_log = item.kind is Kind.EARLIER_LOG
    origin = parent(item.path) if is_log else item.path
    found = make_session(
        item.trashed, files, findings, listed=False, run=journal.run, origin=origin
    )
    return replace(found, is_earlier_log=is_log)


def _measured(
    runs: Iterable[TrashedRun], contents: Mapping[Trashing, list[File]]
) -> list[TrashedRun]:
    """A journal has what each item would free then. Links may have come and gone since."""
    sizes = iter(freed_sizes(file for files in contents.values() for file in files))
    frees = {item: sum(next(sizes) for _ in files) for item, files in contents.items()}

    def measured(item: Trashing) -> Trashing:
        size = frees.get(item, item.frees)
        return item if size == item.frees else replace(item, frees=size)

    return [run._replace(items=list(map(measured, run.items))) for run in runs]


def _swept_record(item: Trashing, journal: Journal) -> Leftover | None:
    """Unless DSH has made another."""
    if item.kind != Kind.CACHE_RECORD or journal.takes_sessions or os.path.lexists(item.path):
        return None
    return Leftover(Kind.CACHE_RECORD, glance(item.trashed), record_owner(item.path))


def _spill(item: Trashing) -> Spill | None:
    if item.kind not in (Kind.SPILL, Kind.SHELL_OUTPUT):
        return None
    return replace(unread_spill(describe(item.trashed), item.path), ours=True)


def trashed_digests(runs: Iterable[TrashedRun]) -> Iterator[str]:
    for item in (item for run in runs for item in run.items):
        with suppress(FileNotFoundError):
            if attachment := _attachment(item):
                yield attachment.digest


def _attachment(item: Trashing) -> Attachment | None:
    *_, folder, name = item.path.rsplit(os.sep, 2)
    if not DIGEST.fullmatch(folder if item.kind is Kind.LINK else name):  # as in a damaged journal
        return None
    match item.kind:
        case Kind.IMAGE:
            return Image.of(glance(item.trashed), name)
        case Kind.FILE:
            return FileObject.of(glance(item.trashed), name)
        case Kind.LINK:
            return Link.of(glance(item.trashed), folder, name)
    return None


def readable(results: dict[str, Findings | OSError]) -> dict[str, Findings]:
    return {path: found for path, found in results.items() if isinstance(found, Findings)}


def read_added(runs: Iterable[TrashedRun], scanner: Scanner) -> list[Session]:
    """The sessions whose logs runs have written, since a journal has no titles."""
    folders: dict[str, list[File]] = {}
    for journal, *_ in runs:
        for path in sorted(journal.logs):
            with suppress(OSError):
                if generation(os.path.basename(path)) is not None:
                    file = describe(path, follow=True)
                    folders.setdefault(os.path.dirname(path), []).append(file)
    findings = readable(scanner.scan(file for files in folders.values() for file in files))
    return [make_session(path, files, findings, listed=True) for path, files in folders.items()]
