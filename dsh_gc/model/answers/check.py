"""The answer of `check`, and what its remedies do."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Holder, Session
from dsh_gc.model.home.references import Attached
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Append


class Fault(StrEnum):
    MISSING = "missing"
    CORRUPT = "corrupt"
    WRONG_SIZE = "wrong_size"  # the bytes are right, so it is the log that is wrong


class Damage(NamedTuple):
    holder: Holder
    reference: Attached
    fault: Fault

    @property
    def stops_turns(self) -> bool:
        """DSH reads each image for every turn. Of a file, it only tells the model the path."""
        is_in_dsh = isinstance(self.holder, Session) and self.holder.listed
        return is_in_dsh and self.reference.is_image is not False


class Repaired(NamedTuple):
    reference: Attached
    source: str


class Unopenable(NamedTuple):
    """A session whose log DSH will not open."""

    session: Session
    path: str
    why: Message

    @property
    def is_faulty(self) -> bool:
        """Whether the cause is in its bytes, and not in where it lies or who may read it."""
        return self.why.code not in (
            "log_misplaced",
            "other_compression",
            "duplicate_session",
            "unreadable",
        )


class LostProject(NamedTuple):
    """A folder that is not there, with the conversations whose turns fail for that."""

    folder: str
    heads: Sequence[Session]
    likely: str | None  # where it may be now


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
    lost_projects: Sequence[LostProject] = ()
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


class Revival(NamedTuple):
    session: Session
    append: Append | None = None
    dropped: Sequence[str] = ()  # the digests of the images that it goes on without
    obstacle: Message | None = None  # why some lost image is not among them


class RevivalPlan(NamedTuple):
    """The plan of `check --drop-lost`, or what it did."""

    check: Check  # from before a preview, and from after a run
    plan: Plan
    repairs: Sequence[Repaired]
    revivals: Sequence[Revival]
