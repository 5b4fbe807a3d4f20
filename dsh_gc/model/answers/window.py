"""The answers that only DSH's own window asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.model.answers.check import Check, Fault
from dsh_gc.model.answers.hits import Speaker
from dsh_gc.model.answers.listing import ConversationList
from dsh_gc.model.answers.tidying import Schedule
from dsh_gc.model.answers.usage import Gallery, Usage
from dsh_gc.model.home.host import Running
from dsh_gc.model.home.live import DshPart
from dsh_gc.model.home.nodes import Session


class Status(NamedTuple):
    home: str
    program: str  # that starts this dsh-gc, quoted for a shell
    lacks: Sequence[DshPart]
    off: Sequence[str]  # the jobs that need those
    other_dsh: Running | None
    interrupted: Sequence[str]  # runs


class Overview(NamedTuple):
    """All from one mark."""

    usage: Usage
    conversations: ConversationList
    check: Check
    free: int  # on the home's disk
    schedule: Schedule


class Suspects(NamedTuple):
    """What a check of every byte found. A later overview reads just these again."""

    digests: Sequence[str] = ()
    sessions: Sequence[str] = ()

    @classmethod
    def of(cls, check: Check) -> "Suspects":
        corrupt = {one.reference.digest for one in check.damage if one.fault is Fault.CORRUPT}
        return cls(sorted(corrupt), sorted({one.session.id for one in check.unopenable}))


class Words(NamedTuple):
    speaker: Speaker
    text: str
    time: int | None


class Glimpse(NamedTuple):
    session: Session
    first: Sequence[Words]
    between: int  # the messages that are left out
    last: Sequence[Words]
    pictures: Gallery
