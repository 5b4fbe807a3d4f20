"""The commands that change a home."""

from enum import StrEnum


class Command(StrEnum):
    """Each is spelled as on the command line, and so stored in journals and receipts."""

    SWEEP = "sweep"
    PURGE = "purge"
    EMPTY_TRASH = "trash empty"
    REPAIR = "check --repair"
    UNDO = "undo"

    @property
    def needs_whole_families(self) -> bool:
        """Whether it must not start while an interrupted run has half a family in the trash."""
        return self is Command.PURGE
