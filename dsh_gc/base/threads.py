"""Threads: one that works ahead of its reader, and when it is safe to fork beside them."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# The name of a thread that stands still, and holds no lock, while the process forks.
FORK_SAFE = "dsh-gc progress"
_AHEAD = 3


def can_fork() -> bool:
    others = {one.name for one in threading.enumerate() if one is not threading.current_thread()}
    return sys.platform == "linux" and others <= {FORK_SAFE}


def ahead(values: Iterable[T]) -> Generator[T, None, None]:
    """The same values, of which another thread makes the next few meanwhile.

    That takes a second core where the work is on large blocks: reading, hashing and decoding all
    let go of Python's lock. Close it before whatever it reads from.
    """
    from concurrent.futures import ThreadPoolExecutor

    source, pool = ([value] for value in values), ThreadPoolExecutor(1)
    take: Callable[[], list[T]] = partial(next, source, [])
    try:
        coming = deque(pool.submit(take) for _ in range(_AHEAD))
        while boxed := coming.popleft().result():
            coming.append(pool.submit(take))
            yield from boxed
    finally:
        pool.shutdown(cancel_futures=True)
