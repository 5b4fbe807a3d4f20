"""Changing or deleting a file for good. A kill leaves the old file or the new one, whole.

Earlier runs' journals must follow, or those could not be undone. After a kill, `tidy` does that.
"""

import os
import stat
from contextlib import nullcontext

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.journals import rewrite_journal, write_journal
from dsh_gc.execute.steps.create import write_verified
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.execute.steps.sessions import begins_with
from dsh_gc.journal.runs import read_runs
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Move, Overwrite, Shred


class Overwriting(ChangeHandler[Overwrite]):
    def check(self) -> bool:
        if not (self.step.file and self.site.guard.allows(self.step.file)):
            raise ObstacleError(Message("file_changed"))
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
        self._renew_journals()

    def tidy(self, journal: Journal) -> None:
        disk.discard(staged_beside(self.step.path, journal.run))
        self._renew_journals()

    def revert(self, journal: Journal) -> bool:
        return False

    def _renew_journals(self) -> None:
        done = {old: new for old, new in self.step.renews if begins_with(self.step.path, new)}
        for journal, *_ in read_runs(self.site.places.home)[0] if done else ():
            if (renewed := journal.renewing(done)) is not journal:
                write_journal(renewed)


class Shredding(ChangeHandler[Shred]):
    def apply(self) -> None:
        self.site.receipt.count_deletion(disk.delete_file(self.step.path))
        self._forget()

    def tidy(self, journal: Journal) -> None:
        if not os.path.lexists(self.step.path):
            self._forget()

    def revert(self, journal: Journal) -> bool:
        return False

    def _forget(self) -> None:
        for journal, *_ in read_runs(self.site.places.home)[0]:
            if paths := {one.path for one in journal.of(Move) if one.trashed == self.step.path}:
                self.site.receipt.gone |= paths
                rewrite_journal(journal.without((), paths))
