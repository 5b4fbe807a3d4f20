"""An export's manifest as bytes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import astuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.base.records import Count, PathText, decode_record, encode_record
from dsh_gc.model.archive import (
    MOST_MEMBERS,
    EntryKind,
    Member,
    PackedAttachment,
    PackedConversation,
    PackedEntry,
    PackedSession,
    PackedSpill,
)
from dsh_gc.model.home.tasks import session_of

FORMAT = 1

_Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class _File(Struct):
    path: PathText
    member: str


class _Session(Struct):
    id: str
    files: list[_File]
    damaged: bool


class _Attachment(Struct):
    sha256: _Digest
    image: bool
    names: Sequence[PathText]
    member: str


class _Entry(Struct):
    session: str
    kind: EntryKind
    position: Annotated[int, Meta(ge=0, le=MOST_MEMBERS * 1000)]
    key: str
    value: Any


class _Conversation(Struct):
    id: str
    title: str | None
    project: str | None
    sessions: Annotated[list[_Session], Meta(min_length=1)]
    attachments: list[_Attachment]
    spill: list[_File]
    entries: list[_Entry]
    missing: Sequence[_Digest]


class _Member(Struct):
    name: str
    sha256: str
    bytes: Count


class _AnyFormat(Struct, kw_only=True):
    generator: object = "dsh-gc"
    format: int


class _Manifest(_AnyFormat, kw_only=True):
    conversations: list[_Conversation]
    members: list[_Member]


def encode_manifest(packed: Iterable[PackedConversation], members: Mapping[str, Member]) -> bytes:
    listed = [_Member(name, *member) for name, member in members.items()]
    return encode_record(
        _Manifest(format=FORMAT, conversations=list(map(_encoded, packed)), members=listed)
    )


def _encoded(one: PackedConversation) -> _Conversation:
    return _Conversation(
        one.id,
        one.title,
        one.project,
        [
            _Session(id, [_File(*file) for file in files.items()], is_damaged)
            for id, files, is_damaged in one.sessions
        ],
        [_Attachment(*attachment) for attachment in one.attachments],
        [_File(*spill) for spill in one.spills],
        [_Entry(*entry) for entry in one.entries],
        one.missing,
    )


def decode_manifest(content: bytes) -> tuple[list[PackedConversation], dict[str, Member]]:
    """Raises ObstacleError unless it is of a known format, and agrees with itself."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if (format := decode_record(content, _AnyFormat).format) > FORMAT:
            raise ObstacleError(Message("export_too_new", format=format))
        manifest = decode_record(content, _Manifest)
        members = {one.name: Member(one.sha256, one.bytes) for one in manifest.members}
        packed = list(map(_decoded, manifest.conversations))
        ids = [session.id for one in packed for session in one.sessions]
        is_sound = len(set(ids)) == len(ids) and all(_agrees(one, members) for one in packed)
        if format == FORMAT and is_sound:
            return packed, members
    raise ObstacleError(Message("manifest_invalid"))


def _decoded(one: _Conversation) -> PackedConversation:
    return PackedConversation(
        one.id,
        one.title,
        one.project,
        [PackedSession(s.id, dict(map(astuple, s.files)), s.damaged) for s in one.sessions],
        [PackedAttachment(*astuple(attachment)) for attachment in one.attachments],
        [PackedSpill(*astuple(spill)) for spill in one.spill],
        [PackedEntry(*astuple(entry)) for entry in one.entries],
        one.missing,
    )


def _agrees(one: PackedConversation, members: Mapping[str, Member]) -> bool:
    ids = {session.id for session in one.sessions}
    names = [name for session in one.sessions for name in session.files.values()]
    return (
        one.id == one.sessions[0].id
        and all(name in members for name in (*names, *(spill.member for spill in one.spills)))
        and all(members[file.member].digest == file.digest for file in one.attachments)
        and all(entry.session in ids and _is_about_its_session(entry) for entry in one.entries)
    )


def _is_about_its_session(entry: PackedEntry) -> bool:
    """No archive may pin a session that it does not bring, or give it a task."""
    json.dumps(entry.value, allow_nan=False)  # which would break the whole storage
    if entry.kind is EntryKind.TASK:
        return session_of(entry.value) == entry.session
    kinds = {EntryKind.WORKSPACE: str, EntryKind.FEEDBACK: dict}
    return entry.key == entry.session and isinstance(entry.value, kinds.get(entry.kind, type(None)))
