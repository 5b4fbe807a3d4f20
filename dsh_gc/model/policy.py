"""The rules by which a home is tidied when nobody asks."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum


class Rule(StrEnum):
    """Each is spelled as its key in `config.toml`."""

    OLDER_THAN = "older-than"
    ARCHIVED_AFTER = "archived-after"
    SHRINK_AFTER = "shrink-after"
    MAX_SIZE = "max-size"


@dataclass(frozen=True, kw_only=True)
class Policy:
    """As it stands, every rule is off, and only the trash expires."""

    sweep: bool = False
    shrink_after: timedelta | None = None
    archived_after: timedelta | None = None
    older_than: timedelta | None = None
    max_size: int | None = None
    export_to: str | None = None

    @property
    def takes_conversations(self) -> bool:
        return any((self.shrink_after, self.archived_after, self.older_than, self.max_size))

    @property
    def has_rules(self) -> bool:
        return self.sweep or self.takes_conversations


class Trigger(StrEnum):
    """Who began a tidy. Each is stored in receipts."""

    USER = "user"  # who gave the id of its plan
    SCRIPT = "script"
    WINDOW = "window"
    TIMER = "timer"  # the plugin's

    @property
    def is_unseen(self) -> bool:
        return self in (Trigger.SCRIPT, Trigger.TIMER)
