"""From listed files and their findings to sessions and other roots."""

import os
from collections.abc import Iterable, Mapping

from dsh_gc.base.files import File
from dsh_gc.base.problems import Cause
from dsh_gc.dsh.sessions import generation, is_project_name, session_id
from dsh_gc.model.nodes import Findings, OtherRoot, Session
from dsh_gc.scan.walk import Listing


def group_roots(
    listing: Listing, findings: Mapping[str, Findings], session_roots: Iterable[str]
) -> tuple[list[Session], list[OtherRoot]]:
    by_folder: dict[str, list[File]] = {}
    folders = set()
    for file in listing.roots:
        folder, _, name = file.path.rpartition(os.sep)
        by_folder.setdefault(folder, []).append(file)
        if generation(name) is not None:
            folders.add(folder)

    listed = _listed(folders, set(session_roots), by_folder, findings) - listing.links
    for folder in sorted(by_folder.keys() - folders):  # a session's subfolders go where it goes
        owner = next((above for above in _above(folder) if above in listed), None)
        if owner:
            by_folder[owner] += by_folder.pop(folder)

    sessions = [
        make_session(folder, by_folder.pop(folder), findings, listed=folder in listed)
        for folder in sorted(folders)
    ]
    others = [
        OtherRoot(file, (findings[file.path],))
        for files in by_folder.values()
        for file in files
        if file.path in findings
    ]
    return sessions, others


def _listed(
    folders: set[str],
    session_roots: set[str],
    by_folder: Mapping[str, list[File]],
    findings: Mapping[str, Findings],
) -> set[str]:
    """The folders that are one session each, where DSH looks. Only these can be purged."""
    listed = set()
    for folder in folders:
        parent, _, name = folder.rpartition(os.sep)
        root, _, project = parent.rpartition(os.sep)
        if root in session_roots and is_project_name(project):
            listed.add(folder)
        elif parent in session_roots:  # the in-project plugin's flat layout
            found = (findings.get(file.path) for file in by_folder[folder])
            if any(one and session_id(name) in one.session_ids for one in found):
                listed.add(folder)
    parents = {folder.rpartition(os.sep)[0] for folder in folders}
    return listed - parents - {above for parent in parents for above in _above(parent)}


def _above(path: str) -> Iterable[str]:
    while path := path.rpartition(os.sep)[0]:
        yield path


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
    is_dated = is_dated and all(cause == Cause.WARNING for cause, _ in findings[log.path].flaws)
    named = session_id((origin or folder).rpartition(os.sep)[2])
    return Session(
        id=header.id if header and not (listed or origin) else named,
        path=folder,
        files=tuple(files),
        findings=tuple(findings[file.path] for file in files if file.path in findings),
        log=log,
        header=header,
        title=next((found.title for found in newest_first if found.title), None),
        last_event=max(filter(None, times), default=None) if is_dated else None,
        listed=listed,
        run=run,
    )
