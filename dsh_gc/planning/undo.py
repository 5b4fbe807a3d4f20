"""Which runs are to be put back."""

from collections.abc import Iterable, Sequence

from dsh_gc.base.errors import Error, UsageError
from dsh_gc.model.journal import Journal, State
from dsh_gc.model.trash import TrashedRun


def interrupted(runs: Iterable[TrashedRun]) -> list[Journal]:
    return [run.journal for run in runs if run.journal.state == State.OPEN]


def runs_to_undo(runs: Sequence[TrashedRun], name: str | None) -> list[Journal]:
    """Interrupted runs are put back first. If the latest is one of them, that is the undo."""
    chosen = _choose(runs, name)
    journals = [journal for journal in interrupted(runs) if journal is not chosen]
    return [*journals, chosen] if chosen else journals


def _choose(runs: Sequence[TrashedRun], name: str | None) -> Journal | None:
    """The run that is named, or else the latest that has anything to undo."""
    if name is None:
        return next((run.journal for run in reversed(runs) if _can_be_undone(run)), None)
    journals = [run.journal for run in runs]
    matches = [j for j in journals if name and (j.run.startswith(name) or j.run[-4:] == name)]
    if len(matches) != 1:
        count = "No run" if not matches else "More than one run"
        raise UsageError(f"{count} in the trash fits {name!r}. To see them: dsh-gc trash list")
    if matches[0].state == State.EXPIRING:
        raise Error(f"Run {matches[0].run} is partly deleted already, so it cannot be undone.")
    return matches[0]


def _can_be_undone(run: TrashedRun) -> bool:
    if run.journal.state == State.FINISHED:
        return bool(run.items or run.unplugged)
    return run.journal.state == State.OPEN
