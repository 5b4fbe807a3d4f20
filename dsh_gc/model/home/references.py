"""The attachments that one file refers to."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from blake3 import blake3

Size = tuple[int, int]
DIGEST = re.compile(r"[0-9a-f]{64}")  # nothing else can be packed
_PACKED = re.compile(rb".{32}", re.DOTALL)


class Attached(NamedTuple):
    """An `attachmentId` in JSON structure, with what its block says about it."""

    digest: str
    name: str = ""  # empty if the block gives none
    is_image: bool | None = None
    size: Size | None = None
    length: int | None = None  # in bytes


class AttachedSet:
    """Of most references, a mark needs only the digest.

    So the rest stays packed until it is asked for, which takes a fifth of the memory and no time
    to load. Images whose size is told come first. Nearly all the others are files.
    """

    __slots__ = ("_digests", "_image_details", "_images", "_other_details")

    def __init__(
        self,
        digests: bytes = b"",
        images: int = 0,
        image_details: str = "",
        other_details: str = "",
    ) -> None:
        self._digests, self._images = digests, images
        self._image_details, self._other_details = image_details, other_details

    @classmethod
    def of(cls, references: Iterable[Attached]) -> "AttachedSet":
        distinct = sorted(set(references), key=repr)  # so that equal sets are packed alike
        images = [one for one in distinct if one.size]
        others = [one for one in distinct if not one.size]
        digests = pack_digests(one.digest for one in (*images, *others))
        return cls(digests, len(images), _pack(images), _pack(others))

    def __reduce__(self) -> tuple[type, tuple[bytes, int, str, str]]:
        return AttachedSet, (self._digests, self._images, self._image_details, self._other_details)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AttachedSet) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self._digests)

    def __iter__(self) -> Iterator[Attached]:
        yield from self.others
        yield from _unpack(self.image_digests(), self._image_details)

    def __bool__(self) -> bool:
        return bool(self._digests)

    @property
    def others(self) -> Iterator[Attached]:
        return _unpack(self.other_digests(), self._other_details)

    @property
    def packed(self) -> bytes:
        return self._digests

    def digests(self) -> list[str]:
        return unpack_digests(self._digests)

    def image_digests(self) -> list[str]:
        return unpack_digests(self._digests[: self._images * 32])

    def other_digests(self) -> list[str]:
        return unpack_digests(self._digests[self._images * 32 :])

    def image_sizes(self) -> Iterator[tuple[str, Size]]:
        images = _unpack(self.image_digests(), self._image_details)
        return ((one.digest, one.size) for one in images if one.size)

    def fingerprint(self) -> bytes:
        return blake3(self._digests + self._image_details.encode()).digest()


def pack_digests(digests: Iterable[str]) -> bytes:
    return b"".join(map(bytes.fromhex, digests))


def unpack_digests(packed: bytes) -> list[str]:
    return packed.hex(" ", 32).split()


def split_digests(packed: bytes) -> list[bytes]:
    """As keys for a large table, in which they take less memory than their text."""
    return _PACKED.findall(packed)


def _pack(references: Sequence[Attached]) -> str:
    return json.dumps([one[1:] for one in references], separators=(",", ":")) if references else ""


def _unpack(digests: list[str], details: str) -> Iterator[Attached]:
    rows = zip(digests, json.loads(details), strict=True) if digests else ()
    for digest, (name, is_image, size, length) in rows:
        yield Attached(digest, name, is_image, size and tuple(size), length)
