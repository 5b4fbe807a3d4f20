"""Where the space is: the answers of `mark`, `usage` and `report`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark, Tally
from dsh_gc.model.home.nodes import Image, Root, Session
from dsh_gc.model.runs.receipt import PastRun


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


class ItemKind(StrEnum):
    """What a named thing in a part is."""

    VARIANTS = "request_images"
    PROJECTION_CACHE = "projection_cache"
    RUNTIME = "runtime"
    OLD_RUNTIME = "old_runtime"
    SPEECH = "speech_models"
    PLUGIN = "plugin"
    ENGINE = "dsh_gc_engine"  # our own package, with its program
    PACKAGES = "shared_packages"
    DIAGNOSTICS = "diagnostic_logs"
    SETTINGS = "dsh_settings"
    OWN = "dsh_gc"
    BIN = "bin"
    PLUGIN_DATA = "plugin_data"
    UNKNOWN = "unknown"
    # These two are in the temp folder, and so in no part.
    TEMP_CLAIMED = "temp_claimed"
    TEMP_UNCLAIMED = "temp_unclaimed"


class Item(NamedTuple):
    part: Part | None
    kind: ItemKind
    name: str  # a path from the home, or a plugin's package
    bytes: int
    profile: str | None = None  # that has the plugin


class Action(StrEnum):
    SWEEP = "sweep"
    SWEEP_YOUNG = "grace"
    ALL_CACHES = "all-caches"
    ALL_TEMP = "all-temp"
    EMPTY_TRASH = "trash"
    ARCHIVED = "archived"
    ORPHANED = "orphaned-subagents"
    LARGEST = "largest"
    SHRINK = "shrink"  # its bytes are an estimate


class Suggestion(NamedTuple):
    """A way to free space."""

    action: Action
    bytes: int
    conversations: Sequence[Session] = ()  # the heads of those that it would purge or shrink


class Space(NamedTuple):
    parts: dict[Part, int]
    items: list[Item]  # the largest first
    on_disk: int  # in whole blocks and with folders, as `du` counts
    outside: int  # sessions, attachments, spill and trash that lie elsewhere
    unreadable: list[str]

    @property
    def total(self) -> int:
        return sum(self.parts.values())


class ConversationUsage(NamedTuple):
    conversation: Conversation
    logs: int
    retained: int  # what purging it would free, logs included
    shared: int  # what it holds together with others


class ProjectUsage(NamedTuple):
    path: str | None
    conversations: int
    logs: int
    retained: int
    shared: int


Ranking = Sequence[ConversationUsage] | Sequence[ProjectUsage]


class Usage(NamedTuple):
    mark: Mark
    space: Space
    ranking: Ranking
    conversations: int
    steps: list[Suggestion]


class Gallery(NamedTuple):
    """Images that nothing refers to."""

    total: int
    largest: list[tuple[Image, bytes | None]]  # each with a WebP preview, if it can be decoded


class Summary(NamedTuple):
    mark: Mark
    conversations: int
    subagents: int
    elsewhere: int  # sessions in bins and backups
    in_databases: int
    mentioners: list[tuple[Root, Tally]]  # the roots whose mentions alone hold the most
    steps: list[Suggestion]
    trash: Tally
    last_run: PastRun | None
