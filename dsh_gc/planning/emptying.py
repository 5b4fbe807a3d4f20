"""The plan of `trash empty`: all of the trash, one run, or some conversations."""

from collections.abc import Container, Sequence

from dsh_gc.mark.verdicts import wanted_by
from dsh_gc.model.commands import Command
from dsh_gc.model.journal import State
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Variant
from dsh_gc.model.plan import Plan
from dsh_gc.model.trash import Erasure, RunPart, TrashedRun
from dsh_gc.planning.parts import all_but, parts_to_delete
from dsh_gc.planning.undo import find_run


def plan_emptying(mark: Mark, run: str | None = None, sessions: Sequence[str] = ()) -> Plan:
    trash = mark.survey.trash
    named = None if run is None else find_run(trash.runs, run)
    waiting = _live_and_waiting(mark)
    runs = [one for one in _deletable(mark, waiting) if not named or one.journal is named]
    erasing: list[Erasure] = []
    warnings = list(mark.warnings)
    if sessions:
        parts, in_place = parts_to_delete(mark, sessions, named)
        warnings += in_place
        by_name = {one.journal.run: one for one in runs if one.journal.command.takes_sessions}
        runs = []
        for part in (part for part in parts if part.journal.run in by_name):
            if _is_all_of_its_run(part):
                runs.append(by_name[part.journal.run])
            elif (erasure := _erasure(part, by_name[part.journal.run])).items:
                erasing.append(erasure)
    else:
        for one in (one for one in runs if one.journal.run in waiting):
            if (
                erasure := _erasure(all_but(mark, one.journal, waiting[one.journal.run]), one)
            ).items:
                erasing.append(erasure)
        runs = [one for one in runs if one.journal.run not in waiting]
    going = {item.trashed for one in runs for item in one.items}
    going.update(item.trashed for erasure in erasing for item in erasure.items)
    staying = [session for session in trash.sessions if session.path not in going]
    needed = wanted_by(mark.survey, mark.graph, staying) if staying else []
    return Plan(
        command=Command.EMPTY_TRASH,
        mark=mark,
        refusals=mark.refusals,
        warnings=tuple(warnings),
        expiring=runs,
        erasing=erasing,
        rescues=[trashed for trashed in needed if trashed.item.trashed in going],
    )


def _live_and_waiting(mark: Mark) -> dict[str, set[str]]:
    """By run, the listed sessions whose pins or tasks it still has. Those entries are spared."""
    runs = mark.survey.trash.awaiting_entries
    live: dict[str, set[str]] = {}
    for session in mark.survey.sessions:
        if session.listed and session.id in runs:
            live.setdefault(runs[session.id], set()).add(session.id)
    return live


def _deletable(mark: Mark, waiting: Container[str]) -> list[TrashedRun]:
    """A run that has only such entries frees nothing."""
    return [
        run
        for run in mark.survey.trash.runs
        if run.journal.state != State.OPEN and (run.items or run.journal.run not in waiting)
    ]


def _is_all_of_its_run(part: RunPart) -> bool:
    """In format 1, a conversation that is back may have left its task in the journal."""
    rest = part.journal.without(part.ids)
    return not (rest.conversations or rest.entries)


def _erasure(part: RunPart, run: TrashedRun) -> Erasure:
    """A cached copy that is nobody's may be of their image, and is never missed."""
    conversations = part.journal.conversations
    theirs = {path for one in conversations if one.id in part.ids for path in one.paths}
    theirs.update(item.origin for item in run.items if item.kind == Variant.kind)
    theirs.difference_update(*(one.paths for one in conversations if one.id not in part.ids))
    # Also those that an erasure deleted before it was killed.
    return Erasure(part, [item for item in (*run.items, *run.lost) if item.origin in theirs])
