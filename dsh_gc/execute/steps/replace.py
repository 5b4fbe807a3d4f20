"""Swapping a session's log for other bytes.

The log never leaves its place, so a kill leaves the old one there or the new one, whole. The old
one gets a second name in the trash first. It lies there in a folder, under its own name, since that
is what every release reads for references, even one that cannot read the journal.
"""

import hashlib
import os
import stat
from contextlib import suppress

from dsh_gc.base.filesystem import content_digest, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, join, parent, segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.steps.create import has_digest, write_verified
from dsh_gc.execute.steps.handler import ChangeHandler, StuckError
from dsh_gc.execute.steps.sessions import require_as_left
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Content, Replace
from dsh_gc.scan.decoding.streams import chunks_of


class Replacing(ChangeHandler[Replace]):
    @property
    def _earlier(self) -> str:
        return join(self.step.trashed, segments(self.step.path)[-1])

    @property
    def _staged(self) -> str:
        return staged_beside(self._earlier, segments(self.step.trashed)[-2])

    def check(self) -> bool:
        self.site.require_place_in_trash(self.step)
        if os.path.islink(self.step.path):  # the swap would leave what it leads to as it is
            raise ObstacleError(Message("not_a_regular_file"))
        if not all(map(self.site.guard.is_unchanged, self.step.files)):
            raise ObstacleError(Message("session_changed"))
        return True

    def apply(self) -> None:
        step = self.step
        mode = stat.S_IMODE(os.stat(step.path).st_mode)
        with self.site.lease(parent(step.path)):
            self.check()
            disk.make_folder(step.trashed)
            with disk.publishing(self._earlier, self._staged) as staged:
                if not disk.link(step.path, staged):
                    disk.copy(step.path, staged)
            for folder in (parent(step.trashed), ancestor(step.trashed, 2)):
                disk.sync_folder(folder)
            write_verified(self._staged, self.site.reader.read(step.source), mode, step.new.digest)
            if not has_digest(step.path, step.old.digest):  # an older DSH takes no lease
                raise ObstacleError(Message("session_changed"))
            disk.swap(self._staged, step.path)

    def tidy(self, journal: Journal) -> None:
        for path in (self._staged, staged_beside(self.step.path, journal.run)):
            disk.discard(path)
        disk.remove_if_empty(self.step.trashed)

    def check_back(self, journal: Journal) -> None:
        step = self.step
        if self._is_swapped():
            if not begins_with(self._earlier, step.old):
                raise StuckError(Message("lost_from_trash"))
            require_as_left(step.path, journal, lambda: os.path.getsize(step.path) == step.size)
        elif os.path.lexists(self._earlier) and not _has_all_of(step.path, self._earlier):
            raise StuckError(Message("log_has_gone_on"))

    def revert(self, journal: Journal) -> bool:
        step = self.step
        if not os.path.lexists(self._earlier):
            return False
        with self.site.host.lease(parent(step.path)):
            self.check_back(journal)
            if is_swapped := self._is_swapped():
                staged = staged_beside(step.path, journal.run)
                disk.move_back(self._earlier, step.path, staged, replaces=True)
            disk.discard(self._earlier)
        disk.remove_if_empty(step.trashed)
        return is_swapped

    def _is_swapped(self) -> bool:
        """A log only grows. If it begins with the old bytes and the new, the longer ones count."""
        step = self.step
        is_old = step.old.size >= step.new.size and begins_with(step.path, step.old)
        return not is_old and begins_with(step.path, step.new)


def begins_with(path: str, content: Content) -> bool:
    hasher = hashlib.sha256()
    with suppress(FileNotFoundError), open(path, "rb", opener=regular) as file:
        for chunk in chunks_of(file, content.size):
            hasher.update(chunk)
    return hasher.hexdigest() == content.digest


def _has_all_of(log: str, other: str) -> bool:
    return begins_with(log, Content(content_digest(other), os.path.getsize(other)))
