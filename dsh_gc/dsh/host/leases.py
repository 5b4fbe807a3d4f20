"""The lease that DSH holds on a session while it has it open."""

import os
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from dsh_gc.base.filesystem import regular
from dsh_gc.base.paths import plain
from dsh_gc.dsh.logs.sessions import LOCK_NAME

if sys.platform == "win32":
    from dsh_gc.base import windows
else:
    import fcntl


def semaphore_name(folder: str) -> str:
    """What stands in for a session's lock file on Windows."""
    path = plain(os.path.join(folder, LOCK_NAME)).lower()
    return "Local\\dsh-session-lock-" + sha256(path.encode(errors="replace")).hexdigest()


def lease_holders(folders: Iterable[str]) -> Iterator[int | None]:
    """The process behind each held lease, where known.

    This only looks. DSH does not retry, so even a brief lock would fail a user's resume.
    """
    if sys.platform == "win32":
        yield from (None for one in folders if windows.semaphore_exists(semaphore_name(one)))
    elif sys.platform == "linux":
        yield from _holders_in_proc(folders)
    elif sys.platform == "darwin":
        yield from (None for folder in folders if _is_locked_on_macos(folder))


if sys.platform == "win32":

    @contextmanager
    def lease(folder: str) -> Iterator[None]:
        """Hold a session's lease as DSH does, or raise BlockingIOError."""
        with windows.semaphore(semaphore_name(folder)):
            yield

else:

    @contextmanager
    def lease(folder: str) -> Iterator[None]:
        """Hold a session's lease as DSH does, or raise BlockingIOError."""
        path = os.path.join(folder, LOCK_NAME)
        with open(path, "ab", opener=regular) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                raise BlockingIOError(path)
            yield

    def _holders_in_proc(folders: Iterable[str]) -> Iterator[int | None]:
        locks: dict[int, list[tuple[int, int]]] = {}
        with suppress(OSError), open("/proc/locks", encoding="ascii") as table:
            for line in table:  # "1: FLOCK ADVISORY WRITE 4242 fd:00:131 0 EOF"
                fields = line.split()
                if fields[1] == "FLOCK" and fields[5].count(":") == 2:
                    major, minor, inode = fields[5].split(":")
                    device = os.makedev(int(major, 16), int(minor, 16))
                    locks.setdefault(int(inode), []).append((device, int(fields[4])))
        for folder in folders if locks else ():
            with suppress(OSError):
                found = os.stat(os.path.join(folder, LOCK_NAME))
                for device, pid in locks.get(found.st_ino, ()):
                    # Btrfs and overlayfs give stat a made-up device, so the inode must do.
                    if device == found.st_dev or os.major(found.st_dev) == 0:
                        yield pid if pid > 0 else None

    def _is_locked_on_macos(folder: str) -> bool:
        """There, F_GETLK reports flock's locks too, and takes none."""
        layout = "qqihh"  # start, length, pid, type, whence
        with suppress(OSError), open(os.path.join(folder, LOCK_NAME), "rb", opener=regular) as file:
            answer = fcntl.fcntl(
                file, fcntl.F_GETLK, struct.pack(layout, 0, 0, 0, fcntl.F_WRLCK, 0)
            )
            return bool(struct.unpack(layout, answer)[3] != fcntl.F_UNLCK)
        return False
