"""One dsh-gc at a time. The lock is the kernel's: it needs no free space and cannot go stale."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dsh_gc.base.errors import BusyError
from dsh_gc.base.messages import Message
from dsh_gc.model.home.places import Places

if sys.platform == "win32":
    from blake3 import blake3

    from dsh_gc.base import windows

    @contextmanager
    def _lock_folder(folder: str) -> Iterator[None]:
        # Global, because Task Scheduler runs in another logon session than the user's terminal.
        name = blake3(os.fsencode(folder)).hexdigest(length=16)
        with windows.semaphore("Global\\dsh-gc-" + name):
            yield

else:
    import fcntl

    @contextmanager
    def _lock_folder(folder: str) -> Iterator[None]:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)


@contextmanager
def exclusive(places: Places) -> Iterator[None]:
    """Lock the home, and its stores too, since another home may share them."""
    folders = {os.path.normcase(os.path.realpath(path)) for path in (places.home, *places.stores)}
    with ExitStack() as locks:
        try:
            for folder in sorted(filter(os.path.isdir, folders)):
                locks.enter_context(_lock_folder(folder))
        except BlockingIOError:
            raise BusyError(Message("locked")) from None
        yield
