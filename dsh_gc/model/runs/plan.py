"""A plan: the value that a preview shows and that `--apply` carries out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import TextSearch
from dsh_gc.model.archive import Export
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import CACHE_RECORD, Root, Session, Stored
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Append, ConversationItems, Creation
from dsh_gc.model.runs.trash import Erasure, Trashed, TrashedRun
from dsh_gc.model.settings import Settings

WRITTEN_FILE = "written_file"


class Removal(NamedTuple):
    """One file, or one session's folder."""

    kind: str
    path: str
    files: tuple[File, ...]  # as they were marked; if any has changed, it all stays
    frees: int
    depth: int  # how many folders up a trash may be made, if it is on a volume of its own


class Recoding(NamedTuple):
    """Turns a log into the other compression."""

    compresses: bool
    length: int = 0  # of the plain log, up to the end of its last whole line


class Source(NamedTuple):
    """Where the bytes for a new file are."""

    path: str
    # In the archive at that path: its position among the files, or its name if that is a zip.
    member: int | str | None = None
    recoding: Recoding | None = None


class NewFile(NamedTuple):
    creation: Creation
    source: Source
    link_to: str | None = None  # a file to share the bytes with, where the volume allows it
    size: int = 0


class Purged(NamedTuple):
    conversation: Conversation
    frees: int  # if it alone were purged
    records: frozenset[str]  # in the projection cache: no sweep would ever take these
    needs: frozenset[str]  # the files that stay if it cannot go, and come back if it does


class Survivor(NamedTuple):
    """Something of the purged sessions that outlives them."""

    what: Stored | Root | str  # or a path
    reason: Message
    holders: Sequence[Root] = ()


