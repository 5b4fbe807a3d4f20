"""What every change to a session's folder has in common."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_gc.base.errors import BusyError
from dsh_gc.base.filesystem import entries
from dsh_gc.base.messages import Message
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.names import session_id
from dsh_gc.execute import disk


@contextmanager
def leased(host: Host, folder: str) -> Iterator[None]:
    """Hold the session's lease, or end the run."""
    try:
        with host.lease(folder):
            yield
    except BlockingIOError:
        raise BusyError(Message("session_open", id=session_id(os.path.basename(folder)))) from None


def clear_husk(folder: str) -> None:
    """Taking the lease of a session that is gone leaves a folder with just a lock in it."""
    found = entries(folder)
    if [entry.name for entry in found] == [LOCK_NAME]:
        disk.delete_file(found[0].path)
    disk.remove_if_empty(folder)
