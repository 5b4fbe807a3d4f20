"""Reading how the latest runs ended."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.base.filesystem import entries, read_file
from dsh_gc.model.places import receipt_folder
from dsh_gc.model.receipt import PastRun

_ENOUGH = 60  # over a year of weekly runs


def read_receipts(home: str) -> Iterator[PastRun]:
    """The latest first. One that is damaged says nothing."""
    with suppress(OSError):
        found = [one for one in entries(receipt_folder(home)) if one.name.endswith(".json")]
        latest = sorted(found, key=lambda entry: entry.name)[-_ENOUGH:]
        for _, path in sorted(
            ((os.stat(one).st_mtime_ns, one.path) for one in latest), reverse=True
        ):
            with suppress(
                OSError, ValueError, LookupError, TypeError, RecursionError, OverflowError
            ):
                yield _past_run(json.loads(read_file(path)))


def _past_run(stored: dict[str, Any]) -> PastRun:
    is_partial = stored["failures"] or stored["interrupted"]
    return PastRun(
        run=str(stored["run"]),
        command=str(stored["command"]),
        time=int(datetime.fromisoformat(stored["time"]).timestamp()) * 10**9,
        exit_code=int(stored.get("exit_code", DONE_IN_PART if is_partial else 0)),
        error=str(stored["error"]) if "error" in stored else None,
        refusals=tuple(map(str, stored.get("refusals", ()))),
    )
