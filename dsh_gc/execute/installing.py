"""Copying the plugin into a home, and editing a profile's patch as DSH does."""

import os
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256

import psutil

from dsh_gc.base.errors import BusyError
from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import locate
from dsh_gc.execute import disk

_WAIT = 5.0  # seconds. DSH waits 2 for us, and we hold the lock for far less


def write_copy(folder: str, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        disk.make_folder(os.path.dirname(path := locate(name, folder)))
        disk.write_atomically(path, [content])


def delete_copies(folder: str, in_use: Container[str]) -> None:
    """A running DSH has read all of its copy, so that one can go too."""
    for entry in entries(folder):
        if entry.name not in in_use:
            disk.delete_entry(entry, lambda _: None)
    disk.remove_if_empty(folder)


def edit_patch(path: str, edit: Callable[[str], str]) -> bool:
    """Returns whether it has changed."""
    with _locked(os.path.join(os.path.dirname(path), "package.json.lock")):
        before = read_file(path).decode() if os.path.lexists(path) else ""
        if (after := edit(before)) != before:
            disk.write_atomically(path, [after.encode()])
    return after != before


@contextmanager
def _locked(lock: str) -> Iterator[None]:
    deadline = time.monotonic() + _WAIT
    while not _create(lock):
        if time.monotonic() < deadline:
            time.sleep(0.05)
        elif not _take_over(lock):  # only now: on Windows, reading it stops DSH from deleting it
            raise BusyError(Message("profile_locked", path=lock))
    try:
        yield
    finally:
        disk.delete_file(lock)


def _create(path: str) -> bool:
    try:
        disk.write_new(path, [b"%d\n" % os.getpid()], 0o600)
    except FileExistsError:
        return False
    return True


def _take_over(lock: str) -> bool:
    """If its holder has exited. Of those who notice, only one gets the claim."""
    with suppress(OSError, ValueError, OverflowError):
        record = read_file(lock)
        claim = f"{lock}.takeover-{sha256(record).hexdigest()[:16]}"
        if record.endswith(b"\n") and not psutil.pid_exists(int(record)) and _create(claim):
            try:
                if read_file(lock) == record:
                    disk.delete_file(lock)
            finally:
                disk.delete_file(claim)
    return not os.path.lexists(lock)
