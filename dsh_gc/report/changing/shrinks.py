"""`shrink`, before or after it is applied."""

from collections.abc import Sequence

from dsh_gc.base.files import format_size
from dsh_gc.model.answers.shrinks import ShrinkPlan, Shrunk
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Move
from dsh_gc.report import data
from dsh_gc.report.changing.plan_data import skipped_json
from dsh_gc.report.changing.plans import next_step, skipped_lines
from dsh_gc.report.changing.receipts import other_failure_lines, planned_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, tr
from dsh_gc.report.layout import Lines, paragraphs, table, wrapped
from dsh_gc.report.nouns import count
from dsh_gc.report.times import day, span, when


def shrink_lines(result: ShrinkPlan, receipt: Receipt | None, display: Display) -> Lines:
    plan, shrunk = result.plan, _shrunk(result, receipt)
    fields = {"what": count(len(shrunk), "conversation"), "size": format_size(plan.frees)}
    headline, steps = tr("nothing to shrink"), []
    if receipt and shrunk:
        headline = tr("shrink {run} made {what} smaller by {size}", run=receipt.run, **fields)
        steps = _afterwards(receipt, display)
    elif shrunk:
        headline = tr("shrinking {what} would free {size}", **fields)
        steps = paragraphs(_promises(result), next_step(plan, display))
    rows = [["ID", tr("Title"), tr("Last active"), tr("Before"), tr("After")]]
    for one in sorted(shrunk, key=lambda one: one.after - one.before):
        head, sizes = one.conversation.head, map(format_size, (one.before, one.after))
        about = [display.title(head, 30), day(one.conversation.last_event)]
        rows.append([display.text(display.id(head)), *about, *sizes])
    shared = [
        "  " + labelled(display.holder(one.conversation.head), format_size(one.shared))
        for one in shrunk
        if one.shared
    ]
    title = tr("Files stay as they are while a fork or another conversation needs them:")
    return paragraphs(
        display.headline(headline),
        display.some(table(rows, right=(3, 4)), 11) if shrunk else [],
        shared and [title, *display.some(shared, 4)],
        skipped_lines(plan.notes.skipped, plan.notes.already_purged, display),
        other_failure_lines(plan, receipt, display),
        steps,
    )


def _shrunk(result: ShrinkPlan, receipt: Receipt | None) -> Sequence[Shrunk]:
    return [] if receipt and not receipt.added else result.shrunk


def _promises(result: ShrinkPlan) -> Lines:
    plan, turns = result.plan, result.wanted.keep_turns
    kinds = [one.kind for one in plan.of(Move) if one.kind not in (Kind.LINK, Kind.VARIANT)]
    numbers = {"image": kinds.count(Kind.IMAGE), "file": len(kinds) - kinds.count(Kind.IMAGE)}
    things = [count(number, noun) for noun, number in numbers.items() if number]
    fields = {"things": joined([*things, tr("the old logs")]), "span": span(plan.keep)}
    texts = [
        tr("Older images become notes with their names.")
        if result.wanted.drop_images
        else tr("Older images become small previews."),
        *[tr("Older attached files become notes with their names.")] * result.wanted.drop_files,
        tr("Long tool results keep their start and their end."),
        tr("What you and the model said is not changed."),
        *[tr("Left alone in each: the last {turns}.", turns=count(turns, "turn"))] * bool(turns),
        tr("To the trash for {span}: {things}.", **fields)
        if plan.keep
        else tr("Deleted for good, with no undo: {things}.", **fields),
    ]
    return [line for text in texts for line in wrapped(text)]


def _afterwards(receipt: Receipt, display: Display) -> Lines:
    if not receipt.keep_until:
        return [tr("The originals are deleted for good.")]
    return [
        tr("The originals are in the trash until {time}.", time=when(receipt.keep_until)),
        display.offer(tr("To bring them back"), "undo", receipt.run, scans=False),
        display.offer(tr("To free the space now"), "trash empty"),
    ]


def shrink_json(result: ShrinkPlan, receipt: Receipt | None) -> Json:
    plan, shrunk = result.plan, _shrunk(result, receipt)
    return planned_json(plan, receipt) | {
        "frees": plan.frees if shrunk else 0,
        "keep_seconds": int(plan.keep.total_seconds()),
        "conversations": [data.conversation(one.conversation) | sizes_json(one) for one in shrunk],
        "skipped": skipped_json(plan.notes.skipped),
        "in_trash": list(plan.notes.already_purged),
    }


def sizes_json(one: Shrunk) -> Json:
    return {"before": one.before, "after": one.after, "shared": one.shared}
