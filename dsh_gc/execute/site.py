"""What the steps of one run work with."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event

from dsh_gc.base.errors import BusyError
from dsh_gc.base.files import File, Identity
from dsh_gc.base.filesystem import describe, is_unchanged
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.names import session_at
from dsh_gc.model.home.places import Places
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Change, Trashing
from dsh_gc.model.watcher import Watcher
from dsh_gc.rewrite.sources import SourceReader


class ChangeGuard:
    """Knows whether a file is still as it was marked. An upload of the same bytes changes it."""

    def __init__(self) -> None:
        self._checked: dict[Identity, bool] = {}
        self._touched_by_us: dict[str, File] = {}

    def is_unchanged(self, file: File, *, follow: bool = False) -> bool:
        return is_unchanged(self._touched_by_us.get(file.path, file), follow=follow)

    def allows(self, file: File, *, follow: bool = False) -> bool:
        """The same, but each inode is checked once: removing its first link changes the others."""
        if file.links <= 1:
            return self.is_unchanged(file, follow=follow)
        if file.identity not in self._checked:
            self._checked[file.identity] = self.is_unchanged(file, follow=follow)
        return self._checked[file.identity]

    def accept(self, files: Iterable[File]) -> None:
        """Take these as they are now: it is we who have just changed them."""
        self._checked.clear()
        for file in files:
            if os.path.lexists(file.path):
                self._touched_by_us[file.path] = describe(file.path)


@dataclass
class Site:
    places: Places
    host: Host
    receipt: Receipt
    watcher: Watcher
    journal: Journal | None = None  # which lists the steps, from when it is written
    stop: Event = field(default_factory=Event)  # set by Ctrl-C
    guard: ChangeGuard = field(default_factory=ChangeGuard)
    reader: SourceReader = field(default_factory=SourceReader)
    # What later steps must leave alone: a conversation could not go, or a second mark needs it.
    staying_paths: set[str] = field(default_factory=set)
    staying_sessions: set[str] = field(default_factory=set)
    stuck_runs: set[str] = field(default_factory=set)  # whose trash has something that is needed
    closed_trashes: dict[str, OSError] = field(default_factory=dict)  # that could not be made
    to_retry: list[tuple[Change, Message]] = field(default_factory=list)

    @property
    def is_all_or_nothing(self) -> bool:
        """A log is never written without all that it needs."""
        return bool(self.journal and self.journal.writes_sessions)

    def require_place_in_trash(self, step: Trashing) -> None:
        if not step.trashed:
            is_session = step.kind is Kind.SESSION
            why = Message("no_trash_for_session") if is_session else Message("no_place_for_trash")
            raise ObstacleError(why)
        if error := self.closed_trashes.get(parent(step.trashed)):
            raise ObstacleError(reason(error))

    @contextmanager
    def lease(self, folder: str) -> Iterator[None]:
        """Keep DSH out of a session, or end the run."""
        try:
            with self.host.lease(folder):
                yield
        except BlockingIOError:
            raise BusyError(Message("session_open", id=session_at(folder))) from None
