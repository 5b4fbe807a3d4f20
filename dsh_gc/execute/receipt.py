"""Naming a run, and storing its receipt."""

import json
import os
import time

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.execute import disk
from dsh_gc.model.home.places import receipt_folder
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt

FORMAT = 1


def new_receipt(command: Command) -> Receipt:
    return Receipt(command, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")


def save_receipt(home: str, receipt: Receipt, error: Error | None = None) -> None:
    """Only numbers and codes are stored: a receipt outlives the trash, and names can be secrets."""
    document = {
        "format": FORMAT,
        "run": receipt.run,
        "command": receipt.command,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "marked_ns": receipt.plan and receipt.plan.mark.survey.now,
        "can_be_undone": receipt.keep_until is not None,
        "trashed_files": receipt.trashed_files,
        "trashed_bytes": receipt.trashed_bytes,
        "deleted_files": receipt.deleted_files,
        "freed_bytes": receipt.freed_bytes,
        "restored_files": receipt.restored_files,
        "added_files": len(receipt.added),
        "purged_sessions": len(receipt.purged_sessions),
        "undone_runs": receipt.undone_runs,
        "expired_runs": receipt.expired_runs,
        "failures": len(receipt.failures),
        "interrupted": receipt.interrupted,
    }
    if error:
        problems = error.problems if isinstance(error, RefusedError) else ()
        refusals = sorted({problem.code for problem in problems})
        document |= {"error": error.code, "exit_code": error.exit_code, "refusals": refusals}
    path = os.path.join(receipt_folder(home), receipt.run + ".json")
    try:
        disk.make_folder(os.path.dirname(path))
        # Staged under a name of its own: a run that was locked out leaves one too.
        disk.write_new(path + ".tmp", [json.dumps(document, indent=2).encode(), b"\n"], 0o600)
        disk.rename(path + ".tmp", path)
    except OSError as obstacle:
        message = Message("receipt_not_written", why=reason(obstacle))
        receipt.warnings.append(Problem(Cause.WARNING, path, message))
