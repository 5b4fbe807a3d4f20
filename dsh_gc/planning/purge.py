"""The plan of `purge`: whole conversations of sessions, and what only they hold."""

from collections.abc import Iterator, Sequence

from dsh_gc.base.files import freed_sizes
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import depth_below, is_inside
from dsh_gc.mark.graph import reach
from dsh_gc.mark.lineage import freed_by, release
from dsh_gc.mark.verdicts import with_links
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords, SessionEntries
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import CACHE_RECORD, Session, Stored
from dsh_gc.model.home.written import Workspaces, WrittenFile
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import ConversationItems
from dsh_gc.model.runs.plan import (
    WRITTEN_FILE,
    Plan,
    Purged,
    Removal,
    Skipped,
)
from dsh_gc.model.settings import Purge
from dsh_gc.planning.removals import emptied_folders, removals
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
    moves = _moves(mark, sessions, records, going, written)
    purged = list(_purged(mark, purge, selection.conversations, records, written))
    refusals = (problem for problem in mark.refusals if not problem.is_damage)
    excused = (problem.as_warning() for problem in damage)
    copies = list(surviving_sessions(mark, sessions))
    return Plan(
        command=Command.PURGE,
        mark=mark,
        refusals=tuple(dict.fromkeys([*refusals, *selection.refusals])),
        warnings=(*mark.warnings, *excused, *selection.warnings, *entries.warnings),
        takes_files=not why_left,
        moves=moves,
        purged=purged,
        conversations=[_items(one) for one in purged],
        entries=entries.entries,
        folders=emptied_folders(going),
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


def _purged(
    mark: Mark,
    purge: Purge,
    conversations: Sequence[Conversation],
    records: CacheRecords,
    written: Sequence[WrittenFile],
) -> Iterator[Purged]:
    paths_by_writer: dict[Session, list[str]] = {}
    for one in written:
        for session in one.writers:
            paths_by_writer.setdefault(session, []).append(one.path)
    for conversation in conversations:
        reached = with_links(mark.graph, reach(mark.graph, conversation.sessions, mark.strong))
        needs = {node.file.path for node in reached if isinstance(node, Stored)}
        needs.update(*(paths_by_writer.get(session, ()) for session in conversation.sessions))
        cached = {file.path for id in conversation.ids for file in records.get(id, ())}
        frees = freed_by(mark, conversation.sessions, records, purge.logs_only)
        yield Purged(conversation, frees, frozenset(cached), frozenset(needs))


def _items(purged: Purged) -> ConversationItems:
    conversation = purged.conversation
    paths = purged.needs.union(purged.records, (session.path for session in conversation.sessions))
    head = conversation.head
    return ConversationItems(head.id, head.project, frozenset(conversation.ids), paths)
