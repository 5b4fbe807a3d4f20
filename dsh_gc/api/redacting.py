"""`redact`: its preview, its run, and the search with which it ends."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from dsh_gc.explain.remnants import attachments, digest_meant, places_of, remnants_at
from dsh_gc.explain.searching import search
from dsh_gc.journal.format import encode_journal
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.hits import Place, TextSearch
from dsh_gc.model.answers.redactions import Erasure, Match, RedactionPlan
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.keys import Keys, kind_at
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Change, Overwrite
from dsh_gc.model.secrets import Secret, excerpt
from dsh_gc.model.settings import Options, Redact, Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.redacting import changed_conversations, plan_redaction
from dsh_gc.planning.selection import Selection, select_to_read
from dsh_gc.rewrite.eraser import Eraser
from dsh_gc.rewrite.redactions import deletion_of
from dsh_gc.rewrite.secrets import Redaction
from dsh_gc.rewrite.steps import Rewriter, made_up
from dsh_gc.scan.lookups.texts import wanted_for
from dsh_gc.scan.lookups.written import files_written_with


class _Scope(NamedTuple):
    selection: Selection
    ids: set[str] | None  # of its sessions, unless it is the whole home


class _Planned(NamedTuple):
    """With what the last search needs, and no view may see."""

    result: RedactionPlan
    scope: _Scope
    obstacles: Mapping[str, Message]
    spared: frozenset[str] = frozenset()
    digest: str = ""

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
        planned = run.rewrite(lambda mark: _plan(mark, wanted, watcher, host), plan_id)
    except Error as error:
        if run.receipt.added:
            error.add_postscript(Message("redaction_incomplete"))
        raise
    mark, found = marking.mark_for_text(home, options, wanted.secret, watcher, host), None
    if wanted.secret:
        sought = wanted_for(wanted.secret, wanted.match_case, planned.spared)
        records = host.cache_records(mark.survey.places)
        found = search(mark, Lineage(mark).all_conversations, sought, records, watcher)[0]
        places = _places(found)
    else:
        places = _copies(mark, planned.digest)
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
    mark: Mark, wanted: Redact, secret: Secret, scope: _Scope, rewriter: Rewriter, watcher: Watcher
) -> _Planned:
    sought = wanted_for(secret, wanted.match_case)
    found = search(mark, scope.selection.conversations, sought, rewriter.records, watcher)[0]
    places = _places(found)
    theirs = (p for p in places if scope.ids is None or (p.session and p.session.id in scope.ids))
    redaction, ids = Redaction(mark, rewriter, scope.ids, theirs), _ids(mark)
    met = redaction.matches(Eraser(sought, ids))
    if unknown := set(wanted.only).difference(range(1, len(met) + 1)):
        raise UsageError(Message("no_such_match", number=min(unknown)))
    chosen = [one for n, one in enumerate(met, 1) if n in wanted.only or not wanted.only]
    spared = frozenset(met).difference(chosen)
    sought = wanted_for(secret, wanted.match_case, spared)
    erasure = redaction.erase(Eraser(sought, ids, chosen))
    planned = _with_steps(mark, scope, erasure, terms=chosen)
    matches = [
        Match(
            number,
            excerpt(one.text, one.span, sought.secret),
            len(match),
            kind_at(one.text, one.span[0]) if secret is Keys.ANY else None,
            list(one.places),
            match not in spared,
        )
        for number, (match, one) in enumerate(met.items(), 1)
    ]
    settled = _touched(planned) | {
        p.path for one in matches if not one.is_chosen for p in one.places
    }
    left = (one for one in places if one.path not in settled or one.path in erasure.obstacles)
    result = RedactionPlan(
        planned,
        wanted,
        matches,
        changed_conversations(mark, erasure),
        list(remnants_at(mark, left, erasure.obstacles, scope.ids)),
        files_written_with({one.session for one in places if one.session}, sought),
        found,
    )
    return _Planned(result, scope, erasure.obstacles, spared)


def _plan_for_file(mark: Mark, wanted: Redact, scope: _Scope, rewriter: Rewriter) -> _Planned:
    digest = digest_meant(mark, wanted.file or "", scope.ids)
    erasure = Redaction(mark, rewriter, scope.ids, ()).erase(Eraser(None, ()), [digest])
    planned, node = _with_steps(mark, scope, erasure, [digest]), attachments(mark, digest)[0]
    name = FileNames(mark).of(node) or digest[:12]
    matches = [Match(1, name, node.file.size, None, places_of(mark, digest), True)]
    left = (one for one in _copies(mark, digest) if one.path not in _touched(planned))
    remnants = list(remnants_at(mark, left, erasure.obstacles, scope.ids))
    changed = changed_conversations(mark, erasure)
    result = RedactionPlan(planned, wanted, matches, changed, remnants, (), None)
    return _Planned(result, scope, erasure.obstacles, digest=digest)


def _with_steps(mark: Mark, scope: _Scope, erasure: Erasure, terms: Sequence[str]) -> Plan:
    """A journal goes on listing what it has in the trash until that is gone."""
    trash = mark.survey.trash
    trashed = [node for node in erasure.obsolete if node in trash.stored]
    steps: list[Change] = [deletion_of(node.file.path, node.kind) for node in trashed]
    for (old, *_), new in zip(trash.runs, erasure.journals, strict=True):
        taken = (trash.stored[node] for node in trashed)
        new = new.without((), {one.item.path for one in taken if one.journal.run == old.run})
        if (content := encode_journal(new)) != encode_journal(old.without(())):
            made = made_up(Kind.SESSION_FILE, old.path, content)
            file = describe(old.path)
            steps.append(
                Overwrite(old.path, False, file, Content(made.digest, made.size), made.source)
            )
    planned = plan_redaction(mark, scope.selection, erasure, steps, terms)
    require_room_to_add(planned)
    return planned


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


def _copies(mark: Mark, digest: str) -> list[Place]:
    """Of an attachment, and what refers to it."""
    names = FileNames(mark)
    files = [Place(n.file.path, n.kind, names.of(n)) for n in attachments(mark, digest)]
    return [*files[:1], *places_of(mark, digest)]


def _touched(planned: Plan) -> set[str]:
    return {step.path for step in planned.of(Change)}
