"""The answers that only DSH's own window asks for."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_gc.model.answers import Check
from dsh_gc.model.host import Running
from dsh_gc.model.listing import Conversations
from dsh_gc.model.live import Private
from dsh_gc.model.usage import Usage


class Status(NamedTuple):
    home: str
    lacks: Sequence[Private]
    off: Sequence[str]  # the jobs that need those
    other_dsh: Running | None
    interrupted: Sequence[str]  # runs


class Overview(NamedTuple):
    """All from one mark."""

    usage: Usage
    conversations: Conversations
    check: Check