class Skipped(NamedTuple):
    what: Session | str  # or a path
    reason: Message


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan:
    command: Command
    mark: Mark
    refusals: tuple[Problem, ...]
    warnings: tuple[Problem, ...] = ()
    expiring: Sequence[TrashedRun] = ()  # runs whose trash is deleted
    erasing: Sequence[Erasure] = ()  # and parts of runs
    rescues: Sequence[Trashed] = ()  # what other conversations in the trash need of those
    spared: Sequence[Problem] = ()  # what of those stays in the trash all the same, and why
    released: frozenset[str] = frozenset()  # of the moves: files that waited only for that trash
    # The files that go on waiting for the trash, each with the sessions whose purge left it.
    deferred: Mapping[str, Sequence[str]] = field(default_factory=dict)
    takes_files: bool = False  # as in the journal
    export: Export | None = None  # written and verified before anything else is done
    deletions: Sequence[Removal] = ()  # derived files, which skip the trash
    moves: Sequence[Removal] = ()  # to the trash, in this order
    new_files: Sequence[NewFile] = ()  # in this order, so attachments go before their logs
    appends: Sequence[Append] = ()
    purged: Sequence[Purged] = ()
    conversations: Sequence[ConversationItems] = ()
    entries: Sequence[StorageEntry] = ()
    new_entries: Sequence[StorageEntry] = ()
    entries_for: Sequence[str] = ()  # the sessions that have no entries but those
    folders: Sequence[str] = ()  # to remove if the moves leave them empty, the deepest first
    survivors: Sequence[Survivor] = ()
    skipped: Sequence[Skipped] = ()
    search: TextSearch | None = None
    has_orphans: bool = False
    already_purged: Mapping[str, str] = field(default_factory=dict)  # ids, with their runs

    @cached_property
    def id(self) -> str:
        """The BLAKE3 of all that the plan does, and of how soon."""
        settings = self.mark.survey.settings
        lines = [self.command, settings.home, str(settings.keep)]
        lines += [run.journal.run for run in self.expiring]
        lines += sorted(
            f"{file.path}\0{file.size}\0{file.modified}"
            for removal in (*self.deletions, *self.moves)
            for file in removal.files
        )
        lines += [item.trashed for erasure in self.erasing for item in erasure.items]
        lines += [self.export.path] if self.export else []
        lines += sorted(entry.content for entry in (*self.entries, *self.new_entries))
        lines += [f"{new.creation.path}\0{new.creation.digest}" for new in self.new_files]
        lines += [f"{one.path}\0{one.length}\0{one.content.hex()}" for one in self.appends]
        return blake3("\0".join(lines).encode(errors="surrogatepass")).hexdigest()

    @property
    def paths(self) -> list[str]:
        """The files and session folders that leave their place."""
        return sorted(plain(removal.path) for removal in (*self.deletions, *self.moves))

    @property
    def frees(self) -> int:
        """The bytes that this frees, once it has all left the trash."""
        removals = (*self.deletions, *self.moves)
        size = sum(removal.frees for removal in removals) + sum(one.size for one in self.entries)
        return size + (self.expiring_bytes if self.command is Command.EMPTY_TRASH else 0)

    @property
    def keep(self) -> timedelta:
        """How long the trash keeps its moves."""
        return (
            timedelta(0) if self.command is Command.EMPTY_TRASH else self.mark.survey.settings.keep
        )

    @property
    def final(self) -> frozenset[str]:
        """The moves that are deleted at once, whatever `keep` says. Beside a DSH, none is."""
        return frozenset() if self.mark.survey.running else self.released

    @property
    def shortfalls(self) -> list[tuple[str, Message]]:
        """What was asked for and is not done, so that the run is done only in part."""
        if self.command is Command.EMPTY_TRASH:
            return [(problem.path, problem.message) for problem in self.spared]
        loose = (one for one in self.skipped if one.reason.code == "not_exact")
        return [(what.path, why) for what, why in loose if isinstance(what, Session)]

    def by_conversation(self, removals: Iterable[Removal]) -> list[Removal]:
        """For counting: each session has the kind `conversation`, or else `subagent`."""
        heads = {purged.conversation.head.path for purged in self.purged}
        return [
            one._replace(kind="conversation" if one.path in heads else "subagent")
            if one.kind == Session.kind
            else one
            for one in removals
        ]

    def split_moves(self) -> tuple[list[Removal], list[Removal]]:
        """Those that only pass through the trash, and the rest."""
        final = self.final
        passing = [move for move in self.moves if move.path in final]
        return passing, [move for move in self.moves if move.path not in final]

    def without_released(self) -> "Plan":
        moves = [move for move in self.moves if move.path not in self.released]
        return replace(self, moves=moves, released=frozenset())

    def objections(self, refusals: Iterable[Problem]) -> list[Problem]:
        """Those of a later mark that matter to what this plan takes."""
        takes_logs = self.purged or self.expiring or self.erasing  # perhaps the last ones
        takes_stored = self.command is Command.SWEEP or any(
            move.kind not in (Session.kind, CACHE_RECORD) for move in self.moves
        )
        return [
            problem
            for problem in refusals
            if (takes_stored or not problem.is_damage)
            and not (takes_logs and problem.code == "no_logs")
        ]

    @property
    def expiring_bytes(self) -> int:
        """What is referenced again goes back instead."""
        runs = {run.journal.run for run in self.expiring}
        erased = {item.trashed: item.frees for one in self.erasing for item in one.items}
        wanted = {
            item
            for journal, item in (*self.mark.wanted_back, *self.rescues)
            if journal.run in runs or item.trashed in erased
        }
        total = sum(run.bytes for run in self.expiring) + sum(erased.values())
        return total - sum(item.frees for item in wanted)

    @property
    def is_empty(self) -> bool:
        return not (self.expiring or self.erasing or self.deletions or self.needs_journal)

    @property
    def needs_journal(self) -> bool:
        return bool(self.moves or self.entries or self.new_files or self.appends)

    @property
    def needs_second_mark(self) -> bool:
        """An undo that is unsure of the home takes no stored file, and so has none to ask about."""
        is_unsure_undo = self.command is Command.UNDO_IMPORT and self.mark.refusals
        return bool(self.moves) and not is_unsure_undo

    @property
    def needs_dsh_stopped(self) -> bool:
        return needs_dsh_stopped(self.command, self.mark.survey.settings)


def needs_dsh_stopped(command: Command, settings: Settings) -> bool:
    """What cannot be undone is not safe from the references that DSH has only in memory."""
    if command is Command.SWEEP:
        return not settings.keep
    return command not in (Command.REPAIR, Command.UNDO)  # an undo goes by its journal
