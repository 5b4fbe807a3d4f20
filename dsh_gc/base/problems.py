"""What a scan finds wrong. Problems are data: they end nothing by themselves."""

from enum import StrEnum
from typing import NamedTuple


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
