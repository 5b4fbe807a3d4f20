"""What a run really did."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem, reason
from dsh_gc.model.archive import Exported
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.policy import Trigger
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import (
    AddEntries,
    Amend,
    Append,
    Change,
    Create,
    Move,
    Overwrite,
    Regroup,
    RemoveEntries,
    Replace,
    Step,
)
from dsh_gc.model.runs.trash_steps import Erase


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
    plan: Plan | None = field(default=None, repr=False)
    done: list[Step] = field(default_factory=list, repr=False)
    undone: list[Change] = field(default_factory=list, repr=False)  # of this run, or of any other
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    interrupted: bool = False
    exported: Exported | None = None
    trigger: Trigger | None = None  # of a tidy

    purged_sessions: list[str] = field(default_factory=list)
    trashed_files: int = 0  # a session's folder counts as one
    trashed_bytes: int = 0
    keep_until: int | None = None  # None if there is nothing to undo

    deleted_files: int = 0
    freed_bytes: int = 0
    gone: set[str] = field(default_factory=set)  # where all that it deleted for good had once been
    expired_runs: list[str] = field(default_factory=list)

    restored: list[str] = field(default_factory=list)  # sessions
    restored_subagents: int = 0  # of those, the ones that came back with their parent
    undone_runs: list[str] = field(default_factory=list)
    unfinished_runs: list[str] = field(default_factory=list)  # still to be undone, in part

    @property
    def added(self) -> list[str]:
        """The files that it wrote."""
        writes = Create | Append | Replace | Overwrite | Amend
        return [step.path for step in self.done if isinstance(step, writes)]

    @property
    def erased(self) -> list[str]:
        """The conversations that it deleted out of runs that stay."""
        return [id for step in self.done if isinstance(step, Erase) for id in step.purged]

    @property
    def removed_entries(self) -> list[StorageEntry]:
        return [
            one for step in self.done if isinstance(step, RemoveEntries) for one in step.entries
        ]

    @property
    def restored_entries(self) -> int:
        added = sum(len(step.entries) for step in self.done if isinstance(step, AddEntries))
        added += sum(len(step.after) for step in self.done if isinstance(step, Regroup))
        return added + sum(len(s.entries) for s in self.undone if isinstance(s, RemoveEntries))

    @property
    def restored_files(self) -> int:
        return sum(isinstance(step, Move) for step in self.undone)

    @property
    def taken_back(self) -> list[str]:
        """The logs that it cut short, removed or swapped back."""
        return [step.path for step in self.undone if step.writes_log]

    @property
    def is_complete(self) -> bool:
        return not (self.failures or self.interrupted)

    @property
    def purged_conversations(self) -> list[str]:
        purged = set(self.purged_sessions)
        heads = (one.id for one in self.plan.conversations) if self.plan else ()
        return [id for id in heads if id in purged]

    @property
    def is_taken_back(self) -> bool:
        """Whether this run itself was put back, whole, after an error."""
        return self.run in self.undone_runs and self.run not in self.unfinished_runs

    @property
    def rewritten_conversations(self) -> list[str]:
        logs = {step.path for step in self.done if isinstance(step, Replace)}
        parts = self.plan.conversations if self.plan and not self.is_taken_back else ()
        return [one.id for one in parts if not logs.isdisjoint(one.paths)]

    def fail(self, path: str, why: Message | OSError) -> None:
        self.failures.append(Failure(plain(path), why if isinstance(why, Message) else reason(why)))

    def add_expiry_of(self, earlier: "Receipt") -> None:
        """What a try that failed has deleted for good all the same."""
        self.expired_runs += earlier.expired_runs
        self.deleted_files += earlier.deleted_files
        self.freed_bytes += earlier.freed_bytes

    def count_deletion(self, freed: int) -> None:
        self.deleted_files += 1
        self.freed_bytes += freed


class PastRun(NamedTuple):
    """What a stored receipt says."""

    run: str
    command: str
    time: int  # when it ended
    marked: int  # comparable with a journal's time
    exit_code: int
    error: str | None  # the code of what ended it
    refusals: tuple[str, ...]  # likewise
    has_trashed: bool
    has_deleted: bool
    has_added: bool
    undone_runs: tuple[str, ...]
    expired_runs: tuple[str, ...]
    trigger: Trigger | None = None
    was_beside_dsh: bool = False  # one that it had no hold of
    failures: tuple[str, ...] = ()  # their codes
    purged: int = 0  # conversations
    rewritten: int = 0
    trashed_bytes: int = 0
    freed_bytes: int = 0
    streak: int = 1  # how many runs of this command in a row have failed, if this one did
