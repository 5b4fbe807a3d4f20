"""The files that an export copies, where a survey has not described them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe, entries, is_link, regular
from dsh_gc.base.paths import relative
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.logs.writing import listable_header, side_files
from dsh_gc.dsh.names import generation, is_compressed
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.survey import Store
from dsh_gc.scan.decoding.frames import first_record


def files_of(session: Session) -> list[File]:
    """All in its folder, even what no scan reads. Those that were marked are as they were then."""
    marked = {file.path: file for file in session.files}
    found = [marked.get(path) or describe(path, follow=True) for path in _paths(session.path)]
    files = {file.path: file for file in found} | marked
    lock = os.path.join(session.path, LOCK_NAME)
    return [files[path] for path in sorted(files) if path != lock]


def _paths(folder: str) -> Iterator[str]:
    for entry in entries(folder):
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and not is_link(entry):
            yield from _paths(entry.path)


def unmanaged_files(store: Store) -> dict[tuple[str, str], File]:
    files = {}
    for key, path in store.unmanaged.items():
        with suppress(OSError):
            if os.path.isfile(path):
                files[key] = describe(path, follow=True)
    return files


def can_be_imported(session: Session) -> bool:
    """Whether an import would take its log. DSH does not list one that it would not."""
    name = os.path.basename(session.log.path)
    with open(session.log.path, "rb", opener=regular) as log:
        header = listable_header(first_record(log, is_compressed(name)), generation(name) or 0)
    return header is not None and header.id == session.id


def left_out_by_import(session: Session, files: Iterable[File]) -> list[str]:
    paths = {relative(file.path, session.path): file.path for file in files}
    for path in side_files(paths):
        del paths[path]
    return [place for path, place in paths.items() if generation(path) is None]
