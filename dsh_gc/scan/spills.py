"""Finding spill files, telling this home's from others', and reading those that matter."""

import os
from collections.abc import Iterable, Sequence
from functools import cache

from dsh_gc.base.codes import Code
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh import spill
from dsh_gc.dsh.names import owner_key
from dsh_gc.model.nodes import Findings, Holder, Session, Spill, SpillName
from dsh_gc.model.places import Places
from dsh_gc.model.settings import Settings
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import Listing, is_ignored


class SpillFinder:
    def __init__(self, settings: Settings, places: Places, holders: Sequence[Holder]) -> None:
        self._settings = settings
        self._real = cache(os.path.realpath)
        self._configured = [*places.spill_roots, *settings.spill_roots]
        self._named = {name for one in holders for found in one.findings for name in found.spills}
        sessions = [one for one in holders if isinstance(one, Session)]
        self._owners = {owner_key(session.id) for session in sessions}
        self._claims = _claims(s for s in sessions if s.listed or is_inside(s.path, settings.home))
        self._by_root: dict[str, dict[str, File]] = {}
        self._listed: set[str] = set()
        self.problems: list[Problem] = []

    def find(self, listing: Listing, scanner: Scanner) -> list[Spill]:
        self._add(listing.spills)
        for root in (*self._configured, *spill.temp_roots()):
            self._list(root)
        results: dict[str, Findings | OSError] = {}
        while True:  # a spill can name another, in a root that we have not met yet
            for root in {name.root for name in self._named}:
                if os.path.isabs(root):
                    self._list(absolute(root))
            files = self._files()
            named = {name.key for name in self._named}
            unread = [
                file
                for file, key, ours in files
                if file.path not in results and (ours or key in named or key[:12] in self._owners)
            ]
            if not unread:
                break
            for path, found in scanner.scan(unread, spills=True).items():
                results[path] = found
                self._named.update(() if isinstance(found, OSError) else found.spills)

        spills = []
        for file, key, ours in files:
            result = results.get(file.path, Findings())
            if isinstance(result, Findings):
                ours = ours and spill.is_written_by_dsh(os.path.basename(file.path))
                spills.append(Spill(file, key, (result,), ours and file.path not in listing.links))
            elif not isinstance(result, FileNotFoundError):  # DSH removes old spill when it starts
                self.problems.append(Problem.unreadable(file.path, result))
        return spills

    def hidden_roots(self) -> list[Problem]:
        """In a sandbox, a temp root that is not there may just be out of sight."""
        message = Message(Code.HIDDEN_BY_SANDBOX)
        roots = {
            name.root for name in self._named if spill.is_temp_root(name.root.rpartition("/")[2])
        }
        return [
            Problem(Cause.UNVERIFIED, root, message) for root in roots if not os.path.isdir(root)
        ]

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
                root = ancestor(file.path, 2)
                self._by_root.setdefault(self._real(root), {}).setdefault(
                    file.path[len(root) :], file
                )

    def _files(self) -> list[tuple[File, str, bool]]:
        found = []
        for root, files in self._by_root.items():
            keys = [spill.key_of(file.path) or "" for file in files.values()]
            ours = self._is_ours(root, keys)
            found += [(file, key, ours) for file, key in zip(files.values(), keys, strict=True)]
        return found

    def _is_ours(self, real_root: str, keys: Iterable[str]) -> bool:
        if is_inside(real_root, self._real(self._settings.home)):
            return True
        if real_root in map(self._real, self._configured):
            return True
        # Nothing in a temp root names its home, but one process serves only one home.
        name = os.path.basename(real_root)
        return spill.is_temp_root(name) and not self._claims.isdisjoint([name, *keys])


def _claims(sessions: Iterable[Session]) -> set[str]:
    """The keys and root names of the files that sessions name in their own spill folders."""
    own: list[SpillName] = []
    for session in sessions:
        if names := [name for found in session.findings for name in found.spills]:
            owner = owner_key(session.id)
            own += [name for name in names if name.key.startswith(owner)]
    return {name.key for name in own} | {name.root.rpartition("/")[2] for name in own}
