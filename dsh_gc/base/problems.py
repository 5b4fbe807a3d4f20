"""What a scan finds wrong. Problems are data: they end nothing by themselves."""

from enum import StrEnum
from typing import Any, NamedTuple, Self

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message, in_english


class Cause(StrEnum):
    """Why a problem matters. Anything but a warning means that the roots may be incomplete."""

    DAMAGED = "damaged"
    UNREADABLE = "unreadable"
    OVER_LIMIT = "over_limit"
    UNVERIFIED = "unverified"
    WARNING = "warning"


_REMEDIES = {
    Cause.DAMAGED: Message(Code.RESTORE_OR_SALVAGE),
    Cause.UNREADABLE: Message(Code.FIX_OR_IGNORE),
    Cause.OVER_LIMIT: Message(Code.UNPACK_OR_IGNORE),
    Cause.UNVERIFIED: Message(Code.NAME_ROOTS_AND_TRUST),
}


class _ReleasedProblem(NamedTuple):
    cause: Cause
    path: str
    detail: str


class Problem(_ReleasedProblem):
    """To the library's callers, a tuple that ends in English. dsh-gc goes by `message`."""

    message: Message

    def __new__(cls, cause: Cause, path: str, message: Message) -> Self:
        problem = super().__new__(cls, cause, path, in_english(message))
        problem.message = message
        return problem

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, (tuple(self),), vars(self)

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Problem":
        return cls(Cause.UNREADABLE, path, Message(Code.UNREADABLE, why=reason(error)))

    def as_warning(self) -> "Problem":
        return Problem(Cause.WARNING, self.path, self.message)

    @property
    def way_forward(self) -> Message | None:
        return _REMEDIES.get(self.cause)

    @property
    def code(self) -> Code:
        return self.message.code

    @property
    def remedy(self) -> str | None:
        return in_english(self.way_forward) if self.way_forward else None


class ObstacleError(OSError):
    """A reason of our own why one file cannot be handled. It is caught where the system's are."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


def reason(error: OSError) -> Message:
    """Why a file could not be handled, without the error's number and the path."""
    if isinstance(error, ObstacleError):
        return error.message
    return Message(Code.SYSTEM_ERROR, text=error.strerror or str(error))
