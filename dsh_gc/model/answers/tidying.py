"""The answers of `tidy`, and what it goes by."""

from collections.abc import Iterable, Mapping, Sequence, Set
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.model.clock import Clock
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Tally
from dsh_gc.model.policy import Policy, Rule
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import PastRun


class Memory(NamedTuple):
    """By the ids of sessions."""

    returned: Mapping[str, int] = {}  # when the user restored or imported each
    all_returned: int = 0
    shrunk: Mapping[str, int] = {}  # its last event, when it was found to have no more to give

    def returning(self, ids: Iterable[str], now: int) -> "Memory":
        returned = dict.fromkeys(ids, now)
        shrunk = {id: time for id, time in self.shrunk.items() if id not in returned}
        return self._replace(returned={**self.returned, **returned}, shrunk=shrunk)


class Past(NamedTuple):
    """All that a tidy knows besides its mark."""

    memory: Memory
    trash_clock: Clock
    rules_clock: Clock  # whoever wrote the rules vouched for the time until then


class Guard(StrEnum):
    """Why no rule may take a conversation. Each is spelled as in JSON."""

    PINNED = "pinned"
    SCHEDULED = "scheduled"
    OPEN = "open"
    RECENT = "recent"
    RETURNED = "returned"
    UNFIT = "unfit"  # it cannot be purged or exported, or its age is unknown


class Taken(NamedTuple):
    conversation: Conversation
    rule: Rule
    frees: int


class Size(NamedTuple):
    """Of the conversations and their files, where `max-size` is set."""

    before: int
    after: int
    in_the_way: Mapping[Guard, Tally] = {}  # if it cannot be reached


class Taking(NamedTuple):
    """What the rules do to conversations."""

    deleted: Sequence[Taken] = ()
    shrunk: Sequence[Taken] = ()
    held: Message | None = None  # why all of those wait, and are not in the plan
    needs_yes: bool = False
    size: Size | None = None
    fully_shrunk: Sequence[Conversation] = ()  # by this plan, or before it


class TidyPlan(NamedTuple):
    plan: Plan
    policy: Policy
    taking: Taking
    garbage: Tally


class Setbacks(NamedTuple):
    """What has just ended a run, and is left out of the next try."""

    export: Message | None = None
    logs: Mapping[str, Message] = {}  # by the id of each conversation that could not be shrunk
    among: Set[str] | None = None  # the conversations of that run, to which the next adds none

    def allows_shrinking(self, id: str) -> bool:
        return id not in self.logs and (self.among is None or id in self.among)


class Schedule(NamedTuple):
    due: int | None  # when the plugin is to tidy next
    last: PastRun | None
    is_held_up: bool  # by something that does not pass by itself
    untold: Sequence[PastRun]  # those that took conversations unseen, the latest first
    undoable: Sequence[str]  # of those
