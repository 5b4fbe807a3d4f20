"""Reading many files on every core."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Container, Iterator, Sequence

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import Error
from dsh_gc.base.messages import Message
from dsh_gc.scan.reader import Reading, Task, read

Result = tuple[Task, Reading | OSError]

# Below this, starting processes takes longer than reading.
SMALL = 24 << 20
_BATCH_BYTES, _BATCH_FILES = 8 << 20, 256

_stored: Container[str] = ()


def read_all(
    tasks: Sequence[Task], stored: Container[str], jobs: int | None, meanwhile: Callable[[], object]
) -> Iterator[Result]:
    """Read every task, in any order. If other processes do it, this one calls `meanwhile`."""
    jobs = min(jobs or _cores(), len(tasks), 61)  # Windows cannot wait on more
    if jobs < 2 or sum(map(_work, tasks)) < SMALL:
        return ((task, _attempt(task, stored)) for task in tasks)
    return _read_in_processes(tasks, stored, jobs, meanwhile)


def _work(task: Task) -> float:
    """Searching plain text, or hashing what was read before, costs a tenth of decoding."""
    easy = (
        task.size if task.is_spill else min(task.earlier.length, task.size) if task.earlier else 0
    )
    return task.size - 0.9 * easy


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    else:
        return os.cpu_count() or 1


def _attempt(task: Task, stored: Container[str]) -> Reading | OSError:
    try:
        return read(task, stored)
    except OSError as error:
        return error


def _read_in_processes(
    tasks: Sequence[Task], stored: Container[str], jobs: int, meanwhile: Callable[[], object]
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (stored,))
    try:
        batches = {pool.submit(_read_batch, batch): batch for batch in _batches(tasks)}
        meanwhile()
        for future in as_completed(batches):
            yield from zip(batches[future], future.result(), strict=True)
    except BrokenExecutor:
        raise Error(Message(Code.READER_DIED)) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(tasks: Sequence[Task]) -> Iterator[list[Task]]:
    """Large files first and small batches last, so that no core is left to finish alone."""
    batch: list[Task] = []
    size, left = 0, sum(task.size for task in tasks)
    for task in sorted(tasks, key=lambda task: -task.size):
        batch.append(task)
        size, left = size + task.size, left - task.size
        if size >= min(_BATCH_BYTES, left // 8) or len(batch) == _BATCH_FILES:
            yield batch
            batch, size = [], 0
    yield batch


def _start_worker(stored: Container[str]) -> None:
    global _stored
    _stored = stored
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A forked worker shares its parent's lock on the store, so it must not outlive it."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _read_batch(batch: list[Task]) -> list[Reading | OSError]:
    return [_attempt(task, _stored) for task in batch]
