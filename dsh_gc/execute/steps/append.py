"""Appending to a session's log. The journal has the bytes, so even a torn append is known."""

import os

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.execute.steps.sessions import require_as_left
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Append


class Appending(ChangeHandler[Append]):
    def check(self) -> bool:
        if os.path.getsize(self.step.path) != self.step.length:
            raise ObstacleError(Message("session_changed"))
        return True

    def apply(self) -> None:
        with self.site.lease(parent(self.step.path)):
            self.check()
            disk.append(self.step.path, self.step.content)

    def check_back(self, journal: Journal) -> None:
        require_as_left(self.step.path, journal, self._has_only_ours)

    def revert(self, journal: Journal) -> bool:
        if is_there := os.path.lexists(self.step.path):
            with self.site.host.lease(parent(self.step.path)):
                self.check_back(journal)
                disk.truncate(self.step.path, self.step.length)
        return is_there

    def _has_only_ours(self) -> bool:
        step = self.step
        with open(step.path, "rb") as log:
            is_shorter = log.seek(0, os.SEEK_END) < step.length
            log.seek(step.length)
            return not is_shorter and step.content.startswith(log.read(len(step.content) + 1))
