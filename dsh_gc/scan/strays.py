"""Trash that no journal of this home accounts for. Its sessions may yet come back."""

import os
import stat
import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from dsh_gc.base.filesystem import (
    absolute,
    describe,
    describe_folder,
    entries,
    is_users_own,
    nearest_existing,
    resolved,
)
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.logs.sessions import session_folder
from dsh_gc.dsh.names import is_log_name
from dsh_gc.dsh.spill import temp_folder
from dsh_gc.model.home.nodes import Findings, Session
from dsh_gc.model.home.places import Places
from dsh_gc.model.runs.journal import VOLUME_TRASH, home_trash
from dsh_gc.model.runs.trash import Stray, Trash
from dsh_gc.model.settings import Settings
from dsh_gc.scan.roots import make_session
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.trash import readable
from dsh_gc.scan.walk import is_ignored, list_folders


def add_strays(
    trash: Trash,
    of_others: Container[str],
    settings: Settings,
    places: Places,
    scanner: Scanner,
    problems: list[Problem],
) -> Trash:
    """The runs of other homes hold their files too, but are theirs to report."""

    def listed(folder: str) -> list[os.DirEntry[str]]:
        try:
            return [] if is_ignored(folder, settings) else entries(folder)
        except OSError as error:
            problems.append(Problem.unreadable(folder, error))
            return []

    known = {run.journal.run for run in trash.runs}
    own, temp_trash = _trashes(places), trash_in(os.path.realpath(temp_folder()))
    if os.path.isdir(temp_trash) and is_users_own(temp_trash):
        own.add(temp_trash)
    parts: dict[str, dict[str, list[os.DirEntry[str]]]] = {}  # a run has a folder on each volume
    for folder in sorted(own.union(*map(_trashes, places.neighbours))):
        for run in listed(folder):
            if run.name not in known and (items := listed(run.path)):
                parts.setdefault(run.name, {})[run.path] = items

    sessions, strays = list(trash.sessions), []
    for name, folders in parts.items():
        found = _sessions([*chain(*folders.values())], name, settings.home, scanner)
        sessions += found
        for path in (path for path in folders if parent(path) in own and name not in of_others):
            homed = [(one, _place(one, places)) for one in found if parent(one.path) == path]
            with suppress(OSError):
                strays.append(Stray(name, describe_folder(path), homed, parent(path) == temp_trash))
                problems.append(Problem(Cause.WARNING, path, Message("trash_without_journal")))
    return replace(trash, sessions=sessions, strays=strays)


def _trashes(places: Places) -> set[str]:
    """Every trash that there is in the home, its stores and its session roots, or beside them."""
    near = [*places.session_roots, *places.storages, *places.caches]
    for folder in (*places.session_roots, *places.stores):
        with suppress(OSError):
            near += [entry.path for entry in entries(folder) if entry.is_dir()]
    real = set(map(resolved, near))
    folders = real.union(map(os.path.dirname, real))
    beside = (absolute(os.path.join(folder, VOLUME_TRASH)) for folder in folders)
    return {home_trash(places.home), *filter(os.path.isdir, beside)}


def _sessions(
    items: Sequence[os.DirEntry[str]], run: str, home: str, scanner: Scanner
) -> list[Session]:
    sessions = []
    for item in items:
        is_session = item.is_dir() and any(map(is_log_name, _names(item.path)))
        if is_session and (files := list_folders([item.path], home).roots):
            findings = readable(scanner.scan(files))
            sessions.append(make_session(item.path, files, findings, listed=False, run=run))
    if sessions:  # whose the spill is cannot be told, so the first holds it for all
        sessions[0] = _with_spill(sessions[0], items, scanner)
    return sessions


def _with_spill(session: Session, items: Sequence[os.DirEntry[str]], scanner: Scanner) -> Session:
    """Any loose file of the run may be spill, with the only reference to an image."""
    files = []
    for item in (item for item in items if item.is_file(follow_symlinks=False)):
        with suppress(OSError):
            files.append(describe(item.path))
    found = readable(scanner.scan(files, spills=True))
    findings = (found.get(file.path, Findings()) for file in files)
    return replace(session, files=(*session.files, *files), findings=(*session.findings, *findings))


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _place(session: Session, places: Places) -> str | None:
    return session_folder(places.session_roots[-1], session.header) if session.header else None


def trash_in(folder: str) -> str:
    """In a folder that all users share, such as the temp folder, each has their own."""
    trash = os.path.join(folder, VOLUME_TRASH)
    if sys.platform != "win32" and os.stat(nearest_existing(folder)).st_mode & stat.S_ISVTX:
        trash += f"-{os.geteuid()}"
    return absolute(trash)
