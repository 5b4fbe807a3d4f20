"""The answers of `move` and `check --recover`."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.model.answers.check import Unopenable
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Change


class Moved(NamedTuple):
    conversation: Conversation
    steps: Sequence[Change] = ()
    obstacle: Message | None = None  # why it stays as it is


class MovePlan(NamedTuple):
    plan: Plan
    project: str  # where they go
    moved: Sequence[Conversation]


class Remedy(NamedTuple):
    """For a log that DSH will not open: a sound copy, a new conversation, or a reason for none."""

    session: Session
    steps: Sequence[Change] = ()
    copy: str | None = None  # the file or archive that has it
    set_aside: str | None = None  # where the damaged log then is
    new_id: str | None = None
    turns: int = 0  # that the copy or the new conversation has
    lost_turns: int = 0  # that it lacks, as far as the damaged log tells
    may_lack_more: bool = (
        False  # the end of the damaged log cannot be read, so the copy is unproven
    )
    obstacle: Message | None = None


class RecoveryPlan(NamedTuple):
    plan: Plan
    remedies: Sequence[Remedy]
    others: Sequence[Unopenable]  # sound logs that DSH will not open all the same

    @property
    def leaves_any(self) -> bool:
        return bool(self.others) or any(not (one.steps or one.new_id) for one in self.remedies)
