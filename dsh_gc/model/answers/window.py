"""The answers that only DSH's own window asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.model.answers.check import Check
from dsh_gc.model.answers.listing import ConversationList
from dsh_gc.model.answers.usage import Usage
from dsh_gc.model.home.host import Running
from dsh_gc.model.home.live import DshPart


class Status(NamedTuple):
    home: str
    lacks: Sequence[DshPart]
    off: Sequence[str]  # the jobs that need those
    other_dsh: Running | None
    interrupted: Sequence[str]  # runs


class Overview(NamedTuple):
    """All from one mark."""

    usage: Usage
    conversations: ConversationList
    check: Check
