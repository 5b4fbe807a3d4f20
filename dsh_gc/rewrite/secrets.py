"""Every place in a home that has a secret, and the steps that take it from there.

Their order makes a kill harmless. New files come before the logs that name them, and old ones go
after. A cache has the start of a secret, which no search would find, so it goes before its log.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, parent
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.redacting import Redacting
from dsh_gc.dsh.names import fold, link_path, object_path, record_owner, session_at
from dsh_gc.dsh.storages.entries import kind_of, text_of
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.graph import reach
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Erasure
from dsh_gc.model.archive import EntryKind
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.host import StorageEntry, by_storage
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import (
    Attachment,
    FileObject,
    Findings,
    Image,
    Link,
    OtherRoot,
    Session,
    Spill,
)
from dsh_gc.model.home.places import is_earlier_record
from dsh_gc.model.home.traces import AllBut
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.sources import Content, Source
from dsh_gc.model.runs.steps import Amend, Change, Create, Overwrite, RemoveEntries, Replace
from dsh_gc.rewrite.eraser import Eraser, Met
from dsh_gc.rewrite.redactions import Redactor, deletion_of
from dsh_gc.rewrite.steps import Rewriter
from dsh_gc.rewrite.swaps import READ_ONLY, Swaps

_NOTE = "[redacted {kind}]"
_OUTPUT = (Kind.SPILL, Kind.SHELL_OUTPUT)
_TEXT = (*_OUTPUT, Kind.WRITTEN_FILE, Kind.TEMP_FOLDER, Kind.STAGING)  # or else only in the trash


class Redaction:
    def __init__(
        self, mark: Mark, rewriter: Rewriter, ids: Container[str] | None, found: Iterable[Place]
    ) -> None:
        """`ids` are the sessions to take it from, unless that is all. `found` are their places."""
        self._mark, self._rewriter, survey = mark, rewriter, mark.survey
        self._ids, self._names = ids, FileNames(mark)
        ours = (s for s in (*survey.sessions, *survey.trash.sessions) if s.listed or s.run)
        self._sessions = [one for one in ours if ids is None or one.id in ids]
        self._offloading = {one.id for one in self._sessions if one.log_findings.has_offloads}
        stored = [*survey.store.objects, *survey.store.links, *survey.spills, *survey.trash.stored]
        self._stored = {one.file.path: one for one in stored if isinstance(one, Attachment | Spill)}
        self._places = sorted(filter(self._is_ours, found), key=lambda place: place.path)
        self._entries = rewriter.host.entries(survey.places, AllBut(set) if ids is None else ids)

    def _is_ours(self, place: Place) -> bool:
        if isinstance(node := self._stored.get(place.path), Spill):
            return node.ours
        if place.kind == Kind.SESSION:
            return bool(place.session and (place.session.listed or place.session.run))
        return place.kind in (Kind.FILE, Kind.CACHE_RECORD, *_TEXT)

    def look_through(self, eraser: Eraser, note: Callable[[Place, Met], None]) -> None:
        """Tell of all that it would erase, in an order that stays the same while the home does."""

        def at(place: Place) -> Eraser:
            return replace(eraser, on_match=partial(note, place))

        for place in sorted(self._places, key=lambda place: place.kind != Kind.SESSION):
            if place.kind != Kind.CACHE_RECORD:
                redactor = Redactor(self._rewriter.reader, at(place), Swaps(_NOTE))
                redactor.look_through(place.path, place.kind == Kind.SESSION, place.kind in _OUTPUT)
        listed = {one.id: one for one in self._sessions if one.listed}
        for entry in self._entries.entries:
            kind = kind_of(entry) or Kind.CACHE_RECORD
            self._entry(
                entry, at(Place(entry.storage, kind, session=listed.get(entry.session))), ()
            )
        for journal, *_ in self._mark.survey.trash.runs:
            self._journal(journal, at(Place(journal.path, "other", is_in_trash=True)), ())
        for link in (one for one in self._stored.values() if isinstance(one, Link)):
            if self._ids is None:
                at(Place(link.file.path, Kind.FILE, link.name))(link.name)

    def erase(self, eraser: Eraser, dropped: Iterable[str] = ()) -> Erasure:
        """`dropped` are the digests of attachments that go whole."""
        self._done, self._swaps = Erasure(), Swaps(_NOTE, dropped=set(dropped))
        texts = self._attached_texts(Redactor(self._rewriter.reader, eraser, self._swaps))
        digests = {old: new.digest for old, new in self._swaps.edited.items()}
        eraser = replace(eraser, digests=dict.fromkeys(self._swaps.dropped) | digests)
        redactor = Redactor(self._rewriter.reader, eraser, self._swaps)
        logs, others = self._in_sessions(redactor, eraser), list(self._in_files(redactor, eraser))
        changed = {step.path for steps in logs.values() for step in steps}
        changed.update(step.path for step in others)
        done, ids = self._done, {session.id for session in logs}
        done.sessions.update(
            logs, (p.session for p in self._places if p.session and p.path in changed)
        )
        done.steps += {one.path: one for one in self._creations(logs, texts, eraser)}.values()
        done.steps += (*self._records(logs, eraser), *self._amendments(eraser, ids))
        done.steps += (*(step for steps in logs.values() for step in steps), *others)
        done.obsolete += self._obsolete(eraser, changed)
        done.secret_names.update(n.file.path for n in done.obsolete if _has_secret_name(n, eraser))
        journals = (run.journal for run in self._mark.survey.trash.runs)
        done.journals += (self._journal(one, eraser, ids) for one in journals)
        return done

    @contextmanager
    def _noting_obstacle(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._done.obstacles[path] = reason(error)

    def _attached_texts(self, redactor: Redactor) -> dict[str, Source]:
        """What is to take the place of each, by its digest."""
        sources: dict[str, Source] = {}
        for place in self._places:
            node = self._stored.get(place.path)
            if isinstance(node, Attachment) and node.digest not in sources:
                with self._noting_obstacle(place.path):
                    for step in redactor.in_file(place.path):
                        sources[node.digest], self._swaps.edited[node.digest] = (
                            step.source,
                            step.new,
                        )
        return sources

    def _in_sessions(self, redactor: Redactor, eraser: Eraser) -> dict[Session, list[Change]]:
        found: dict[Session | None, list[str]] = {}
        for place in self._places:
            found.setdefault(place.session if place.kind == Kind.SESSION else None, []).append(
                place.path
            )
        beginnings: dict[str, list[Content]] = {}
        for step in (one for j, *_ in self._mark.survey.trash.runs for one in j.of(Replace)):
            beginnings.setdefault(session_at(parent(step.path)), []).extend((step.old, step.new))
        held, logs = held_by_databases(self._mark.survey), dict[Session, list[Change]]()
        for session in self._sessions:
            naming = (file.path for file, one in session.contents if _names(one, eraser.digests))
            for path in sorted({*found.get(session, ()), *naming}):
                with self._noting_obstacle(path):
                    if session.listed and session.id in held:  # there it goes on, and not here
                        raise ObstacleError(Message("held_by_database", path=held[session.id]))
                    known = beginnings.get(session.id, ())
                    for one in redactor.in_folder(
                        session, path, session.id in self._offloading, known
                    ):
                        logs.setdefault(session, []).append(one)
        return logs

    def _in_files(self, redactor: Redactor, eraser: Eraser) -> Iterator[Change]:
        kinds = {place.path: place.kind for place in self._places if place.kind in _TEXT}
        reached = reach(self._mark.graph, self._sessions, STRONG) if eraser.digests else ()
        for path, node in self._stored.items():
            if isinstance(node, Spill) and any(_names(f, eraser.digests) for f in node.findings):
                kinds |= (
                    {path: node.kind}
                    if node.ours and (self._ids is None or node in reached)
                    else {}
                )
        for path, kind in sorted(kinds.items()):
            with self._noting_obstacle(path):
                if kind == Kind.STAGING:
                    yield deletion_of(path, Kind.STAGING)
                else:
                    yield from redactor.in_file(path, kind in _OUTPUT)

    def _creations(
        self, sessions: Iterable[Session], texts: Mapping[str, Source], eraser: Eraser
    ) -> Iterator[Create]:
        """In the store, even for a session in the trash, which holds it there."""
        held = reach(self._mark.graph, sessions, STRONG)
        has_offloads = any(isinstance(s, Session) and s.id in self._offloading for s in held)
        nodes = (one for one in self._stored.values() if isinstance(one, Attachment))
        for node in sorted(nodes, key=lambda node: (isinstance(node, Link), node.file.path)):
            origin = self._names.origin(node)
            if isinstance(node, Image):
                at_origin = replace(node, file=node.file._replace(path=origin))
                yield from self._swaps.creations(at_origin, has_offloads)
            elif node.digest in texts or self._ids is None or node in held:
                yield from self._file(node, origin, texts, eraser)

    def _file(
        self, old: FileObject | Link, origin: str, texts: Mapping[str, Source], eraser: Eraser
    ) -> Iterator[Create]:
        """Also for one that no log names, since someone may be about to send it."""
        store = ancestor(origin, old.kind.depth)
        if new := self._swaps.edited.get(old.digest):
            digest, path = new.digest, object_path(store, new.digest, image=False)
            yield Create(path, Kind.FILE, digest, READ_ONLY, texts[old.digest], size=new.size)
            if isinstance(old, Link):
                link = link_path(store, digest, eraser(old.name))
                yield Create(link, Kind.LINK, digest, READ_ONLY, link_to=path)
        elif _has_secret_name(old, eraser) and old.digest not in self._swaps.dropped:
            # A copy, since another link would make the old one look changed.
            path, source = link_path(store, old.digest, eraser(old.name)), Source(old.file.path)
            yield Create(path, Kind.LINK, old.digest, READ_ONLY, source, size=old.file.size)

    def _obsolete(self, eraser: Eraser, changed: Container[str]) -> Iterator[Attachment]:
        """Those that have it, and that no file refers to once the others have changed."""
        survey = self._mark.survey
        stored = (one for one in self._stored.values() if isinstance(one, Attachment))
        nodes = [n for n in stored if n.digest in eraser.digests or _has_secret_name(n, eraser)]
        sessions = (*survey.sessions, *survey.trash.sessions)
        contents = [pair for session in sessions for pair in session.contents]
        spills = (
            one
            for one in self._stored.values()
            if isinstance(one, Spill) and one in self._mark.live
        )
        holders: list[OtherRoot | Spill] = [*survey.others, *spills]
        contents += ((one.file, found) for one in holders for found in one.findings)
        staying = [found for file, found in contents if nodes and file.path not in changed]
        digests = {digest for found in staying for digest in _digests(found)}
        names = {(one.digest, fold(one.name)) for found in staying for one in found.attached.others}
        for node in nodes:
            is_needed = node.digest in digests
            if isinstance(node, Link) and node.digest not in eraser.digests:  # only its name goes
                is_needed = (node.digest, fold(node.name)) in names
                if self._ids is not None and node not in self._mark.live:
                    continue
            if self._mark.refusals or is_needed:
                unsure, why = Message("damage_may_need_it"), Message("original_is_needed")
                self._done.obstacles[node.file.path] = unsure if self._mark.refusals else why
            else:
                yield node

    def _records(
        self, logs: Mapping[Session, Sequence[Change]], eraser: Eraser
    ) -> Iterator[Change]:
        """One with the new title takes the place of each, where DSH shows that."""
        new: dict[str, Change] = {}
        for session in (one for one in logs if one.listed and not one.is_subagent):
            for step in (one for one in logs[session] if isinstance(one, Overwrite) and one.is_log):
                new |= {
                    one.path: one for one in self._rewriter.cache_records(session.id, step.source)
                }
        ids, trash = {session.id for session in logs}, self._mark.survey.trash
        old = {place.path for place in self._places if place.kind == Kind.CACHE_RECORD}
        old.update(file.path for id in ids for file in self._rewriter.records.get(id, ()))
        for item in (item for run in trash.runs for item in run.items):
            if item.kind is Kind.CACHE_RECORD and record_owner(item.path) in ids:
                old.add(item.trashed)
        earlier = (one for one in trash.sessions if one.is_earlier_log and one.id in ids)
        old.update(f.path for one in earlier for f in one.files if is_earlier_record(f.path))
        old.difference_update(step.path for steps in logs.values() for step in steps)
        if self._swaps.dropped:
            old.update(self._variants_in_trash())
        yield from (deletion_of(path, Kind.CACHE_RECORD) for path in sorted(old - new.keys()))
        yield from new.values()

    def _variants_in_trash(self) -> Iterator[str]:
        """Nothing tells which image each is of."""
        items = (item for run in self._mark.survey.trash.runs for item in run.items)
        return (item.trashed for item in items if item.kind is Kind.VARIANT)

    def _amendments(self, eraser: Eraser, ids: Container[str]) -> Iterator[Amend]:
        for path, entries in by_storage(self._entries.entries):
            pairs = [(one, self._entry(one, eraser, ids)) for one in entries]
            if sessions := {old.session for old, new in pairs if old != new}:
                pairs = [(old, new) for old, new in pairs if old.session in sessions]
                yield Amend(path, [old for old, _ in pairs], [new for _, new in pairs if new])

    def _entry(
        self, entry: StorageEntry, eraser: Eraser, ids: Container[str]
    ) -> StorageEntry | None:
        """A record of the old cache is dropped, since DSH makes it again."""
        if (kind := kind_of(entry)) in (EntryKind.TASK, EntryKind.FEEDBACK):
            return entry._replace(value=Redacting(eraser, is_of_storage=True).value(entry.value))
        if kind is None:
            text = text_of(entry).decode(errors="replace")
            return None if entry.session in ids or eraser(text, is_title=True) != text else entry
        return entry

    def _journal(self, journal: Journal, eraser: Eraser, ids: Container[str]) -> Journal:
        def edited(step: Change) -> Change:
            if not isinstance(step, RemoveEntries):
                return step
            entries = (
                self._entry(one, eraser, ids)
                if self._ids is None or one.session in self._ids
                else one
                for one in step.entries
            )
            return replace(step, entries=list(filter(None, entries)))

        return replace(journal, steps=list(map(edited, journal.steps)))


def _has_secret_name(node: Attachment, eraser: Eraser) -> TypeGuard[Link]:
    return isinstance(node, Link) and eraser(node.name) != node.name


def _digests(found: Findings) -> list[str]:
    return [*found.attached.digests(), *found.mentions()]


def _names(found: Findings, digests: Mapping[str, object]) -> bool:
    return bool(digests) and not digests.keys().isdisjoint(_digests(found))
