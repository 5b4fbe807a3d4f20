"""Editing DSH's storages. The host rewrites a file whole, or has a running DSH make the edit."""

from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.execute.steps.handler import ChangeHandler, StuckError
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import AddEntries, RemoveEntries


class RemovingEntries(ChangeHandler[RemoveEntries]):
    """Only without a journal is this not vital. It is then planned twice, and tried twice."""

    def check(self) -> bool:
        done = (one for one in self.site.receipt.done if isinstance(one, RemoveEntries))
        return all(one.path != self.step.path for one in done)

    def apply(self) -> None:
        try:
            self.site.host.remove(self.step.entries)
        except Error as error:
            raise error if self.step.is_vital else ObstacleError(error.message) from None
        self.site.entries_left.pop(self.step.path, None)

    def fail(self, error: OSError) -> None:
        if self.step.is_vital:
            raise error
        self.site.entries_left[self.step.path] = reason(error)

    def revert(self, journal: Journal) -> bool:
        """They are merged into what the storage has today."""
        for why in self.site.host.restore(self.step.entries).values():
            raise why if isinstance(why, OSError) else StuckError(why)
        return True


class AddingEntries(ChangeHandler[AddEntries]):
    def apply(self) -> None:
        for why in self.site.host.add(self.step.entries).values():
            raise why if isinstance(why, OSError) else StuckError(Message("entries_not_added"))

    def fail(self, error: OSError) -> None:
        """A storage that DSH itself would not open is no reason to give up the conversations."""
        if not isinstance(error, StuckError):
            raise error
        self.site.receipt.fail(self.step.path, error)

    def revert(self, journal: Journal) -> bool:
        host = self.site.host
        host.remove(host.entries(self.site.places, self.step.sessions).entries)
        return True
