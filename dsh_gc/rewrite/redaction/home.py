"""Every place in a home that has a secret, and the steps that take it from there.

Their order makes a kill harmless. New files come before the logs that name them, and old ones go
after. A cache has the start of a secret, which no search would find, so it goes before its log.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.names import record_owner, session_at
from dsh_gc.dsh.storages.entries import kind_of
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.graph import reach
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Erasure
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import (
    Findings,
    Session,
    Spill,
)
from dsh_gc.model.home.places import is_earlier_record
from dsh_gc.model.home.traces import AllBut
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Change, Overwrite, Replace
from dsh_gc.rewrite.redaction.attachments import Attachments, digests_in, has_secret_name
from dsh_gc.rewrite.redaction.entries import EntryRedactor
from dsh_gc.rewrite.redaction.eraser import Eraser, Met
from dsh_gc.rewrite.redaction.files import FileRedactor, deletion_of
from dsh_gc.rewrite.steps import Rewriter
from dsh_gc.rewrite.swaps import Swaps

_NOTE = "[redacted {kind}]"
_OUTPUT = (Kind.SPILL, Kind.SHELL_OUTPUT)
_TEXT = (*_OUTPUT, Kind.WRITTEN_FILE, Kind.TEMP_FOLDER, Kind.STAGING)
_Logs = dict[Session, list[Change]]


class Redaction:
    def __init__(
        self, mark: Mark, rewriter: Rewriter, ids: Container[str] | None, found: Iterable[Place]
    ) -> None:
        """`ids` are the sessions to take it from, unless that is all. `found` are their places."""
        self._mark, self._rewriter, survey, every = mark, rewriter, mark.survey, AllBut(set)
        ours = (s for s in (*survey.sessions, *survey.trash.sessions) if s.listed or s.run)
        self._ids = every if ids is None else ids
        self._sessions = [one for one in ours if one.id in self._ids]
        self._selected = every if ids is None else reach(mark.graph, self._sessions, STRONG)
        self._offloading = {one.id for one in self._sessions if one.log_findings.has_offloads}
        self._attachments = Attachments(mark)
        stored = (*survey.spills, *survey.trash.stored)
        self._spills = {one.file.path: one for one in stored if isinstance(one, Spill)}
        self._places = sorted(filter(self._is_ours, found), key=lambda place: place.path)
        self._entries = rewriter.host.entries(survey.places, self._ids).entries
        self._obstacles: dict[str, Message] = {}

    def _is_ours(self, place: Place) -> bool:
        if spill := self._spills.get(place.path):
            return spill.ours
        if place.kind == Kind.SESSION:
            return bool(place.session and (place.session.listed or place.session.run))
        return place.kind in (Kind.FILE, Kind.CACHE_RECORD, *_TEXT)

    def look_through(self, eraser: Eraser, note: Callable[[Place, Met], None]) -> None:
        """Tell of all that it would erase, in an order that stays the same while the home does."""

        def at(place: Place) -> Eraser:
            return replace(eraser, on_match=partial(note, place))

        for place in sorted(self._places, key=lambda place: place.kind != Kind.SESSION):
            if place.kind != Kind.CACHE_RECORD:
                files = FileRedactor(self._rewriter.reader, at(place), Swaps(_NOTE))
                files.look_through(place.path, place.kind == Kind.SESSION, place.kind in _OUTPUT)
            if place.kind == Kind.FILE:
                at(place)(place.name or "")
        listed = {one.id: one for one in self._sessions if one.listed}
        for entry in self._entries:
            kind, session = kind_of(entry) or Kind.CACHE_RECORD, listed.get(entry.session)
            EntryRedactor(at(Place(entry.storage, kind, None, session)), self._ids).entry(entry)
        for journal, *_ in self._mark.survey.trash.runs:
            place = Place(journal.path, "other", is_in_trash=True)
            EntryRedactor(at(place), self._ids).journal(journal)

    def erase(self, eraser: Eraser, dropped: Iterable[str] = ()) -> Erasure:
        """`dropped` are the digests of attachments that go whole."""
        texts = dict(
            self._attached_texts(FileRedactor(self._rewriter.reader, eraser, Swaps(_NOTE)))
        )
        swaps = Swaps(_NOTE, dropped=set(dropped), edited={d: one.new for d, one in texts.items()})
        renamed = {old: new.digest for old, new in swaps.edited.items()}
        eraser = replace(eraser, digests=dict.fromkeys(swaps.dropped) | renamed)
        files = FileRedactor(self._rewriter.reader, eraser, swaps)
        logs = self._in_sessions(files, eraser)
        changes = [*chain(*logs.values()), *self._in_files(files, eraser)]
        changed, ids = {step.path for step in changes}, {session.id for session in logs}
        entries = EntryRedactor(eraser, self._ids, ids)
        sources = {digest: one.source for digest, one in texts.items()}
        has_offloads = not ids.isdisjoint(self._offloading)
        new = self._attachments.creations(swaps, sources, eraser, self._selected, has_offloads)
        originals = dict(self._attachments.originals(eraser, self._selected, changed))
        obsolete = [node for node, why in originals.items() if not why]
        changed.update(one.path for one in texts.values())
        return Erasure(
            steps=[
                *{step.path: step for step in new}.values(),
                *self._caches(logs, bool(swaps.dropped)),
                *entries.amendments(self._entries),
                *changes,
                *(
                    deletion_of(n.file.path, n.kind)
                    for n in obsolete
                    if n in self._mark.survey.trash.stored
                ),
            ],
            sessions={*logs, *(p.session for p in self._places if p.session and p.path in changed)},
            obsolete=obsolete,
            secret_names={one.file.path for one in obsolete if has_secret_name(one, eraser)},
            journals=[entries.journal(run.journal) for run in self._mark.survey.trash.runs],
            beginnings=files.beginnings,
            obstacles=self._obstacles | {n.file.path: why for n, why in originals.items() if why},
        )

    @contextmanager
    def _noting_obstacle(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._obstacles[path] = reason(error)

    def _attached_texts(self, files: FileRedactor) -> Iterator[tuple[str, Overwrite]]:
        """What is to take the place of each, by its digest."""
        for place in self._places:
            if node := self._attachments.by_path.get(place.path):
                with self._noting_obstacle(place.path):
                    yield from ((node.digest, step) for step in files.in_file(place.path))

    def _in_sessions(self, files: FileRedactor, eraser: Eraser) -> _Logs:
        found: dict[Session | None, list[str]] = {}
        for place in (one for one in self._places if one.kind == Kind.SESSION):
            found.setdefault(place.session, []).append(place.path)
        known: dict[str, list[Content]] = {}
        for step in (one for j, *_ in self._mark.survey.trash.runs for one in j.of(Replace)):
            known.setdefault(session_at(parent(step.path)), []).extend((step.old, step.new))
        held, logs = held_by_databases(self._mark.survey), _Logs()
        for session in self._sessions:
            id, has_offloads = session.id, session.id in self._offloading
            naming = (file.path for file, one in session.contents if _names_a_file(one, eraser))
            for path in sorted({*found.get(session, ()), *naming}):
                with self._noting_obstacle(path):
                    if session.listed and id in held:  # there it goes on, and not here
                        raise ObstacleError(Message("held_by_database", path=held[id]))
                    for one in files.in_folder(session, path, has_offloads, known.get(id, ())):
                        logs.setdefault(session, []).append(one)
        return logs

    def _in_files(self, files: FileRedactor, eraser: Eraser) -> Iterator[Change]:
        kinds = {place.path: place.kind for place in self._places if place.kind in _TEXT}
        for path, spill in self._spills.items():
            is_ours = spill.ours and spill in self._selected
            if is_ours and any(_names_a_file(one, eraser) for one in spill.findings):
                kinds[path] = spill.kind
        for path, kind in sorted(kinds.items()):
            with self._noting_obstacle(path):
                if kind == Kind.STAGING:
                    yield deletion_of(path, Kind.STAGING)
                else:
                    yield from files.in_file(path, kind in _OUTPUT)

    def _caches(self, logs: _Logs, with_variants: bool) -> Iterator[Change]:
        """A record with the new title takes the place of each that DSH shows. The rest just go."""
        new: list[Change] = []
        for session in (one for one in logs if one.listed and not one.is_subagent):
            for step in (one for one in logs[session] if isinstance(one, Overwrite) and one.is_log):
                new += self._rewriter.cache_records(session.id, step.source)
        ids, trash = {session.id for session in logs}, self._mark.survey.trash
        old = {place.path for place in self._places if place.kind == Kind.CACHE_RECORD}
        old.update(file.path for id in ids for file in self._rewriter.records.get(id, ()))
        for item in (item for run in trash.runs for item in run.items):
            is_theirs = item.kind is Kind.CACHE_RECORD and record_owner(item.path) in ids
            if is_theirs or (with_variants and item.kind is Kind.VARIANT):  # of whichever image
                old.add(item.trashed)
        earlier = (one for one in trash.sessions if one.is_earlier_log and one.id in ids)
        old.update(f.path for one in earlier for f in one.files if is_earlier_record(f.path))
        old.difference_update(step.path for step in chain(new, *logs.values()))
        yield from (deletion_of(path, Kind.CACHE_RECORD) for path in sorted(old))
        yield from new


def _names_a_file(found: Findings, eraser: Eraser) -> bool:
    return bool(eraser.digests) and not eraser.digests.keys().isdisjoint(digests_in(found))
