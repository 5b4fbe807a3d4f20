"""The answers of `mark`, `why`, `check` and `graph`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.model.export import Exported
from dsh_gc.model.families import Family
from dsh_gc.model.graph import Edge
from dsh_gc.model.hits import TextSearch
from dsh_gc.model.journal import Append, Journal
from dsh_gc.model.mark import Mark, Tally, Verdict
from dsh_gc.model.nodes import Holder, Node, Root, Session, Spill, Stored
from dsh_gc.model.plan import Plan, Skipped
from dsh_gc.model.receipt import PastRun
from dsh_gc.model.references import Attached
from dsh_gc.model.usage import Step


class Summary(NamedTuple):
    mark: Mark
    conversations: int
    subagents: int
    elsewhere: int  # sessions in bins and backups
    in_databases: int
    mentioners: list[tuple[Root, Tally]]  # the roots whose mentions alone hold the most
    steps: list[Step]
    trash: Tally
    last_run: PastRun | None


class Hold(NamedTuple):
    root: Root
    how: Edge  # the reference to the file itself
    through: tuple[Spill, ...]  # the spill files between the root and that reference


class FileAnswer(NamedTuple):
    id: str
    names: list[str]
    node: Stored | None  # None if it is missing
    verdict: Verdict | None  # None if it is missing or in the trash
    trash: Journal | None
    holds: list[Hold]


class Holding(NamedTuple):
    node: Stored
    shared_with: list[Root]


class SessionAnswer(NamedTuple):
    family: Family
    frees: int
    holdings: list[Holding]
    trash: Journal | None  # of the run that has it in the trash


@dataclass(frozen=True)
class Answer:
    mark: Mark
    query: str
    files: Sequence[FileAnswer]
    sessions: Sequence[SessionAnswer]
    conversations: dict[Session, Session]  # the head of each listed session's family
    databases: Mapping[str, str]  # the one that holds each of those sessions, or a subagent of it
    only_by_name: bool = False  # a local file's bytes are not in the home, but its name is
    is_picture: bool = False  # that local file is one, which DSH may have stored resized


class Fault(StrEnum):
    MISSING = "missing"
    CORRUPT = "corrupt"
    WRONG_SIZE = "wrong_size"  # the bytes are right, so it is the log that is wrong


class Damage(NamedTuple):
    holder: Holder
    reference: Attached
    fault: Fault


class Repaired(NamedTuple):
    reference: Attached
    source: str


class Unopenable(NamedTuple):
    """A session whose log DSH will not open."""

    session: Session
    path: str
    why: Message


@dataclass(frozen=True)
class Check:
    mark: Mark
    checked: int  # distinct attachments
    read_data: bool
    damage: Sequence[Damage]
    recoverable: frozenset[str]  # digests whose bytes were found
    offloaded: Sequence[Damage] = ()  # of images that no turn needs
    unopenable: Sequence[Unopenable] = ()
    partly_checked: int = 0  # logs
    repaired: Sequence[Repaired] = ()
    failures: Sequence[tuple[str, Message]] = ()  # each attachment by its name
    warnings: Sequence[Problem] = ()  # of the search for copies and the repair, beyond the mark's

    @property
    def is_sound(self) -> bool:
        return not (self.damage or self.unopenable)

    @property
    def wanted(self) -> list[Attached]:
        """The references that a copy of the right bytes would mend."""
        found = (*self.damage, *self.offloaded)
        mendable = (one.reference for one in found if one.fault is not Fault.WRONG_SIZE)
        return list(dict.fromkeys(mendable))


class Subgraph(NamedTuple):
    mark: Mark
    nodes: list[Node]
    edges: list[tuple[Node, Node, Edge]]


class ExportResult(NamedTuple):
    mark: Mark
    families: Sequence[Family]
    exported: Exported | None  # None if no conversation fits
    skipped: Sequence[Skipped]
    trashed: Mapping[str, str]  # those that were asked for by id, with their runs
    warnings: Sequence[Problem]
    is_complete: bool  # none that fits or was named is left out
    search: TextSearch | None


class Revival(NamedTuple):
    session: Session
    append: Append | None = None
    dropped: Sequence[str] = ()  # the digests of the images that it goes on without
    obstacle: Message | None = None  # why some lost image is not among them


class Dropping(NamedTuple):
    """The plan of `check --drop-lost`, or what it did."""

    check: Check  # from before a preview, and from after a run
    plan: Plan
    repairs: Sequence[Repaired]
    revivals: Sequence[Revival]
