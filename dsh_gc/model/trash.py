"""What earlier runs have in the trash today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.model.journal import Journal, Moved, State
from dsh_gc.model.nodes import Session, Stored


class TrashedRun(NamedTuple):
    journal: Journal
    items: Sequence[Moved]  # those that are in the trash now
    unplugged: str | None  # a trash of this run whose drive is not there

    @property
    def sessions(self) -> int:
        return sum(item.kind == Session.kind for item in self.items)

    @property
    def bytes(self) -> int:
        return sum(item.frees for item in self.items)


class Trashed(NamedTuple):
    journal: Journal
    item: Moved


@dataclass(frozen=True)
class Trash:
    runs: Sequence[TrashedRun] = ()  # oldest first
    stored: Mapping[Stored, Trashed] = field(default_factory=dict)
    sessions: Sequence[Session] = ()

    @property
    def has_interrupted_run(self) -> bool:
        return any(run.journal.state == State.OPEN for run in self.runs)
