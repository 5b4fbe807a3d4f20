"""What a scan finds wrong. Problems are data: they end nothing by themselves."""

import errno
import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain


class Cause(StrEnum):
    """Why a problem matters. Anything but a warning means that the roots may be incomplete."""

    DAMAGED = "damaged"
    UNREADABLE = "unreadable"
    OVER_LIMIT = "over_limit"
    UNVERIFIED = "unverified"
    WARNING = "warning"


_REMEDIES = {
    Cause.DAMAGED: Message("restore_or_salvage"),
    Cause.UNREADABLE: Message("fix_or_ignore"),
    Cause.OVER_LIMIT: Message("unpack_or_ignore"),
}


@dataclass(frozen=True)
class Problem:
    cause: Cause
    path: str
    message: Message
    is_trusted: bool = False  # it was unverified, and `--trust-roots` has made it a warning

    @classmethod
    def unreadable(cls, path: str, error: OSError) -> "Problem":
        return cls(Cause.UNREADABLE, path, Message("unreadable", why=reason(error)))

    @property
    def lets_sessions_go(self) -> bool:
        """As a refusal, it stops only the removal of attachments and spill."""
        return self.is_damage and self.code != "lineage_unknown"

    def as_warning(self) -> "Problem":
        return Problem(Cause.WARNING, self.path, self.message, is_trusted=bool(self.doubt))

    @property
    def doubt(self) -> str | None:
        """The name by which `--trust` accepts it, if it can be accepted."""
        can_be_trusted = self.is_trusted or self.cause == Cause.UNVERIFIED
        return _name_to_trust(self.path, self.message) if can_be_trusted else None

    @property
    def waiver(self) -> str | None:
        """The name by which the window has one job go on in spite of it, if that is possible."""
        is_unread = self.way_forward in (*_REMEDIES.values(), Message("fix_or_name"))
        can_be_waived = is_unread or self.cause == Cause.UNVERIFIED
        return _name_to_trust(self.path, self.message) if can_be_waived else None

    @property
    def is_damage(self) -> bool:
        """Whether a file is where it should be, and only a part of what it says is unknown."""
        return self.cause in (Cause.DAMAGED, Cause.OVER_LIMIT)

    @property
    def way_forward(self) -> Message | None:
        if self.doubt and self.cause == Cause.WARNING:
            return Message("trust_just_this", doubt=self.doubt)
        if self.doubt:
            return Message("name_roots_and_trust", doubt=self.doubt)
        if self.code == "tags_unreadable":
            return Message("fix_or_name")
        if self.code == "lineage_unknown":
            return Message("name_by_id")
        if self.code in ("store_unreadable", "images_out_of_reach", "offloading_is_off"):
            return None
        return _REMEDIES.get(self.cause)

    @property
    def code(self) -> str:
        return self.message.code

    @property
    def detail(self) -> str:
        return self.message.text()

    @property
    def remedy(self) -> str | None:
        return self.way_forward.text() if self.way_forward else None


def _name_to_trust(path: str, message: Message) -> str:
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
        return Message("file_in_use")
    return Message("system_error", text=error.strerror or str(error))
