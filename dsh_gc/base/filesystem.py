"""Looking at files and folders, in the same way on every system."""

import errno
import hashlib
import os
import stat
import sys
from contextlib import suppress

from dsh_gc.base.files import UNREAD, File, freed_sizes
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike, extended, is_inside, plain
from dsh_gc.base.problems import ObstacleError

if sys.platform == "win32":
    from dsh_gc.base import windows


def describe(path: str, *, follow: bool = False) -> File:
    file = glance(path, follow=follow)
    if sys.platform == "win32" and file.changed == UNREAD:
        file = file._replace(changed=windows.change_time(path, follow=follow))
    return file


def glance(path: str, *, follow: bool = False) -> File:
    """The same, but on Windows with no change time, which there takes system calls of its own."""
    # Never DirEntry.stat(): on Windows it gives no inode and no link count.
    found = os.stat(path) if follow else os.lstat(path)
    if sys.platform == "win32":
        # With no inode, the file may be one that cannot be opened, and that is to be raised now.
        changed = UNREAD if found.st_ino else windows.change_time(path, follow=follow)
    else:
        changed = found.st_ctime_ns
    return File(
        path, found.st_size, found.st_dev, found.st_ino, found.st_nlink, found.st_mtime_ns, changed
    )


def is_enough_to_glance(folder: str) -> bool:
    """A change time that is read late shows an upload only if it was stamped by our own clock."""
    if sys.platform == "win32":
        with suppress(OSError):
            return windows.is_local_ntfs(os.path.splitdrive(plain(os.path.realpath(folder)))[0])
        return False
    else:
        return True


def describe_folder(path: str) -> File:
    """A folder as one file: the bytes that deleting it would free, and its latest change."""
    files, folders = [], [describe(path)]
    for folder in folders:
        if folder.device != folders[0].device:
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV), folder.path)
        for entry in entries(folder.path):
            if entry.is_file(follow_symlinks=False):
                files.append(describe(entry.path))
            elif entry.is_dir(follow_symlinks=False) and not is_link(entry):
                folders.append(describe(entry.path))
    return folders[0]._replace(
        size=sum(freed_sizes(files)),
        links=1,
        modified=max(one.modified for one in (*folders, *files)),
        changed=max(one.changed for one in (*folders, *files)),
    )


def is_unchanged(file: File, *, follow: bool = False) -> bool:
    try:
        return describe(file.path, follow=follow) == file or (
            os.path.isdir(file.path) and describe_folder(file.path) == file
        )
    except OSError:
        return False


def is_users_own(path: str) -> bool:
    """On Windows, each user has a temp folder of their own."""
    if sys.platform == "win32":
        return True
    else:
        return os.lstat(path).st_uid == os.geteuid()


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


def resolved(path: str) -> str:
    """As it is, where Windows will not tell, as of some very long paths."""
    try:
        return os.path.realpath(path)
    except OSError:
        return path


def resolves_inside(path: str, folder: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(folder))


def dangling_link(path: str) -> str | None:
    """The link that leads nowhere, if that is why nothing is at this path."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return None if os.path.exists(path) else path


def regular(path: str, flags: int) -> int:
    """An opener for `open`. A pipe in a file's place would make a plain `open` wait for ever."""
    descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0), 0o666)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise ObstacleError(Message("not_a_regular_file"))
    return descriptor


def read_file(path: str) -> bytes:
    with open(path, "rb", opener=regular) as file:
        return file.read()


def is_same_folder(one: str, other: str) -> bool:
    """By any spelling, link or bind mount."""
    try:
        first, second = os.stat(one), os.stat(other)
    except OSError:
        return False
    if first.st_ino:
        return os.path.samestat(first, second)
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def content_digest(path: str) -> str:
    with open(path, "rb", opener=regular) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def nearest_existing(path: str) -> str:
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path
