"""A file at one instant, and the bytes that files hold or free."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

Identity = tuple[int, int] | str

# A change time that is not known. Such a file is always too young, and never passes for unchanged.
UNREAD = 2**80


class File(NamedTuple):
    """A file at one instant. Two equal values mean that nothing touched it in between."""

    path: str
    size: int
    device: int
    inode: int
    links: int
    modified: int  # nanoseconds since the epoch, like every time in this package
    changed: int

    @property
    def identity(self) -> Identity:
        # Some network drives report inode 0 for every file.
        return (self.device, self.inode) if self.inode else self.path

    @property
    def touched(self) -> int:
        """When the file last changed in any way. A repeated upload moves only `changed`."""
        return max(self.modified, self.changed)


def total_size(files: Iterable[File]) -> int:
    """The bytes that these files hold, counting each inode once."""
    return sum({file.identity: file.size for file in files}.values())


def freed_sizes(files: Iterable[File], gone: Iterable[File] = ()) -> list[int]:
    """The bytes that come back as each file goes in turn: all with an inode's last link."""
    removed = Counter(file.identity for file in gone if file.links > 1)
    sizes = []
    for file in files:
        if file.links > 1:
            removed[file.identity] += 1
        sizes.append(file.size if file.links <= 1 or removed[file.identity] == file.links else 0)
    return sizes


def format_size(size: int) -> str:
    if size < 1000:
        return f"{size} B"
    amounts = ((size / 1000**power, unit) for power, unit in enumerate("KMGT", 1))
    amount, unit = next(one for one in amounts if one[0] < 999.5 or one[1] == "T")
    return f"{amount:.{1 if amount < 9.95 else 0}f} {unit}B"
