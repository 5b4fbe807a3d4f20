"""The system calls by which dsh-gc changes a disk, each made safe once."""

import errno
import io
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from dsh_gc.base.filesystem import entries, is_link
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.model.home.places import OWN_PREFIX

if sys.platform == "win32":
    from dsh_gc.base import windows

_DENIED, _IN_USE = 5, 32  # Windows' error codes
_PAUSES = (0.05, 0.1, 0.2, 0.4)
_SENT_AT_ONCE = 1 << 19
_STAGED = OWN_PREFIX + ".tmp"


def _patiently(change: Callable[..., None], *paths: str) -> None:
    """On Windows, virus scanners and indexers hold files for a moment."""
    for pause in _PAUSES:
        try:
            return change(*paths)
        except PermissionError as error:
            code = getattr(error, "winerror", None)
            # A folder with an open file in it, or an open file to be replaced, is "denied".
            may_be_open = change is os.replace or os.path.isdir(paths[0])
            if code != _IN_USE and not (code == _DENIED and may_be_open):
                raise
            time.sleep(pause)
    return change(*paths)


def rename(source: str, target: str) -> None:
    """Never a copy. The caller has made sure that nothing is at `target`."""
    _patiently(os.rename, source, target)


def swap(source: str, target: str) -> None:
    _patiently(os.replace, source, target)
    sync_folder(os.path.dirname(target))


def move_back(trashed: str, path: str, staged: str, *, replaces: bool = False) -> None:
    """A copy, if the home has been moved to another volume than the file came from."""
    try:
        (swap if replaces else rename)(trashed, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        if not os.path.isfile(trashed):  # half a session in its root would break DSH's list
            raise ObstacleError(Message("place_on_other_volume", trashed=trashed)) from error
        with publishing(path, staged, replaces=replaces):
            copy(trashed, staged)
        delete_file(trashed)


def link(source: str, target: str) -> bool:
    """Returns false where a volume has no hard links."""
    with suppress(OSError):
        os.link(source, target)
        return True
    return False


def copy(source: str, target: str) -> None:
    with open(source, "rb") as file:
        chunks = iter(lambda: file.read(1 << 20), b"")
        write_new(target, chunks, stat.S_IMODE(os.stat(source).st_mode))


def append(path: str, content: bytes) -> None:
    with open(path, "ab") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def truncate(path: str, length: int) -> None:
    with open(path, "r+b") as file:
        os.ftruncate(file.fileno(), length)
        os.fsync(file.fileno())


def delete_file(path: str) -> int:
    """Returns the bytes freed: none while the inode has another link."""
    status = os.lstat(path)
    unlink: Callable[[str], None] = os.unlink
    if sys.platform == "win32" and not status.st_mode & stat.S_IWRITE:
        unlink = windows.unlink_read_only
    _patiently(unlink, path)
    return status.st_size if stat.S_ISREG(status.st_mode) and status.st_nlink <= 1 else 0


def discard(path: str) -> None:
    if os.path.lexists(path):
        delete_file(path)


def delete_entry(entry: os.DirEntry[str], freed: Callable[[int], None]) -> None:
    """Delete a file or a whole folder. A link goes, and what it leads to stays."""
    if entry.is_dir(follow_symlinks=False) and not is_link(entry):
        delete_folder(entry.path, freed)
    else:
        freed(delete_file(entry.path))


def delete_folder(path: str, freed: Callable[[int], None]) -> None:
    for child in entries(path):
        delete_entry(child, freed)
    _patiently(os.rmdir, path)


def make_folder(path: str, mode: int = 0o700) -> None:
    if not os.path.isdir(path):
        if path != os.path.dirname(path):
            make_folder(os.path.dirname(path))
        with suppress(FileExistsError):
            os.mkdir(path, mode)
            os.chmod(path, mode)  # whatever the umask


def remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def sync_folder(folder: str) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _Eager(io.FileIO):
    """Where the system allows it, the drive starts on a large file while the rest is being made."""

    _unsent = 0

    def write(self, data: Any, /) -> int:
        written = super().write(data)
        self._unsent += written
        if sys.platform == "linux" and self._unsent >= _SENT_AT_ONCE:
            start, self._unsent = max(self.tell() - self._unsent, 0), 0
            with suppress(OSError):  # this starts writing those pages, and does not wait
                os.posix_fadvise(self.fileno(), start, 0, os.POSIX_FADV_DONTNEED)
        return written


@contextmanager
def new_file(path: str, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """Write and sync a file that did not exist. After a failure, it does not exist again."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags, mode)
    try:
        with io.BufferedWriter(_Eager(descriptor, "wb")) as file:
            yield file
            file.flush()
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            delete_file(path)
        raise


def write_new(path: str, chunks: Iterable[bytes], mode: int) -> None:
    with new_file(path) as file:
        file.writelines(chunks)
        os.chmod(path, mode)


@contextmanager
def publishing(path: str, staged: str, *, replaces: bool = False) -> Iterator[str]:
    """The caller writes and checks `staged`. Only if that goes well does it become `path`.

    Readers see the old content or the new, and a power cut leaves one of them whole.
    """
    discard(staged)  # what a kill left
    try:
        yield staged
        if not replaces and os.path.lexists(path):
            raise ObstacleError(Message("already_there", path=path))
        _patiently(os.replace if replaces else os.rename, staged, path)
    except BaseException as error:
        if isinstance(error, OSError) and error.filename == staged:
            error.filename = path  # the user knows nothing of the staged one
        with suppress(OSError):
            discard(staged)
        raise
    sync_folder(os.path.dirname(path))


def write_atomically(path: str, chunks: Iterable[bytes]) -> None:
    """Under a lock, since all such files in a folder are staged under one name."""
    path = os.path.realpath(path)
    mode = stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else 0o600
    with publishing(path, os.path.join(os.path.dirname(path), _STAGED), replaces=True) as staged:
        write_new(staged, chunks, mode)


def discard_staged(folder: str) -> None:
    """Remove what an interrupted `write_atomically` left in a folder."""
    discard(os.path.join(folder, _STAGED))
