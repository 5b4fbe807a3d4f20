"""Where `--containing` found its text, and what it could not search."""

from collections.abc import Iterable

from dsh_gc.base.paths import plain
from dsh_gc.model.answers.hits import Gap, Hit, Speaker, TextSearch
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Session
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, later, later_plural, tr, tr_plural
from dsh_gc.report.layout import Lines, paragraphs, wrapped
from dsh_gc.report.nouns import kind_name
from dsh_gc.report.times import moment, rfc3339

_SPEAKERS = {
    Speaker.USER: later("said by you"),
    Speaker.MODEL: later("said by the model"),
    Speaker.TOOL: later("a tool's result"),
    Speaker.TITLE: later("the title"),
    Speaker.DSH: later("added by DSH"),
}
_GAPS = {
    Gap.IMAGES: later_plural("{n:,} image", "{n:,} images"),
    Gap.BINARY: later_plural("{n:,} binary file", "{n:,} binary files"),
    Gap.DAMAGED: later_plural("the damaged part of {n:,} file", "the damaged parts of {n:,} files"),
    Gap.UNREADABLE: later_plural("{n:,} unreadable place", "{n:,} unreadable places"),
    Gap.FOREIGN: later_plural(
        "{n:,} temp file that may be another home's", "{n:,} temp files that may be another home's"
    ),
}


def search_lines(
    search: TextSearch | None, conversations: Iterable[Conversation], display: Display
) -> Lines:
    if not search:
        return []
    lines = []
    for conversation in conversations:
        hits = [_hit_line(hit, conversation.head, display) for hit in search.hits[conversation]]
        lines += [f"  {display.session(conversation.head)}", *display.some(hits, 3)]
    outside = _outside_lines(search.elsewhere, display)
    title = tr("Matches (*** is your text, and _ hides the rest of the word):")
    return paragraphs(
        lines and [title, *display.some(lines, 30)],
        outside and [tr("Found outside the listed conversations:"), *display.some(outside, 12)],
        _gap_lines(search),
    )


def _hit_line(hit: Hit, head: Session | None, display: Display) -> str:
    place, (excerpt, _, speaker, time) = hit
    if speaker:
        where = [tr(_SPEAKERS[speaker]), *([moment(time)] if time else [])]
    elif place.name:
        where = [f"{kind_name(place.kind)} {display.label(place.name)}"]
    else:
        where = [
            kind_name(place.kind) if place.kind == "cache_record" else display.place(place.path)
        ]
    if head and place.session and place.session.id != head.id:
        where.append(display.holder(place.session))
    return "    " + labelled(joined(where), display.text(excerpt))


def _outside_lines(hits: Iterable[Hit], display: Display) -> Lines:
    by_owner: dict[str, Lines] = {}
    for hit in hits:
        place = hit.place
        owner = display.with_parents(place.session) if place.session else display.place(place.path)
        is_bare = not (place.session or place.name or hit.sighting.speaker)
        by_owner.setdefault(f"  {owner}", []).append(
            f"    {display.text(hit.sighting.excerpt)}"
            if is_bare
            else _hit_line(hit, None, display)
        )
    return [line for owner, lines in by_owner.items() for line in (owner, *display.some(lines, 3))]


def _gap_lines(search: TextSearch) -> Lines:
    gaps = [tr_plural(*_GAPS[gap], number) for gap, number in search.gaps.items() if number]
    if not gaps:
        return [tr("Everything could be searched.")]
    return wrapped(tr("These could not be searched as text: {things}.", things=joined(gaps)))


def search_json(search: TextSearch | None) -> Json:
    if not search:
        return {}
    hits = [
        hit_json(hit, conversation) for conversation, some in search.hits.items() for hit in some
    ]
    return {"hits": [*hits, *map(hit_json, search.elsewhere)], "not_searched": dict(search.gaps)}


def hit_json(hit: Hit, conversation: Conversation | None = None) -> Json:
    place, sighting = hit
    session = place.session or (conversation and conversation.head)
    return {
        "conversation": conversation and conversation.head.id,
        "session": session and {"id": session.id, "title": session.title},
        "in_trash": place.is_in_trash,
        "kind": place.kind,
        "path": plain(place.path),
        "name": place.name,
        "speaker": sighting.speaker,
        "time": rfc3339(sighting.time),
        "excerpt": sighting.excerpt,
    }
