"""The steps that are about an earlier run. They have no journal but that run's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Move, Stage, Step, Trashing


@dataclass(frozen=True)
class PutBack(Step):
    """One file that is referenced again. If that fails, its run's trash is not deleted."""

    stage = Stage.CLEAR
    journal: Journal
    item: Move


@dataclass(frozen=True)
class Undo(Step):
    """Revert a run, or some of its conversations."""

    journal: Journal
    ids: frozenset[str] = frozenset()  # none means all
    is_asked_for: bool = False  # by a user, to whom a file that is lost from the trash is a failure


@dataclass(frozen=True)
class Finish(Step):
    """Let an interrupted run stand, since it had done all that it set out to do."""

    journal: Journal


@dataclass(frozen=True)
class Expire(Step):
    """Delete a run's trash for good."""

    stage = Stage.CLEAR
    journal: Journal

    def fingerprint(self) -> Iterable[str]:
        return [self.journal.run]


@dataclass(frozen=True)
class Erase(Step):
    """Delete some of a run's conversations for good, while the rest stays."""

    stage = Stage.CLEAR
    journal: Journal
    ids: frozenset[str]
    items: Sequence[Trashing]  # what no other conversation of the run needs, sessions first

    @property
    def purged(self) -> list[str]:
        """Those that the run had taken away. Of any other, only an earlier log goes."""
        run = self.journal
        shrunk = (one.id for one in run.conversations if one.paths & run.given_up)
        return sorted(self.ids.difference(shrunk)) if run.takes_sessions else []

    def fingerprint(self) -> Iterable[str]:
        return (item.trashed for item in self.items)
