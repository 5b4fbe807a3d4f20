"""Giving a file other bytes, for good. A kill leaves the old file or the new one, whole."""

import os
import stat
from contextlib import nullcontext

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.journals import rewrite_journal
from dsh_gc.execute.steps.create import write_verified
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.execute.steps.sessions import begins_with
from dsh_gc.journal.runs import read_runs
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Move, Overwrite, Renew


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

    def tidy(self, journal: Journal) -> None:
        disk.discard(staged_beside(self.step.path, journal.run))

    def revert(self, journal: Journal) -> bool:
        return False


class Renewing(ChangeHandler[Renew]):
    """It goes by what is on the disk, so after an error or a kill it does the same."""

    def apply(self) -> None:
        step, receipt = self.step, self.site.receipt
        contents = {old: new for log, old, new in step.beginnings if begins_with(log, new)}
        deleted = {path for path in step.deleted if not os.path.lexists(path)}
        for journal, *_ in read_runs(self.site.places.home)[0]:
            gone = {move.path for move in journal.of(Move) if move.trashed in deleted}
            if (renewed := journal.renewing(contents)) is not journal or gone:
                receipt.gone |= gone
                rewrite_journal(renewed.without((), gone))

    def tidy(self, journal: Journal) -> None:
        self.apply()

    def revert(self, journal: Journal) -> bool:
        return False
