"""After a deletion for good, nothing that dsh-gc has written may still name what was deleted."""

import os
from collections.abc import Set

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import above
from dsh_gc.execute import disk
from dsh_gc.execute.journals import rewrite_journal
from dsh_gc.execute.transfers import discard_transfers
from dsh_gc.journal.runs import read_runs
from dsh_gc.model.runs.journal import State, journal_folder
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.scan import index


def forget(home: str, receipt: Receipt) -> None:
    discard_transfers(all_of_home=home if receipt.gone else None)  # a transfer can be made again
    if receipt.gone:
        for path in index.drop_vanished():
            receipt.fail(path, Message("index_not_deleted"))
        try:
            disk.discard_staged(journal_folder(home))
            _clear_journals(read_runs(home)[0], receipt.gone)
        except OSError as error:
            receipt.fail(journal_folder(home), error)


def _clear_journals(runs: list[TrashedRun], gone: Set[str]) -> None:
    """An import lists the files that it made, and a sweep those that it took and gave back."""
    trashed = {item.path for run in runs for item in run.items}
    for journal, *_ in (run for run in runs if not (run.error or run.unplugged)):
        if journal.state == State.KEPT:
            paths = (one for one in journal.paths if _is_in(one, gone) and not _is_in(one, trashed))
            if absent := {path for path in paths if not os.path.lexists(path)}:
                rewrite_journal(journal.forgetting(absent))


def _is_in(path: str, places: Set[str]) -> bool:
    return path in places or not places.isdisjoint(above(path))
