"""Looking at files and folders, in the same way on every system."""

import hashlib
import os
import sys

from dsh_gc.base.files import File
from dsh_gc.base.paths import PathLike, extended, is_inside

if sys.platform == "win32":
    from dsh_gc.base import windows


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


def absolute(path: PathLike) -> str:
    """The one spelling of a path that this package uses. Links stay unresolved, as in DSH."""
    return extended(os.path.abspath(path))


def resolves_inside(path: str, folder: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(folder))


def content_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
