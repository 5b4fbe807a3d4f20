"""Which runs are to be put back."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent, segments
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import generation, session_at
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Stored
from dsh_gc.model.policy import Trigger
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.receipt import PastRun
from dsh_gc.model.runs.steps import Append, Move, Replace, Stage, Step, Trashing
from dsh_gc.model.runs.trash import TrashedRun
from dsh_gc.model.runs.trash_steps import Expire, Finish, PutBack, Undo
from dsh_gc.planning.common import deletion, moves_of

_TO_THE_SECOND = len("20260101-120000")  # a run is named after its time
_NAMED = 5


def interrupted(runs: Iterable[TrashedRun]) -> list[Journal]:
    return [one for one, *_ in runs if one.state == State.OPEN or one.is_final]


def plan_recovery(
    journals: Iterable[Journal], present: Container[str], is_asked_for: bool
) -> tuple[list[Step], list[Problem]]:
    """Revert these interrupted runs. `present` has those of their logs that were written.

    The conversations that an import had finished stay. They have been in DSH's list since, and
    whoever saw them there may have deleted the archive.
    """
    steps, warnings = list[Step](), []
    for journal in journals:
        if not (whole := _arrived(journal, present)):
            steps.append(Undo(journal, journal.undoing, is_asked_for))
            continue
        message = Message("import_interrupted", run=journal.run, count=len(whole))
        warnings.append(Problem(Cause.WARNING, journal.home, message))
        if rest := frozenset(one.id for one in journal.conversations) - whole:
            steps.append(Undo(replace(journal, undoing=rest), rest, is_asked_for))
        else:
            steps.append(Finish(journal))
    return steps, warnings


def plan_finishing(mark: Mark, journal: Journal) -> list[Step]:
    """Of a redaction that was interrupted, delete the old copies that nothing needs by now."""
    survey, paths = mark.survey, {move.path for move in journal.of(Move)}

    def is_needed(node: Stored) -> bool:
        return node in mark.live or bool(mark.refusals)

    stored: list[Stored] = [*survey.store.links, *survey.store.objects]
    going = [node for node in stored if node.file.path in paths and not is_needed(node)]
    trashed = ((node, one) for node, one in survey.trash.stored.items() if one.item.path in paths)
    return [
        *(PutBack(*one) for node, one in trashed if is_needed(node)),
        *(deletion(move, Stage.CLEAR) for move in moves_of(survey, going, [0] * len(going))),
        Finish(journal),
        Expire(replace(journal, state=State.KEPT)),
    ]


def _arrived(journal: Journal, present: Container[str]) -> set[str]:
    """The conversations of an import in which every session has its log by now."""
    logs = (path for path in journal.logs if generation(segments(path)[-1]) is not None)
    ids = {session_at(parent(path)) for path in logs if path in present}
    imported = journal.conversations if journal.command.brings_logs else ()
    return {one.id for one in imported if one.sessions <= ids}


def has_half_a_run(runs: Iterable[TrashedRun], recovered: Iterable[Journal]) -> bool:
    """Whether files of these are still in the trash. Entries that wait split no conversation."""
    names = {journal.run for journal in recovered}
    own = (run for run in runs if run.journal.run in names)
    return any(r.unplugged or r.error or any(isinstance(i, Move) for i in r.items) for r in own)


def choose_run(
    runs: Sequence[TrashedRun], name: str | None, unusable: Iterable[str] = ()
) -> Journal | None:
    """The run that is named, or else the latest that has anything to undo.

    `unusable` are the runs whose journal is damaged or gone. None of them is ever passed over.
    """
    if name is None:
        latest = next((run.journal for run in reversed(runs) if _can_be_undone(run)), None)
        since = latest.run[:_TO_THE_SECOND] if latest else ""
        if later := [run for run in unusable if run[:_TO_THE_SECOND] >= since]:
            raise Error(Message("run_unusable", run=max(later)))
        return latest
    journal = find_run(runs, name, unusable)
    if journal.state == State.EXPIRING:
        raise Error(Message("run_partly_deleted", run=journal.run))
    return journal


def noticed(runs: Sequence[TrashedRun], past: Iterable[PastRun]) -> Sequence[TrashedRun]:
    """A bare `undo` does not mean the plugin's daily sweep, if it can mean another run."""
    timed = (one for one in past if one.trigger is Trigger.TIMER)
    silent = {one.run for one in timed if not (one.purged or one.rewritten)}
    others = [
        one for one in runs if one.journal.run not in silent or one.journal.state != State.KEPT
    ]
    return others if any(map(_can_be_undone, others)) else runs


