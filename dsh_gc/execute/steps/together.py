"""Taking one conversation out of DSH, whole or not at all."""

from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.names import session_at
from dsh_gc.execute.steps.delete import Deleting
from dsh_gc.execute.steps.handler import ChangeHandler, Handler
from dsh_gc.execute.steps.move import Moving
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.steps import Delete, Move, Removal, Step, Together

_REMOVALS: dict[type[Step], type[ChangeHandler[Any]]] = {Move: Moving, Delete: Deleting}


class Grouping(Handler[Together]):
    may_be_skipped = False  # it looks for Ctrl-C itself, since its files must then stay too

    def check(self) -> bool:
        """All of them, before any is applied."""
        self._todo, self._done = [], list[ChangeHandler[Removal]]()
        for step in self.step.steps:
            self._at = step.path
            if (handler := _REMOVALS[type(step)](step, self.site)).check():
                self._todo.append(handler)
        return True

    def apply(self) -> None:
        """Without a journal nothing can be reverted, so one that is begun is not stopped."""
        for handler in self._todo:
            if self.site.stop.is_set() and (self.site.journal or not self._done):
                raise InterruptedError
            self._at = handler.step.path
            handler.apply()
            self._done.append(handler)
        self._count_sessions()

    def fail(self, error: OSError) -> None:
        site = self.site
        while site.journal and self._done:
            self._done.pop().revert(site.journal)
        if not isinstance(error, InterruptedError):
            why = Message("family_stays", why=reason(error)) if site.journal else error
            site.receipt.fail(self._at, why)
        site.staying_paths |= self.step.part.paths
        site.staying_sessions |= self.step.part.sessions - self._count_sessions()

    def _count_sessions(self) -> set[str]:
        steps = (handler.step for handler in self._done)
        gone = {session_at(step.path) for step in steps if step.kind is Kind.SESSION}
        self.site.receipt.purged_sessions += sorted(gone)
        return gone
