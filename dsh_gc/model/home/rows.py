"""The files of the store. There can be millions, so each is only a row until it is looked at."""

import marshal
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from dsh_gc.base.files import File
from dsh_gc.base.paths import SEPARATOR


class Shelf:
    """The files of one folder, column by column, in a fifth of the memory that objects take."""

    __slots__ = ("_folder", "_path", "_statuses", "_width", "digests", "links", "names", "sizes")

    def __init__(
        self, folder: str, files: Sequence[File], digests: Iterable[str], names: Sequence[str] = ()
    ) -> None:
        """Each is at `folder/digest`, or `folder/digest/name`. Without a folder there is one."""
        self._folder, self._path = folder + SEPARATOR, "" if folder else files[0].path
        self.digests, self.names = "".join(digests), names
        self.sizes = array("q", [file.size for file in files])
        self.links = array("I", [file.links for file in files])
        # An inode's number or a time need not fit into 64 bits.
        statuses = [marshal.dumps((one.device, one.inode, *one[5:]), 2) for one in files]
        self._width = max(map(len, statuses), default=0)
        self._statuses = b"".join(status.ljust(self._width) for status in statuses)

    def file(self, number: int) -> File:
        path = self._path or self._folder + self.digests[number * 64 : number * 64 + 64]
        if self.names and not self._path:
            path += SEPARATOR + self.names[number]
        status = self._statuses[number * self._width : (number + 1) * self._width]
        device, inode, modified, changed = marshal.loads(status)
        return File(path, self.sizes[number], device, inode, self.links[number], modified, changed)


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
    def digest(self) -> str:
        return self.shelf.digests[self.number * 64 : self.number * 64 + 64]
