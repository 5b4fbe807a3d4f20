"""The answer of `shrink`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Image
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Change
from dsh_gc.model.settings import Shrink


class Needs(NamedTuple):
    """What a log would still refer to, if all in it were shrunk that may be."""

    digests: set[str]
    spills: set[str]  # by their keys. The model's mention of one in an old turn does not count
    swappable: set[str]  # the digests of the attachments that it could do without
    announced: set[str]  # the keys of the spill that its old results tell of


class Shrunk(NamedTuple):
    conversation: Conversation
    steps: Sequence[Change]  # a shared file is among those of each conversation that has it
    before: int  # in bytes, with every file that it needs
    after: int
    shared: int  # of those, the bytes that could go if nothing else needed them


class ShrinkPlan(NamedTuple):
    plan: Plan
    wanted: Shrink
    shrunk: Sequence[Shrunk]
    previews: Mapping[Image, Source]
