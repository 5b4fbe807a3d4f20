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
    """Returns whether it did. An empty file stays, as the sign that it is to be filled again."""
    with suppress(OSError):
        if _free(home) < margins.RESERVE // 2 and os.lstat(_path(home)).st_size:
            _write(home, 0)
            return True
    return False


def fill(home: str, *, may_create: bool) -> None:
    with suppress(OSError):
        path = _path(home)
        is_wanted = os.path.getsize(path) < margins.RESERVE if os.path.exists(path) else may_create
        if is_wanted and _free(home) > margins.LITTLE_ROOM:
            _write(home, margins.RESERVE)


def remove(home: str) -> None:
    disk.discard(_path(home))


def _write(home: str, size: int) -> None:
    """Random bytes, since some file systems store zeros in no space at all."""
    remove(home)
    disk.write_new(_path(home), [os.urandom(size)], 0o600)


def _free(home: str) -> int:
    return shutil.disk_usage(home).free


def _path(home: str) -> str:
    return join(own_folder(home), "reserve")
