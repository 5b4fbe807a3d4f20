"""`redact`, before or after it is applied. Nothing here has the text itself."""

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Match, RedactionPlan
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Delete
from dsh_gc.report import data
from dsh_gc.report.changing.plans import next_step
from dsh_gc.report.changing.receipts import failure_lines, planned_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, joined, tr
from dsh_gc.report.layout import Lines, paragraphs, wrapped
from dsh_gc.report.looking.searches import coverage_json, coverage_lines, key_name
from dsh_gc.report.nouns import count, kind_name


def redaction_lines(result: RedactionPlan, receipt: Receipt | None, display: Display) -> Lines:
    plan, is_file = result.plan, bool(result.wanted.file)
    what = count(len(result.conversations), "conversation")
    headline, steps = tr("nothing to erase"), list[str]()
    if receipt and not plan.is_empty:
        headline = tr("redact {run} erased it for good, in {what}", run=receipt.run, what=what)
    elif not plan.is_empty:
        headline = tr("this would be erased for good, in {what}", what=what)
        steps = [tr("There is no undo."), *next_step(plan, display)]
    if receipt and not result.remnants:
        steps = [
            tr("The attachment is nowhere in the home now.")
            if is_file
            else tr("A new search finds it nowhere in the home.")
        ]
    if is_file:
        steps[:0] = wrapped(
            tr("What the model read in it, or said about it, stays. Erase that with --containing.")
        )
    if result.wanted.scope and not receipt:
        steps[:0] = [tr("Any conversation that is not selected keeps it.")]
    if any(match.is_chosen for match in result.matches):
        seen = tr("The model's provider has seen it. If it is a key or a password, change it.")
        steps = [*steps, seen] if receipt else [seen, *steps]
    written = [f"  {display.text(plain(path))}" for path in result.written]
    return paragraphs(
        display.headline(headline),
        [] if receipt else _match_lines(result, is_file, display),
        [] if receipt else _deletion_lines(result, display),
        _remnant_lines(result, bool(receipt), display),
        written
        and [
            tr("A conversation wrote it into these files of yours, which are not changed:"),
            *written,
        ],
        coverage_lines(result.search) if result.search else [],
        failure_lines(receipt, display) if receipt else [],
        steps,
    )


def _match_lines(result: RedactionPlan, is_file: bool, display: Display) -> Lines:
    lines = []
    for match in result.matches:
        size = format_size(match.length) if is_file else tr("{n:,} characters", n=match.length)
        facts = [*([key_name(match.key)] if match.key else []), size]
        facts += [] if match.is_chosen else [tr("stays")]
        shown = display.text(match.excerpt)
        lines.append(
            aside(f"  {shown}" if is_file else f"  {match.number}. {shown}", joined(facts))
        )
        places = dict.fromkeys(f"       {_where(place, display)}" for place in match.places)
        lines += display.some(list(places), 5)
    if is_file or not lines:
        return lines
    title = tr("Matches (*** is your text, and _ hides the rest of the word):")
    title = tr("Matches (*** hides the secret):") if result.wanted.secrets else title
    narrow = tr("To erase only some of them, add --only NUMBER for each.")
    return [title, *display.some(lines, 40), *[narrow] * (len(result.matches) > 1)]


def _where(place: Place, display: Display) -> str:
    holder = display.with_parents(place.session) if place.session else ""
    if holder and place.kind == Kind.SESSION:
        return holder
    name = f"{kind_name(place.kind)} {display.label(place.name)}" if place.name else ""
    return joined(list(filter(None, [name or display.place(place.path), holder])))


def _deletion_lines(result: RedactionPlan, display: Display) -> Lines:
    copies = (one for one in result.plan.of(Delete) if one.kind is Kind.SESSION_FILE)
    lines = [f"  {display.subject(one.path)}" for one in copies]
    title = tr("These older copies of logs cannot be rewritten, and are deleted:")
    return lines and [title, *display.some(lines)]


def _remnant_lines(result: RedactionPlan, is_done: bool, display: Display) -> Lines:
    """All of them, however many."""
    lines = []
    for place, why in result.remnants:
        is_named = place.name and place.kind != Kind.SESSION
        lines.append(f"  {_where(place, display) if is_named else display.subject(place.path)}")
        lines += wrapped(display.sentence(why), "    ")
    return lines and [tr("It is still here:") if is_done else tr("It would stay here:"), *lines]


def redaction_json(result: RedactionPlan, receipt: Receipt | None) -> Json:
    return (
        planned_json(result.plan, receipt)
        | {
            "matches": list(map(match_json, result.matches)),
            "conversations": [
                data.conversation(one) | {"in_trash": bool(one.head.run)}
                for one in result.conversations
            ],
            "remains": [place_json(place) | data.reason(why) for place, why in result.remnants],
            "project_files": list(map(plain, result.written)),
        }
        | (coverage_json(result.search) if result.search else {})
    )


def match_json(match: Match) -> Json:
    return {
        "number": match.number,
        "excerpt": match.excerpt,
        "length": match.length,
        "secret": match.key,
        "chosen": match.is_chosen,
        "places": list(map(place_json, match.places)),
    }


def place_json(place: Place) -> Json:
    """An attachment's path ends in its name, which may have the text."""
    session, path = place.session, plain(place.path)
    return {
        "kind": place.kind,
        "path": path.removesuffix(place.name or "")
        if place.kind in (Kind.FILE, Kind.LINK)
        else path,
        "name": place.name,
        "session": session and {"id": session.id, "title": session.title},
        "in_trash": place.is_in_trash,
    }
