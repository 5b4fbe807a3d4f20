"""The plan of `purge`: whole families of sessions, and what only they hold."""

from collections.abc import Iterator, Sequence

from dsh_gc.base.files import freed_sizes
from dsh_gc.base.paths import depth_below, is_inside
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.mark.families import freed_by, release
from dsh_gc.mark.graph import reach
from dsh_gc.mark.verdicts import with_links
from dsh_gc.model.commands import Command
from dsh_gc.model.families import Family, members
from dsh_gc.model.host import CacheRecords, SessionEntries
from dsh_gc.model.journal import ConversationItems
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import CACHE_RECORD, Session, Stored
from dsh_gc.model.plan import (
    WRITTEN_FILE,
    Plan,
    PurgedFamily,
    Removal,
    Skipped,
)
from dsh_gc.model.settings import Purge
from dsh_gc.model.written import Workspaces, WrittenFile
from dsh_gc.planning.removals import due, emptied_folders, removals
from dsh_gc.planning.selection import Selection
from dsh_gc.planning.survivors import (
    possible_copies,
    surviving_files,
    surviving_names,
    surviving_sessions,
)
from dsh_gc.planning.written import obstacle


def plan_purge(
    mark: Mark,
    purge: Purge,
    selection: Selection,
    records: CacheRecords,
    entries: SessionEntries,
    workspaces: Workspaces,
    naming: Sequence[str] = (),
) -> Plan:
    sessions = members(selection.families)
    released = release(mark, sessions)
    going = [] if purge.logs_only else released.going
    obstacles = {one: obstacle(one, workspaces.by_survivors) for one in workspaces.written}
    written = [one for one, reason in obstacles.items() if not reason]
    moves = _moves(mark, sessions, records, going, written)
    purged = list(_purged(mark, purge, selection.families, records, written))
    refusals, excused = _excuse_damage(mark.refusals, sessions)
    copies = list(surviving_sessions(mark, sessions))
    return Plan(
        command=Command.PURGE,
        mark=mark,
        refusals=tuple(dict.fromkeys([*refusals, *selection.refusals])),
        warnings=(*mark.warnings, *excused, *selection.warnings, *entries.warnings),
        expiring=due(mark) if moves else (),
        moves=moves,
        purged=purged,
        conversations=[_items(one) for one in purged],
        entries=entries.entries,
        folders=emptied_folders(going),
        survivors=[
            *copies,
            *surviving_names(mark, sessions, copies, entries.entries, naming),
            *surviving_files(mark, purge, sessions, released),
        ],
        skipped=[
            *selection.skipped,
            *possible_copies(mark, going),
            *(Skipped(one.path, reason) for one, reason in obstacles.items() if reason),
        ],
        has_orphans=selection.has_orphans,
        already_purged=selection.already_purged,
    )


def _moves(
    mark: Mark,
    sessions: Sequence[Session],
    records: CacheRecords,
    going: Sequence[Stored],
    written: Sequence[WrittenFile],
) -> list[Removal]:
    """Sessions go first, so that no crash can leave one without its attachments."""
    moves = [Removal(Session.kind, s.path, s.files, 0, 2) for s in sessions]
    # A record moves with its session, changed or not, so it needs no change time.
    for id in sorted({session.id for session in sessions}):
        moves += [Removal(CACHE_RECORD, f.path, (f,), 0, 3) for f in records.get(id, ())]
    moves += removals(mark.survey, going, [0] * len(going))
    moves += [
        Removal(WRITTEN_FILE, one.path, (one.file,), 0, depth_below(one.path, one.project))
        for one in written
        if one.file and one.project
    ]
    sizes = iter(freed_sizes(file for move in moves for file in move.files))
    return [move._replace(frees=sum(next(sizes) for _ in move.files)) for move in moves]


def _excuse_damage(
    problems: Sequence[Problem], sessions: Sequence[Session]
) -> tuple[tuple[Problem, ...], list[Problem]]:
    """A damaged log that is itself purged stops nothing. Returns the refusals, and warnings.

    What that log no longer shows cannot go with it, so the user must still hear of it.
    """
    refusals, warnings = [], []
    for problem in problems:
        is_content = problem.cause in (Cause.DAMAGED, Cause.OVER_LIMIT)
        if is_content and any(is_inside(problem.path, session.path) for session in sessions):
            warnings.append(problem.as_warning())
        else:
            refusals.append(problem)
    return tuple(refusals), warnings


def _purged(
    mark: Mark,
    purge: Purge,
    families: Sequence[Family],
    records: CacheRecords,
    written: Sequence[WrittenFile],
) -> Iterator[PurgedFamily]:
    paths_by_writer: dict[Session, list[str]] = {}
    for one in written:
        for session in one.writers:
            paths_by_writer.setdefault(session, []).append(one.path)
    for family in families:
        reached = with_links(mark.graph, reach(mark.graph, family.sessions, mark.strong))
        needs = {node.file.path for node in reached if isinstance(node, Stored)}
        needs.update(*(paths_by_writer.get(session, ()) for session in family.sessions))
        cached = {file.path for id in family.ids for file in records.get(id, ())}
        frees = freed_by(mark, family.sessions, records, purge.logs_only)
        yield PurgedFamily(family, frees, frozenset(cached), frozenset(needs))


def _items(purged: PurgedFamily) -> ConversationItems:
    family = purged.family
    paths = purged.needs.union(purged.records, (session.path for session in family.sessions))
    head = family.head
    return ConversationItems(head.id, head.project, frozenset(family.ids), paths)
