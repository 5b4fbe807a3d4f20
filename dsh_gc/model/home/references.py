"""The attachments that one file refers to."""

import json
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from typing import NamedTuple

Size = tuple[int, int]


class Attached(NamedTuple):
    """An `attachmentId` in JSON structure, with what its block says about it."""

    digest: str
    name: str = ""  # empty if the block gives none
    is_image: bool | None = None
    size: Size | None = None
    length: int | None = None  # in bytes


@dataclass(frozen=True)
class AttachedSet:
    """Nearly all references are to images, and of most a mark needs only the digest.

    So those are packed as text, which takes a fifth of the memory and no time to load.
    """

    others: tuple[Attached, ...] = ()  # files, and what may be either
    _digests: str = ""
    _details: str = "[[],[],[]]"

    @classmethod
    def of(cls, references: Iterable[Attached]) -> "AttachedSet":
        distinct = sorted(set(references), key=repr)  # so that equal sets are packed alike
        others = tuple(one for one in distinct if not one.is_image)
        if not (images := [one for one in distinct if one.is_image]):
            return cls(others)
        digests, names, _, sizes, lengths = zip(*images, strict=True)
        return cls(
            others, " ".join(digests), json.dumps([names, sizes, lengths], separators=(",", ":"))
        )

    def __iter__(self) -> Iterator[Attached]:
        yield from self.others
        columns = json.loads(self._details)
        for digest, name, size, length in zip(self.image_digests(), *columns, strict=True):
            yield Attached(digest, name, True, size and tuple(size), length)

    def __bool__(self) -> bool:
        return bool(self.others or self._digests)

    def digests(self) -> list[str]:
        return [one.digest for one in self.others] + self.image_digests()

    def image_digests(self) -> list[str]:
        return self._digests.split()

    def image_sizes(self) -> Iterator[tuple[str, Size]]:
        sizes = zip(self.image_digests(), json.loads(self._details)[1], strict=True)
        return ((digest, tuple(size)) for digest, size in sizes if size)

    def among(self, digests: Set[str]) -> list[Attached]:
        candidates = self.others if digests.isdisjoint(self.image_digests()) else self
        return [one for one in candidates if one.digest in digests]
