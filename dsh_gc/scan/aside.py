"""Having a copy of this process do one thing, while this one goes on with another."""

import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NoReturn, TypeVar

from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message

T = TypeVar("T")


@contextmanager
def aside(work: Iterator[T]) -> Iterator[Iterator[T]]:
    """Gives the same values, worked out ahead. It is only for a process that `can_fork`."""
    (incoming, outgoing), pid = os.pipe(), None
    with open(incoming, "rb") as pipe:
        with suppress(OSError):  # then the pipe stays empty
            if sys.platform == "linux" and (pid := os.fork()) == 0:
                _send(work, outgoing)
        os.close(outgoing)
        try:
            yield _receive(pipe, work)
        finally:
            with suppress(OSError):  # a program that calls us may collect all its children
                if sys.platform == "linux" and pid and os.waitpid(pid, os.WNOHANG)[0] == 0:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)


def _send(work: Iterator[object], outgoing: int) -> NoReturn:
    try:
        # It must share neither the lock on the home nor DSH's pipes.
        os.closerange(0, outgoing)
        os.closerange(outgoing + 1, 1 << 16)
        values = list(map(pickle.dumps, work))  # a full pipe would stop the work
        with open(outgoing, "wb") as pipe:
            pipe.writelines([pickle.dumps(len(values)), *values])
    finally:
        os._exit(0)


def _receive(pipe: IO[bytes], work: Iterator[T]) -> Iterator[T]:
    try:
        count = pickle.load(pipe)
    except EOFError:  # then the work is done here, and any error in it is raised
        yield from work
        return
    try:
        yield from (pickle.load(pipe) for _ in range(count))
    except (EOFError, pickle.UnpicklingError):
        raise Error(Message("reader_died")) from None
