"""What goes into an export: whole conversations, with all that they reach."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dsh_gc.base.errors import UsageError
from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside, plain, relative, segments
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import (
    fold,
    generation,
    is_backup_name,
    is_leaf_name,
    is_log_name,
    object_path,
)
from dsh_gc.dsh.storages.entries import is_well_formed, kind_of
from dsh_gc.mark.building import build_graph
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.graph import reach
from dsh_gc.model.archive import (
    MOST_MEMBERS,
    EntryKind,
    Export,
    PackedAttachment,
    PackedConversation,
    PackedEntry,
    PackedSession,
    PackedSpill,
)
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.host import SessionEntries, StorageEntry
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Holder, Image, Link, Object, Session, Spill, Stored
from dsh_gc.model.home.references import Attached
from dsh_gc.model.runs.plan import Skipped
from dsh_gc.planning.selection import Selection

_OLD_COPY = re.compile(
    r"(^|/)\.(git|history)/|redact.*\.(jsonl?|patch)\b|\.(old|orig)\b|~\Z", re.IGNORECASE
)


def plan_export(
    mark: Mark,
    conversations: Sequence[Conversation],
    folders: Mapping[Session, Sequence[File]],
    unmanaged: Mapping[tuple[str, str], File],
    entries: SessionEntries,
    path: str,
) -> Export:
    """`folders` has what is in each session's, and `unmanaged` what links in the store lead to."""
    packer = _Packer(mark, folders, unmanaged, entries.entries)
    packed = list(map(packer.conversation, conversations))
    if len(packer.sources) >= MOST_MEMBERS:
        raise UsageError(Message("export_too_large", most=MOST_MEMBERS))
    warnings = [Problem(Cause.WARNING, path, why) for one in packed for why in gaps(one)]
    return Export(path, packed, packer.sources, warnings)


def gaps(packed: PackedConversation, schedule_version: int = 2) -> Iterator[Message]:
    """What it will lack after an import. Its export says so too, while there is time to act."""
    if packed.missing:
        yield Message("lacks_attachments", id=packed.id, count=len(packed.missing))
    for entry in packed.entries:
        if not is_well_formed(entry, schedule_version):
            yield Message("task_not_imported", id=entry.session)


def backups_among(session: Session, files: Iterable[File]) -> Iterator[File]:
    """In its folder: all that is, holds or is named as a copy, but for DSH's own logs."""
    holds_logs = {file.path for file, found in session.contents if found.holds_logs}
    for file in files:
        path = relative(file.path, session.path)
        is_copy = file.path in holds_logs or is_log_name(path) or is_backup_name(path)
        if generation(path) is None and (is_copy or _OLD_COPY.search(path)):
            yield file


def exportable(
    mark: Mark, selection: Selection, unlistable: Container[Session], keeps_backups: bool
) -> Selection:
    """Without those that could not come back. What may hide a part of the rest refuses."""
    held = held_by_databases(mark.survey)
    conversations, skipped = [], list(selection.skipped)
    for conversation in selection.conversations:
        if databases := [held[id] for id in sorted(conversation.ids) if id in held]:
            why = Message("only_a_frozen_copy", path=databases[0])
            skipped.append(Skipped(conversation.head, why))
        elif len(conversation.ids) < len(conversation.sessions) or any(
            s in unlistable for s in conversation.sessions
        ):
            skipped.append(Skipped(conversation.head, Message("could_not_come_back")))
        else:
            conversations.append(conversation)
    sessions = members(conversations)
    left_out = {f.path for s in sessions if not keeps_backups for f in backups_among(s, s.files)}
    theirs = (
        problem
        for problem in mark.refusals
        if problem.path not in left_out
        if problem.code == "hidden_by_sandbox"
        or any(is_inside(problem.path, session.path) for session in sessions)
    )
    refusals = [*selection.refusals, *theirs]
    return selection._replace(conversations=conversations, skipped=skipped, refusals=refusals)


def _with_only(session: Session, files: Iterable[File]) -> Session:
    paths = {file.path for file in files}
    kept = {file: found for file, found in session.contents if file.path in paths or not file.size}
    if len(kept) == len(session.files):
        return session
    return replace(session, files=tuple(kept), findings=tuple(kept.values()))


