"""The plan of `import`, which adds and never replaces."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import join, parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.storages.entries import is_well_formed, placed
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.refusals import refusals_to_add
from dsh_gc.model.answers.archives import Arrival, ArrivingSession, Import
from dsh_gc.model.archive import EntryKind, PackedConversation, PackedEntry
from dsh_gc.model.home.host import SessionEntries, StorageEntry, by_storage
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import AddEntries, ConversationPart, Create
from dsh_gc.planning.export import gaps


def plan_import(
    mark: Mark,
    archive: str,
    arrivals: Sequence[Arrival],
    present: Mapping[str, str | None],
    had: SessionEntries,
) -> Import:
    """`present` has the digest of whatever is at the arrivals' places, and `had` their entries."""
    taken = {id.lower() for id in held_by_databases(mark.survey)}
    trashed, version = mark.survey.trash.run_by_session, mark.survey.tags.schedule_version
    keys = {entry.key for entry in had.entries}
    added, skipped, conversations = [], [], []
    faults = [(one.conversation, one.fault) for one in arrivals if one.fault]
    stored: dict[str, Create] = {}
    logs: list[Create] = []
    clashes: list[Problem] = []
    warnings = [*mark.warnings, *had.warnings]
    for arrival in (one for one in arrivals if not one.fault):
        packed, sessions = arrival.conversation, list(_new_sessions(arrival.sessions, taken))
        ids = frozenset(session.header.id for session in sessions)
        differs = any(s.header.id not in ids and not s.is_contained for s in arrival.sessions)
        if differs:
            faults.append((packed, Message("other_version_is_here")))
        elif not sessions:
            skipped.append((packed, Message("already_imported")))
        # A subagent goes before its parent, so that what DSH lists is whole.
        own = [new for session in reversed(sessions) for new in session.files]
        if sessions or not differs:  # one that is here may have lost a file since
            lost = (new for one in arrival.sessions if one.is_contained for new in one.files)
            files = [*arrival.files, *lost]
            stored |= {new.path: new for new in _absent(files, present)}
            clashes += _in_the_way([*files, *own], present)
            blockers = (path for one in arrival.sessions for path in one.blockers)
            clashes += map(_clash, blockers)
            caveats = _caveats(arrival, trashed, version) if sessions else _lacking(arrival, keys)
            warnings += (Problem(Cause.WARNING, archive, one) for one in caveats)
        if sessions:
            logs += _absent(own, present)
            paths = frozenset(new.path for new in (*arrival.files, *own))
            conversations.append(ConversationPart(packed.id, sessions[0].header.cwd, ids, paths))
            new_sessions = [session for session in packed.sessions if session.id in ids]
            taken_in = [entry for entry in packed.entries if is_well_formed(entry, version)]
            added.append(
                packed._replace(sessions=new_sessions, entries=_entries(taken_in, sessions))
            )
    entries, unplaced = _placed(mark, [entry for one in added for entry in one.entries])
    known = {entry.session for entry in had.entries}
    adding = [
        AddEntries(path, frozenset(entry.session for entry in some) - known, some)
        for path, some in by_storage(entries)
    ]
    plan = Plan(
        command=Command.IMPORT,
        mark=mark,
        refusals=refusals_to_add(mark),
        warnings=tuple(dict.fromkeys([*warnings, *unplaced])),
        # Entries and files first, so that no log is ever there without them.
        steps=[*adding, *stored.values(), *logs],
        conversations=conversations,
    )
    return Import(archive, plan, added, skipped, faults, list(dict.fromkeys(clashes)))


def _new_sessions(
    sessions: Iterable[ArrivingSession], taken: set[str]
) -> Iterator[ArrivingSession]:
    """One id in two folders would break DSH's whole list. Some file systems ignore case."""
    for session in sessions:
        if not session.existing and session.header.id.lower() not in taken:
            taken.add(session.header.id.lower())
            yield session


def _absent(files: Iterable[Create], present: Mapping[str, str | None]) -> Iterator[Create]:
    for new in files:
        if new.path not in present:
            is_sound = present.get(new.link_to or "", new.digest) == new.digest
            yield new if is_sound else replace(new, link_to=None)


def _in_the_way(files: Sequence[Create], present: Mapping[str, str | None]) -> Iterator[Problem]:
    linked = {new.link_to for new in files}  # DSH reads a file by its link
    for new in files:
        if new.path not in linked and present.get(new.path, new.digest) != new.digest:
            yield _clash(new.path)


def _clash(path: str) -> Problem:
    return Problem(Cause.WARNING, path, Message("other_bytes_there"))


def _caveats(
    arrival: Arrival, trashed: Mapping[str, str], schedule_version: int
) -> Iterator[Message]:
    packed = arrival.conversation
    yield from arrival.caveats
    yield from gaps(packed, schedule_version)
    if packed.id in trashed:
        yield Message("also_in_trash", id=packed.id, run=trashed[packed.id])
    yield from (_damaged(packed, one.id) for one in packed.sessions if one.is_damaged)


def _damaged(packed: PackedConversation, id: str) -> Message:
    return Message("has_damaged_log", title=packed.title or packed.id, id=id)


def _lacking(arrival: Arrival, keys: Container[str]) -> Iterator[Message]:
    """What only the archive has, of a conversation that is here. `keys` are of its entries."""
    yield from (one for one in arrival.caveats if one.code == "name_not_imported")
    for packed, session in zip(arrival.conversation.sessions, arrival.sessions, strict=True):
        if packed.is_damaged and session.files:
            yield _damaged(arrival.conversation, packed.id)
    for entry in arrival.conversation.entries:
        if entry.kind is EntryKind.TASK and entry.key not in keys:
            yield Message("task_not_here", id=entry.session)


def _entries(
    packed: Iterable[PackedEntry], sessions: Sequence[ArrivingSession]
) -> list[PackedEntry]:
    """One that was in no workspace, as all of DSH's own exports are, joins that of its project."""
    ids, head = {session.header.id for session in sessions}, sessions[0].header
    entries = [entry for entry in packed if entry.session in ids]
    has_workspace = any(entry.kind is EntryKind.WORKSPACE for entry in entries)
    if head.cwd and not (head.is_subagent or has_workspace):
        entries.append(PackedEntry(head.id, EntryKind.WORKSPACE, 0, head.id, head.cwd))
    return entries


def _placed(mark: Mark, entries: Iterable[PackedEntry]) -> tuple[list[StorageEntry], list[Problem]]:
    """In each JSON storage that is in use, with a warning where there is none."""
    places, projects = mark.survey.places, mark.survey.tags.projects
    found, warnings = [], []
    for entry in sorted(entries, key=lambda entry: entry.position):
        if entry.kind is EntryKind.WORKSPACE and entry.value not in projects:
            continue
        # Feedback lies beside the registry.
        unit = "schedule" if entry.kind is EntryKind.TASK else "workspace"
        in_use = [place for place in places.tag_storages if place.unit == unit]
        folders = [parent(place.path) for place in in_use if not place.is_database]
        if not in_use and not places.tag_problems:
            folders = [join(places.home, "storages")]
        if not folders:
            where = in_use[0].path if in_use else places.home
            warnings.append(Problem(Cause.WARNING, where, Message("entries_not_added")))
        found += [placed(entry, folder) for folder in folders]
    return found, warnings