def final_run(
    latest: Journal | None, runs: Sequence[TrashedRun], past: Sequence[PastRun]
) -> str | None:
    """A run after `latest` that cannot be undone. A bare `undo` means that one."""
    if latest and (latest.state == State.OPEN or latest.is_final):
        return None
    expired = {run for one in past for run in one.expired_runs}
    undone = {run for one in past for run in one.undone_runs}
    kept = {run.journal.run for run in runs}

    def is_final(one: PastRun) -> bool:
        if one.run in kept or one.run in undone or one.command == Command.UNDO:
            return False
        if one.command == Command.TIDY and not one.has_trashed:  # it only let the trash expire
            return False
        if one.command == Command.REDACT:
            return one.has_added or one.has_deleted
        if one.command == Command.REPAIR:  # passing over it is wrong only if that removes
            return one.has_added and latest is not None and latest.command.removes_nothing
        if one.command == Command.EMPTY_TRASH and latest and latest.is_stuck:
            return False  # it spared what this undo is to finish
        return one.run in expired or (one.has_deleted and not one.has_trashed)

    finals = [(one.marked, one.run) for one in past if is_final(one)]
    finals += ((j.time, j.run) for j, *_ in runs if j.state == State.EXPIRING)
    time, run = max(finals, default=(0, None))
    return run if not latest or time > latest.time else None


def require_no_final_run(final: str | None, runs: Sequence[TrashedRun]) -> None:
    if final:
        older = tuple(run.journal.run for run in reversed(runs) if _can_be_undone(run))
        raise Error(Message("latest_run_is_final", run=final, older=older[:_NAMED]))


def require_logs_in_place(journal: Journal | None, runs: Iterable[TrashedRun]) -> None:
    """A change to a log cannot be taken back while the log that it made is in the trash."""
    if not journal or journal.state != State.KEPT or not journal.logs:
        return
    changed = [step.path for step in journal.of(Append)] + [s.target for s in journal.of(Replace)]
    folders = set(map(parent, changed))
    for other, items, *_ in runs:
        if any(item.path in folders for item in items):
            raise Error(Message("log_is_in_trash", run=journal.run, other=other.run))
        rewrites = (one for one in items if isinstance(one, Replace) and not one.stands)
        is_later = other.time > journal.time and other.command is not Command.UNDO_IMPORT
        if is_later and any(one.path in journal.logs for one in rewrites):
            raise Error(Message("log_rewritten_since", run=journal.run, other=other.run))


def undos_ended(earlier: Iterable[TrashedRun], final: Iterable[Trashing]) -> Iterator[Problem]:
    """These runs are undone from the logs that they made, and `final` deletes some for good."""
    logs = {step.path for step in final if isinstance(step, Replace) and not step.stands}
    for journal, items, *_ in earlier:
        if any(isinstance(s, Replace) and not s.stands and s.target in logs for s in items):
            yield Problem(
                Cause.WARNING, journal.home, Message("ends_earlier_undo", run=journal.run)
            )


def find_run(runs: Iterable[TrashedRun], name: str, unusable: Iterable[str] = ()) -> Journal:
    matches = [run.journal for run in runs if _is_called(run.journal.run, name)]
    broken = {run for run in unusable if _is_called(run, name)}
    if len(matches) + len(broken) > 1:
        raise UsageError(Message("ambiguous_run", run=name))
    if broken:
        raise Error(Message("run_unusable", run=broken.pop()))
    if not matches:
        raise UsageError(Message("unknown_run", run=name))
    return matches[0]


def _is_called(run: str, name: str) -> bool:
    return bool(name) and (run.startswith(name) or run[-4:] == name)


def _can_be_undone(run: TrashedRun) -> bool:
    """Undoing twice goes two runs back, so it passes over what the first undo moved."""
    journal = run.journal
    if journal.command is Command.UNDO_IMPORT or journal.is_final:
        return journal.is_final  # so that it is finished, and no older run is undone instead
    if journal.state == State.KEPT:
        items = [one for one in run.items if not (isinstance(one, Replace) and one.stands)]
        return any((items, run.lost, run.unplugged, run.error, journal.has_edits))
    return journal.state == State.OPEN
