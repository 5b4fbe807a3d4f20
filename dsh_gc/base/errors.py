"""The errors that end a command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem, reason


class Error(Exception):
    """A command failed. The message names the way forward."""

    exit_code = 1


class UsageError(Error):
    """The request or the configuration is wrong, or the folder is not a DSH home."""

    exit_code = 2


class RefusedError(Error):
    """Going on would be unsafe, so nothing was removed."""

    exit_code = 3

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems)


class BusyError(Error):
    """Another dsh-gc or a running DSH is in the way, so nothing was removed."""

    exit_code = 4


@contextmanager
def os_errors() -> Iterator[None]:
    """Give callers one kind of exception, with a way forward."""
    try:
        yield
    except OSError as error:
        where = f"{plain(str(error.filename))}: " if error.filename else ""
        raise Error(
            f"{where}{reason(error)}. Nothing is lost: fix that, and run the command again."
        ) from error
