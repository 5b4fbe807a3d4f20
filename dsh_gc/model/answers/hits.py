"""What `--containing` found, and what it could not look into."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.keys import KeyKind


class Speaker(StrEnum):
    USER = "user"
    MODEL = "model"
    TOOL = "tool"
    TITLE = "title"
    DSH = "dsh"  # its prompts, and all else that it logs by itself


class Sighting(NamedTuple):
    """One word that has the text, in some file."""

    excerpt: str  # masked
    is_exact: bool  # as it was given, in its case, and in one piece
    speaker: Speaker | None = None  # only in a log
    time: int | None = None
    key: KeyKind | None = None  # only of `--secrets`


class Place(NamedTuple):
    """A file to search."""

    path: str
    kind: str  # of its node, or of its item in the trash
    name: str | None = None  # that people know it by
    session: Session | None = None  # that has or holds it
    is_in_trash: bool = False


class Hit(NamedTuple):
    place: Place
    sighting: Sighting


class Gap(StrEnum):
    """What a search cannot read as text."""

    IMAGES = "images"
    BINARY = "binary"  # searched as bytes, which misses what is packed or in another encoding
    DAMAGED = "damaged"  # searched as far as they can be read
    UNREADABLE = "unreadable"
    FOREIGN = "not_ours"  # in the temp folder, and maybe another home's


class Searched(NamedTuple):
    """One file."""

    sightings: list[Sighting]
    gap: Gap | None = None
    failure: Message | None = None


class TextSearch(NamedTuple):
    hits: Mapping[Conversation, Sequence[Hit]]
    elsewhere: Sequence[Hit]  # in no listed conversation
    gaps: Mapping[Gap, int]  # in files
    kinds: Sequence[KeyKind] = ()  # of key, if it was those that were looked for

    @property
    def everywhere(self) -> list[Hit]:
        return [*(hit for some in self.hits.values() for hit in some), *self.elsewhere]
