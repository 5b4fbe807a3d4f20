"""Who holds a file, or what a session holds."""

import os
import re
from collections.abc import Iterator

from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute, content_digest
from dsh_gc.base.messages import Message
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.names import fold, is_picture_name, picture_stem
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.graph import reach
from dsh_gc.mark.holds import holds_on
from dsh_gc.mark.lineage import Lineage, freed_by, release
from dsh_gc.model.answers.why import Answer, FileAnswer, Hold, Holding, SessionAnswer
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.names import FileNames, id_of
from dsh_gc.model.home.nodes import Attachment, Link, Object, Session, Spill, Stored
from dsh_gc.model.ids import SHORTEST, match_sessions
from dsh_gc.model.kinds import Kind

_MOST_MATCHES = 50
_SPILL_NAME = re.compile(r"session-([0-9a-f]{4,12})[\\/]+([0-9a-f]{4,12})")
_SHELL_OUTPUT_NAME = re.compile(r"dsh-subprocess-[0-9]+-[0-9]+-([0-9a-f]{4,12})")
_DIGEST_IN_PATH = re.compile(r"(?:objects|files|request-images)[\\/]\w\w[\\/]([0-9a-f]{4,64})")


def explain(mark: Mark, query: str, host: Host) -> Answer:
    survey, lineage, finder = mark.survey, Lineage(mark), _Finder(mark)
    sessions: dict[str, list[Session]] = {}
    for session in (*survey.sessions, *survey.trash.sessions):
        sessions.setdefault(session.id, []).append(session)
    held = held_by_databases(survey)
    is_local = os.path.isfile(query)
    files = finder.at_path(query) or (finder.by_content(query) if is_local else [])
    ids = [] if is_local else match_sessions(query, [*sessions, *held])
    only_by_name = is_local and not files
    is_picture = is_local and is_picture_name(query)
    if not files:
        files = finder.by_name(os.path.basename(query)) if is_local else finder.by_text(query)
    if is_picture and not files:
        files = finder.by_stem(os.path.basename(query))
    if not (files or ids or is_local):
        raise UsageError(Message("no_match"))
    if len(files) + len(ids) > _MOST_MATCHES:
        raise UsageError(Message("too_many_matches", query=query, count=len(files) + len(ids)))
    conversations = [lineage.conversations([id])[0] for id in ids if id in lineage.copies]
    conversations += [
        survey.trash.conversation(one)
        for id in ids
        for one in sessions.get(id, ())
        if not one.listed
    ]
    records = host.cache_records(survey.places) if conversations else {}
    return Answer(
        mark,
        query,
        [finder.answer(subject) for subject in files],
        [_session_answer(mark, conversation, records) for conversation in conversations],
        {
            session: conversation.head
            for conversation in lineage.all_conversations
            for session in conversation.sessions
        },
        {id: held[id] for id in (*ids, *(s.id for s in members(conversations))) if id in held},
        only_by_name,
        is_picture,
    )


def _session_answer(mark: Mark, conversation: Conversation, records: CacheRecords) -> SessionAnswer:
    own = set(conversation.sessions)
    going, staying = release(mark, own)
    trash = mark.survey.trash
    if conversation.head.run:  # what went with it is its own still
        reached = reach(mark.graph, own, mark.strong)
        staying += [node for node in trash.stored if node in reached]
    journal = next(
        (run.journal for run in trash.runs if run.journal.run == conversation.head.run), None
    )
    holdings = [Holding(node, []) for node in going] + [
        Holding(node, [hold.root for hold in holds_on(mark, [node]) if hold.root not in own])
        for node in staying
    ]
    holdings = [one for one in holdings if isinstance(one.node, Object | Spill)]
    holdings.sort(key=lambda one: -one.node.file.size)
    return SessionAnswer(
        conversation, freed_by(mark, conversation.sessions, records), holdings, journal
    )


class _Finder:
    """Finds subjects: a digest for an attachment with all its links, or else one node."""

    def __init__(self, mark: Mark) -> None:
        self._mark, self._names = mark, FileNames(mark)
        self._verdicts = {node: v for v, nodes in mark.verdicts.items() for node in nodes}
        self._nodes = [*self._verdicts, *mark.survey.trash.stored]
        self._by_digest: dict[str, list[Stored]] = {m.reference.digest: [] for m in mark.missing}
        for node in self._nodes:
            if isinstance(node, Attachment):
                self._by_digest.setdefault(node.digest, []).append(node)

    def at_path(self, query: str) -> list[str | Stored]:
        home = self._mark.survey.settings.home
        paths = {absolute(query), absolute(os.path.join(home, *re.split(r"[\\/]", query)))}
        found = [node for node in self._nodes if self._names.origin(node) in paths]
        return [n.digest if isinstance(n, Object) else n for n in found[:1]]

    def by_content(self, path: str) -> list[str | Stored]:
        digest = content_digest(path)
        return [digest] if digest in self._by_digest else []

    def by_name(self, name: str) -> list[str | Stored]:
        wanted, names = fold(name), self._names.by_digest
        return [d for d in self._by_digest if wanted in map(fold, names.get(d, ()))]

    def by_stem(self, name: str) -> list[str | Stored]:
        stem, names = picture_stem(name), self._names.by_digest
        return [
            digest
            for digest in self._by_digest
            if stem in map(picture_stem, filter(is_picture_name, names.get(digest, ())))
        ]

    def by_text(self, query: str) -> list[str | Stored]:
        return list(dict.fromkeys([*self._by_id(query), *self.by_name(query)]))

    def _by_id(self, query: str) -> Iterator[str | Stored]:
        if spill := _SPILL_NAME.search(query):
            for node in (node for node in self._nodes if type(node) is Spill):
                if node.owner.startswith(spill[1]) and node.key[12:].startswith(spill[2]):
                    yield node
            return
        in_path = _DIGEST_IN_PATH.search(query) or _SHELL_OUTPUT_NAME.search(query)
        prefix = in_path[1] if in_path else query.lower().removeprefix("sha256:")
        if len(prefix) >= SHORTEST:
            yield from (digest for digest in self._by_digest if digest.startswith(prefix))
            passed_over = (Kind.SPILL, Kind.CACHE_RECORD)  # a record is named like its session
            others = (
                n for n in self._nodes if not (isinstance(n, Attachment) or n.kind in passed_over)
            )
            yield from (node for node in others if id_of(node).startswith(prefix))

    def answer(self, subject: str | Stored) -> FileAnswer:
        mark = self._mark
        if isinstance(subject, str):
            id, nodes = subject, self._by_digest[subject]
            names = sorted(self._names.by_digest.get(subject, ()))
        else:
            id, nodes = id_of(subject), [subject]
            names = list(filter(None, [self._names.of(subject)]))
        if not nodes:
            return FileAnswer(id, names, None, None, None, list(self._holds_on_missing(id)))
        order = [*Verdict, None]
        node = min(nodes, key=lambda n: (order.index(self._verdicts.get(n)), isinstance(n, Link)))
        trashed = mark.survey.trash.stored.get(node)
        journal = trashed.journal if trashed else None
        return FileAnswer(id, names, node, self._verdicts.get(node), journal, holds_on(mark, nodes))

    def _holds_on_missing(self, digest: str) -> Iterator[Hold]:
        holders = {m.holder: None for m in self._mark.missing if m.reference.digest == digest}
        for holder in holders:
            if isinstance(holder, Spill):
                for hold in holds_on(self._mark, [holder]):
                    yield Hold(hold.root, Edge.ATTACHED, (*hold.through, holder))
            else:
                yield Hold(holder, Edge.ATTACHED, ())
