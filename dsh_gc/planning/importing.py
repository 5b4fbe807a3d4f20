"""The plan of `import`, which adds and never replaces, and the plan that undoes one."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import join, parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.entries import placed
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.model.arrivals import Arrival, ArrivingSession, Import
from dsh_gc.model.commands import Command
from dsh_gc.model.export import EntryKind, PackedConversation, PackedEntry
from dsh_gc.model.families import Family
from dsh_gc.model.host import CacheRecords, SessionEntries, StorageEntry
from dsh_gc.model.journal import ConversationItems, Journal
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import CACHE_RECORD, Session
from dsh_gc.model.plan import NewFile, Plan
from dsh_gc.model.settings import Purge
from dsh_gc.model.written import Workspaces
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Selection

# An import removes nothing. It needs to know where sessions are, and not what they refer to.
_NO_OBSTACLE = (Code.NO_LOGS, Code.STORE_OUTSIDE_HOME, Code.HIDDEN_BY_SANDBOX)


def refusals_to_add(mark: Mark) -> tuple[Problem, ...]:
    return tuple(
        problem
        for problem in mark.refusals
        if problem.cause in (Cause.UNVERIFIED, Cause.UNREADABLE)
        and problem.code not in _NO_OBSTACLE
    )


def plan_import(
    mark: Mark,
    archive: str,
    arrivals: Sequence[Arrival],
    present: Mapping[str, str | None],
    had: SessionEntries,
) -> Import:
    """`present` has the digest of whatever is at the arrivals' places, and `had` their entries."""
    taken = {id.lower() for id in held_by_databases(mark.survey)}
    added, skipped, conversations = [], [], []
    stored: dict[str, NewFile] = {}
    logs: list[NewFile] = []
    warnings = [*mark.warnings, *had.warnings]
    for arrival in (one for one in arrivals if not one.fault):
        packed, sessions = arrival.conversation, list(_new_sessions(arrival.sessions, taken))
        if any(one not in sessions and not one.is_contained for one in arrival.sessions):
            skipped.append((packed, Message(Code.OTHER_VERSION_IS_HERE)))
        elif not sessions:
            skipped.append((packed, Message(Code.ALREADY_IMPORTED)))
        if not sessions:
            continue
        # A subagent goes before its parent, so that what DSH lists is whole.
        own = [new for session in reversed(sessions) for new in session.files]
        warnings += (*arrival.warnings, *_obstacles(arrival, own, present))
        stored |= {new.creation.path: new for new in _absent(arrival.files, present)}
        logs += _absent(own, present)
        paths = frozenset(new.creation.path for new in (*arrival.files, *own))
        ids = frozenset(session.header.id for session in sessions)
        conversations.append(ConversationItems(packed.id, sessions[0].header.cwd, ids, paths))
        added.append(
            packed._replace(
                sessions=[session for session in packed.sessions if session.id in ids],
                entries=_entries(packed, sessions),
            )
        )
    entries = list(_placed(mark, [e for one in added for e in one.entries], warnings))
    plan = Plan(
        command=Command.IMPORT,
        mark=mark,
        refusals=refusals_to_add(mark),
        warnings=tuple(dict.fromkeys(warnings)),
        new_files=[*stored.values(), *logs],
        conversations=conversations,
        new_entries=entries,
        entries_for=sorted({e.session for e in entries} - {e.session for e in had.entries}),
    )
    faults = [(one.conversation, one.fault) for one in arrivals if one.fault]
    return Import(archive, plan, added, skipped, faults)


def _new_sessions(
    sessions: Iterable[ArrivingSession], taken: set[str]
) -> Iterator[ArrivingSession]:
    """One id in two folders would break DSH's whole list. Some file systems ignore case."""
    for session in sessions:
        if not session.existing and session.header.id.lower() not in taken:
            taken.add(session.header.id.lower())
            yield session


def _absent(files: Iterable[NewFile], present: Mapping[str, str | None]) -> Iterator[NewFile]:
    for new in files:
        if new.creation.path not in present:
            is_sound = present.get(new.link_to or "", new.creation.digest) == new.creation.digest
            yield new if is_sound else new._replace(link_to=None)


