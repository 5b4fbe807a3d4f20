"""`import`, before or after it is applied."""

from collections import Counter

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.archives import Import
from dsh_gc.model.archive import EntryKind, PackedConversation
from dsh_gc.model.ids import short_session_ids
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Create
from dsh_gc.report import data
from dsh_gc.report.changing.plans import next_step
from dsh_gc.report.changing.receipts import failure_lines, receipt_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, quoted, tr
from dsh_gc.report.layout import Lines, paragraphs, table
from dsh_gc.report.nouns import count, kind_name


def import_lines(result: Import, receipt: Receipt | None, display: Display) -> Lines:
    plan = result.plan
    is_done = bool(receipt and receipt.added)
    what = joined([count(len(result.added), "conversation"), format_size(_size(plan))])
    if not result.added:
        files = count(len(plan.of(Create)), "file")
        what = tr("{files} that its conversations had lost", files=files)
    headline = (
        tr("nothing to import") if plan.is_empty else tr("importing would add {what}", what=what)
    )
    if receipt and not plan.is_empty:
        added = tr("import {run} added {what}", run=receipt.run, what=what)
        headline = added if is_done else tr("nothing was imported")
    left = [*result.skipped, *(() if receipt else result.faults)]
    skipped = [
        "  " + labelled(quoted(_title(one, display)), display.sentence(why)) for one, why in left
    ]
    if receipt:
        undo = display.command("undo", receipt.run, scans=False)
        steps = [labelled(tr("To take it back"), undo)] if is_done and result.added else []
    else:
        steps = [] if plan.is_empty else next_step(plan, display)
    return paragraphs(
        display.headline(headline),
        _added_lines(result, display) if is_done or not receipt else [],
        skipped and [tr("Skipped:"), *display.some(skipped)],
        failure_lines(receipt, display) if receipt else [],
        steps,
    )


def _added_lines(result: Import, display: Display) -> Lines:
    if not result.added:
        return []
    short = {} if display.full_ids else short_session_ids(one.id for one in result.added)
    rows = [["ID", tr("Title"), tr("Project"), tr("Sessions")]]
    for one in result.added:
        about = [_title(one, display), display.project(one.project), f"{len(one.sessions):,}"]
        rows.append([display.text(short.get(one.id, one.id), 44), *about])
    kinds = Counter(new.kind for new in result.plan.of(Create))
    files = [
        tr("{n:,} {things}", n=n, things=kind_name(kind, n))
        for kind, n in kinds.items()
        if kind not in (Kind.SESSION, Kind.LINK)
    ]
    notes = [tr("With them: {things}.", things=joined(files))] if files else []
    if tasks := _tasks(result):
        notes.append(tr("They bring {tasks}, which DSH will run.", tasks=count(tasks, "task")))
    return paragraphs(display.some(table(rows, right=(3,), cut=(1, 2)), 11), notes)


def _title(conversation: PackedConversation, display: Display) -> str:
    return display.label(conversation.title or tr("(no title)"))


def _size(plan: Plan) -> int:
    return sum(new.size for new in plan.of(Create))


def _tasks(result: Import) -> int:
    return sum(entry.kind is EntryKind.TASK for one in result.added for entry in one.entries)


def import_json(result: Import, receipt: Receipt | None) -> Json:
    plan = result.plan
    body = data.scanned(plan.mark) | {"applied": False, "plan": plan.id}
    if receipt:
        body = receipt_json(receipt, plan.mark.survey.settings.home)
    is_void = receipt and not receipt.added
    return body | {
        "archive": plain(result.archive),
        "conversations": [] if is_void else list(map(_conversation, result.added)),
        "files": [
            {"kind": new.kind, "path": plain(new.path), "bytes": new.size}
            for new in (() if is_void else plan.of(Create))
        ],
        "scheduled_tasks": 0 if is_void else _tasks(result),
        "skipped": [
            _conversation(one) | data.reason(why) for one, why in (*result.skipped, *result.faults)
        ],
    }


def _conversation(one: PackedConversation) -> Json:
    subagents = [session.id for session in one.sessions if session.id != one.id]
    return {"id": one.id, "title": one.title, "project": one.project, "subagents": subagents}
