"""The commands that change a home."""

from enum import StrEnum


class Command(StrEnum):
    """Each is spelled as users see it, and so stored in journals and receipts."""

    SWEEP = "sweep"
    PURGE = "purge"
    EMPTY_TRASH = "trash empty"
    REPAIR = "check --repair"
    REVIVE = "check --drop-lost"
    RECOVER = "check --recover"
    IMPORT = "import"
    MOVE = "move"
    SHRINK = "shrink"
    REDACT = "redact"
    TIDY = "tidy"
    UNDO = "undo"
    UNDO_IMPORT = "undo of import"  # a run of its own, since it moves things to the trash

    @property
    def removes_nothing(self) -> bool:
        return self in (Command.REPAIR, Command.REVIVE, Command.MOVE) or self.brings_logs

    @property
    def brings_logs(self) -> bool:
        """Their source may be gone later. So an undo moves them to the trash, as a new run."""
        return self in (Command.IMPORT, Command.RECOVER)

    @property
    def removes(self) -> bool:
        """Each of these also deletes the trash that is due."""
        return self in (Command.SWEEP, Command.PURGE, Command.EMPTY_TRASH, Command.TIDY)

    @property
    def takes_sessions(self) -> bool:
        return self in (Command.PURGE, Command.UNDO_IMPORT)

    @property
    def needs_whole_conversations(self) -> bool:
        """Whether it must not start while an interrupted run has half of one in the trash."""
        rewrites = self in (Command.MOVE, Command.SHRINK, Command.REDACT, Command.TIDY)
        return rewrites or self in (Command.PURGE, Command.UNDO) or self.brings_logs
