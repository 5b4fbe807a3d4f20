"""Deleting for good, with no journal and no trash. There is no way to revert it."""

import os
from contextlib import ExitStack

from dsh_gc.base.filesystem import entries
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, is_disk_full
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.names import generation
from dsh_gc.execute import disk
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.steps import Delete, Stage


class Deleting(ChangeHandler[Delete]):
    def check(self) -> bool:
        step, is_session = self.step, self.step.kind is Kind.SESSION
        if step.kind is Kind.WRITTEN_FILE and self.site.staying_sessions:  # as for a move
            return False
        if all(self.site.guard.allows(file, follow=is_session) for file in step.files):
            return True
        if is_session:
            raise ObstacleError(Message("session_changed"))
        if step.stage is not Stage.CLEAR and os.path.lexists(step.path):
            raise ObstacleError(Message("file_changed"))
        return False  # a cache or a staging file that has changed is simply in use

    def apply(self) -> None:
        step, receipt = self.step, self.site.receipt
        if step.stage is not Stage.CLEAR:
            receipt.gone.add(step.path)
        if step.kind is Kind.SESSION:
            self._delete_session()
        elif Trait.FOLDER in step.kind.traits:
            disk.delete_folder(step.path, receipt.count_deletion)
        else:
            receipt.count_deletion(disk.delete_file(step.path))

    def _delete_session(self) -> None:
        with ExitStack() as lease:
            try:
                lease.enter_context(self.site.host.lease(self.step.path))
            except OSError as error:
                if not is_disk_full(error):  # then DSH could not make the lock either
                    raise
            for entry in sorted(entries(self.step.path), key=lambda one: _rank(one.name)):
                disk.delete_entry(entry, self.site.receipt.count_deletion)
        disk.remove_if_empty(self.step.path)


def _rank(name: str) -> tuple[bool, int]:
    """The newest log goes after all but the lock, so that DSH never falls back on an older one."""
    version = generation(name)
    return name == LOCK_NAME, -1 if version is None else version
