"""What a scan finds wrong. Problems are data: they end nothing by themselves."""

import errno
import hashlib
import json
from enum import StrEnum
from typing import Any, NamedTuple, Self

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message, in_english
from dsh_gc.base.paths import plain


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
}
_NOT_TO_IGNORE = (Code.STORE_UNREADABLE, Code.IMAGES_OUT_OF_REACH, Code.OFFLOADING_IS_OFF)


class _ReleasedProblem(NamedTuple):
    cause: Cause
    path: str
    detail: str


class Problem(_ReleasedProblem):
    """To the library's callers, a tuple that ends in English. dsh-gc goes by `message`."""

    message: Message
    doubt: str | None  # the name by which a user accepts it, if it is one

    def __new__(cls, cause: Cause, path: str, message: Message) -> Self:
        problem = super().__new__(cls, cause, path, in_english(message))
        problem.message = message
        problem.doubt = _name_of_doubt(path, message) if cause == Cause.UNVERIFIED else None
        return problem

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, (tuple(self),), vars(self)

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Problem":
        return cls(Cause.UNREADABLE, path, Message(Code.UNREADABLE, why=reason(error)))

    @property
    def bars_only_files(self) -> bool:
        """As a refusal, it lets sessions go."""
        return self.is_damage and self.code != Code.LINEAGE_UNKNOWN

    def as_warning(self) -> "Problem":
        warning = Problem(Cause.WARNING, self.path, self.message)
        warning.doubt = self.doubt
        return warning

    @property
    def is_damage(self) -> bool:
        """Whether a file is where it should be, and only a part of what it says is unknown."""
        return self.cause in (Cause.DAMAGED, Cause.OVER_LIMIT)

    @property
    def way_forward(self) -> Message | None:
        if self.doubt and self.cause == Cause.WARNING:
            return Message(Code.TRUST_JUST_THIS, doubt=self.doubt)
        if self.doubt:
            return Message(Code.NAME_ROOTS_AND_TRUST, doubt=self.doubt)
        if self.code == Code.TAGS_UNREADABLE:
            return Message(Code.FIX_OR_NAME)
        if self.code == Code.LINEAGE_UNKNOWN:
            return Message(Code.NAME_BY_ID)
        if self.code in _NOT_TO_IGNORE:
            return None
        return _REMEDIES.get(self.cause)

    @property
    def code(self) -> Code:
        return self.message.code

    @property
    def remedy(self) -> str | None:
        return in_english(self.way_forward) if self.way_forward else None


def _name_of_doubt(path: str, message: Message) -> str:
    """Users store this. It must last through releases, and change when the facts do."""

    def facts(value: object) -> object:
        if isinstance(value, Message):
            return [value.code, {name: facts(one) for name, one in value.parameters}]
        return value

    text = json.dumps([plain(path), facts(message)], sort_keys=True)
    return f"{message.code.replace('_', '-')}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


class ObstacleError(OSError):
    """A reason of our own why one file cannot be handled. It is caught where the system's are."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def reason(error: OSError) -> Message:
    """Why a file could not be handled, without the error's number and the path."""
    if isinstance(error, ObstacleError):
        return error.message
    if getattr(error, "winerror", None) in (32, 33):
        return Message(Code.FILE_IN_USE)
    return Message(Code.SYSTEM_ERROR, text=error.strerror or str(error))
