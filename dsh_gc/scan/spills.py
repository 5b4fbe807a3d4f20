"""Finding spill files, telling this home's from others', and reading those that matter."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute, describe_folder, is_users_own
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import can_be_path, is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh import spill
from dsh_gc.dsh.names import owner_key
from dsh_gc.model.home.nodes import (
    Findings,
    Leftover,
    Root,
    Session,
    ShellOutput,
    Spill,
    SpillName,
    Stored,
)
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.survey import TempFolder
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import VOLUME_TRASH
from dsh_gc.model.settings import Settings
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import Listing, is_ignored


class SpillFinder:
    def __init__(self, settings: Settings, places: Places, roots: Sequence[Root]) -> None:
        self._settings = settings
        self._real = cache(os.path.realpath)
        self._configured = [*places.spill_roots, *settings.spill_roots]
        self._temp_folders = spill.temp_folders()
        findings = [found for root in roots for found in root.findings]
        self._named = {name for found in findings for name in found.spills}
        sessions = [root for root in roots if isinstance(root, Session)]
        ids = {session.id for session in sessions}.union(*(one.session_ids for one in findings))
        self._owners = set(map(owner_key, ids))
        self._claims = _claims(s for s in sessions if s.listed or is_inside(s.path, settings.home))
        self._by_root: dict[str, dict[str, Spill]] = {}
        self._listed: set[str] = set()
        self._results: dict[str, Findings | OSError] = {}
        self.problems: list[Problem] = []

    def find(self, listing: Listing, trashed: Iterable[Stored], scanner: Scanner) -> list[Spill]:
        """Those in the trash are read too. `with_findings` gives them afterwards."""
        self._add(listing.spills)
        for root in (*self._configured, *self._temp_folders):
            self._list(root)
        in_trash = [node for node in trashed if isinstance(node, Spill)]
        while True:  # a spill can name another, in a root that we have not met yet
            for root in sorted({name.root for name in self._named}):
                if os.path.isabs(root) and can_be_path(root):
                    self._list(absolute(root))
            spills = list(self._spills(listing))
            if not (unread := self._unread([*spills, *in_trash])):
                break
            for path, found in scanner.scan(unread, spills=True).items():
                self._results[path] = found
                self._named.update(() if isinstance(found, OSError) else found.spills)
        return [self.with_findings(one) for one in spills if self._is_readable(one)]

    def with_findings(self, node: Spill) -> Spill:
        found = self._results.get(node.file.path)
        return replace(node, findings=(found,)) if isinstance(found, Findings) else node

    def unclaimed_folders(self, spills: Iterable[Spill], listing: Listing) -> Iterator[TempFolder]:
        by_root: dict[str, list[Spill]] = {}
        for node in spills:
            by_root.setdefault(self._real(node.root), []).append(node)
        named = {name.root.rpartition("/")[2] for name in self._named}
        places = {*map(self._real, (*self._configured, self._settings.home, *listing.starts))}
        for folder in self._temp_folders:
            real = self._real(folder)
            inside = by_root.get(real, [])
            if any(one.ours for one in inside) or any(is_inside(one, real) for one in places):
                continue
            with suppress(OSError):  # what cannot be seen whole is left alone
                if is_users_own(folder) and not self._has_what_must_stay(folder):
                    whole = describe_folder(folder)
                    # A log may name a file in it that has no name that we know.
                    if inside or not (whole.size and os.path.basename(folder) in named):
                        yield TempFolder(Leftover(Kind.TEMP_FOLDER, whole), inside)

    def _has_what_must_stay(self, folder: str) -> bool:
        """Some home's trash, or anything that is to be ignored."""
        below = os.walk(folder) if self._settings.ignore else ()
        paths = (os.path.join(top, name) for top, *names in below for name in chain(*names))
        return os.path.lexists(os.path.join(folder, VOLUME_TRASH)) or any(
            is_ignored(path, self._settings) for path in chain([folder], paths)
        )

    def hidden_roots(self) -> list[Problem]:
        """In a sandbox, a temp root that is not there may just be out of sight.

        Shell output is left out: unlike spill, it is never the only place of an attached image.
        """
        message = Message("hidden_by_sandbox")
        roots = {name.root for name in self._named if "/dsh-spill-" in name.root}
        return [
            Problem(Cause.UNVERIFIED, root, message)
            for root in roots
            if spill.is_temp_folder(root.rpartition("/")[2]) and not os.path.isdir(root)
        ]

    def _unread(self, spills: Iterable[Spill]) -> list[File]:
        """Shell output runs to gigabytes, so it is read only once something names it."""
        named = {name.key for name in self._named}
        return [
            one.file
            for one in spills
            if one.file.path not in self._results
            and (
                one.key in named
                or one.owner in self._owners
                or (one.ours and not isinstance(one, ShellOutput))
            )
        ]

    def _is_readable(self, node: Spill) -> bool:
        result = self._results.get(node.file.path)
        if isinstance(result, OSError) and not isinstance(result, FileNotFoundError):
            self.problems.append(Problem.unreadable(node.file.path, result))
        return not isinstance(result, OSError)  # DSH removes old spill when it starts

    def _list(self, root: str) -> None:
        if root in self._listed or is_ignored(root, self._settings):
            return
        self._listed.add(root)
        try:
            self._add(spill.list_spills(root))
        except OSError as error:
            if os.path.isdir(root) and self._is_ours(self._real(root), ()):
                self.problems.append(Problem.unreadable(root, error))

    def _add(self, files: Iterable[File]) -> None:
        for file in files:
            if not is_ignored(file.path, self._settings):
                node = spill.unread_spill(file)
                known = self._by_root.setdefault(self._real(node.root), {})
                known.setdefault(file.path[len(node.root) :], node)

    def _spills(self, listing: Listing) -> Iterator[Spill]:
        for root, nodes in self._by_root.items():
            is_ours = self._is_ours(root, (node.key for node in nodes.values()))
            for node in nodes.values():
                if (
                    is_ours
                    and spill.is_written_by_dsh(node)
                    and node.file.path not in listing.links
                ):
                    node = replace(node, ours=True)
                yield node

    def _is_ours(self, real_root: str, keys: Iterable[str]) -> bool:
        if is_inside(real_root, self._real(self._settings.home)):
            return True
        if real_root in map(self._real, self._configured):
            return True
        # Nothing in a temp folder names its home, but one process serves only one home.
        name = os.path.basename(real_root)
        return spill.is_temp_folder(name) and not self._claims.isdisjoint([name, *keys])


def _claims(sessions: Iterable[Session]) -> set[str]:
    """The keys and root names of the files that sessions name as their own.

    An agent that merely lists the temp folder names other homes' files too.
    """
    own: list[SpillName] = []
    for session in sessions:
        if names := [name for found in session.findings for name in found.spills]:
            owner = owner_key(session.id)
            own += [name for name in names if name.is_announced or name.key.startswith(owner)]
    return {name.key for name in own} | {name.root.rpartition("/")[2] for name in own}
