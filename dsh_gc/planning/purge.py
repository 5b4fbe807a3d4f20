"""The plan of `purge`: whole families of sessions, and what only they keep."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from dsh_gc.dsh.storages import CacheRecords
from dsh_gc.errors import Cause, Problem
from dsh_gc.families import Family, Release, freed_by, members, release
from dsh_gc.files import absolute, ancestor, freed_sizes, is_inside
from dsh_gc.graph import Edge, reach
from dsh_gc.holds import holds_on
from dsh_gc.marking import Mark
from dsh_gc.nodes import Attachment, FileObject, Image, Root, Session, Spill, Stored
from dsh_gc.planning.plan import (
    CACHE_RECORD,
    WRITTEN_FILE,
    Plan,
    PurgedFamily,
    Removal,
    Skipped,
    Survivor,
    depth_below,
    due,
    removals,
)
from dsh_gc.planning.selection import Purge, Selection
from dsh_gc.scan.traces import Traces


def plan_purge(
    mark: Mark, purge: Purge, selection: Selection, records: CacheRecords, traces: Traces
) -> Plan:
    sessions = members(selection.families)
    released = release(mark, sessions)
    going = [] if purge.logs_only else released.going

    # Sessions go first, so that no crash can leave one without its attachments.
    moves = [Removal(Session.kind, s.path, s.files, 0, 2) for s in sessions]
    for id in sorted({session.id for session in sessions}):
        moves += [Removal(CACHE_RECORD, f.path, (f,), 0, 3) for f in records.get(id, ())]
    moves += removals(going, [0] * len(going))
    for written in traces.written:
        if written.file:
            depth = depth_below(written.path, absolute(written.session.project or ""))
            moves.append(Removal(WRITTEN_FILE, written.path, (written.file,), 0, depth))
    sizes = iter(freed_sizes(file for move in moves for file in move.files))
    moves = [move._replace(frees=sum(next(sizes) for _ in move.files)) for move in moves]

    def concerns_a_survivor(problem: Problem) -> bool:
        is_content = problem.cause in (Cause.DAMAGED, Cause.OVER_LIMIT)
        return not (is_content and any(is_inside(problem.path, s.path) for s in sessions))

    # What a damaged log no longer shows cannot go with it, so the user must hear of it.
    excused = (
        one._replace(cause=Cause.WARNING) for one in filterfalse(concerns_a_survivor, mark.refusals)
    )
    return Plan(
        command="purge",
        mark=mark,
        refusals=tuple(filter(concerns_a_survivor, mark.refusals)),
        warnings=(*mark.warnings, *excused, *traces.warnings),
        expiring=due(mark) if moves else (),
        moves=moves,
        purged=[_purged(mark, family, purge, records) for family in selection.families],
        entries=traces.entries,
        survivors=[
            *_surviving_sessions(mark, sessions),
            *_surviving_files(mark, purge, sessions, released),
        ],
        skipped=[
            *selection.skipped,
            *_possible_copies(mark, going),
            *(
                Skipped(written.path, written.obstacle)
                for written in traces.written
                if not written.file
            ),
        ],
        has_orphans=selection.has_orphans,
        already_purged=selection.already_purged,
    )


def _purged(mark: Mark, family: Family, purge: Purge, records: CacheRecords) -> PurgedFamily:
    reached = reach(mark.graph, family.sessions, mark.strong)
    needs = {node.file.path for node in reached if isinstance(node, Stored)}
    cached = {file.path for id in family.ids for file in records.get(id, ())}
    frees = freed_by(mark, family.sessions, records, purge.logs_only)
    return PurgedFamily(family, frees, frozenset(cached), frozenset(needs))


def _surviving_sessions(mark: Mark, sessions: Sequence[Session]) -> Iterator[Survivor]:
    """Other roots that hold some of the purged sessions' text."""
    purged, ids = set(sessions), {session.id for session in sessions}
    forks = reach(mark.graph, sessions, {Edge.FORK})
    parents = {session.parent for session in sessions if session.is_subagent or _is_seeded(session)}
    roots: list[Root] = [*mark.roots, *mark.survey.trash.sessions]
    for root in (root for root in roots if root not in purged):
        if any(not ids.isdisjoint(found.session_ids) for found in root.findings):
            yield Survivor(root, "holds a copy or a record of a purged session")
        elif root in forks:
            yield Survivor(
                root, "is a fork, with its own copy of the conversation up to that point"
            )
        elif isinstance(root, Session) and root.id in parents:
            yield Survivor(root, "is the parent, and has the part that the two share")


def _is_seeded(session: Session) -> bool:
    return bool(session.header and (session.header.is_seeded or session.header.seed_length))


def _surviving_files(
    mark: Mark, purge: Purge, sessions: Sequence[Session], released: Release
) -> Iterator[Survivor]:
    purged = set(sessions)
    for node in released.staying:
        if isinstance(node, Image | FileObject | Spill):
            holders = [hold.root for hold in holds_on(mark, [node]) if hold.root not in purged]
            yield Survivor(node, "is held by" if holders else "may belong to another home", holders)
    if purge.logs_only:
        for node in released.going:
            if isinstance(node, Image | FileObject | Spill):
                yield Survivor(node, "stays until a sweep, because of --logs-only")
    digests = {node.digest for node in released.going if isinstance(node, Image | FileObject)}
    for node, trashed in mark.survey.trash.stored.items():
        if isinstance(node, Attachment) and node.digest in digests:
            yield Survivor(node, f"has a copy in the trash of run {trashed.journal.run}")


def _possible_copies(mark: Mark, going: Sequence[Stored]) -> Iterator[Skipped]:
    """Files that may have the same content as what goes, but are not the purge's to take."""
    survey = mark.survey
    digests = {node.digest for node in going if isinstance(node, Attachment)}
    for (digest, _), path in survey.store.unmanaged.items():
        if digest in digests:
            yield Skipped(path, "it lies with a purged attachment, but DSH did not put it there")
    unplaced = [variant for variant in survey.store.variants if variant.id not in survey.sources]
    if unplaced and not survey.settings.keep and any(isinstance(node, Image) for node in going):
        yield Skipped(
            ancestor(unplaced[0].file.path, 2),
            f"{len(unplaced):,} of its cached images have no known source, which may be one of "
            "these; a sweep with --grace 0 deletes them",
        )
