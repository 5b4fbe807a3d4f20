"""One look at everything: the value that the graph and every plan are made from."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dsh_gc.base.files import File
from dsh_gc.base.paths import is_inside
from dsh_gc.base.problems import Problem
from dsh_gc.model.answers.hits import Searched
from dsh_gc.model.home.host import Activity, Running, SessionTags
from dsh_gc.model.home.live import DshPart, Live
from dsh_gc.model.home.nodes import (
    Attachment,
    Leftover,
    Link,
    Object,
    OtherRoot,
    Session,
    Spill,
    Staging,
    Variant,
)
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.rows import Row
from dsh_gc.model.runs.deferred import Deferred
from dsh_gc.model.runs.trash import Trash, TrashedRun
from dsh_gc.model.settings import Settings


class Stock(NamedTuple):
    """The files of one kind in one folder."""

    fingerprint: bytes
    rows: Sequence[Row]


@dataclass
class Store:
    objects: list[Object] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)
    staging: list[Staging] = field(default_factory=list)
    # What DSH can read but did not write, such as a symlink: never garbage, and not missing.
    # Their paths, by digest and folded name. An image's name is empty.
    unmanaged: dict[tuple[str, str], str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    stocks: dict[tuple[type[Row], str], Stock] = field(default_factory=dict)  # the same rows

    def with_digest(self, digest: str) -> list[Attachment]:
        near = self._by_prefix.get(digest[:3], ())
        return [node for node in near if node.digest == digest]

    @cached_property
    def _by_prefix(self) -> dict[str, list[Attachment]]:
        nodes: dict[str, list[Attachment]] = {}
        for node in (*self.objects, *self.links):
            nodes.setdefault(node.digest[:3], []).append(node)
        return nodes


class TempFolder(NamedTuple):
    """One of DSH's that is the user's own, and that no home claims."""

    whole: Leftover
    spills: Sequence[Spill]


@dataclass(frozen=True)
class Situation:
    """What is looked up once before a mark. A run checks it first, and the survey builds on it."""

    places: Places
    now: int
    running: Running | None
    live: Live | None
    runs: Sequence[TrashedRun]
    unusable_journals: Sequence[Problem]
    runs_of_others: Container[str]  # other homes, whose trash may lie beside ours
    deferred: Deferred


@dataclass(frozen=True)
class Survey:
    settings: Settings
    places: Places
    now: int  # when the survey began
    running: Running | None
    tags: SessionTags
    store: Store
    sessions: Sequence[Session]
    others: Sequence[OtherRoot]
    spills: Sequence[Spill]
    sources: Mapping[str, str]  # the image that each variant was made from, where known
    trash: Trash
    problems: Sequence[Problem]
    leftovers: Sequence[Leftover] = ()  # in the home
    unclaimed: Sequence[TempFolder] = ()
    activity: Activity = Activity()  # noqa: RUF009
    offloaded: Mapping[Session, Container[str]] = field(default_factory=dict)  # of lost images
    other_names: Sequence[str] = ()  # of folders, and of files that are not read
    plugin_states: Sequence[str] = ()  # inside their packages, where only logs are roots
    store_copies: Sequence[str] = ()  # the stores of backups among the roots, which are not read
    # For `settings.secret`: the logs that had to be decoded, and so were searched on the way.
    searched: Mapping[File, Searched] = field(default_factory=dict)
    live: Live | None = None  # of the DSH that asks, which `running` leaves out
    # Gives a file its change time, which on Windows is left unread until the file is to go.
    timed: Callable[[File], File] = lambda file: file

    @property
    def tells_all(self) -> bool:
        """Whether the only DSH to be seen on this home tells of each reference in its memory."""
        return bool(self.live and DshPart.UPLOADS not in self.live.lacks and not self.running)

    def is_own(self, path: str) -> bool:
        """Whether this is in the home, or where its configuration or the user says to look."""
        places = self.places
        folders = (places.home, *places.session_roots, *places.databases, *self.settings.roots)
        return any(is_inside(path, folder) for folder in folders)
