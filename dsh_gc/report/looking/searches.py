"""Where `--containing` found its text, and what it could not search."""

from collections.abc import Iterable

from dsh_gc.base.paths import plain
from dsh_gc.model.answers.hits import Gap, Hit, Speaker, TextSearch
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.keys import KeyKind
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
_KEYS = {
    KeyKind.MODEL_PROVIDER: later("a model provider's key"),
    KeyKind.CLOUD: later("a cloud's key"),
    KeyKind.CODE_HOST: later("a code host's token"),
    KeyKind.PRIVATE_KEY: later("a private key"),
    KeyKind.URL_PASSWORD: later("a password in a URL"),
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
    title = tr("Matches (*** hides the secret):") if search.kinds else title
    return paragraphs(
        lines and [title, *display.some(lines, 30)],
        outside and [tr("Found outside the listed conversations:"), *display.some(outside, 12)],
        coverage_lines(search),
    )


def _hit_line(hit: Hit, head: Session | None, display: Display) -> str:
    place, (excerpt, _, speaker, time, key) = hit
    if speaker:
        where = [tr(_SPEAKERS[speaker]), *([moment(time)] if time else [])]
    elif place.name:
        where = [f"{kind_name(place.kind)} {display.label(place.name)}"]
    else:
        where = [
            kind_name(place.kind) if place.kind == "cache_record" else display.place(place.path)
        ]
    where += [key_name(key)] if key else []
    if head and place.session and place.session.id != head.id:
        where.append(display.holder(place.session))
    return "    " + labelled(joined(where), display.text(excerpt))


def _outside_lines(hits: Iterable[Hit], display: Display) -> Lines:
    by_owner: dict[str, Lines] = {}
    for hit in hits:
        place = hit.place
        owner = display.with_parents(place.session) if place.session else display.place(place.path)
        is_bare = not (place.session or place.name or hit.sighting.speaker or hit.sighting.key)
        by_owner.setdefault(f"  {owner}", []).append(
            f"    {display.text(hit.sighting.excerpt)}"
            if is_bare
            else _hit_line(hit, None, display)
        )
    return [line for owner, lines in by_owner.items() for line in (owner, *display.some(lines, 3))]


def key_name(kind: KeyKind) -> str:
    return tr(_KEYS[kind])


def coverage_lines(search: TextSearch) -> Lines:
    """What was looked for, unless the user knows, and where it could not be."""
    kinds = joined(list(map(key_name, search.kinds)))
    looked_for = tr("These kinds were looked for, and no others: {kinds}.", kinds=kinds)
    return [*(wrapped(looked_for) if kinds else ()), *_gap_lines(search)]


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
    return {"hits": [*hits, *map(hit_json, search.elsewhere)]} | coverage_json(search)


def coverage_json(search: TextSearch) -> Json:
    return {"not_searched": dict(search.gaps)} | (
        {"looked_for": search.kinds} if search.kinds else {}
    )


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
    } | ({"secret": sighting.key} if sighting.key else {})
