"""`redact`: its preview, its run, and the search with which it ends."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from dsh_gc.api import marking
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.api.phases.run import Run
from dsh_gc.api.phases.selecting import find_matches
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.filesystem import describe
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.explain.attachments import attachments, copies_of, digests_meant, places_of
from dsh_gc.explain.remnants import remnants_at
from dsh_gc.explain.searching import search
from dsh_gc.journal.format import encode_journal
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.hits import Place, TextSearch
from dsh_gc.model.answers.redactions import Erasure, Match, RedactionPlan, Remnant
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.keys import Keys
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Amend, Change, Delete, Overwrite
from dsh_gc.model.settings import Options, Redact, Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.redacting import changed_conversations, plan_redaction
from dsh_gc.planning.selection import Selection, select_to_read
from dsh_gc.rewrite.redaction.eraser import Eraser
from dsh_gc.rewrite.redaction.home import Redaction
from dsh_gc.rewrite.redaction.known import keys_among
from dsh_gc.rewrite.redaction.matches import Matches
from dsh_gc.rewrite.steps import Rewriter, made_up
from dsh_gc.scan.lookups.wanted import Wanted, wanted_for
from dsh_gc.scan.lookups.written import files_written_with


class _Scope(NamedTuple):
    selection: Selection
    ids: set[str] | None  # of its sessions, unless it is the whole home


class _Planned(NamedTuple):
    """With what the last search needs."""

    result: RedactionPlan
    scope: _Scope
    obstacles: Mapping[str, Message]
    sought: Wanted | None = None
    digests: Collection[str] = ()

    @property
    def plan(self) -> Plan:
        return self.result.plan


def plan(
    mark: Mark, wanted: Redact, *, watcher: Watcher | None = None, host: Host = STOPPED_DSH
) -> RedactionPlan:
    return _plan(mark, wanted, watcher or Watcher(), host).result


def apply(
    home: PathLike | None,
    wanted: Redact,
    options: Options | None = None,
    *,
    plan_id: Approval,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[RedactionPlan, Receipt]:
    """The result's remnants are what a new search then finds."""
    watcher, settings = watcher or Watcher(), load_settings(home, options)
    run = Run(Command.REDACT, replace(settings, secret=wanted.secret), host, watcher)
    try:
        planned = run.perform(lambda mark: _plan(mark, wanted, watcher, host), plan_id)
    except Error as error:
        if run.receipt.added:
            error.add_postscript(Message("redaction_incomplete"))
        raise
    mark, found = marking.mark_for_text(home, options, planned.result.secret, watcher, host), None
    if planned.sought:
        records = host.cache_records(mark.survey.places)
        found = search(mark, Lineage(mark).all_conversations, planned.sought, records, watcher)[0]
    places = _places(found) if found is not None else copies_of(mark, planned.digests)
    remnants = list(remnants_at(mark, places, planned.obstacles, planned.scope.ids))
    return planned.result._replace(remnants=remnants, search=found), run.receipt


def _plan(mark: Mark, wanted: Redact, watcher: Watcher, host: Host) -> _Planned:
    with rewriter_for(mark, host) as rewriter:
        scope = _scope(mark, wanted, rewriter, watcher)
        if wanted.secret:
            return _plan_for_text(mark, wanted, wanted.secret, scope, rewriter, watcher)
        return _plan_for_file(mark, wanted, scope, rewriter)


def _scope(mark: Mark, wanted: Redact, rewriter: Rewriter, watcher: Watcher) -> _Scope:
    selectors, trash = wanted.scope or Selectors(), mark.survey.trash
    matches = find_matches(mark, selectors, rewriter.records, watcher)
    if matches.in_databases:
        id, database = min(matches.in_databases.items())
        raise UsageError(Message("cannot_be_rewritten", id=id, path=database))
    selection = select_to_read(mark, matches, selectors, rewriter.records)
    purged = [trash.conversation(one) for one in trash.purged if one.id in matches.trashed]
    ids = {session.id for session in members([*selection.conversations, *purged])}
    return _Scope(selection, ids if wanted.scope else None)


