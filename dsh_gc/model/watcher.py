"""The hook through which a caller follows a run."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from dsh_gc.model.home.mark import Mark

# A run that applies a plan passes the first seven. An undo passes the rest, for each run in turn.
Point = Literal[
    "closing",  # only in a running DSH, where a turn must end before the plan is final
    "planned",
    "exported",
    "journalled",
    "closed",  # only a purge in a running DSH
    "moved",
    "marked again",
    "reopened",
    "files back",
    "sessions back",
]


class Watcher:
    """Does nothing; override what you need."""

    def scanned(self, done: int, total: int) -> None:
        """`done` of the `total` bytes that need reading have been read."""

    def marked(self, mark: "Mark") -> None:
        """For dsh-gc's own views, which need titles even if the job then fails."""

    def reached(self, point: Point) -> None:
        """A run got to a named point, and stands still until this returns."""
