"""What a run really did."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem, reason
from dsh_gc.model.archive import Exported
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan


@dataclass(frozen=True)
class Failure:
    path: str
    message: Message

    @property
    def reason(self) -> str:
        return self.message.text()

    @property
    def code(self) -> str:
        return self.message.code

    @property
    def may_pass(self) -> bool:
        """Whether trying again can help, with nothing else done."""
        causes = [self.message, *(value for _, value in self.message.parameters)]
        messages = (one for one in causes if isinstance(one, Message))
        return any(m.code in ("file_changed", "session_changed", "file_in_use") for m in messages)


@dataclass(eq=False)
class Receipt:
    command: Command
    run: str = ""
    trashed_files: int = 0  # a session's folder counts as one
    trashed_bytes: int = 0
    deleted_files: int = 0
    freed_bytes: int = 0
    restored_files: int = 0
    failures: list[Failure] = field(default_factory=list)
    interrupted: bool = False

    keep_until: int | None = None
    purged_sessions: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # the files that it created or appended to
    taken_back: list[str] = field(default_factory=list)  # logs that it cut short or removed again
    erased: list[str] = field(default_factory=list)  # conversations, out of runs that stay
    exported: Exported | None = None
    restored: list[str] = field(default_factory=list)  # sessions
    restored_subagents: int = 0  # of those, the ones that came back with their parent
    gone: set[str] = field(default_factory=set)  # where all that it deleted for good had once been
    removed_entries: int = 0  # from DSH's storages
    restored_entries: int = 0
    undone_runs: list[str] = field(default_factory=list)
    unfinished_runs: list[str] = field(default_factory=list)  # still to be undone, in part
    is_past_undoing: bool = False  # the deletion of its own trash has begun
    expired_runs: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    plan: Plan | None = field(default=None, repr=False)

    @property
    def is_complete(self) -> bool:
        return not (self.failures or self.interrupted)

    @property
    def purged_conversations(self) -> list[str]:
        purged = set(self.purged_sessions)
        heads = (one.conversation.head.id for one in self.plan.purged) if self.plan else ()
        return [id for id in heads if id in purged]

    def fail(self, path: str, why: Message | OSError) -> None:
        self.failures.append(Failure(plain(path), why if isinstance(why, Message) else reason(why)))

    def count_deletion(self, freed: int) -> None:
        self.deleted_files += 1
        self.freed_bytes += freed


class PastRun(NamedTuple):
    """What a stored receipt says of how its run ended."""

    run: str
    command: str
    time: int
    exit_code: int
    error: str | None  # the code of what ended it
    refusals: tuple[str, ...]  # likewise
    streak: int = 1  # how many runs of this command in a row have failed, if this one did


class Deed(NamedTuple):
    """What a stored receipt says of what its run did."""

    run: str
    command: str
    time: int  # comparable with a journal's
    has_trashed: bool
    has_deleted: bool
    has_added: bool
    undone_runs: tuple[str, ...]
    expired_runs: tuple[str, ...]
