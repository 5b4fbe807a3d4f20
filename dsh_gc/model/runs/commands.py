"""The commands that change a home."""

from enum import StrEnum


class Command(StrEnum):
    """Each is spelled as users see it, and so stored in journals and receipts."""

    SWEEP = "sweep"
    PURGE = "purge"
    EMPTY_TRASH = "trash empty"
    REPAIR = "check --repair"
    REVIVE = "check --drop-lost"
    IMPORT = "import"
    UNDO = "undo"
    UNDO_IMPORT = "undo of import"  # a run of its own, since it moves things to the trash

    @property
    def only_adds(self) -> bool:
        return self in (Command.REPAIR, Command.REVIVE, Command.IMPORT)

    @property
    def removes(self) -> bool:
        """Each of these also deletes the trash that is due."""
        return self in (Command.SWEEP, Command.PURGE, Command.EMPTY_TRASH)

    @property
    def takes_sessions(self) -> bool:
        return self in (Command.PURGE, Command.UNDO_IMPORT)

    @property
    def needs_whole_conversations(self) -> bool:
        """Whether it must not start while an interrupted run has half of one in the trash."""
        return self in (Command.PURGE, Command.IMPORT, Command.UNDO)