def _plan_for_text(
    mark: Mark,
    wanted: Redact,
    secret: str | Keys,
    scope: _Scope,
    rewriter: Rewriter,
    watcher: Watcher,
) -> _Planned:
    """The first search finds the matches. The second finds the keys that those lead to."""

    def searched(sought: Wanted) -> tuple[TextSearch, Redaction]:
        found = search(mark, scope.selection.conversations, sought, rewriter.records, watcher)[0]
        ids, places = scope.ids, _places(found)
        theirs = (one for one in places if ids is None or (one.session and one.session.id in ids))
        return found, Redaction(mark, rewriter, ids, theirs)

    given = keys_among((), secret)
    found, redaction = searched(sought := wanted_for(given, wanted.match_case))
    redaction.look_through(Eraser(sought, ids := _ids(mark)), (matches := Matches()).add)
    every = dict(enumerate(matches.settle(), 1))
    if unknown := set(wanted.only) - every.keys():
        raise UsageError(Message("no_such_match", number=min(unknown)))
    chosen = [every[number] for number in sorted(set(wanted.only) or every)]
    spared = matches.spellings(list(set(every.values()).difference(chosen)))
    known, mask = keys_among(chosen, secret), keys_among(every.values(), secret)
    eraser = Eraser(sought := wanted_for(known, wanted.match_case, spared), ids, chosen)
    whole = {place.path for place in _places(found)}
    if known != given or spared:
        found, redaction = searched(sought)
    redaction.look_through(eraser, partial(matches.add_piece, chosen))
    erasure = redaction.erase(eraser)
    # After a kill, only a whole match can lead to the pieces. So those go last.
    steps = sorted(erasure.steps, key=lambda step: _goes_last(step, whole))
    planned = _with_steps(mark, scope, erasure._replace(steps=steps), terms=chosen)
    places = _places(found)
    result = RedactionPlan(
        planned,
        wanted,
        matches.listed(mask, spared),
        changed_conversations(mark, erasure),
        _foreseen(planned, places, erasure, scope),
        files_written_with({one.session for one in places if one.session}, sought),
        found,
        mask,
    )
    return _Planned(result, scope, erasure.obstacles, sought)


def _goes_last(step: Change, whole: Container[str]) -> bool:
    is_original = isinstance(step, Delete) and step.kind in (Kind.FILE, Kind.LINK)
    return is_original or (isinstance(step, Overwrite | Amend) and step.path in whole)


def _plan_for_file(mark: Mark, wanted: Redact, scope: _Scope, rewriter: Rewriter) -> _Planned:
    digests = digests_meant(mark, wanted.file or "", scope.ids)
    erasure = Redaction(mark, rewriter, scope.ids, ()).erase(Eraser(None, ()), digests)
    planned = _with_steps(mark, scope, erasure, sorted(digests))
    node = max(attachments(mark, digests), key=lambda one: one.file.size)
    names = {name for one in digests for name in FileNames(mark).by_digest.get(one, ())}
    name = ", ".join(sorted(names)) or node.digest[:12]
    result = RedactionPlan(
        planned,
        wanted,
        [Match(1, name, node.file.size, None, places_of(mark, digests), True)],
        changed_conversations(mark, erasure),
        _foreseen(planned, copies_of(mark, digests), erasure, scope),
    )
    return _Planned(result, scope, erasure.obstacles, digests=digests)


def _with_steps(mark: Mark, scope: _Scope, erasure: Erasure, terms: Sequence[str]) -> Plan:
    journals = []
    for (old, *_), new in zip(mark.survey.trash.runs, erasure.journals, strict=True):
        if (content := encode_journal(new)) != encode_journal(old):
            made = made_up(Kind.SESSION_FILE, old.path, content)
            written = Content(made.digest, made.size)
            journals.append(
                Overwrite(old.path, file=describe(old.path), new=written, source=made.source)
            )
    planned = plan_redaction(mark, scope.selection, erasure, journals, terms)
    require_room_to_add(planned)
    return planned


def _foreseen(
    planned: Plan, places: Sequence[Place], erasure: Erasure, scope: _Scope
) -> list[Remnant]:
    touched = {step.path for step in planned.of(Change)}
    left = (one for one in places if one.path not in touched)
    return list(remnants_at(planned.mark, left, erasure.obstacles, scope.ids))


def _ids(mark: Mark) -> set[str]:
    sessions = (*mark.survey.sessions, *mark.survey.trash.sessions)
    return {one.id[-36:] for one in sessions}.union(
        FileNames(mark).by_digest, (one.digest for one in attachments(mark))
    )


def _places(found: TextSearch) -> list[Place]:
    """A stored file is given the conversation that it was found in."""
    own = (
        hit.place._replace(session=hit.place.session or conversation.head)
        for conversation, hits in found.hits.items()
        for hit in hits
    )
    return list(dict.fromkeys([*own, *(hit.place for hit in found.elsewhere)]))
