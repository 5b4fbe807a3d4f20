"""What can go wrong: problems that a scan finds, and errors that end a command."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.files import plain


class Cause(StrEnum):
    """Why a problem matters. Anything but a warning means that the roots may be incomplete."""

    DAMAGED = "damaged"
    UNREADABLE = "unreadable"
    OVER_LIMIT = "over_limit"
    UNVERIFIED = "unverified"
    WARNING = "warning"


_REMEDIES = {
    Cause.DAMAGED: "Restore it from a backup, or add --salvage to keep all that can still be read.",
    Cause.UNREADABLE: "Fix that, or add --ignore PATH if no session you want is there.",
    Cause.OVER_LIMIT: "Unpack it, or add --ignore PATH if no session you want is there.",
    Cause.UNVERIFIED: "Give any other place with sessions as --root PATH, then add --trust-roots.",
}


class Problem(NamedTuple):
    cause: Cause
    path: str
    detail: str

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Problem":
        return cls(Cause.UNREADABLE, path, f"cannot be read: {reason(error)}")

    @property
    def remedy(self) -> str | None:
        return _REMEDIES.get(self.cause)


def reason(error: OSError) -> str:
    """The system's words for an error, without the number and the path."""
    return error.strerror or str(error)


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
