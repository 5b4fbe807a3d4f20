"""A plan: the value that a preview shows and that `--apply` carries out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple, TypeVar

from blake3 import blake3

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.archive import Export
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.mark import Mark, Tally
from dsh_gc.model.home.nodes import Root, Session, Stored
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.steps import (
    ConversationPart,
    Create,
    Delete,
    Move,
    Removal,
    RemoveEntries,
    Replace,
    Stage,
    Step,
    Together,
    Trashing,
)
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.model.runs.trash_steps import Erase, Expire, PutBack
from dsh_gc.model.settings import Settings

S = TypeVar("S", bound=Step)


class Survivor(NamedTuple):
    """Something of the purged sessions that outlives them."""

    what: Stored | Root | str  # or a path
    reason: Message
    holders: Sequence[Root] = ()


class Skipped(NamedTuple):
    what: Session | str  # or a path
    reason: Message


class Purged(NamedTuple):
    conversation: Conversation
    frees: int  # if it alone were purged


class PurgeNotes(NamedTuple):
    """What a purge has to tell beside its steps. Nothing is done because of these."""

    purged: Sequence[Purged] = ()
    survivors: Sequence[Survivor] = ()
    skipped: Sequence[Skipped] = ()
    search: TextSearch | None = None
    has_orphans: bool = False
    already_purged: Mapping[str, str] = {}  # ids, with their runs


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan:
    command: Command
    mark: Mark
    steps: Sequence[Step] = ()  # those of each stage are taken in this order
    conversations: Sequence[ConversationPart] = ()
    folders: Sequence[str] = ()  # to remove if the steps leave them empty, the deepest first
    export: Export | None = None  # written and verified before the home is touched
    refusals: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    spared: Sequence[Problem] = ()  # what was to leave the trash for good and stays, and why
    # The files that go on waiting for the trash, each with the sessions whose purge left it.
    deferred: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What was asked for and is not done, so that the run is done only in part: paths and reasons.
    shortfalls: Sequence[tuple[str, Message]] = ()
    takes_files: bool = False  # as in the journal
    keeps_trash: bool = True
    marks_again: bool = True
    terms: Sequence[str] = ()  # that an approval must cover, and that its id must not betray
    notes: PurgeNotes = PurgeNotes()  # noqa: RUF009

    @cached_property
    def id(self) -> str:
        """The BLAKE3 of all that the plan does, and of how soon."""
        settings = self.mark.survey.settings
        lines = [self.command, settings.home, str(settings.keep)]
        lines += [self.export.path] if self.export else []
        lines += sorted(line for step in self.steps for line in step.fingerprint())
        return blake3("\0".join(lines).encode(errors="surrogatepass")).hexdigest()

    def of(self, kind: type[S]) -> list[S]:
        """Its steps of this kind, in their order, even those inside a `Together`."""
        groups = ([one, *one.steps] if isinstance(one, Together) else [one] for one in self.steps)
        return [step for group in groups for step in group if isinstance(step, kind)]

    def at(self, stage: Stage) -> list[Step]:
        return [step for step in self.steps if step.stage is stage]

    @property
    def entries(self) -> list[StorageEntry]:
        """Those that it removes."""
        return [entry for step in self.of(RemoveEntries) for entry in step.entries]

    @property
    def at_work(self) -> list[ConversationPart]:
        """Its conversations that have a turn or a job under way, which it stops."""
        live = self.mark.survey.live
        return [one for one in self.conversations if live and live.busy & one.sessions]

    @property
    def to_close_first(self) -> set[str]:
        """The sessions whose last events may change this plan, so that it must be made again."""
        logs, is_all = {step.path for step in self.of(Replace)}, self.command is Command.REDACT
        parts = (one for one in self.conversations if is_all or not logs.isdisjoint(one.paths))
        return {id for one in (*parts, *self.at_work) for id in one.sessions}

    @property
    def paths(self) -> list[str]:
        """The files and session folders that leave their place."""
        return sorted(plain(removal.path) for removal in (*self.of(Move), *self.of(Delete)))

    @property
    def frees(self) -> int:
        """The bytes that this frees, once it has all left the trash."""
        size = sum(one.frees for one in self.of(Removal)) + sum(one.size for one in self.entries)
        size -= sum(step.size for step in self.of(Replace))
        size -= sum(step.size for step in self.of(Create))
        return size + (self.expiring_bytes if self.command is Command.EMPTY_TRASH else 0)

    @property
    def frees_at_once(self) -> int:
        """Of those, the bytes that do not wait in the trash."""
        final = (one for one in self.of(Removal) if isinstance(one, Delete) or self.is_final(one))
        return sum(one.frees for one in final) if self.keep else self.frees

    @property
    def keep(self) -> timedelta:
        """How long the trash keeps what is moved there."""
        return self.mark.survey.settings.keep if self.keeps_trash else timedelta(0)

    def is_final(self, move: Removal) -> bool:
        """Whether it only passes through the trash, whatever `keep` says."""
        return isinstance(move, Move) and move.is_released and not self.mark.survey.running

    @property
    def expiring(self) -> list[TrashedRun]:
        names = {step.journal.run for step in self.of(Expire)}
        return [run for run in self.mark.survey.trash.runs if run.journal.run in names]

    @property
    def leaving_trash(self) -> list[Trashing]:
        """What it deletes there, unless that is put back first."""
        expired = (item for run in self.expiring for item in run.items)
        return [*expired, *(item for step in self.of(Erase) for item in step.items)]

    @property
    def expiring_bytes(self) -> int:
        """What is referenced again goes back instead."""
        back = {one.item.trashed for one in self.mark.wanted_back}
        back.update(step.item.trashed for step in self.of(PutBack))
        held = sum(entry.held for step in self.of(Expire) for entry in step.journal.entries)
        return held + sum(item.frees for item in self.leaving_trash if item.trashed not in back)

    @property
    def is_empty(self) -> bool:
        return not self.steps

    @property
    def needs_journal(self) -> bool:
        return any(step.stage is not Stage.CLEAR for step in self.steps)

    @property
    def needs_dsh_stopped(self) -> bool:
        return bool(self.conversations) or needs_dsh_stopped(
            self.command, self.mark.survey.settings
        )

    def objections(self, refusals: Iterable[Problem]) -> list[Problem]:
        """Those of a later mark that matter to what this plan takes."""
        takes_logs = any(isinstance(step, Together | Expire | Erase) for step in self.steps)
        takes_stored = not self.conversations or any(
            one.kind not in (Kind.SESSION, Kind.CACHE_RECORD) for one in self.of(Removal)
        )
        return [
            problem
            for problem in refusals
            if (takes_stored or not problem.is_damage)
            and not (takes_logs and problem.code == "no_logs")
        ]

    def totals(self, removals: Iterable[Removal]) -> dict[str, Tally]:
        """By kind, where a session counts as a `conversation` or else as a `subagent`."""
        heads = {step.steps[0].path for step in self.of(Together)}
        sizes: dict[str, list[int]] = {}
        for one in removals:
            role = "conversation" if one.path in heads else "subagent"
            sizes.setdefault(role if one.kind is Kind.SESSION else one.kind, []).append(one.frees)
        return {kind: Tally(len(each), sum(each)) for kind, each in sizes.items()}


def needs_dsh_stopped(command: Command, settings: Settings) -> bool:
    """What cannot be undone is not safe from the references that DSH has only in memory."""
    if command is Command.SWEEP:
        return not settings.keep
    return command not in (Command.REPAIR, Command.UNDO, Command.TIDY)  # two go by what they take
