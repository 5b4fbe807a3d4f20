"""The archives that the plugin passes through the temp folder. Each has whole conversations."""

import os
import re
import time
from contextlib import suppress

import psutil

from dsh_gc.base.filesystem import (
    describe_folder,
    entries,
    is_link,
    is_same_folder,
    is_users_own,
    read_file,
)
from dsh_gc.dsh.spill import temp_folder
from dsh_gc.execute import disk
from dsh_gc.model import margins

_NAME = re.compile(r"dsh-gc-transfer-(?:([0-9]{1,9})-)?[A-Za-z0-9]{6}")  # with its DSH's process
_TRIES = 60  # one a second


def discard_transfers(all_of_home: str | None = None) -> None:
    """Those that nobody will fetch: their DSH has ended, or their time is up."""
    limit = time.time_ns() - margins.nanoseconds(margins.TRANSFER)
    with suppress(OSError):
        for entry in entries(temp_folder()):
            if (name := _NAME.fullmatch(entry.name)) and not is_link(entry):
                with suppress(OSError):
                    has_ended = name[1] and not psutil.pid_exists(int(name[1]))
                    is_over = has_ended or describe_folder(entry.path).modified < limit
                    if is_over or (all_of_home and _may_be_of(entry.path, all_of_home)):
                        _discard(entry.path)


def discard_transfer(folder: str) -> None:
    """On Windows that must wait for the job that has it open to see that its DSH is gone."""
    for _ in range(_TRIES if _NAME.fullmatch(os.path.basename(folder)) else 0):
        with suppress(OSError):
            _discard(folder)
        if not os.path.lexists(folder):
            return
        time.sleep(1)


def _may_be_of(folder: str, home: str) -> bool:
    with suppress(OSError, ValueError):
        return is_same_folder(read_file(os.path.join(folder, "home")).decode(), home)
    return True


def _discard(folder: str) -> None:
    if is_users_own(folder) and not os.path.islink(folder):
        disk.delete_folder(folder, lambda _: None)
