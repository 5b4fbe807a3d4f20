"""The plan of `purge`: whole conversations of sessions, and what only they hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from dsh_gc.base.files import freed_sizes
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import depth_below, is_inside
from dsh_gc.mark.graph import reach, with_links
from dsh_gc.mark.lineage import freed_by, own_files, release
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords, SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session, Stored
from dsh_gc.model.home.written import Workspaces, WrittenFile
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan, Purged, PurgeNotes, Skipped
from dsh_gc.model.runs.steps import CloseSessions, ConversationPart, Move, Step, Together
from dsh_gc.model.settings import Purge
from dsh_gc.planning.common import emptied_folders, entry_removals, moves_of, shortfalls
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
    sessions = members(selection.conversations)
    released = release(mark, sessions)
    damage = [problem for problem in mark.refusals if problem.is_damage]
    # What a damaged log refers to is unknown. That matters only if the log stays.
    is_unsure = not all(any(is_inside(one.path, s.path) for s in sessions) for one in damage)
    unsure = Message("damage_may_need_it") if is_unsure else None
    why_left = Message("logs_only") if purge.logs_only else unsure
    going = [] if why_left else released.going
    obstacles = {w: obstacle(w, workspaces.by_survivors) or unsure for w in workspaces.written}
    written = [one for one, reason in obstacles.items() if not reason]
    files = [*own_files(sessions, records), *(node.file for node in going)]
    files += (one.file for one in written if one.file)
    sizes = dict(zip((file.path for file in files), freed_sizes(files), strict=True))
    groups = list(_groups(mark, selection.conversations, records, written, sizes))
    closing = _closing(mark, selection.conversations, entries)
    steps = [*closing, *groups, *_files(mark, going, written, sizes)]
    refusals = (problem for problem in mark.refusals if not problem.is_damage)
    excused = (problem.as_warning() for problem in damage)
    copies = list(surviving_sessions(mark, sessions))
    notes = PurgeNotes(
        purged=[
            Purged(one, freed_by(mark, one.sessions, records, logs_only=bool(why_left)))
            for one in selection.conversations
        ],
        survivors=[
            *copies,
            *surviving_names(mark, sessions, copies, entries.entries, naming),
            *surviving_files(mark, sessions, released, why_left),
        ],
        skipped=[
            *selection.skipped,
            *possible_copies(mark, going),
            *(Skipped(one.path, reason) for one, reason in obstacles.items() if reason),
        ],
        search=selection.search,
        has_orphans=selection.has_orphans,
        already_purged=selection.already_purged,
    )
    return Plan(
        command=Command.PURGE,
        mark=mark,
        # Sessions go first, so that no kill can leave one without its attachments.
        steps=[*steps, *entry_removals(entries.entries)],
        conversations=[group.part for group in groups],
        folders=emptied_folders(going),
        refusals=tuple(dict.fromkeys([*refusals, *selection.refusals])),
        warnings=(*mark.warnings, *excused, *selection.warnings, *entries.warnings),
        shortfalls=shortfalls(one for one in selection.skipped if one.reason.code == "not_exact"),
        takes_files=not why_left,
        terms=list(_scope(purge)),
        notes=notes,
    )


def _closing(
    mark: Mark, conversations: Sequence[Conversation], entries: SessionEntries
) -> Iterator[Step]:
    if conversations and (live := mark.survey.live):
        ids = {one.head.id: one.ids for one in conversations}
        prompts = live.to_watch(ids, is_final=not mark.survey.settings.keep)
        yield CloseSessions(members(conversations), entries.entries, prompts)


def _scope(purge: Purge) -> Iterator[str]:
    """A running turn's output is approved unseen, but only of the kinds that were chosen."""
    if not purge.logs_only:
        yield "with stored files"
    if purge.written_files:
        yield "with written files"


def _groups(
    mark: Mark,
    conversations: Sequence[Conversation],
    records: CacheRecords,
    written: Sequence[WrittenFile],
    sizes: Mapping[str, int],
) -> Iterator[Together]:
    """A record of the projection cache goes with its session, changed or not."""
    written_by: dict[Session, list[str]] = {}
    for one in written:
        for session in one.writers:
            written_by.setdefault(session, []).append(one.path)
    for conversation in conversations:
        head, sessions, ids = conversation.head, conversation.sessions, conversation.ids
        moves = [
            Move(one.path, Kind.SESSION, sum(sizes[file.path] for file in one.files), one.files)
            for one in sessions
        ]
        cached = sorted(file.path for id in ids for file in records.get(id, ()))
        moves += (Move(path, Kind.CACHE_RECORD, sizes[path]) for path in cached)
        reached = with_links(mark.graph, reach(mark.graph, sessions, mark.strong))
        paths = {node.file.path for node in reached if isinstance(node, Stored)}
        paths.update((move.path for move in moves), *(written_by.get(s, ()) for s in sessions))
        part = ConversationPart(head.id, head.project, frozenset(ids), frozenset(paths))
        yield Together(part, moves)


def _files(
    mark: Mark, going: Sequence[Stored], written: Iterable[WrittenFile], sizes: Mapping[str, int]
) -> Iterator[Move]:
    yield from moves_of(mark.survey, going, (sizes[node.file.path] for node in going))
    for one in written:
        if one.file and one.project:
            depth = depth_below(one.path, one.project)
            yield Move(one.path, Kind.WRITTEN_FILE, sizes[one.file.path], (one.file,), depth)
