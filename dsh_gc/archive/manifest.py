"""An export's manifest as bytes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.base.outputs import GENERATOR
from dsh_gc.base.problems import ObstacleError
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
from dsh_gc.model.shapes import PATH, has_shape

FORMAT = 1

_SHAPE = {
    "conversations": [
        {
            "id": str,
            "title": str | None,
            "project": str | None,
            "sessions": [{"id": str, "files": [{"path": PATH, "member": str}], "damaged": bool}],
            "attachments": [{"sha256": str, "image": bool, "names": [PATH], "member": str}],
            "spill": [{"path": PATH, "member": str}],
            "entries": [{"session": str, "kind": str, "position": int, "key": str}],
            "missing": [str],
        }
    ],
    "members": [{"name": str, "sha256": str, "bytes": int}],
}


def encode_manifest(
    conversations: Iterable[PackedConversation], members: Mapping[str, Member]
) -> bytes:
    document = GENERATOR | {
        "format": FORMAT,
        "conversations": list(map(_encoded, conversations)),
        "members": [
            {"name": name, "sha256": digest, "bytes": size}
            for name, (digest, size) in members.items()
        ],
    }
    return json.dumps(document).encode()


def _encoded(one: PackedConversation) -> dict[str, Any]:
    return {
        "id": one.id,
        "title": one.title,
        "project": one.project,
        "sessions": [
            {
                "id": id,
                "files": [{"path": path, "member": name} for path, name in files.items()],
                "damaged": is_damaged,
            }
            for id, files, is_damaged in one.sessions
        ],
        "attachments": [
            {"sha256": digest, "image": is_image, "names": names, "member": member}
            for digest, is_image, names, member in one.attachments
        ],
        "spill": [spill._asdict() for spill in one.spills],
        "entries": [entry._asdict() for entry in one.entries],
        "missing": one.missing,
    }


def decode_manifest(content: bytes) -> tuple[list[PackedConversation], dict[str, Member]]:
    """Raises ObstacleError unless it is of a known format, and agrees with itself."""
    try:
        document = json.loads(content)
        if type(document["format"]) is int and document["format"] > FORMAT:
            raise ObstacleError(Message("export_too_new", format=document["format"]))
        if document["format"] == FORMAT and has_shape(document, _SHAPE):
            members = {m["name"]: Member(m["sha256"], m["bytes"]) for m in document["members"]}
            conversations = list(map(_decoded, document["conversations"]))
            ids = [session.id for one in conversations for session in one.sessions]
            if len(set(ids)) == len(ids) and all(_agrees(one, members) for one in conversations):
                return conversations, members
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise ObstacleError(Message("manifest_invalid"))


def _decoded(one: dict[str, Any]) -> PackedConversation:
    return PackedConversation(
        one["id"],
        one["title"],
        one["project"],
        [
            PackedSession(
                s["id"], {file["path"]: file["member"] for file in s["files"]}, s["damaged"]
            )
            for s in one["sessions"]
        ],
        [
            PackedAttachment(a["sha256"], a["image"], a["names"], a["member"])
            for a in one["attachments"]
        ],
        [PackedSpill(spill["path"], spill["member"]) for spill in one["spill"]],
        [
            PackedEntry(e["session"], EntryKind(e["kind"]), e["position"], e["key"], e["value"])
            for e in one["entries"]
        ],
        one["missing"],
    )


def _agrees(one: PackedConversation, members: Mapping[str, Member]) -> bool:
    ids = {session.id for session in one.sessions}
    names = [name for session in one.sessions for name in session.files.values()]
    digests = [*one.missing, *(attachment.digest for attachment in one.attachments)]
    return (
        one.id == one.sessions[0].id
        and all(name in members for name in (*names, *(spill.member for spill in one.spills)))
        and all(members[file.member].digest == file.digest for file in one.attachments)
        and all(re.fullmatch("[0-9a-f]{64}", digest) for digest in digests)
        and all(entry.session in ids and _is_about_its_session(entry) for entry in one.entries)
    )


def _is_about_its_session(entry: PackedEntry) -> bool:
    """No archive may pin a session that it does not bring, or give it a task."""
    json.dumps(entry.value, allow_nan=False)  # which would break the whole storage
    if entry.position > MOST_MEMBERS * 1000:
        return False
    if entry.kind is EntryKind.TASK:
        return session_of(entry.value) == entry.session
    kinds = {EntryKind.WORKSPACE: str, EntryKind.FEEDBACK: dict}
    return entry.key == entry.session and isinstance(entry.value, kinds.get(entry.kind, type(None)))
