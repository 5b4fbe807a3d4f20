"""Where a secret is, for `redact`: the attachment that is meant, and why a place keeps it."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import relative
from dsh_gc.dsh.names import fold
from dsh_gc.mark.holds import holds_on
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Remnant
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Attachment, Session
from dsh_gc.model.kinds import Kind

_ID = re.compile(r"(?:sha256:)?([0-9a-f]{8,64})")
_CONFIGURATION = re.compile(r"(profiles/[^/]+/)?(\.env|\.?credentials[^/]*|[^/]+\.ya?ml)")
_NAMED = 8


def attachments(mark: Mark, digest: str | None = None) -> list[Attachment]:
    """In the store and in the trash."""
    store = mark.survey.store
    nodes = (*store.links, *store.objects, *mark.survey.trash.stored)
    return [one for one in nodes if isinstance(one, Attachment) and digest in (one.digest, None)]


def digest_meant(mark: Mark, given: str, ids: Container[str] | None) -> str:
    """Of one attachment. Many are called `image.png`, so a name must not stand for several."""
    names, id = FileNames(mark).by_digest, _ID.fullmatch(given.lower())
    found = {
        one.digest: one
        for one in attachments(mark)
        if (id and one.digest.startswith(id[1]))
        or fold(given) in map(fold, names.get(one.digest, ()))
    }
    if ids is not None:
        holders = {digest: places_of(mark, digest) for digest in found}
        found = {
            d: found[d] for d in found if any(p.session and p.session.id in ids for p in holders[d])
        }
    if not found:
        raise UsageError(Message("no_such_attachment"))
    if len(found) > 1:
        some = tuple(digest[:12] for digest in sorted(found))[:_NAMED]
        raise UsageError(Message("ambiguous_attachment", count=len(found), some=some))
    return min(found)


def places_of(mark: Mark, digest: str) -> list[Place]:
    """The logs and the other files that refer to an attachment."""
    roots = (hold.root for hold in holds_on(mark, attachments(mark, digest)))
    return [
        Place(one.log.path, Kind.SESSION, session=one, is_in_trash=bool(one.run))
        if isinstance(one, Session)
        else Place(one.path, "other")
        for one in roots
    ]


def remnants_at(
    mark: Mark,
    places: Iterable[Place],
    obstacles: Mapping[str, Message],
    ids: Container[str] | None,
) -> Iterator[Remnant]:
    for _, place in sorted({place.path: place for place in places}.items()):
        yield Remnant(place, obstacles.get(place.path) or _reason(mark, place, ids))


def _reason(mark: Mark, place: Place, ids: Container[str] | None) -> Message:
    session = place.session
    if _CONFIGURATION.fullmatch(relative(place.path, mark.survey.settings.home)):
        return Message("is_configuration")
    if place.kind == "other" or (session and not (session.listed or session.run)):
        return Message("is_not_ours_to_edit")
    if ids is not None and not (session and session.id in ids):
        return Message("is_not_selected")
    return Message("is_in_structure")
