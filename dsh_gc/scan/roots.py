"""From listed files and their findings to sessions and other roots."""

import os
from collections.abc import Callable, Iterable, Mapping

from dsh_gc.base.files import File
from dsh_gc.base.paths import above
from dsh_gc.dsh.logs.sessions import is_project_name
from dsh_gc.dsh.names import generation, session_at
from dsh_gc.model.home.nodes import Findings, OtherRoot, Session
from dsh_gc.scan.walk import Listing

_UNREAD = Findings()


def group_roots(
    listing: Listing,
    findings: Mapping[str, Findings],
    session_roots: Iterable[str],
    earlier: Iterable[Session],
) -> tuple[list[Session], list[OtherRoot]]:
    """A session that is as it was stays the same node."""
    by_folder: dict[str, list[File]] = {}
    folders = set()
    for file in listing.roots:
        folder, _, name = file.path.rpartition(os.sep)
        by_folder.setdefault(folder, []).append(file)
        if generation(name) is not None:
            folders.add(folder)

    def ids_in(folder: str) -> set[str]:
        found = (findings.get(file.path) for file in by_folder[folder])
        return {one.header.id for one in found if one and one.header}

    listed = _listed(folders, set(session_roots), ids_in) - listing.links
    for folder in sorted(by_folder.keys() - listed):  # a session's subfolders go where it goes
        owner = next((one for one in above(folder) if one in folders), None)
        if owner in listed and (folder not in folders or ids_in(folder) <= {session_at(owner)}):
            by_folder[owner] += by_folder.pop(folder)
            folders.discard(folder)

    known = {one.path: one for one in earlier if one.is_intact}  # these owe nothing to other files

    def session_in(folder: str) -> Session:
        files, old = by_folder.pop(folder), known.get(folder)
        facts = (folder in listed, tuple(files), tuple(findings.get(file.path) for file in files))
        if old and (old.listed, old.files, old.findings) == facts:
            return old
        return make_session(folder, files, findings, listed=folder in listed)

    sessions = list(map(session_in, sorted(folders)))
    others = [
        OtherRoot(file, (findings[file.path],))
        for files in by_folder.values()
        for file in files
        if file.path in findings
    ]
    return sessions, others


def _listed(
    folders: set[str], session_roots: set[str], ids_in: Callable[[str], set[str]]
) -> set[str]:
    """The folders that are one session each, where DSH looks. Only these can be purged."""
    listed = set()
    for folder in folders:
        parent = folder.rpartition(os.sep)[0]
        root, _, project = parent.rpartition(os.sep)
        is_in_project = root in session_roots and is_project_name(project)
        # The in-project plugin has no folders for projects.
        if is_in_project or (parent in session_roots and session_at(folder) in ids_in(folder)):
            listed.add(folder)
    return listed


def make_session(
    folder: str,
    files: list[File],
    findings: Mapping[str, Findings],
    *,
    listed: bool,
    run: str | None = None,
    origin: str | None = None,
) -> Session:
    versions = {file: generation(file.path[len(folder) + 1 :]) for file in files}
    logs = sorted((f for f in files if versions[f] is not None), key=lambda f: -(versions[f] or 0))
    newest_first = [findings[log.path] for log in logs if log.path in findings]
    header = next((found.header for found in newest_first if found.header), None)
    log = (logs or files)[0]
    times = [found.last_event for found in newest_first]
    # What cannot be read may be the latest.
    is_dated = log.path in findings and times[:1] != [None]
    is_dated = is_dated and not findings[log.path].is_damaged
    return Session(
        id=header.id if header and not (listed or origin) else session_at(origin or folder),
        path=folder,
        files=tuple(files),
        findings=tuple(findings.get(file.path, _UNREAD) for file in files),
        log=log,
        header=header,
        title=next((found.title for found in newest_first if found.title), None),
        last_event=max(filter(None, times), default=None) if is_dated else None,
        listed=listed,
        run=run,
    )
