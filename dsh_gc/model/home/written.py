"""A workspace file that sessions wrote: what their logs say, and what is on disk today."""

from collections.abc import Container, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.model.home.nodes import Session


class Authorship(Enum):
    CREATED = auto()
    INHERITED = auto()  # a parent wrote it, before the fork
    EDITED = auto()


class WrittenFile(NamedTuple):
    path: str
    real_path: str  # the same for every spelling of one file
    authorship: Authorship
    writers: frozenset[Session]
    # The disk is looked at only for a file that the sessions created, on this machine.
    project: str | None = None
    is_behind_link: bool = False
    is_in_home: bool = False
    file: File | None = None  # None if it is gone, or cannot be read
    is_regular: bool = False
    is_as_written: bool = False  # its bytes are what the sessions' own calls left
    unreadable: Message | None = None


class Workspaces(NamedTuple):
    """What a purge needs to know of the projects' folders."""

    written: Sequence[WrittenFile] = ()  # by the sessions to purge
    by_survivors: Container[str] = ()  # the real paths of the files that the others wrote
