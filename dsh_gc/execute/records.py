"""Storing what a run leaves for later ones, such as its receipt."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from dsh_gc.base.errors import Error
from dsh_gc.base.filesystem import describe
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import join, parent
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.execute import disk
from dsh_gc.journal.clock import clock_path, encode_clock, read_clock
from dsh_gc.journal.deferred import deferred_path, encode_deferred, read_deferred
from dsh_gc.journal.receipts import encode_receipt, old_receipts
from dsh_gc.journal.tidied import encode_memory, encode_told, memory_path, read_memory, told_path
from dsh_gc.model.answers.tidying import Memory
from dsh_gc.model.home.places import receipt_folder
from dsh_gc.model.runs.deferred import Deferred, deferral_key
from dsh_gc.model.runs.receipt import Receipt


def save_receipt(home: str, receipt: Receipt, error: Error | None = None) -> None:
    path = join(receipt_folder(home), receipt.run + ".json")
    try:
        disk.make_folder(parent(path))
        _write_unlocked(path, encode_receipt(receipt, error))
    except OSError as obstacle:
        message = Message("receipt_not_written", why=reason(obstacle))
        receipt.warnings.append(Problem(Cause.WARNING, path, message))
    with suppress(OSError):
        _write_unlocked(clock_path(home), encode_clock(read_clock(home)))
        for old in old_receipts(home):
            disk.discard(old)


def _write_unlocked(path: str, content: bytes) -> None:
    """Staged under a name of its own, since its writer may not have the lock."""
    with disk.publishing(path, path + ".tmp", replaces=True) as staged:
        disk.write_new(staged, [content], 0o600)


def save_memory(home: str, memory: Memory) -> None:
    """An undo must work on a full disk, so a failure here stops nothing."""
    if memory != read_memory(home):
        with suppress(OSError):
            disk.make_folder(parent(memory_path(home)))
            disk.write_atomically(memory_path(home), [encode_memory(memory)])


def record_return(home: str, ids: Iterable[str], now: int) -> None:
    """Before they come back, so that no kill leaves them to the next tidy."""
    save_memory(home, read_memory(home).returning(ids, now))


def record_told(home: str, runs: list[str]) -> None:
    _write_unlocked(told_path(home), encode_told(runs))


def record_deferrals(home: str, files: Mapping[str, Sequence[str]]) -> None:
    """As they are after the run, since removing one name of a file changes all its others."""
    deferred = {}
    for path, ids in files.items():
        with suppress(OSError):
            deferred[deferral_key(describe(path))] = list(ids)
    _write_deferred(home, deferred)


def end_deferrals(home: str, restored: Iterable[str]) -> None:
    back, deferred = set(restored), read_deferred(home)
    _write_deferred(home, {key: ids for key, ids in deferred.items() if back.isdisjoint(ids)})


def _write_deferred(home: str, deferred: Deferred) -> None:
    """The old record goes first: one that is out of date could take a file too soon."""
    if deferred != read_deferred(home):
        with suppress(OSError):
            disk.discard(deferred_path(home))
            if deferred:
                disk.write_atomically(deferred_path(home), [encode_deferred(deferred)])
