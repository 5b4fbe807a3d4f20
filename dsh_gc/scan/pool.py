"""Working on many files, on every core."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from dsh_gc.base.errors import Error
from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.threads import can_fork
from dsh_gc.model.watcher import Watcher

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this, starting processes takes longer than reading.
SMALL = 24 << 20
_BATCH_BYTES, _BATCH_FILES = 8 << 20, 256

_work: Callable[[Any], Any]


def work_on(
    work: Callable[[Task], Result],
    tasks: Sequence[tuple[Task, int]],
    jobs: int | None,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[tuple[Task, Result]]:
    """Each task has its effort, in bytes to decode. The results come in any order.

    If other processes do the work, it is pickled for them, and this one calls `meanwhile`.
    """
    jobs = min(jobs or cores(), len(tasks), 61)  # Windows cannot wait on more
    if jobs < 2 or sum(effort for _, effort in tasks) < SMALL:
        return ((task, work(task)) for task, _ in tasks)
    return _in_processes(work, tasks, jobs, meanwhile)


def read_each(
    work: Callable[[File], Result], files: Sequence[File], jobs: int | None, watcher: Watcher
) -> dict[File, Result]:
    results, done, total = {}, 0, sum(file.size for file in files)
    for file, result in work_on(work, [(file, file.size) for file in files], jobs):
        results[file], done = result, done + file.size
        watcher.scanned(done, total)
    return results


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    else:
        return os.cpu_count() or 1


def _in_processes(
    work: Callable[[Task], Result],
    tasks: Sequence[tuple[Task, int]],
    jobs: int,
    meanwhile: Callable[[], object],
) -> Iterator[tuple[Task, Result]]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (work,))
    try:
        batches = {pool.submit(_do_batch, batch): batch for batch in _batches(tasks)}
        meanwhile()
        for future in as_completed(batches):
            yield from zip(batches[future], future.result(), strict=True)
    except BrokenExecutor:
        raise Error(Message("reader_died")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(tasks: Sequence[tuple[Task, int]]) -> Iterator[list[Task]]:
    """Large files first and small batches last, so that no core is left to finish alone."""
    batch: list[Task] = []
    size, left = 0, sum(effort for _, effort in tasks)
    for task, effort in sorted(tasks, key=lambda one: -one[1]):
        batch.append(task)
        size, left = size + effort, left - effort
        if size >= min(_BATCH_BYTES, left // 8) or len(batch) == _BATCH_FILES:
            yield batch
            batch, size = [], 0
    yield batch


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A forked worker shares its parent's lock on the store, so it must not outlive it."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do_batch(batch: list[Any]) -> list[Any]:
    return list(map(_work, batch))
