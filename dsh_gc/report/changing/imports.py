"""`import`, before or after it is applied."""

from collections import Counter
from collections.abc import Sequence

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.archives import Destination, Import
from dsh_gc.model.archive import PackedConversation, PackedEntry
from dsh_gc.model.home.tasks import title_of
from dsh_gc.model.ids import short_session_ids
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.changing.plans import next_step
from dsh_gc.report.changing.receipts import failure_lines, planned_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, joined, labelled, quoted, tr
from dsh_gc.report.layout import Lines, offered, paragraphs, table, wrapped
from dsh_gc.report.nouns import count, kind_name


def import_lines(result: Import, receipt: Receipt | None, display: Display) -> Lines:
    plan, is_void = result.plan, bool(receipt and not receipt.done)
    left = [*result.skipped, *(() if receipt else result.faults)]
    skipped = [
        "  " + labelled(quoted(_title(one, display)), display.sentence(why)) for one, why in left
    ]
    if receipt:
        undo = display.command("undo", receipt.run, scans=False)
        steps = [labelled(tr("To take it back"), undo)] if result.added and not is_void else []
    else:
        steps = [] if plan.is_empty else next_step(plan, display)
    return paragraphs(
        display.headline(_headline(result, receipt)),
        _stranded_lines(result, display) if receipt and not is_void else [],
        [] if is_void else _added_lines(result, display),
        _task_lines(result, is_void, display),
        skipped and [tr("Skipped:"), *display.some(skipped)],
        failure_lines(receipt, display) if receipt else [],
        _map_lines(result, bool(receipt), display),
        steps,
    )


def _headline(result: Import, receipt: Receipt | None) -> str:
    if result.plan.is_empty:
        return tr("nothing to import")
    if receipt and not receipt.done:
        return tr("nothing was imported")
    what = joined([count(len(result.added), "conversation"), format_size(result.size)])
    if not result.added:
        files = tr(
            "{files} that its conversations had lost", files=count(len(result.files), "file")
        )
        what = files if result.files else count(len(result.tasks), "task")
    if not receipt:
        return tr("importing would add {what}", what=what)
    if result.stranded:
        text = tr("import {run} added {what}, but the turns of {n:,} will fail until moved")
        return text.format(run=receipt.run, what=what, n=len(result.stranded))
    return tr("import {run} added {what}", run=receipt.run, what=what)


def _stranded_lines(result: Import, display: Display) -> Lines:
    folders = {one.project for one in result.stranded}
    lines = []
    for one in {one.folder: one for one in result.destinations if one.folder in folders}.values():
        text = tr("To move those of {folder}")
        move = display.command("move", "--project", one.folder, "--to", one.likely or "PATH")
        lines += offered(text.format(folder=display.text(one.folder)), move)
    return display.some(lines, 12)


def _map_lines(result: Import, is_applied: bool, display: Display) -> Lines:
    """Once it is applied, only for the conversations that were left out for want of one."""
    stranded = {one.project for one in result.stranded} if is_applied else ()
    absent = [one for one in result.destinations if not one.is_here and one.folder not in stranded]
    lines = [f"  {_offer(one, display)}" for one in absent]
    text = tr(
        "These projects are not here, and no turn works without its project's folder. "
        "To say where each is now, add:"
    )
    return lines and [*wrapped(text), *display.some(lines, 12)]


def _offer(one: Destination, display: Display) -> str:
    offer = display.words("--map", f"{one.origin}={one.likely or 'PATH'}")
    if one.folder == one.origin:
        return offer
    return aside(offer, tr("there is no folder {folder}", folder=display.text(one.folder)))


def _added_lines(result: Import, display: Display) -> Lines:
    if not result.added:
        return []
    short = {} if display.full_ids else short_session_ids(one.id for one in result.added)
    rows = [["ID", tr("Title"), tr("Project"), tr("Sessions")]]
    for one in result.added:
        about = [_title(one, display), display.project(one.project), f"{len(one.sessions):,}"]
        rows.append([display.text(short.get(one.id, one.id), 44), *about])
    kinds = Counter(new.kind for new in result.files)
    files = [
        tr("{n:,} {things}", n=n, things=kind_name(kind, n))
        for kind, n in kinds.items()
        if kind not in (Kind.SESSION, Kind.LINK)
    ]
    notes = [tr("With them: {things}.", things=joined(files))] if files else []
    notes += (
        tr("{old} becomes {new}", old=display.text(one.origin), new=display.text(one.folder))
        for one in result.destinations
        if one.folder != one.origin
    )
    notes += (
        tr("{title} went on elsewhere, and gets those turns.", title=quoted(_title(one, display)))
        for one in result.added
        if one.id in result.continued
    )
    return paragraphs(display.some(table(rows, right=(3,), cut=(1, 2)), 11), display.some(notes))


def _task_lines(result: Import, is_void: bool, display: Display) -> Lines:
    def named(tasks: Sequence[PackedEntry]) -> Lines:
        return display.some([f"  {display.label(title_of(one.value) or one.key)}" for one in tasks])

    if tasks := result.tasks_left_out:
        text = tr(
            "Left out, so that nothing runs unasked: {tasks}. To bring them, add --with-tasks."
        )
        return [*wrapped(text.format(tasks=count(len(tasks), "task"))), *named(tasks)]
    if result.tasks and not is_void:
        text = tr("They bring {tasks}, which DSH will run.", tasks=count(len(result.tasks), "task"))
        return [text, *named(result.tasks)]
    return []


def _title(conversation: PackedConversation, display: Display) -> str:
    return display.label(conversation.title or tr("(no title)"))


def import_json(result: Import, receipt: Receipt | None) -> Json:
    is_void, stranded = receipt and not receipt.done, {one.id for one in result.stranded}
    return planned_json(result.plan, receipt) | {
        "archive": plain(result.archive.path),
        "conversations": [
            _conversation(one)
            | {"continued": one.id in result.continued, "project_absent": one.id in stranded}
            for one in (() if is_void else result.added)
        ],
        "files": [
            {"kind": new.kind, "path": plain(new.path), "bytes": new.size}
            for new in (() if is_void else result.files)
        ],
        "projects": [
            {"from": one.origin, "to": one.folder, "is_here": one.is_here, "likely": one.likely}
            for one in result.destinations
        ],
        "scheduled_tasks": 0 if is_void else len(result.tasks),
        "tasks_left_out": [
            {"id": one.key, "session": one.session, "title": title_of(one.value)}
            for one in result.tasks_left_out
        ],
        "skipped": [
            _conversation(one) | data.reason(why) for one, why in (*result.skipped, *result.faults)
        ],
    }


def _conversation(one: PackedConversation) -> Json:
    subagents = [session.id for session in one.sessions if session.id != one.id]
    return {"id": one.id, "title": one.title, "project": one.project, "subagents": subagents}
