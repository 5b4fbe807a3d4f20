"""Listing every file that may hold references."""

import os
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import NamedTuple

from dsh_gc.base.files import File, Identity
from dsh_gc.base.filesystem import describe, is_link, resolves_inside
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain, relative
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.home import is_derived
from dsh_gc.dsh.logs.sessions import COLD_FOLDER
from dsh_gc.dsh.names import is_log_name
from dsh_gc.dsh.spill import is_spill_name
from dsh_gc.model.home.places import Places, own_folder
from dsh_gc.model.settings import Settings
from dsh_gc.scan.index import cache_folder

# Where a link that leads nowhere cannot have led to logs.
_NOT_LOGS = re.compile(
    r"skills|\.agent-presets|\.env|Singleton\w+|.*\.(md|txt|ya?ml|toml|sock|lock|pid|log)", re.I
)


_UUID_LENGTH, _STATE, _STORE = 36, os.sep + "state", os.path.join(os.sep, "attachments", "v1")


@dataclass
class Listing:
    roots: list[File] = field(default_factory=list)
    spills: list[File] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)  # where each walk began
    links: set[str] = field(default_factory=set)  # those that were followed
    problems: list[Problem] = field(default_factory=list)
    folders: dict[str, int] = field(default_factory=dict)  # with their times, before listing
    vanished: list[str] = field(default_factory=list)
    # In plugins' packages, and no roots: what may be named after a session, or have its id.
    long_names: list[str] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    stores: list[str] = field(default_factory=list)  # met on the way, as in a backup of a home

    def is_stale(self) -> bool:
        """Whether anything came or went. A session may have moved to a folder already passed."""
        try:
            return any(os.stat(path).st_mtime_ns != time for path, time in self.folders.items())
        except OSError:
            return True


class _Visit(NamedTuple):
    path: str
    follow_links: bool
    logs_only: bool = False


def is_ignored(path: str, settings: Settings) -> bool:
    """A glob may give the path from the home, the whole path, or the name alone."""
    if not settings.ignore:
        return False
    spellings = (relative(path, settings.home), plain(path), os.path.basename(path))
    globs = (os.path.normpath(os.path.expanduser(glob)) for glob in settings.ignore)
    return any(
        fnmatch(spelling, glob) or os.path.normpath(spelling) == glob
        for glob in globs
        for spelling in spellings
    )


def list_roots(settings: Settings, places: Places, bins: Iterable[str]) -> Listing:
    homes = [places, *places.neighbours]
    walker = _Walker(settings, {one.home for one in homes})
    walker.exclude([cache_folder()])
    for one in homes:
        walker.exclude((*one.stores, *one.caches, own_folder(one.home)))
    for path in places.stores:
        walker.check_links_on_the_way(path)

    # Session roots come first, so that their folders are met under the names that DSH uses.
    put_off = walker.exclude(walker.homes)
    for one in homes:
        databases = (place.path for place in one.tag_storages if place.is_database)
        for path in (*one.session_roots, *one.databases, *one.storages, *databases, *one.branches):
            if walker.check_links_on_the_way(path) and os.path.lexists(path):
                walker.walk(path, follow_links=True)
        for path in settings.roots if one is places else one.named_roots:
            if os.path.lexists(path) or is_ignored(path, settings):
                walker.walk(path, follow_links=True)
            else:
                walker.refuse(path, Message("given_root_absent"))
    walker.visited -= put_off
    for one in homes:
        walker.walk(one.home, follow_links=False)
    for path in sorted(bins):
        walker.walk(path, follow_links=True)
    return walker.listing


def list_folders(folders: Sequence[str], home: str) -> Listing:
    """All files in these folders, following no link."""
    walker = _Walker(Settings(home=home), {home})
    for folder in folders:
        walker.walk(folder, follow_links=False)
    return walker.listing


