"""`--containing`. Whoever looks for a password must hear of every copy, and of every blind spot."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe, entries
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import above, join
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.home import derived_texts
from dsh_gc.dsh.storages.entries import text_of
from dsh_gc.mark.graph import reach
from dsh_gc.mark.holds import holds_on
from dsh_gc.model.answers.hits import Gap, Hit, Place, TextSearch
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import (
    Image,
    Link,
    Session,
    Spill,
    Stored,
    Unsent,
    Variant,
)
from dsh_gc.model.home.places import SET_ASIDE
from dsh_gc.model.home.subjects import Subjects
from dsh_gc.model.keys import KeyKind, Keys
from dsh_gc.model.kinds import Kind
from dsh_gc.model.secrets import Known
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.lookups.texts import search_file, search_stream
from dsh_gc.scan.lookups.wanted import Wanted
from dsh_gc.scan.pool import read_each
from dsh_gc.scan.walk import is_ignored, list_folders

OTHER = "other"
_Files = Iterator[tuple[File, Place]]


def search(
    mark: Mark,
    conversations: Sequence[Conversation],
    wanted: Wanted,
    records: CacheRecords,
    watcher: Watcher,
) -> tuple[TextSearch, list[Problem]]:
    """These conversations, and all that is in no listed one."""
    places = _Places(mark, records)
    own = {conversation: dict(places.of(conversation.sessions)) for conversation in conversations}
    elsewhere = dict(places.outside())
    everything = dict(chain(elsewhere.items(), *(files.items() for files in own.values())))
    # The names of a stored file are read once.
    by_inode = {file.identity: file for file in everything}
    settings = mark.survey.settings
    known = mark.survey.searched if wanted.as_in_a_scan == settings.secret else {}
    results = {file: known[file] for file in by_inode.values() if file in known}
    unread = [file for file in by_inode.values() if file not in known]
    results |= read_each(partial(search_file, wanted), unread, settings.jobs, watcher)

    def hits(files: dict[File, Place]) -> list[Hit]:
        found: dict[object, list[Hit]] = {}
        for file, place in files.items():
            if seen := results[by_inode[file.identity]].sightings:
                key = file.identity if place.kind == Kind.FILE else file.path
                found.setdefault(key, [Hit(place, sighting) for sighting in seen])
            if place.kind == Kind.FILE and place.name and file.identity not in found:
                name = place.name.encode(errors="replace")
                named = search_stream(wanted, [name]) if wanted.may_be_in_text(name) else []
                found[file.path] = [Hit(place, sighting) for sighting in named]
        return list(chain(*found.values()))

    outside = [*map(places.with_holder, hits(elsewhere)), *_in_journals(mark, wanted)]
    gaps = Counter(result.gap for result in results.values())
    gaps[Gap.IMAGES] = len(places.images)
    gaps[Gap.FOREIGN] = sum(not (one.ours or one in mark.live) for one in mark.survey.spills)
    unreadable = {one.path for one in mark.survey.problems if one.cause == Cause.UNREADABLE}
    if (folder := settings.policy.export_to) and not os.access(folder, os.R_OK):
        unreadable.add(folder)
    gaps[Gap.UNREADABLE] += len(unreadable.difference(file.path for file in results))
    by_conversation = {
        conversation: found for conversation, files in own.items() if (found := hits(files))
    }
    warnings = [
        Problem(Cause.WARNING, file.path, Message("source_not_searched", why=result.failure))
        for file, result in results.items()
        if result.failure
    ]
    warnings += {hit.place.path: _warning(hit.place) for hit in outside}.values()
    warnings.sort(key=lambda one: one.path)
    sought = wanted.secret.sought if isinstance(wanted.secret, Known) else wanted.secret
    kinds = list(KeyKind) if sought is Keys.ANY else []
    return TextSearch(by_conversation, outside, {gap: gaps[gap] for gap in Gap}, kinds), warnings


def is_exact(hit: Hit) -> bool:
    """Whether a run that nobody has previewed may act on it."""
    kinds = (Kind.SESSION, Kind.SPILL, Kind.SHELL_OUTPUT)
    return hit.sighting.is_exact and hit.place.kind in kinds


def _warning(place: Place) -> Problem:
    message = Message("text_in_trash") if place.is_in_trash else Message("text_elsewhere")
    return Problem(Cause.WARNING, place.path, message)


def _in_journals(mark: Mark, wanted: Wanted) -> Iterator[Hit]:
    """A purge keeps tasks, feedback and records of the old cache there."""
    trash = mark.survey.trash
    sessions = {(session.run, session.id): session for session in trash.sessions}
    for journal, *_ in trash.runs:
        for entry in journal.entries:
            session = sessions.get((journal.run, entry.session))
            place = Place(journal.path, OTHER, session=session, is_in_trash=True)
            yield from (Hit(place, one) for one in search_stream(wanted, [text_of(entry)]))


class _Places:
    def __init__(self, mark: Mark, records: CacheRecords) -> None:
        self._mark, self._records, self._names = mark, records, FileNames(mark)
        self._nodes: dict[str, Stored] = {}
        self.images: set[Image] = set()  # that were met, and cannot be searched

    def of(self, sessions: Sequence[Session]) -> _Files:
        """Their folders, their records in the cache, and the stored files that they reach."""
        for session in sessions:
            yield from _folder(session)
            for file in self._records.get(session.id, ()):
                yield file, Place(file.path, Kind.CACHE_RECORD, session=session)
        reached = reach(self._mark.graph, sessions, STRONG)
        yield from self._stored(node for node in reached if isinstance(node, Stored))

    def outside(self) -> _Files:
        mark, survey, store = self._mark, self._mark.survey, self._mark.survey.store
        listed = [session for session in survey.sessions if session.listed]
        for session in (*survey.sessions, *survey.trash.sessions):
            yield from () if session.listed else _folder(session)
        spills = (spill for spill in survey.spills if spill.ours or spill in mark.live)
        nodes: list[Stored] = [
            *store.objects,
            *store.links,
            *store.staging,
            *spills,
            *survey.trash.stored,
        ]
        theirs = reach(mark.graph, listed, STRONG)
        yield from self._stored(node for node in nodes if node not in theirs)
        ids = {session.id for session in listed}
        records = (file for id, files in self._records.items() if id not in ids for file in files)
        yield from ((file, Place(file.path, Kind.CACHE_RECORD)) for file in records)
        roots = (root.file for root in survey.others if not isinstance(root, Unsent))
        yield from ((file, Place(file.path, OTHER)) for file in roots)
        unread = [*derived_texts(survey.places), *survey.plugin_states, *store.unmanaged.values()]
        unread += (
            join(copy, "file-objects")
            for copy in survey.store_copies
            if copy not in survey.places.stores
        )
        unread += self._exports()
        known = {file.path for files in self._records.values() for file in files}
        for file in self._below(path for path in unread if not is_ignored(path, survey.settings)):
            if file.path not in known:
                yield file, Place(file.path, OTHER)
        yield from self._rest_of_trash()

    def _exports(self) -> list[str]:
        """The folder to which a tidy exports may have much else of the user's."""
        folder = self._mark.survey.settings.policy.export_to
        with suppress(OSError):
            found = entries(folder) if folder else []
            return [one.path for one in found if one.name.lower().endswith(".zip")]
        return []

    def with_holder(self, hit: Hit) -> Hit:
        """A stored file that only the trash holds is in the trash, as far as the user cares."""
        node = self._nodes.get(hit.place.path)
        roots = [hold.root for hold in holds_on(self._mark, [node])] if node else []
        sessions = [root for root in roots if isinstance(root, Session)]
        if not sessions:
            return hit
        is_in_trash = hit.place.is_in_trash or all(session.run for session in sessions)
        return hit._replace(place=hit.place._replace(session=sessions[0], is_in_trash=is_in_trash))

    def _stored(self, nodes: Iterable[Stored]) -> _Files:
        """Links before their objects, since they have the names."""
        trashed = self._mark.survey.trash.stored
        readable = []
        for node in nodes:
            if isinstance(node, Image):
                self.images.add(node)
            elif not isinstance(node, Variant):
                readable.append((not isinstance(node, Link), node.file, node))
        for _, file, node in sorted(readable, key=lambda one: one[:2]):
            name = self._names.of(node) if isinstance(node, Link | Spill) else None
            kind = Kind.FILE if isinstance(node, Link) else node.kind
            self._nodes[file.path] = node
            yield file, Place(file.path, kind, name, is_in_trash=node in trashed)

    def _rest_of_trash(self) -> _Files:
        """What is in no graph: cache records, written files, and whole temp folders."""
        trash = self._mark.survey.trash
        known = {node.file.path for node in trash.stored} | {one.path for one in trash.sessions}
        subjects = Subjects()
        subjects.learn((), trash)
        for stray in (one for one in trash.strays if not one.is_shared):
            for file in self._below([stray.folder.path]):
                if known.isdisjoint(above(file.path)):
                    yield file, Place(file.path, OTHER, is_in_trash=True)
        for item in (item for run in trash.runs for item in run.items):
            if item.trashed not in known and item.kind not in (Kind.VARIANT, Kind.RUNTIME):
                head = subjects.at(item.trashed)
                for file in self._below([item.trashed]):
                    yield file, Place(file.path, item.kind, session=head, is_in_trash=True)

    def _below(self, paths: Iterable[str]) -> list[File]:
        listing = list_folders(list(filter(os.path.exists, paths)), self._mark.survey.settings.home)
        return [*listing.roots, *listing.spills]


def _set_aside_logs(session: Session) -> list[File]:
    """The damaged ones that a recovery has replaced."""
    found = entries(join(session.path, SET_ASIDE))
    return [describe(entry.path) for entry in found if entry.is_file(follow_symlinks=False)]


def _folder(session: Session) -> _Files:
    for file in (*session.files, *_set_aside_logs(session)):
        yield file, Place(file.path, Kind.SESSION, session=session, is_in_trash=bool(session.run))
