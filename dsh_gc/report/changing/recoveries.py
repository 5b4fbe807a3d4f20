"""`check --recover`, before or after it is applied."""

from dsh_gc.base.paths import is_inside, plain
from dsh_gc.model.answers.moves import RecoveryPlan, Remedy
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.changing.plans import next_step
from dsh_gc.report.changing.receipts import failure_lines, planned_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import labelled, said_of, tr
from dsh_gc.report.layout import Lines, paragraphs, wrapped
from dsh_gc.report.nouns import count


def recovery_lines(result: RecoveryPlan, receipt: Receipt | None, display: Display) -> Lines:
    if not (result.remedies or result.others):
        return display.headline(tr("every log was read, and none needs to be recovered"))
    mended = _mended(result, receipt)
    logs, steps = count(len(mended), "log"), []
    headline = tr("nothing can be recovered")
    if receipt and mended:
        headline = tr("run {run} recovered {logs}", run=receipt.run, logs=logs)
        steps = [
            labelled(tr("To take it back"), display.command("undo", receipt.run, scans=False)),
            display.offer(tr("To see whether an attachment is missing"), "check"),
        ]
    elif mended:
        headline, steps = tr("{logs} can be recovered", logs=logs), next_step(result.plan, display)
    lines = [
        line
        for one in mended
        for line in (f"  {display.with_parents(one.session)}", *_remedy_lines(one, result, display))
    ]
    left = [
        "  " + labelled(display.with_parents(one.session), display.sentence(one.obstacle))
        for one in result.remedies
        if one.obstacle
    ]
    left += (
        "  " + said_of(display.subject(path), display.sentence(why))
        for _, path, why in result.others
    )
    return paragraphs(
        display.headline(headline),
        display.some(lines, 24),
        left and [tr("Left as it is:"), *display.some(left)],
        failure_lines(receipt, display) if receipt else [],
        steps,
    )


def _mended(result: RecoveryPlan, receipt: Receipt | None) -> list[Remedy]:
    return [one for one in result.remedies if one.steps and (not receipt or receipt.added)]


def _remedy_lines(one: Remedy, result: RecoveryPlan, display: Display) -> Lines:
    turns = count(one.turns, "turn")
    if one.copy and one.set_aside:
        trash = (session.path for session in result.plan.mark.survey.trash.sessions)
        is_trashed = any(is_inside(one.copy, folder) for folder in trash)
        text = tr(
            "A sound copy from {source} takes its place, with {turns}. "
            "The damaged log is kept as {path}",
            source=tr("the trash") if is_trashed else display.place(one.copy),
            turns=turns,
            path=display.place(one.set_aside),
        )
    else:
        text = tr(
            "No sound copy was found. A new conversation, {id}, has its first {turns}, "
            "and lacks {lost} that it is known to have had. The damaged log stays as it is.",
            id=display.text(one.new_id or ""),
            turns=turns,
            lost=count(one.lost_turns, "turn"),
        )
    caution = tr(
        "The end of the damaged log cannot be read, so it may have had later turns. "
        "From now on, a sweep takes any files that only those turns need."
    )
    return [*wrapped(text, "    "), *(wrapped(caution, "    ") if one.may_lack_more else ())]


def recovery_json(result: RecoveryPlan, receipt: Receipt | None) -> Json:
    left = [(one.session, one.obstacle) for one in result.remedies if one.obstacle]
    left += ((one.session, one.why) for one in result.others)
    return planned_json(result.plan, receipt) | {
        "recovered": [
            data.holder(one.session)
            | {
                "from": one.copy and plain(one.copy),
                "set_aside": one.set_aside and plain(one.set_aside),
                "new_id": one.new_id,
                "turns": one.turns,
                "lost_turns": one.lost_turns,
                "may_lack_more": one.may_lack_more,
            }
            for one in _mended(result, receipt)
        ],
        "skipped": [data.holder(session) | data.reason(why) for session, why in left],
    }