class _Walker:
    def __init__(self, settings: Settings, homes: set[str]) -> None:
        self.settings, self.homes = settings, homes
        self.listing = Listing()
        self.visited: set[tuple[Identity, bool]] = set()
        self._seen_files: set[str] = set()
        self._queue: deque[_Visit] = deque()

    def exclude(self, folders: Iterable[str]) -> set[tuple[Identity, bool]]:
        """Keep out of these folders, by whatever name they are met."""
        keys = {(_identity(f, os.stat(f)), False) for f in folders if os.path.isdir(f)}
        self.visited |= keys
        return keys

    def refuse(self, path: str, message: Message) -> None:
        self.listing.problems.append(Problem(Cause.UNREADABLE, path, message))

    def check_links_on_the_way(self, path: str) -> bool:
        """Refuse a place that is absent because a link to it, or above it, leads nowhere."""
        while not os.path.lexists(path) and path != os.path.dirname(path):
            path = os.path.dirname(path)
        if os.path.lexists(path) and not os.path.exists(path):
            self._add_link(path, logs_only=False)
            return False
        return True

    def walk(self, start: str, *, follow_links: bool) -> None:
        if is_ignored(start, self.settings):
            return
        self.listing.starts.append(start)
        if os.path.isdir(start):
            self._queue.append(_Visit(start, follow_links))
        else:
            self._add_link(start, logs_only=False)
            if os.path.isfile(start + "-wal"):
                self._add_link(start + "-wal", logs_only=False)
            if os.path.isdir(start + COLD_FOLDER):
                self._queue.append(_Visit(start + COLD_FOLDER, follow_links))
        while self._queue:
            visit = self._queue.popleft()
            try:
                self._list(visit)
            except OSError as error:
                self._note(visit.path, error)

    def _list(self, visit: _Visit) -> None:
        folder, follow_links, logs_only = visit
        status = os.stat(folder)
        identity = _identity(folder, status)
        if (identity, False) in self.visited or (identity, logs_only) in self.visited:
            return
        self.visited.add((identity, logs_only))
        self.listing.folders[folder] = status.st_mtime_ns
        home = folder if folder in self.homes else self.settings.home
        with os.scandir(folder) as found:
            for entry in found:
                name, path = entry.name, entry.path
                if is_ignored(path, self.settings):
                    continue
                if is_derived(folder, name, home):
                    if path.endswith(_STORE):
                        self.listing.stores.append(path)
                    continue
                if logs_only:
                    self._note_in_package(name, path, folder)
                below = logs_only or name == "node_modules"
                if is_link(entry):
                    # The links of a package manager lead to code, in any number.
                    if (follow_links or folder == home) and not logs_only:
                        self._add_link(path, logs_only=below, follow_links=follow_links)
                    elif not below:
                        self._warn_of_link(path)
                elif entry.is_dir():
                    self._queue.appendleft(_Visit(path, follow_links, below))
                elif entry.is_file():
                    self._add_file(path, logs_only)

    def _note_in_package(self, name: str, path: str, folder: str) -> None:
        if len(name) >= _UUID_LENGTH:
            self.listing.long_names.append(path)
        if name == "state.json" or (name.endswith(".json") and folder.endswith(_STATE)):
            self.listing.states.append(path)

    def _add_file(self, path: str, logs_only: bool) -> None:
        *_, folder, name = path.rsplit(os.sep, 2)
        is_spill = is_spill_name(folder, name)
        if (is_spill or not logs_only or is_log_name(name)) and path not in self._seen_files:
            self._seen_files.add(path)
            try:
                file = describe(path, follow=True)
            except OSError as error:
                self._note(path, error)
            else:
                (self.listing.spills if is_spill else self.listing.roots).append(file)

    def _add_link(self, path: str, *, logs_only: bool, follow_links: bool = False) -> None:
        if path in self.listing.links or is_ignored(path, self.settings):
            return
        self.listing.links.add(path)
        if os.path.isdir(path):
            self._queue.append(_Visit(path, follow_links, logs_only))  # after the real folders
        elif os.path.isfile(path):
            self._add_file(path, logs_only)
        elif not os.path.exists(path) and not _NOT_LOGS.fullmatch(os.path.basename(path)):
            self.refuse(path, Message("dangling_link"))

    def _warn_of_link(self, path: str) -> None:
        places = (self.settings.home, *self.settings.roots)
        is_harmless = any(map(_NOT_LOGS.fullmatch, relative(path, self.settings.home).split("/")))
        if is_harmless or not os.path.isdir(path):
            return
        if not any(resolves_inside(path, place) for place in places):
            message = Message("link_not_followed")
            self.listing.problems.append(Problem(Cause.WARNING, path, message))

    def _note(self, path: str, error: OSError) -> None:
        if isinstance(error, FileNotFoundError):
            self.listing.vanished.append(path)
        else:
            self.listing.problems.append(Problem.unreadable(path, error))


def _identity(folder: str, status: os.stat_result) -> Identity:
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)
