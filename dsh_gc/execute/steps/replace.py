"""Swapping a session's log for other bytes.

The log never leaves its place, so a kill leaves the old one there or the new one, whole. The old
one gets a second name in the trash first. It lies there in a folder, under its own name, since that
is what every release reads for references, even one that cannot read the journal.
"""

import os
import stat

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, join, parent, segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.steps.create import has_digest, write_verified
from dsh_gc.execute.steps.handler import ChangeHandler, StuckError
from dsh_gc.execute.steps.sessions import require_as_left
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Replace


class Replacing(ChangeHandler[Replace]):
    @property
    def _earlier(self) -> str:
        return join(self.step.trashed, segments(self.step.path)[-1])

    @property
    def _new(self) -> str:
        """For as long as this file is there, the swap has not happened."""
        run, number = segments(self.step.trashed)[-2:]
        return staged_beside(self.step.path, f"{run}-{number}")

    def check(self) -> bool:
        self.site.require_place_in_trash(self.step)
        if os.path.islink(self.step.path):  # the swap would leave what it leads to as it is
            raise ObstacleError(Message("not_a_regular_file"))
        if not all(map(self.site.guard.is_unchanged, self.step.files)):
            raise ObstacleError(Message("session_changed"))
        return True

    def apply(self) -> None:
        step, run = self.step, self.site.receipt.run
        mode = stat.S_IMODE(os.stat(step.path).st_mode)
        with self.site.lease(parent(step.path)):
            write_verified(self._new, self.site.reader.read(step.source), mode, step.digest)
            self.check()
            disk.make_folder(step.trashed)
            with disk.publishing(self._earlier, staged_beside(self._earlier, run)) as staged:
                if not disk.link(step.path, staged):
                    disk.copy(step.path, staged)
            for folder in (parent(step.trashed), ancestor(step.trashed, 2)):
                disk.sync_folder(folder)
            disk.swap(self._new, step.path)

    def tidy(self, journal: Journal) -> None:
        if os.path.lexists(self._new):
            disk.discard(self._earlier)
            disk.delete_file(self._new)
        for path in (self.step.path, self._earlier):
            disk.discard(staged_beside(path, journal.run))
        disk.remove_if_empty(self.step.trashed)

    def check_back(self, journal: Journal) -> None:
        step, is_new = self.step, has_digest(self.step.path, self.step.digest)
        if os.path.lexists(self._earlier):
            if not os.path.lexists(step.path):  # an undo must not bring back what was deleted since
                raise StuckError(Message("log_has_gone_on"))
            require_as_left(step.path, journal, lambda: is_new)
        elif is_new:
            raise StuckError(Message("lost_from_trash"))

    def revert(self, journal: Journal) -> bool:
        step = self.step
        if is_swapped := os.path.lexists(self._earlier):
            with self.site.host.lease(parent(step.path)):
                self.check_back(journal)
                staged = staged_beside(step.path, journal.run)
                disk.move_back(self._earlier, step.path, staged, replaces=True)
            disk.remove_if_empty(step.trashed)
        return is_swapped
