"""A file that holds a little room, for the day on which the disk has none.

A deletion in a running DSH cannot do without a journal, and DSH must write to close a session.
"""

import os
import shutil
from contextlib import suppress

from dsh_gc.base.paths import join
from dsh_gc.execute import disk
from dsh_gc.model import margins
from dsh_gc.model.home.places import own_folder


def spend_if_needed(home: str) -> bool:
    """Returns whether it did. The empty file stays, as the sign that it is to be filled again."""
    with suppress(OSError):
        path = _path(home)
        is_there = os.path.getsize(path) and not os.path.islink(path)
        if is_there and _free(home) < margins.RESERVE // 2:
            os.truncate(path, 0)
            return True
    return False


def fill(home: str, *, may_create: bool) -> None:
    """With random bytes, since some file systems store zeros in no space at all."""
    with suppress(OSError):
        path = _path(home)
        is_wanted = os.path.getsize(path) < margins.RESERVE if os.path.exists(path) else may_create
        if is_wanted and _free(home) > margins.LITTLE_ROOM:
            disk.discard(path)
            disk.write_new(path, [os.urandom(margins.RESERVE)], 0o600)


def remove(home: str) -> None:
    disk.discard(_path(home))


def _free(home: str) -> int:
    return shutil.disk_usage(home).free


def _path(home: str) -> str:
    return join(own_folder(home), "reserve")
