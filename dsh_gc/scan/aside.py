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
from dsh_gc.base.threads import can_fork

T = TypeVar("T")


@contextmanager
def aside(work: Iterator[T]) -> Iterator[Iterator[T]]:
    """Gives the same values, worked out ahead where this process can fork.

    Elsewhere a new process would need longer to load than the work takes.
    """
    if sys.platform != "linux" or not can_fork():
        yield work
    else:
        incoming, outgoing = os.pipe()
        with open(incoming, "rb") as pipe:
            try:
                if (pid := os.fork()) == 0:
                    _send(work, outgoing)
            finally:
                os.close(outgoing)
            try:
                yield _receive(pipe, work)
            finally:
                with suppress(OSError):  # a program that calls us may collect all its children
                    if os.waitpid(pid, os.WNOHANG)[0] == 0:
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
    except EOFError:  # then whatever stopped it is met again, and raised, here
        yield from work
        return
    try:
        yield from (pickle.load(pipe) for _ in range(count))
    except (EOFError, pickle.UnpicklingError):
        raise Error(Message("reader_died")) from None
