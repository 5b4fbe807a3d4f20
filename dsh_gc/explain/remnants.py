"""Why a place keeps a secret, in spite of `redact`."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent, relative, segments
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Remnant
from dsh_gc.model.home.mark import Mark

_STORAGES = ("schedule.json", "message_feedback.json", "workspace.json", "session_projcache.json")
_CONFIGURATION = re.compile(r"(profiles/[^/]+/)?(\.env|\.?credentials[^/]*|[^/]+\.ya?ml)")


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
    is_dshs = (
        segments(place.path)[-1] in _STORAGES and parent(place.path) in mark.survey.places.storages
    )
    if (place.kind == "other" and not is_dshs) or (session and not (session.listed or session.run)):
        return Message("is_not_ours_to_edit")
    if ids is not None and not (session and session.id in ids):
        return Message("is_not_selected")
    return Message("is_in_structure")
