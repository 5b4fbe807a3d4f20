"""Where the bytes for a new file come from."""

import weakref
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, NamedTuple


class Content(NamedTuple):
    digest: str  # the SHA-256
    size: int


@dataclass(frozen=True, eq=False)
class Rewrite:
    """How a log becomes another. An event that `edit` leaves alone keeps its bytes."""

    compresses: bool  # of the result
    header: Mapping[str, object] = field(default_factory=dict)  # fields to set. None removes one
    edit: Callable[[bytes], bytes] | None = None  # of each event's line
    events: int | None = None  # how many are taken, unless it is all
    ending: bytes = b""  # events that follow them
    packs: bool = False  # as small as it gets, for a log that is seldom added to
    breaks: Container[int] = ()  # a frame ends after each of these numbers of events

    @property
    def only_recodes(self) -> bool:
        """Then it works on a log of any format."""
        return not (self.header or self.edit or self.ending) and self.events is None


class Copy:
    """An open temporary file. It goes with the last plan that needs it, or the process."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        weakref.finalize(self, file.close)


class Source(NamedTuple):
    path: str
    # In the archive at that path: its position among the files, or its name if that is a zip.
    member: int | str | None = None
    rewrite: Rewrite | None = None
    content: bytes | None = None  # of a small file that is made up, and so has no path
    make: Callable[[], Iterable[bytes]] | None = None  # the same for one that is not kept in memory
    copy: Copy | None = None  # of what was made from that archive, to be read in its place


UNKNOWN = Source("")  # as in a journal