def _obstacles(
    arrival: Arrival, own: Sequence[NewFile], present: Mapping[str, str | None]
) -> Iterator[Problem]:
    for creation in (new.creation for new in (*arrival.files, *own)):
        if present.get(creation.path, creation.digest) != creation.digest:
            yield Problem(Cause.WARNING, creation.path, Message(Code.OTHER_BYTES_THERE))
    if missing := arrival.conversation.missing:
        message = Message(Code.LACKS_ATTACHMENTS, count=len(missing))
        yield Problem(Cause.WARNING, parent(own[-1].creation.path), message)


def _entries(packed: PackedConversation, sessions: Sequence[ArrivingSession]) -> list[PackedEntry]:
    """One that was in no workspace, as all of DSH's own exports are, joins that of its project."""
    ids = {session.header.id for session in sessions}
    entries = [entry for entry in packed.entries if entry.session in ids]
    head = sessions[0].header
    if (
        head.cwd
        and not head.is_subagent
        and all(e.kind is not EntryKind.WORKSPACE for e in entries)
    ):
        entries.append(PackedEntry(head.id, EntryKind.WORKSPACE, 0, head.id, head.cwd))
    return entries


def _placed(
    mark: Mark, entries: Iterable[PackedEntry], warnings: list[Problem]
) -> Iterator[StorageEntry]:
    """In each JSON storage that is in use."""
    places, projects = mark.survey.places, mark.survey.tags.projects
    for entry in sorted(entries, key=lambda entry: entry.position):
        if entry.kind is EntryKind.WORKSPACE and entry.value not in projects:
            continue
        unit = (
            "schedule" if entry.kind is EntryKind.TASK else "workspace"
        )  # feedback lies beside it
        in_use = [place for place in places.tag_storages if place.unit == unit]
        folders = [parent(place.path) for place in in_use if not place.is_database]
        if not in_use and not places.tag_problems:
            folders = [join(places.home, "storages")]
        if not folders:
            where = in_use[0].path if in_use else places.home
            warnings.append(Problem(Cause.WARNING, where, Message(Code.ENTRIES_NOT_ADDED)))
        yield from (placed(entry, folder) for folder in folders)


def imported_families(
    mark: Mark, journal: Journal, present: Mapping[str, str | None]
) -> tuple[list[Family], list[Session]]:
    """Those that are as the import left them, and the sessions that have gone on since."""
    created = {creation.path: creation.digest for creation in journal.creations if creation.is_log}
    folders = set(map(parent, created))
    listed = {one.id: one for one in mark.survey.sessions if one.listed and one.path in folders}
    families, changed = [], []
    for conversation in journal.conversations:
        ids = sorted(
            conversation.sessions & listed.keys(), key=lambda id: (id != conversation.id, id)
        )
        sessions = tuple(listed[id] for id in ids)
        paths = {one: one.log.path for one in sessions}
        gone_on = [one for one, path in paths.items() if present.get(path, "") != created.get(path)]
        changed += gone_on
        if sessions and not gone_on:
            families.append(Family(sessions))
    return families, changed


def plan_undoing_import(
    mark: Mark,
    families: list[Family],
    created: Container[str],
    records: CacheRecords,
    entries: SessionEntries,
) -> Plan:
    """A purge of what it added: the archive may be gone by now, so nothing is deleted.

    Where a mark is not sure that nothing else needs their files, those are left to a sweep.
    """
    purge = Purge(ids=[family.head.id for family in families], logs_only=bool(mark.refusals))
    selection = Selection(families, [], {}, False, [], [])
    plan = plan_purge(mark, purge, selection, records, entries, Workspaces())
    own_kinds = (Session.kind, CACHE_RECORD)
    return replace(
        plan,
        command=Command.UNDO_IMPORT,
        refusals=(),
        expiring=(),
        moves=[move for move in plan.moves if move.kind in own_kinds or move.path in created],
    )
