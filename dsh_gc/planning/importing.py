"""The plan of `import`. It adds, and replaces a log only by one that has all of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.projects import Route, is_within
from dsh_gc.dsh.storages.entries import is_well_formed, placed, storage_folders
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.refusals import refusals_to_add
from dsh_gc.model.answers.archives import Arrival, ArrivingSession, Import, Standing
from dsh_gc.model.archive import Archive, EntryKind, PackedConversation, PackedEntry
from dsh_gc.model.home.host import SessionEntries, StorageEntry, by_storage
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import AddEntries, Change, ConversationPart, Create
from dsh_gc.planning.export import gaps
from dsh_gc.planning.workspaces import Joining, regroupings

Present = Mapping[str, str | None]  # the digest of whatever is at each of the arrivals' places


def plan_import(
    mark: Mark,
    archive: Archive,
    arrivals: Sequence[Arrival],
    present: Present,
    had: SessionEntries,
    with_tasks: bool,
    routes: Sequence[Route],
) -> Import:
    """`had` are the entries that the arriving sessions have here."""
    found = _Importer(mark, present, {entry.key for entry in had.entries})
    for arrival in arrivals:
        found.take(arrival)
    tasks = found.tasks if with_tasks else []
    entries, unplaced = _placed(mark, [*found.entries, *tasks])
    known = {entry.session for entry in had.entries}.union(found.ids_here)
    adding = [
        AddEntries(path, frozenset(entry.session for entry in some) - known, some)
        for path, some in by_storage(entries)
    ]
    joining, unjoined = regroupings(mark.survey, found.joinings, had.entries)
    projects = [one.project for one in archive.conversations if one.project]
    projects += (one.origin for arrival in arrivals for one in arrival.destinations)
    unused = (old for old, _ in routes if not any(is_within(one, old) for one in projects))
    found.caveats += (Message("map_unused", path=old) for old in unused)
    missed = [Message("not_imported", id=one.id, why=why) for one, why in found.faults]
    clashes = list(dict.fromkeys(found.clashes))
    caveats = (Problem(Cause.WARNING, archive.path, one) for one in found.caveats)
    plan = Plan(
        command=Command.IMPORT,
        mark=mark,
        refusals=refusals_to_add(mark),
        warnings=tuple(
            dict.fromkeys([*mark.warnings, *had.warnings, *caveats, *unplaced, *unjoined])
        ),
        # Entries and files first, so that no log is ever there without them.
        steps=[*adding, *joining, *found.files.values(), *found.logs],
        conversations=found.parts,
        shortfalls=[
            *((archive.path, why) for why in missed),
            *((c.path, c.message) for c in clashes),
        ],
    )
    return Import(
        archive,
        plan,
        found.added,
        frozenset(one.id for one in found.added if one.id in found.ids_here),
        found.skipped,
        found.faults,
        clashes,
        list(dict.fromkeys(one for arrival in arrivals for one in arrival.destinations)),
        tasks,
        [] if with_tasks else found.tasks,
    )


class _Importer:
    def __init__(self, mark: Mark, present: Present, keys: set[str]) -> None:
        self._survey, self._present, self._keys = mark.survey, present, keys
        # One id in two folders would break DSH's whole list. Some file systems ignore case.
        self._taken = {id.lower() for id in held_by_databases(mark.survey)}
        self.added: list[PackedConversation] = []
        self.skipped: list[tuple[PackedConversation, Message]] = []
        self.faults: list[tuple[PackedConversation, Message]] = []
        self.ids_here: set[str] = set()
        self.files: dict[str, Create] = {}
        self.logs: list[Change] = []
        self.parts: list[ConversationPart] = []
        self.entries: list[PackedEntry] = []
        self.tasks: list[PackedEntry] = []
        self.joinings: list[Joining] = []
        self.clashes: list[Problem] = []
        self.caveats: list[Message] = []

    def take(self, arrival: Arrival) -> None:
        packed, sessions = arrival.conversation, arrival.sessions
        if fault := arrival.fault or self._conflict(sessions):
            self.faults.append((packed, fault))
            return
        self._taken.update(one.header.id.lower() for one in sessions)
        self.ids_here.update(one.header.id for one in sessions if one.standing)
        # One that is here may have lost a file since.
        files = [*arrival.files, *(new for one in sessions if one.standing for new in one.files)]
        self.files |= {new.path: new for new in self._absent(files)}
        self.clashes += self._in_the_way([*arrival.files, *(n for s in sessions for n in s.files)])
        self.clashes += (_clash(path) for one in sessions for path in one.blockers)
        self.caveats += arrival.caveats
        version = self._survey.tags.schedule_version
        entries = [entry for entry in packed.entries if is_well_formed(entry, version)]
        self.tasks += (e for e in entries if e.kind is EntryKind.TASK and e.key not in self._keys)
        for one, session in zip(packed.sessions, sessions, strict=True):
            if one.is_damaged and session.files:
                self.caveats.append(
                    Message("has_damaged_log", title=packed.title or packed.id, id=one.id)
                )
        if any(one.log for one in sessions):
            self._add(arrival, entries)
        else:
            self.skipped.append((packed, Message("already_imported")))

    def _conflict(self, sessions: Sequence[ArrivingSession]) -> Message | None:
        standings = {one.standing for one in sessions}
        if Standing.DIVERGED in standings:
            return Message("other_version_is_here", why=Message("both_went_on"))
        new = [one.header.id.lower() for one in sessions if not one.standing]
        if Standing.UNLIKE in standings or len(set(new) - self._taken) < len(new):
            return Message("other_version_is_here", why=Message("id_is_taken"))
        return None

    def _add(self, arrival: Arrival, entries: Sequence[PackedEntry]) -> None:
        packed, head = arrival.conversation, arrival.sessions[0]
        sessions = [one for one in arrival.sessions if one.log]
        # A subagent goes before its parent, so that what DSH lists is whole.
        steps: list[Change] = []
        for one in reversed(sessions):
            steps += [one.replacement] if one.replacement else self._absent(one.files)
        # Replacing a log removes its record, so then the new record follows.
        self.logs += [*steps, *arrival.records] if head.standing else [*arrival.records, *steps]
        ids = frozenset(one.header.id for one in sessions)
        own = (new for one in sessions if not one.standing for new in one.files)
        paths = frozenset(step.path for step in (*arrival.files, *own, *steps, *arrival.records))
        self.parts.append(ConversationPart(packed.id, head.header.cwd, ids, paths))
        marks = (e for e in entries if e.kind not in (EntryKind.TASK, EntryKind.WORKSPACE))
        self.entries += (entry for entry in marks if entry.session not in self.ids_here)
        if not (head.standing or head.header.is_subagent):
            self.joinings.append(_joining(arrival))
        self.caveats += gaps(packed, self._survey.tags.schedule_version)
        absent = (one.folder for one in arrival.destinations if not one.is_here)
        self.caveats += (Message("project_absent", project=folder) for folder in absent)
        if run := self._survey.trash.run_by_session.get(packed.id):
            self.caveats.append(Message("also_in_trash", id=packed.id, run=run))
        added = [session for session in packed.sessions if session.id in ids]
        self.added.append(packed._replace(project=head.header.cwd, sessions=added))

    def _absent(self, files: Iterable[Create]) -> Iterator[Create]:
        for new in files:
            if new.path not in self._present:
                is_sound = self._present.get(new.link_to or "", new.digest) == new.digest
                yield new if is_sound else replace(new, link_to=None)

    def _in_the_way(self, files: Sequence[Create]) -> Iterator[Problem]:
        linked = {new.link_to for new in files}  # DSH reads a file by its link
        for new in files:
            if new.path not in linked and self._present.get(new.path, new.digest) != new.digest:
                yield _clash(new.path)


def _clash(path: str) -> Problem:
    return Problem(Cause.WARNING, path, Message("other_bytes_there"))


def _joining(arrival: Arrival) -> Joining:
    """One that was in no workspace, as all of DSH's own exports are, joins that of its project."""
    packed, project = arrival.conversation, arrival.sessions[0].header.cwd
    for entry in packed.entries:
        if entry.kind is EntryKind.WORKSPACE and entry.session == packed.id:
            spellings = [entry.value, project] if project == packed.project else [project]
            return Joining(packed.id, arrival.workspace, spellings, entry.position)
    return Joining(packed.id, arrival.workspace, [project])


def _placed(mark: Mark, entries: Iterable[PackedEntry]) -> tuple[list[StorageEntry], list[Problem]]:
    """In each JSON storage that is in use, with a warning where there is none."""
    places, found, warnings = mark.survey.places, [], []
    for entry in sorted(entries, key=lambda entry: entry.position):
        # Feedback lies beside the registry.
        unit = "schedule" if entry.kind is EntryKind.TASK else "workspace"
        if not (folders := storage_folders(places, unit)):
            where = next((one.path for one in places.tag_storages if one.unit == unit), places.home)
            warnings.append(Problem(Cause.WARNING, where, Message("entries_not_added")))
        found += [placed(entry, folder) for folder in folders]
    return found, warnings
