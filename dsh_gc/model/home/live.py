"""What a running DSH tells dsh-gc about itself, through the plugin."""

from collections.abc import Mapping, Sequence, Set
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.errors import RefusedError
from dsh_gc.base.messages import Message
from dsh_gc.model.home.references import Attached


class DshPart(StrEnum):
    """The private parts of DSH that the plugin uses. Another version of DSH may lack any."""

    ROOTS = "roots"  # where it keeps things
    UPLOADS = "uploads"  # what it has stored, and not yet logged
    CLOSING = "closing"  # making it let go of a session
    STORAGES = "storages"  # editing pins, archive marks, workspaces and tasks exactly


TO_CHANGE_SESSIONS = frozenset({DshPart.ROOTS, DshPart.CLOSING, DshPart.STORAGES})


def require_all(needed: Set[DshPart], lacks: Set[DshPart]) -> None:
    if lacking := needed & lacks:
        raise RefusedError(Message("dsh_lacks_parts", parts=tuple(sorted(lacking))))


class LiveRoots(NamedTuple):
    """Where it keeps things, whatever set them."""

    profile: str
    sessions: str
    compresses: bool
    store: str
    spill: str | None
    storages: Mapping[str, str]  # the file of each unit that it has in memory
    expressions: Sequence[str]  # the `!!js` values that gave these places


class LiveDsh(NamedTuple):
    """What holds for as long as a job lasts."""

    pid: int
    since: int
    roots: LiveRoots | None
    lacks: frozenset[DshPart]


class Live(NamedTuple):
    """What it had only in memory, just before it wrote out all else."""

    since: int
    unsent: frozenset[Attached]  # in a composer, or on the way to a log
    busy: frozenset[str]  # the sessions that are at work
    prompts: Mapping[str, int]  # each session's messages and turns since the plugin started
    lacks: frozenset[DshPart]
    open: frozenset[str] = frozenset()

    def to_watch(self, conversations: Mapping[str, Set[str]], is_final: bool) -> dict[str, int]:
        """The prompts so far, wherever another must stop a run. Conversations are by their heads.

        In one that was idle, it would begin a turn of which nobody was warned. In one that was at
        work, it matters only if what the user has just said could not come back.
        """
        watched: list[str] = []
        for head, sessions in conversations.items():
            if self.busy.isdisjoint(sessions):
                watched += sessions
            elif is_final:
                watched.append(head)
        return {id: self.prompts.get(id, 0) for id in sorted(watched)}
