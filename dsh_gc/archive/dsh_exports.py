"""DSH's own export, which has no manifest. Its logs say what they need, and bytes what they are."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.names import generation, is_leaf_name
from dsh_gc.model.archive import Member, PackedAttachment, PackedConversation, PackedSession
from dsh_gc.model.home.nodes import Findings, Header
from dsh_gc.model.home.references import Attached
from dsh_gc.scan.decoding.search import Search
from dsh_gc.scan.decoding.streams import chunks_of

_ATTACHMENT = re.compile(r"(?:.*/)?(?:media/sha256.|files/[0-9a-f]{2}/)([0-9a-f]{64})[./].+")


class _Log(NamedTuple):
    packed: PackedSession
    header: Header
    findings: Findings


def claimed_digest(name: str) -> str | None:
    """Of a member that is named as an attachment."""
    claim = _ATTACHMENT.fullmatch(name.replace("\\", "/"))
    return claim[1] if claim else None


def logs_in(archive: zipfile.ZipFile) -> list[str]:
    names = (name for name in archive.namelist() if not claimed_digest(name))
    logs = [one for one in names if one.endswith(".jsonl") and generation(_leaf(one)) is not None]
    if not logs:
        raise ObstacleError(Message("no_conversation"))
    return logs


def conversations_in(
    archive: zipfile.ZipFile, names: Iterable[str], members: Mapping[str, Member]
) -> Iterator[PackedConversation]:
    by_digest = {member.digest: name for name, member in members.items()}
    for name in members:  # a desktop leaves files of its own beside an attachment
        if (digest := claimed_digest(name)) and digest not in by_digest:
            raise ObstacleError(Message("member_wrong", member=name))
    logs: dict[str, _Log] = {}
    for name in names:
        search = Search(by_digest)
        with archive.open(name) as content:
            search.read(chunks_of(content), log=True)
        found = search.findings()
        if not (header := found.header) or header.id in logs:
            raise ObstacleError(Message("log_header_invalid", member=name))
        logs[header.id] = _Log(PackedSession(header.id, {_leaf(name): name}), header, found)
    for ids in _conversations({id: log.header for id, log in logs.items()}):
        head = logs[ids[0]]
        references = [one for id in ids for one in logs[id].findings.attached]
        yield PackedConversation(
            head.header.id,
            head.findings.title,
            head.header.cwd,
            [logs[id].packed for id in ids],
            list(_attachments(references, by_digest)),
            missing=sorted({one.digest for one in references if one.digest not in by_digest}),
        )


def _leaf(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def _conversations(headers: Mapping[str, Header]) -> Iterator[list[str]]:
    """Among a session's descendants DSH exports its forks, which are conversations of their own."""
    children: dict[str | None, list[str]] = {}
    for id, header in headers.items():
        is_child = header.is_subagent and header.parent in headers
        children.setdefault(header.parent if is_child else None, []).append(id)
    for head in children.pop(None, []):
        conversation = [head]
        for id in conversation:
            conversation += children.pop(id, ())
        yield conversation
    if children:  # each is the other's subagent
        raise ObstacleError(Message("no_conversation"))


def _attachments(
    references: Iterable[Attached], by_digest: Mapping[str, str]
) -> Iterator[PackedAttachment]:
    names: dict[tuple[str, bool], set[str]] = {}
    for one in references:
        if one.digest in by_digest:
            names.setdefault((one.digest, one.is_image is not False), set()).add(one.name)
    for (digest, is_image), given in sorted(names.items()):
        links = [] if is_image else sorted(filter(is_leaf_name, given))
        yield PackedAttachment(digest, is_image, links, by_digest[digest])
