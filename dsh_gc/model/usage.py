"""Where the space is: the answers of `usage` and `report`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.model.families import Family
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Image


class Part(StrEnum):
    LOGS = "logs"
    OLDER_LOGS = "older_logs"
    ATTACHMENTS = "attachments"
    CACHES = "caches"
    SPILL = "spill"
    TRASH = "trash"
    BINS = "plugin_bins"
    RUNTIMES = "runtimes"
    OTHER = "other"


class Space(NamedTuple):
    parts: dict[Part, int]
    on_disk: int  # in whole blocks and with folders, as `du` counts
    outside: int  # sessions, attachments, spill and trash that lie elsewhere
    unreadable: list[str]

    @property
    def total(self) -> int:
        return sum(self.parts.values())


class Conversation(NamedTuple):
    family: Family
    logs: int
    retained: int  # what purging it would free, logs included
    shared: int  # what it holds together with others


class Project(NamedTuple):
    path: str | None
    conversations: int
    logs: int
    retained: int
    shared: int


Ranking = Sequence[Conversation] | Sequence[Project]


class Usage(NamedTuple):
    mark: Mark
    space: Space
    ranking: Ranking


class Gallery(NamedTuple):
    """The images that a sweep would remove."""

    total: int
    largest: list[tuple[Image, bytes | None]]  # each with a WebP thumbnail, if it can be decoded
