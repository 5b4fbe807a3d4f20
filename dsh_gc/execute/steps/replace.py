"""Swapping a session's log for other bytes.

The log never leaves its place, so a kill leaves the old one there or the new one, whole. The old
one gets a second name in the trash first. It lies there in a folder, under its own name, since that
is what every release reads for references, even one that cannot read the journal.
"""

import os
import stat
from hashlib import sha256

from dsh_gc.archive.recoding import starts_with_bytes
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
from dsh_gc.scan.decoding.streams import chunks_of


class Replacing(ChangeHandler[Replace]):
    @property
    def _earlier(self) -> str:
        return join(self.step.trashed, segments(self.step.path)[-1])

    def check(self) -> bool:
        self.site.require_place_in_trash(self.step)
        if os.path.islink(self.step.path):  # the swap would leave what it leads to as it is
            raise ObstacleError(Message("not_a_regular_file"))
        if not all(map(self.site.guard.is_unchanged, self.step.files)):
            raise ObstacleError(Message("session_changed"))
        return True

    def apply(self) -> None:
        step, run = self.step, self.site.receipt.run
        mode, new = stat.S_IMODE(os.stat(step.path).st_mode), staged_beside(step.path, run)
        with self.site.lease(parent(step.path)), disk.publishing(step.path, new, replaces=True):
            write_verified(new, self.site.reader.read(step.source), mode, step.digest)
            self.check()
            disk.make_folder(step.trashed)
            with disk.publishing(self._earlier, staged_beside(self._earlier, run)) as old:
                if not disk.link(step.path, old):
                    disk.copy(step.path, old)
            for folder in (parent(step.trashed), ancestor(step.trashed, 2)):
                disk.sync_folder(folder)

    def tidy(self, journal: Journal) -> None:
        for path in (self.step.path, self._earlier):
            disk.discard(staged_beside(path, journal.run))
        disk.remove_if_empty(self.step.trashed)

    def check_back(self, journal: Journal) -> None:
        step = self.step
        if not os.path.lexists(self._earlier):
            if has_digest(step.path, step.digest):
                raise StuckError(Message("lost_from_trash"))
        elif not os.path.lexists(step.path):  # an undo must not bring back what was deleted since
            raise StuckError(Message("log_has_gone_on"))
        elif not self._was_never_swapped():
            require_as_left(step.path, journal, lambda: has_digest(step.path, step.digest))

    def revert(self, journal: Journal) -> bool:
        step = self.step
        if not os.path.lexists(self._earlier):
            return False
        with self.site.host.lease(parent(step.path)):
            self.check_back(journal)
            if is_swapped := not self._was_never_swapped():
                staged = staged_beside(step.path, journal.run)
                with disk.publishing(step.path, staged, replaces=True):
                    if not disk.link(self._earlier, staged):
                        disk.copy(self._earlier, staged)
            disk.delete_file(self._earlier)
        disk.remove_if_empty(step.trashed)
        return is_swapped

    def _was_never_swapped(self) -> bool:
        """Or it has been swapped back. Then the log has every old byte, and may have gone on."""
        step = self.step
        with open(self._earlier, "rb") as earlier:
            if not starts_with_bytes(step.path, earlier):
                return False
            if step.size <= earlier.tell():
                return True
        with open(step.path, "rb") as log:  # the new bytes may begin with the old ones
            hasher = sha256()
            for chunk in chunks_of(log, step.size):
                hasher.update(chunk)
        return hasher.hexdigest() != step.digest
