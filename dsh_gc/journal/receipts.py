"""A receipt, in format 1. It has only numbers and codes: it outlives the trash, and names can be
secrets."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import UNSET, Struct, UnsetType

from dsh_gc.base.errors import DONE_IN_PART, Error, RefusedError
from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.base.paths import join
from dsh_gc.base.records import decode_record, encode_record
from dsh_gc.model.home.places import receipt_folder
from dsh_gc.model.policy import Trigger
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import State, journal_folder
from dsh_gc.model.runs.receipt import PastRun, Receipt
from dsh_gc.scan import survey

_ENOUGH = 60  # over a year of weekly runs
_KEPT = 500


class _Stored(Struct, kw_only=True):
    """Those with a default were added after the first release."""

    format: int
    run: str
    command: str
    time: datetime
    marked_ns: int | None = None
    can_be_undone: bool = False
    trashed_files: int
    trashed_bytes: int
    deleted_files: int
    freed_bytes: int
    restored_files: int
    added_files: int = 0
    purged_sessions: int
    undone_runs: tuple[str, ...]
    expired_runs: tuple[str, ...]
    failures: int
    interrupted: bool
    ended_ns: int | None = None
    trigger: str | None = None
    dsh_running: bool = False
    failure_codes: tuple[str, ...] = ()
    purged_conversations: int = 0
    rewritten_conversations: int = 0
    # Only after an error.
    error: str | UnsetType = UNSET
    exit_code: int | UnsetType = UNSET
    refusals: tuple[str, ...] | UnsetType = UNSET


def new_receipt(command: Command, home: str) -> Receipt:
    """Its name is that of no other run, since two would share their folder in the trash."""
    while True:
        run = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        journals = (join(journal_folder(home), f"{run}.{state}.json") for state in State)
        if not any(map(os.path.lexists, [join(receipt_folder(home), f"{run}.json"), *journals])):
            return Receipt(command, run)


def encode_receipt(receipt: Receipt, error: Error | None) -> bytes:
    now = survey.clock()
    stored = _Stored(
        format=1,
        run=receipt.run,
        command=receipt.command,
        time=datetime.fromtimestamp(now // 10**9, UTC),
        marked_ns=receipt.plan.mark.survey.now if receipt.plan else None,
        can_be_undone=receipt.keep_until is not None,
        trashed_files=receipt.trashed_files,
        trashed_bytes=receipt.trashed_bytes,
        deleted_files=receipt.deleted_files,
        freed_bytes=receipt.freed_bytes,
        restored_files=receipt.restored_files,
        added_files=len(receipt.added),
        purged_sessions=len(receipt.purged_sessions),
        undone_runs=tuple(receipt.undone_runs),
        expired_runs=tuple(receipt.expired_runs),
        failures=len(receipt.failures),
        interrupted=receipt.interrupted,
        ended_ns=now,
        trigger=receipt.trigger,
        dsh_running=bool(receipt.plan and receipt.plan.mark.survey.running),
        failure_codes=tuple(sorted({one.code for one in receipt.failures})),
        purged_conversations=0 if receipt.is_taken_back else len(receipt.purged_conversations),
        rewritten_conversations=len(receipt.rewritten_conversations),
    )
    if error:
        problems = error.problems if isinstance(error, RefusedError) else ()
        stored.error, stored.exit_code = error.code, error.exit_code
        stored.refusals = tuple(sorted({problem.code for problem in problems}))
    return encode_record(stored, indent=2) + b"\n"


def read_receipts(home: str, *, only_recent: bool) -> Iterator[PastRun]:
    """The latest first. One that is damaged says nothing."""
    with suppress(OSError):
        paths = _paths(home)
        for path in sorted(paths[-_ENOUGH:] if only_recent else paths, key=_written, reverse=True):
            with suppress(OSError, ValueError, OverflowError):
                yield _past_run(decode_record(read_file(path), _Stored))


def old_receipts(home: str) -> list[str]:
    return _paths(home)[:-_KEPT]


def _paths(home: str) -> list[str]:
    return sorted(e.path for e in entries(receipt_folder(home)) if e.name.endswith(".json"))


def _written(path: str) -> tuple[int, str]:
    return os.lstat(path).st_mtime_ns, path


def _past_run(stored: _Stored) -> PastRun:
    ending = int(stored.time.timestamp()) * 10**9
    return PastRun(
        run=stored.run,
        command=stored.command,
        time=stored.ended_ns or ending,
        # Where only the second is known, the run may have been at its very end.
        marked=stored.marked_ns or ending + 10**9,
        exit_code=stored.exit_code
        or (DONE_IN_PART if stored.failures or stored.interrupted else 0),
        error=stored.error or None,
        refusals=stored.refusals or (),
        has_trashed=bool(stored.trashed_files or stored.can_be_undone),
        has_deleted=bool(stored.deleted_files or stored.expired_runs),
        has_added=bool(stored.added_files),
        undone_runs=stored.undone_runs,
        expired_runs=stored.expired_runs,
        trigger=next((one for one in Trigger if one == stored.trigger), None),
        failures=stored.failure_codes,
        was_beside_dsh=stored.dsh_running,
        purged=stored.purged_conversations,
        rewritten=stored.rewritten_conversations,
        trashed_bytes=stored.trashed_bytes,
        freed_bytes=stored.freed_bytes,
    )