class _Packer:
    """Members are named as in a home, so that the archive is of use without dsh-gc too."""

    def __init__(
        self,
        mark: Mark,
        folders: Mapping[Session, Sequence[File]],
        unmanaged: Mapping[tuple[str, str], File],
        entries: Iterable[StorageEntry],
    ) -> None:
        self._mark, self._folders, self._unmanaged = mark, folders, unmanaged
        self._names = FileNames(mark)
        # What only a file that is left out refers to is left out too.
        self._packed = {session: _with_only(session, files) for session, files in folders.items()}
        self._graph = mark.graph
        if any(packed is not session for session, packed in self._packed.items()):
            self._graph = build_graph(replace(mark.survey, sessions=list(self._packed.values())))
        self._entries: dict[str, list[StorageEntry]] = {}
        for entry in entries:
            self._entries.setdefault(entry.session, []).append(entry)
        self.sources: dict[str, File] = {}

    def conversation(self, conversation: Conversation) -> PackedConversation:
        sessions = [self._packed[session] for session in conversation.sessions]
        reached = reach(self._graph, sessions, STRONG)
        stored = sorted((n for n in reached if isinstance(n, Stored)), key=lambda n: n.file.path)
        spills = [node for node in stored if isinstance(node, Spill)]
        holders: list[Holder] = [*sessions, *spills]
        references = {one for holder in holders for f in holder.findings for one in f.attached}
        attachments = list(self._attachments(stored, references))
        needed = {one.digest for one in references}.difference(one.digest for one in attachments)
        return PackedConversation(
            conversation.head.id,
            conversation.head.title,
            conversation.head.project,
            list(map(self._session, conversation.sessions)),
            attachments,
            list(map(self._spill, spills)),
            [entry for id in sorted(conversation.ids) for entry in self._entries_of(id)],
            sorted(needed),
        )

    def _session(self, session: Session) -> PackedSession:
        folder = "/".join(["sessions", *segments(session.path)[-2:]])
        paths = {relative(file.path, session.path): file for file in self._folders[session]}
        files = {path: self._member(f"{folder}/{path}", file) for path, file in paths.items()}
        causes = (cause for found in self._packed[session].findings for cause, _ in found.flaws)
        return PackedSession(session.id, files, Cause.DAMAGED in causes)

    def _spill(self, spill: Spill) -> PackedSpill:
        origin = self._names.origin(spill)
        name = "/".join(["spill", *segments(origin)[-2:]])
        return PackedSpill(plain(origin), self._member(name, spill.file))

    def _attachments(
        self, stored: Iterable[Stored], references: Iterable[Attached]
    ) -> Iterator[PackedAttachment]:
        files: dict[tuple[str, bool], File] = {}
        names: dict[str, set[str]] = {}
        for node in stored:
            if isinstance(node, Link):  # what DSH reads, so it stands for its object
                files[node.digest, False] = node.file
                names.setdefault(node.digest, set()).add(node.name)
            elif isinstance(node, Object):
                files.setdefault((node.digest, isinstance(node, Image)), node.file)
        for one in references:
            is_file = one.is_image is False
            if file := self._unmanaged.get((one.digest, fold(one.name) if is_file else "")):
                files.setdefault((one.digest, not is_file), file)
            if is_file:
                names.setdefault(one.digest, set()).add(one.name)
        for (digest, is_image), file in sorted(files.items()):
            member = "/".join(segments(object_path("attachments/v1", digest, image=is_image)))
            self.sources.setdefault(member, file)
            links = sorted(filter(is_leaf_name, names.get(digest, ())))
            yield PackedAttachment(digest, is_image, links, member)

    def _member(self, name: str, file: File) -> str:
        name = name.encode(errors="backslashreplace").decode().replace("\\", "_")
        while self.sources.setdefault(name, file) != file:  # the same name in another root
            name = f"again/{name}"
        return name

    def _entries_of(self, id: str) -> Iterator[PackedEntry]:
        """The tags decide about marks: a file may be stale, and a database gives no entries."""
        tags = self._mark.survey.tags
        marks = {EntryKind.ARCHIVED: id in tags.archived, EntryKind.PINNED: id in tags.pinned}
        packed = {(kind, id): PackedEntry(id, kind, 0, id, None) for kind in marks if marks[kind]}
        for entry in self._entries.get(id, ()):
            kind = kind_of(entry)
            if kind and (marks.get(kind, True) or tags.unreadable):
                packed[kind, entry.key] = PackedEntry(
                    id, kind, entry.position, entry.key, entry.value
                )
        return iter(packed.values())
