"""All that dsh-gc asks of the DSH that owns a home, beyond reading its logs and its store."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from dsh_gc.base.messages import Message
from dsh_gc.model.home.host import (
    Activity,
    CacheRecords,
    Membership,
    Running,
    SessionEntries,
    SessionTags,
    StorageEntry,
)
from dsh_gc.model.home.live import Live, LiveRoots
from dsh_gc.model.home.memory import Memory
from dsh_gc.model.home.places import Places


class Host(Protocol):
    def running(self, places: Places) -> Running | None:
        """A DSH on this home that is beyond this host's control. Asked once before each mark."""

    def activity(self, pids: Iterable[int]) -> Activity:
        """When these processes started, and when any DSH did. Asked only if it has temp folders."""

    def tags(self, places: Places) -> SessionTags:
        """Which sessions are archived, pinned or scheduled."""

    def cache_records(self, places: Places, ids: Container[str] | None = None) -> CacheRecords:
        """The projection cache's files for these sessions, or for all."""

    def record_places(self, places: Places, id: str) -> list[str]:
        """Where a new record of the projection cache belongs."""

    def title(self, places: Places, id: str) -> str | None:
        """The one that DSH shows, for a session whose log no longer tells."""

    def entries(self, places: Places, ids: Container[str]) -> SessionEntries:
        """Where the storages name these sessions."""

    def cache_entries(self, places: Places, ids: Container[str], before: float) -> SessionEntries:
        """Their records in the legacy projection cache, if that last changed before this time."""

    def lease(self, folder: str) -> AbstractContextManager[None]:
        """Keep DSH out of the session in this folder, or raise BlockingIOError."""

    def remove(self, entries: Sequence[StorageEntry], leaving: Iterable[str]) -> None:
        """Take these out of their storages.

        Raises an Error if one has any other entry of their sessions, or of those `leaving`.
        """

    def amend(self, before: Sequence[StorageEntry], after: Sequence[StorageEntry]) -> None:
        """In one storage, put these in the place of all that their sessions have."""

    def add(self, entries: Sequence[StorageEntry]) -> Mapping[str, Message | OSError]:
        """Like `restore`, for entries from another home. A storage that is absent is made."""

    def restore(self, entries: Sequence[StorageEntry]) -> Mapping[str, Message | OSError]:
        """Merge these back, which is harmless to repeat. Gives each storage that failed, and why.

        Only an OSError is worth another try.
        """

    def regroup(self, edit: Membership) -> Message | None:
        """Harmless to repeat. Gives the reason if the registry cannot be edited at all."""


class LiveSide:
    """What a host that speaks for a running DSH does besides. As it stands, it is nothing."""

    roots: LiveRoots | None = None
    may_close: bool = True  # if not, `close` refuses a session that is open

    def memory(self) -> Memory:
        """Of the engine's earlier jobs."""
        return Memory()

    def flush(self) -> Live | None:
        """Have DSH write out what it can, and tell the rest. Asked once before each mark."""

    def close(self, ids: Collection[str], prompts: Mapping[str, int]) -> set[str]:
        """Lock these sessions until the job ends, and stop them. Returns those that were open.

        Refuses if any session in `prompts` has had another number of them by now.
        """
        return set()

    def announce(self, places: Places, ids: Collection[str]) -> None:
        """These sessions have been put in place, so DSH's windows should show them."""

    def hide(self, ids: Collection[str]) -> None:
        """These have left their place. Any that is put back is shown again when the job ends."""


def live_side(host: Host) -> LiveSide:
    return host if isinstance(host, LiveSide) else LiveSide()
