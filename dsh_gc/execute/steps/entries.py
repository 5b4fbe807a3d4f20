"""Editing DSH's storages. The host rewrites a file whole, or has a running DSH make the edit."""

from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.execute.steps.handler import C, ChangeHandler, StuckError
from dsh_gc.model.home.host import Membership
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import AddEntries, Amend, Regroup, RemoveEntries


class RemovingEntries(ChangeHandler[RemoveEntries]):
    may_be_skipped = False

    def apply(self) -> None:
        site = self.site
        try:
            site.host.remove(self.step.entries, site.receipt.purged_sessions)
        except Error as error:
            raise error if site.journal else ObstacleError(error.message) from None

    def fail(self, error: OSError) -> None:
        """Without a journal nothing can be rolled back, and the run may yet make room."""
        if self.site.journal:
            raise error
        self.site.to_retry.append((self.step, reason(error)))

    def revert(self, journal: Journal) -> bool:
        """They are merged into what the storage has today."""
        for why in self.site.host.restore(self.step.entries).values():
            raise why if isinstance(why, OSError) else StuckError(why)
        return True


class Amending(ChangeHandler[Amend]):
    def apply(self) -> None:
        self.site.host.amend(self.step.before, self.step.after)


class _Arriving(ChangeHandler[C]):
    def fail(self, error: OSError) -> None:
        """A storage that DSH itself would not open is no reason to give up the conversations."""
        if not isinstance(error, StuckError):
            raise error
        self.site.receipt.fail(self.step.path, error)


class AddingEntries(_Arriving[AddEntries]):
    def apply(self) -> None:
        for why in self.site.host.add(self.step.entries).values():
            raise why if isinstance(why, OSError) else StuckError(Message("entries_not_added"))

    def revert(self, journal: Journal) -> bool:
        host = self.site.host
        host.remove(host.entries(self.site.places, self.step.sessions).entries, ())
        return True


class Regrouping(_Arriving[Regroup]):
    def apply(self) -> None:
        step = self.step
        if self.site.host.regroup(Membership(step.path, step.sessions, step.after, make=step.made)):
            raise StuckError(Message("not_regrouped"))

    def revert(self, journal: Journal) -> bool:
        step = self.step
        if self.site.host.regroup(
            Membership(step.path, step.sessions, step.before, drop=step.made)
        ):
            raise StuckError(Message("not_regrouped"))
        return True
