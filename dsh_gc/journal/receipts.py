"""Reading how the latest runs ended."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.model.home.places import receipt_folder
from dsh_gc.model.runs.receipt import Deed, PastRun

_ENOUGH = 60  # over a year of weekly runs
_UNUSABLE = (OSError, ValueError, LookupError, TypeError, RecursionError, OverflowError)


def read_receipts(home: str) -> Iterator[PastRun]:
    """The latest first. One that is damaged says nothing."""
    with suppress(OSError):
        latest = _paths(home)[-_ENOUGH:]
        for _, path in sorted(((os.stat(one).st_mtime_ns, one) for one in latest), reverse=True):
            with suppress(*_UNUSABLE):
                yield _past_run(json.loads(read_file(path)))


def read_deeds(home: str) -> Iterator[Deed]:
    with suppress(OSError):
        for path in _paths(home):
            with suppress(*_UNUSABLE):
                yield _deed(json.loads(read_file(path)))


def _paths(home: str) -> list[str]:
    return sorted(one.path for one in entries(receipt_folder(home)) if one.name.endswith(".json"))


def _ending(stored: dict[str, Any]) -> int:
    return int(datetime.fromisoformat(stored["time"]).timestamp()) * 10**9


def _deed(stored: dict[str, Any]) -> Deed:
    return Deed(
        run=str(stored["run"]),
        command=str(stored["command"]),
        # Where only the second is known, the run may have been at its very end.
        time=int(stored.get("marked_ns") or _ending(stored) + 10**9),
        has_trashed=bool(stored["trashed_files"] or stored.get("can_be_undone")),
        has_deleted=bool(stored["deleted_files"] or stored["expired_runs"]),
        has_added=bool(stored.get("added_files")),
        undone_runs=tuple(map(str, stored["undone_runs"])),
        expired_runs=tuple(map(str, stored["expired_runs"])),
    )


def _past_run(stored: dict[str, Any]) -> PastRun:
    is_partial = stored["failures"] or stored["interrupted"]
    return PastRun(
        run=str(stored["run"]),
        command=str(stored["command"]),
        time=_ending(stored),
        exit_code=int(stored.get("exit_code", DONE_IN_PART if is_partial else 0)),
        error=str(stored["error"]) if "error" in stored else None,
        refusals=tuple(map(str, stored.get("refusals", ()))),
    )
