"""`move`, before or after it is applied."""

from dsh_gc.model.answers.moves import MovePlan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.changing.plan_data import skipped_json
from dsh_gc.report.changing.plans import next_step, skipped_lines
from dsh_gc.report.changing.receipts import other_failure_lines, planned_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import labelled, tr
from dsh_gc.report.layout import Lines, paragraphs
from dsh_gc.report.nouns import conversations


def move_lines(result: MovePlan, receipt: Receipt | None, display: Display) -> Lines:
    plan, moved = result.plan, [] if receipt and not receipt.added else result.moved
    what = conversations(len(moved), sum(one.subagents for one in moved))
    fields = {"what": what, "folder": display.text(result.project)}
    headline, steps = tr("nothing to move"), []
    if receipt and moved:
        headline = tr("move {run} took {what} to {folder}", run=receipt.run, **fields)
        steps = [labelled(tr("To take it back"), display.command("undo", receipt.run, scans=False))]
    elif receipt and receipt.failures:
        headline = tr("nothing was moved")
    elif moved:
        headline = tr("{what} would move to {folder}", **fields)
        steps = [tr("What was said stays as it is, and no file of the project is moved.")]
        steps += next_step(plan, display)
    lines = []
    for project in dict.fromkeys(one.head.project for one in moved):
        lines.append(tr("From {folder}:", folder=display.text(project or "-")))
        lines += (f"  {display.holder(one.head)}" for one in moved if one.head.project == project)
    return paragraphs(
        display.headline(headline),
        display.some(lines, 12),
        skipped_lines(plan.notes.skipped, plan.notes.already_purged, display),
        other_failure_lines(plan, receipt, display),
        steps,
    )


def move_json(result: MovePlan, receipt: Receipt | None) -> Json:
    plan, moved = result.plan, [] if receipt and not receipt.added else result.moved
    return planned_json(result.plan, receipt) | {
        "to": result.project,
        "conversations": list(map(data.conversation, moved)),
        "skipped": skipped_json(plan.notes.skipped),
        "in_trash": list(plan.notes.already_purged),
    }
