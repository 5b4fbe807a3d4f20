"""Which runs are to be put back."""

from collections.abc import Iterable, Sequence

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.model.journal import Journal, State
from dsh_gc.model.trash import TrashedRun


def interrupted(runs: Iterable[TrashedRun]) -> list[Journal]:
    return [run.journal for run in runs if run.journal.state == State.OPEN]


def choose_run(runs: Sequence[TrashedRun], name: str | None) -> Journal | None:
    """The run that is named, or else the latest that has anything to undo."""
    if name is None:
        return next((run.journal for run in reversed(runs) if _can_be_undone(run)), None)
    journals = [run.journal for run in runs]
    matches = [j for j in journals if name and (j.run.startswith(name) or j.run[-4:] == name)]
    if not matches:
        raise UsageError(Message(Code.UNKNOWN_RUN, run=name))
    if len(matches) > 1:
        raise UsageError(Message(Code.AMBIGUOUS_RUN, run=name))
    if matches[0].state == State.EXPIRING:
        raise Error(Message(Code.RUN_PARTLY_DELETED, run=matches[0].run))
    return matches[0]


def _can_be_undone(run: TrashedRun) -> bool:
    if run.journal.state == State.FINISHED:
        return bool(run.items or run.unplugged or run.journal.appends or run.error)
    return run.journal.state == State.OPEN
