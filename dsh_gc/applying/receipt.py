"""What a run really did."""

import json
import os
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.applying import disk
from dsh_gc.dsh.home import own_folder
from dsh_gc.errors import Cause, Problem, reason
from dsh_gc.files import plain
from dsh_gc.planning.plan import Plan

FORMAT = 1


class Failure(NamedTuple):
    path: str
    reason: str


def _new_run() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"


@dataclass(eq=False)
class Receipt:
    command: str
    run: str = field(default_factory=_new_run)
    trashed_files: int = 0  # a session's folder counts as one
    trashed_bytes: int = 0
    deleted_files: int = 0
    freed_bytes: int = 0
    restored_files: int = 0
    failures: list[Failure] = field(default_factory=list)
    interrupted: bool = False

    keep_until: int | None = None
    purged_sessions: list[str] = field(default_factory=list)
    restored_sessions: int = 0
    undone_runs: list[str] = field(default_factory=list)
    expired_runs: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    plan: Plan | None = field(default=None, repr=False)

    @property
    def is_complete(self) -> bool:
        return not (self.failures or self.interrupted)

    def fail(self, path: str, cause: str | OSError) -> None:
        self.failures.append(
            Failure(plain(path), cause if isinstance(cause, str) else reason(cause))
        )

    def count_deletion(self, freed: int) -> None:
        self.deleted_files += 1
        self.freed_bytes += freed


def save_receipt(home: str, receipt: Receipt) -> None:
    """Only numbers are stored: a receipt outlives the trash, and names can be secrets."""
    document = {
        "format": FORMAT,
        "run": receipt.run,
        "command": receipt.command,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "trashed_files": receipt.trashed_files,
        "trashed_bytes": receipt.trashed_bytes,
        "deleted_files": receipt.deleted_files,
        "freed_bytes": receipt.freed_bytes,
        "restored_files": receipt.restored_files,
        "purged_sessions": len(receipt.purged_sessions),
        "undone_runs": receipt.undone_runs,
        "expired_runs": receipt.expired_runs,
        "failures": len(receipt.failures),
        "interrupted": receipt.interrupted,
    }
    path = os.path.join(own_folder(home), "receipts", receipt.run + ".json")
    try:
        disk.make_folder(os.path.dirname(path))
        disk.write_atomically(path, json.dumps(document, indent=2).encode() + b"\n")
    except OSError as error:
        receipt.warnings.append(Problem(Cause.WARNING, path, f"was not written: {reason(error)}"))
