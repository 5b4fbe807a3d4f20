"""The attachment that `redact --file` means, and the places that refer to it."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.dsh.logs.notices import messages_in
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.names import fold
from dsh_gc.mark.holds import holds_on
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Attachment, Session
from dsh_gc.model.kinds import Kind
from dsh_gc.rewrite.pictures import stand_in
from dsh_gc.rewrite.swaps import digest_in
from dsh_gc.scan.decoding.streams import lines_of

_ID = re.compile(r"(?:sha256:)?([0-9a-f]{8,64})")
_NAMED = 8


def attachments(mark: Mark, digests: Container[str] | None = None) -> list[Attachment]:
    """In the store and in the trash."""
    store = mark.survey.store
    nodes = (*store.links, *store.objects, *mark.survey.trash.stored)
    return [
        n for n in nodes if isinstance(n, Attachment) and (digests is None or n.digest in digests)
    ]


def digests_meant(mark: Mark, given: str, ids: Container[str] | None) -> set[str]:
    """Of one attachment: an image and its preview are one. Many are called `image.png`."""
    names, id = FileNames(mark).by_digest, _ID.fullmatch(given.lower())
    found = {
        one.digest
        for one in attachments(mark)
        if (id and one.digest.startswith(id[1]))
        or fold(given) in map(fold, names.get(one.digest, ()))
    }
    if ids is not None:
        sessions = (one for one in _sessions(mark) if one.id in ids)
        found &= {d for one in sessions for each in one.findings for d in each.attached.digests()}
    if not found:
        raise UsageError(Message("no_such_attachment"))
    meant, pairs = {min(found)}, list(_previews(mark, found))
    while more := {one for pair in pairs if meant & pair for one in pair} - meant:
        meant |= more
    if not found <= meant:
        some = tuple(digest[:12] for digest in sorted(found))[:_NAMED]
        raise UsageError(Message("ambiguous_attachment", count=len(found), some=some))
    return meant


def _sessions(mark: Mark) -> list[Session]:
    return [*mark.survey.sessions, *mark.survey.trash.sessions]


def _previews(mark: Mark, digests: set[str]) -> Iterator[set[str]]:
    """Each with its original, which has the same place in a log from before the shrink."""
    holding = {s.id for s in _sessions(mark) if digests & set(s.log_findings.attached.digests())}
    for id in holding & {one.id for one in mark.survey.trash.sessions if one.is_earlier_log}:
        by_place: dict[object, set[str]] = {}
        for session in (one for one in _sessions(mark) if one.id == id):
            for place, digest in _images(lines_of(session.log.path)):
                by_place.setdefault(place, set()).add(digest)
        yield from (pair for pair in by_place.values() if len(pair) > 1)


def _images(lines: Iterable[bytes]) -> Iterator[tuple[object, str]]:
    for line in (one for one in lines if b'"attachmentId"' in one):
        with suppress(*NOT_UNDERSTOOD):
            event = json.loads(line)
            blocks = (
                b for one in messages_in(event["type"], event["data"]) for b in one["content"]
            )
            images = [one for one in blocks if one["type"] == "image"]
            for index, one in enumerate(images):
                place = (
                    event["seq"],
                    event["time"],
                    index,
                    len(images),
                    one["attachment"].get("name"),
                )
                yield from [(place, digest_in(one))] * (one["attachment"] != stand_in().facts)


def places_of(mark: Mark, digests: Container[str]) -> list[Place]:
    """The logs and the other files that refer to them."""
    roots = (hold.root for hold in holds_on(mark, attachments(mark, digests)))
    return [
        Place(one.log.path, Kind.SESSION, session=one, is_in_trash=bool(one.run))
        if isinstance(one, Session)
        else Place(one.path, "other")
        for one in roots
    ]


def copies_of(mark: Mark, digests: Container[str]) -> list[Place]:
    """Those, and the files themselves."""
    names, nodes = (
        FileNames(mark),
        {one.digest: one for one in reversed(attachments(mark, digests))},
    )
    return [
        *(Place(n.file.path, n.kind, names.of(n)) for n in nodes.values()),
        *places_of(mark, digests),
    ]
