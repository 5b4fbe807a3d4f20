"""Giving a file other bytes, for good. A kill leaves the old file or the new one, whole."""

import os
import stat
from contextlib import nullcontext

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.steps.create import write_verified
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Overwrite


class Overwriting(ChangeHandler[Overwrite]):
    def check(self) -> bool:
        if not (self.step.file and self.site.guard.is_unchanged(self.step.file)):
            raise ObstacleError(Message("session_changed" if self.step.is_log else "file_changed"))
        return True

    def apply(self) -> None:
        step, site = self.step, self.site
        staged, mode = staged_beside(step.path, site.receipt.run), os.stat(step.path).st_mode
        with (
            site.lease(parent(step.path)) if step.is_log else nullcontext(),
            disk.publishing(step.path, staged, replaces=True),
        ):
            write_verified(staged, site.reader, step.source, stat.S_IMODE(mode), step.new.digest)
            self.check()  # an older DSH takes no lease
            site.receipt.gone.add(step.path)

    def tidy(self, journal: Journal) -> None:
        disk.discard(staged_beside(self.step.path, journal.run))

    def revert(self, journal: Journal) -> bool:
        return False
