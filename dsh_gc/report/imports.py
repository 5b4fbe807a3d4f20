"""`import`, before or after it is applied."""

from collections import Counter

from dsh_gc.base.paths import plain
from dsh_gc.base.units import format_size
from dsh_gc.model.arrivals import Import
from dsh_gc.model.export import EntryKind, PackedConversation
from dsh_gc.model.ids import short_session_ids
from dsh_gc.model.nodes import Link, Session
from dsh_gc.model.plan import Plan
from dsh_gc.model.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, count, kind_name, paragraphs, table
from dsh_gc.report.plans import next_step
from dsh_gc.report.receipts import failure_lines, receipt_json


def import_lines(result: Import, receipt: Receipt | None, display: Display) -> Lines:
    plan = result.plan
    is_done = bool(receipt and receipt.added)
    what = f"{count(len(result.added), 'conversation')}, {format_size(_size(plan))}"
    if not result.added:
        what = f"{count(len(plan.new_files), 'file')} that its conversations had lost"
    headline = "nothing to import" if plan.is_empty else f"importing would add {what}"
    if receipt and not plan.is_empty:
        headline = f"import {receipt.run} added {what}" if is_done else "nothing was imported"
    left = [*result.skipped, *(() if receipt else result.faults)]
    skipped = [f'  "{_title(one, display)}": {display.sentence(why)}' for one, why in left]
    if receipt:
        undo = display.command("undo", receipt.run, scans=False)
        steps = [f"To take it back: {undo}"] if is_done and result.added else []
    else:
        steps = [] if plan.is_empty else next_step(plan, display)
    return paragraphs(
        [f"{display.home_name}: {headline}"],
        _added_lines(result, display) if is_done or not receipt else [],
        skipped and ["Skipped:", *display.some(skipped)],
        failure_lines(receipt, display) if receipt else [],
        steps,
    )


def _added_lines(result: Import, display: Display) -> Lines:
    if not result.added:
        return []
    short = {} if display.full_ids else short_session_ids(one.id for one in result.added)
    rows = [["ID", "Title", "Project", "Sessions"]]
    for one in result.added:
        about = [_title(one, display), display.project(one.project), f"{len(one.sessions):,}"]
        rows.append([display.text(short.get(one.id, one.id), 44), *about])
    kinds = Counter(new.creation.kind for new in result.plan.new_files)
    files = [
        count(n, kind_name(kind))
        for kind, n in kinds.items()
        if kind not in (Session.kind, Link.kind)
    ]
    notes = [f"With them: {', '.join(files)}."] if files else []
    if tasks := _tasks(result):
        notes.append(f"They bring {count(tasks, 'scheduled task')}, which DSH will run.")
    return paragraphs(display.some(table(rows, right=(3,), cut=(1, 2)), 11), notes)


def _title(conversation: PackedConversation, display: Display) -> str:
    return display.label(conversation.title or "(no title)")


def _size(plan: Plan) -> int:
    return sum(new.size for new in plan.new_files)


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
            {"kind": new.creation.kind, "path": plain(new.creation.path), "bytes": new.size}
            for new in (() if is_void else plan.new_files)
        ],
        "scheduled_tasks": 0 if is_void else _tasks(result),
        "skipped": [
            _conversation(one) | data.reason(why) for one, why in (*result.skipped, *result.faults)
        ],
    }


def _conversation(one: PackedConversation) -> Json:
    subagents = [session.id for session in one.sessions if session.id != one.id]
    return {"id": one.id, "title": one.title, "project": one.project, "subagents": subagents}
