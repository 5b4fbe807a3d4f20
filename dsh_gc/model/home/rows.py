"""The files of the store. There can be millions, so each is only a row until it is looked at."""

import marshal
from array import array
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from struct import iter_unpack
from typing import Self

from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.paths import SEPARATOR
from dsh_gc.model.home.references import pack_digests, split_digests


class Shelf:
    """Files of one folder, column by column, in a fifth of the memory that objects take."""

    __slots__ = ("_path", "_statuses", "_width", "digests", "folder", "links", "names", "sizes")

    def __init__(
        self, folder: str, files: Sequence[File], digests: Iterable[str], names: Sequence[str] = ()
    ) -> None:
        """Each is at `folder/digest`, or `folder/digest/name`. Without a folder there is one."""
        self.folder, self._path = folder, "" if folder else files[0].path
        self.digests, self.names = pack_digests(digests), names
        self.sizes = array("q", [file.size for file in files])
        self.links = array("I", [file.links for file in files])
        # An inode's number or a time need not fit into 64 bits.
        statuses = [marshal.dumps((one.device, one.inode, *one[5:]), 2) for one in files]
        self._width = max(map(len, statuses), default=1)
        self._statuses = b"".join(status.ljust(self._width) for status in statuses)

    def digest(self, number: int) -> str:
        return self.digests[number * 32 : number * 32 + 32].hex()

    def file(self, number: int) -> File:
        path = self._path or self.folder + SEPARATOR + self.digest(number)
        if self.names and not self._path:
            path += SEPARATOR + self.names[number]
        status = self._statuses[number * self._width : (number + 1) * self._width]
        device, inode, modified, changed = marshal.loads(status)
        return File(path, self.sizes[number], device, inode, self.links[number], modified, changed)

    def only(self, numbers: Sequence[int]) -> "Shelf":
        files, names = list(map(self.file, numbers)), [self.names[n] for n in numbers if self.names]
        return Shelf(self.folder, files, map(self.digest, numbers), names)

    def facts(self) -> list[Hashable]:
        """All that it has of each file, to compare with another shelf of the same folder."""
        digests, names = split_digests(self.digests), self.names or repeat("")
        statuses = iter_unpack(f"{self._width}s", self._statuses)
        return list(zip(digests, names, self.sizes, self.links, statuses, strict=False))

    def fingerprint(self) -> bytes:
        """It changes with any of the facts of any file."""
        columns = (
            self.digests,
            [*self.names],
            bytes(self.sizes),
            bytes(self.links),
            self._statuses,
        )
        return blake3(marshal.dumps(columns, 2)).digest()


@dataclass(slots=True, eq=False)
class Row:
    shelf: Shelf
    number: int

    @classmethod
    def of(cls, file: File, digest: str, *name: str) -> Self:
        """One that lies anywhere, such as in the trash."""
        return cls(Shelf("", [file], [digest], name), 0)

    @property
    def file(self) -> File:
        return self.shelf.file(self.number)

    @property
    def size(self) -> int:
        return self.shelf.sizes[self.number]

    @property
    def key(self) -> bytes:
        """Its digest, packed."""
        return self.shelf.digests[self.number * 32 : self.number * 32 + 32]

    @property
    def digest(self) -> str:
        return self.shelf.digest(self.number)
