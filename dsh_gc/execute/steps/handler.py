"""What every step knows how to do."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute.site import Site
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Change, Step

S = TypeVar("S", bound=Step)
C = TypeVar("C", bound=Change)


class StuckError(ObstacleError):
    """A step cannot be reverted, and trying again will not help until the user has acted."""


@dataclass
class Handler(Generic[S]):
    may_be_skipped: ClassVar[bool] = True  # after Ctrl-C
    step: S
    site: Site

    def check(self) -> bool:
        """Whether there is still something to do. Raises OSError if the plan is out of date."""
        return True

    def apply(self) -> None:
        raise NotImplementedError

    def fail(self, error: OSError) -> None:
        """Put a failure of `check` or `apply` on the receipt, or else end the run with it."""
        raise error


class ChangeHandler(Handler[C]):
    def fail(self, error: OSError) -> None:
        if self.site.is_all_or_nothing:
            raise error
        self.site.receipt.fail(self.step.path, error)

    def tidy(self, journal: Journal) -> None:
        """Remove what `apply` or `revert` had half made when it was killed."""

    def check_back(self, journal: Journal) -> None:
        """Raises StuckError if something has built on it."""

    def revert(self, journal: Journal) -> bool:
        """Take it back, however far `apply` got. Returns whether there was anything to take back.

        Repeating this is harmless.
        """
        raise NotImplementedError
