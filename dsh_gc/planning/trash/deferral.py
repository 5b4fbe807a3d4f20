"""The files that wait only for the trash: which go with it now, and which go on waiting."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from dsh_gc.base.files import freed_sizes
from dsh_gc.mark.damage import outdated_copies
from dsh_gc.mark.graph import reach
from dsh_gc.mark.lineage import in_order, removable
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import Node, Session, Stored
from dsh_gc.model.runs.deferred import deferral_key
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Move, Removal
from dsh_gc.model.runs.trash_steps import PutBack
from dsh_gc.planning.common import emptied_folders, moves_of
from dsh_gc.planning.trash.retention import Disposal


def with_disposal(plan: Plan, disposal: Disposal) -> Plan:
    """The plan, which also deletes this trash and what was left only for it."""
    mark, survey = plan.mark, plan.mark.survey
    purged = members([one.conversation for one in plan.notes.purged])
    waiting = {**_deferred(mark), **(_left_for_trash(mark, purged) if plan.takes_files else {})}
    going = _released(mark, waiting, [*disposal.sessions, *(() if plan.keep else purged)])
    taken = {removal.path for removal in plan.of(Removal)}
    going = [node for node in going if node.file.path not in taken]
    gone = [node.file for node in survey.trash.stored]
    gone += (file for move in plan.of(Move) for file in move.files)
    moves = moves_of(survey, going, freed_sizes([node.file for node in going], gone))
    released = frozenset(move.path for move in moves)
    deferred = {node.file.path: ids for node, ids in waiting.items()}
    rescues = (step for step in disposal.steps if isinstance(step, PutBack))
    deferred |= {step.item.path: () for step in rescues if step.journal.takes_files}
    due, notes = {(session.id, session.run) for session in disposal.sessions}, plan.notes
    return replace(
        plan,
        steps=[*plan.steps, *disposal.steps, *(replace(one, is_released=True) for one in moves)],
        folders=[*emptied_folders(going), *plan.folders],
        spared=disposal.spared,
        deferred={path: ids for path, ids in deferred.items() if path not in released},
        notes=notes._replace(
            already_purged=dict(one for one in notes.already_purged.items() if one not in due),
            survivors=[one for one in notes.survivors if not _is_among(one.what, released)],
        ),
    )


def _deferred(mark: Mark) -> dict[Stored, Sequence[str]]:
    """By earlier purges. One that has changed since, or been in use, is no longer among them."""
    survey, deferred = mark.survey, mark.survey.trash.deferred
    held = mark.verdicts[Verdict.HELD_BY_TRASH] if deferred else ()
    keys = {node: deferral_key(survey.timed(node.file)) for node in held}
    return {node: deferred[key] for node, key in keys.items() if key in deferred}


def _left_for_trash(mark: Mark, purged: Collection[Session]) -> dict[Stored, list[str]]:
    """What this purge would take, but for conversations in the trash whose purge would have too."""
    trash = mark.survey.trash
    runs = {run.journal.run for run in trash.runs if run.journal.takes_files}
    if not (holders := [session for session in trash.sessions if session.run in runs]):
        return {}
    others = {*mark.roots, *trash.sessions}.difference(purged, holders)
    left = reach(mark.graph, holders, mark.strong) - reach(mark.graph, others, mark.strong)
    by_file: dict[Stored, list[str]] = {}
    for session in purged if left else ():
        for node in reach(mark.graph, [session], mark.strong) & left:
            if isinstance(node, Stored) and node not in trash.stored:
                by_file.setdefault(node, []).append(session.id)
    return by_file


def _released(
    mark: Mark, waiting: Mapping[Stored, object], gone: Collection[Session]
) -> list[Stored]:
    """A damaged log may need any file, and `--salvage` does not make that less so."""
    damaged = {problem.path for problem in mark.survey.problems if problem.is_damage}
    if not (waiting and gone) or damaged - outdated_copies(mark.survey):
        return []
    holders = {*mark.roots, *mark.survey.trash.sessions}.difference(gone)
    free: set[Node] = set(waiting)
    return in_order(removable(mark, free - reach(mark.graph, holders, mark.strong)))


def _is_among(what: object, paths: Collection[str]) -> bool:
    return isinstance(what, Stored) and what.file.path in paths
