"""Files and paths, described in the same way on every system."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

if sys.platform == "win32":
    from dsh_gc import windows

Identity = tuple[int, int] | str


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


def describe(path: str, *, follow: bool = False) -> File:
    # Never DirEntry.stat(): on Windows it gives no inode and no link count.
    found = os.stat(path) if follow else os.lstat(path)
    if sys.platform == "win32":
        changed = windows.change_time(path, follow=follow)
    else:
        changed = found.st_ctime_ns
    return File(
        path, found.st_size, found.st_dev, found.st_ino, found.st_nlink, found.st_mtime_ns, changed
    )


def is_unchanged(file: File, *, follow: bool = False) -> bool:
    try:
        return describe(file.path, follow=follow) == file
    except OSError:
        return False


def is_link(entry: os.DirEntry[str]) -> bool:
    """Whether this is a symbolic link or a Windows junction."""
    if sys.platform == "win32":
        return entry.is_symlink() or windows.is_junction(entry)
    else:
        return entry.is_symlink()


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds. One that does not exist holds nothing."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except (FileNotFoundError, NotADirectoryError):
        return []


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


def can_be_path(text: str) -> bool:
    """JSON and YAML can spell texts that the system, or its locale, takes for no path."""
    try:
        return b"\0" not in os.fsencode(text) and not re.search("[\ud800-\udfff]", text)
    except UnicodeEncodeError:
        return False


def absolute(path: str | os.PathLike[str]) -> str:
    """The one spelling of a path that this package uses. Links stay unresolved, as in DSH."""
    if sys.platform == "win32":
        return windows.extended(os.path.abspath(path))
    else:
        return os.path.abspath(path)


def plain(path: str) -> str:
    """A path as people and DSH spell it: without the prefix that lifts Windows' length limit."""
    return "\\\\" + path[8:] if path.startswith("\\\\?\\UNC\\") else path.removeprefix("\\\\?\\")


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, by spelling alone."""
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def resolves_inside(path: str, folder: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(folder))


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes; or the whole of it, if it lies elsewhere."""
    if path.startswith(folder + os.sep):
        return path[len(folder) + 1 :].replace(os.sep, "/")
    return plain(path)


def ancestor(path: str, levels: int) -> str:
    for _ in range(levels):
        path = os.path.dirname(path)
    return path
