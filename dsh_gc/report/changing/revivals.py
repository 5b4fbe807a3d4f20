"""`check --drop-lost`, before or after it is applied."""

from collections.abc import Mapping

from dsh_gc.model.answers.check import Revival, RevivalPlan
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Append
from dsh_gc.report import data
from dsh_gc.report.changing.plans import next_step
from dsh_gc.report.changing.receipts import failure_lines, receipt_json
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, labelled, tr
from dsh_gc.report.layout import Lines, paragraphs
from dsh_gc.report.looking.checks import check_json, check_lines, repairs_json, unopenable_lines
from dsh_gc.report.nouns import conversations


def revival_lines(result: RevivalPlan, receipt: Receipt | None, display: Display) -> Lines:
    plan, revived = result.plan, _revived(result, receipt)
    names = FileNames(plan.mark).by_digest
    dropped = [
        line
        for one in revived
        for line in (
            f"  {display.holder(one.session)}",
            *(
                "    " + tr("without {image}", image=_image(digest, names, display))
                for digest in one.dropped
            ),
        )
    ]
    repairs = [f"  {_image(one.reference.digest, names, display)}" for one in result.repairs]
    left = [
        "  " + labelled(display.with_parents(one.session), display.sentence(one.obstacle))
        for one in result.revivals
        if one.obstacle
    ]
    left = left and [tr("Left as it is:"), *display.some(left)]
    if plan.is_empty:
        return paragraphs(check_lines(result.check, display, offers_revival=False), left)
    left = paragraphs(left, unopenable_lines(result.check, display))
    subagents = sum(one.session.is_subagent for one in revived)
    sessions = conversations(len(revived) - subagents, subagents)
    if not receipt:
        headline = tr("{sessions} would go on without lost images", sessions=sessions)
        return paragraphs(
            display.headline(headline if revived else tr("no image needs to be dropped")),
            display.some(dropped, 12),
            repairs
            and [tr("Copies were found of these, which are put back:"), *display.some(repairs)],
            left,
            [tr("The model will get a placeholder. You can undo this only until the next turn.")]
            * bool(revived)
            + next_step(plan, display),
        )
    undo = display.command("undo", receipt.run, scans=False)
    steps = [
        tr("Next, send the message again in DSH."),
        labelled(tr("Until then, to undo it"), undo),
    ]
    if result.check.damage:
        steps.append(display.offer(tr("To see what is still missing"), "check"))
    return paragraphs(
        display.headline(tr("revived {sessions}", sessions=sessions)),
        display.some(dropped, 12),
        [tr("Repaired:"), *display.some(repairs)] if repairs and receipt.is_complete else [],
        left,
        failure_lines(receipt, display),
        steps if revived else steps[2:],
    )


def _revived(result: RevivalPlan, receipt: Receipt | None) -> list[Revival]:
    done = set(receipt.added) if receipt else {append.path for append in result.plan.of(Append)}
    return [one for one in result.revivals if one.append and one.append.path in done]


def _image(digest: str, names: Mapping[str, set[str]], display: Display) -> str:
    name = display.label(min(names.get(digest) or [tr("an image")]))
    return aside(name, display.text(digest))


def revival_json(result: RevivalPlan, receipt: Receipt | None) -> Json:
    plan = result.plan
    body = check_json(result.check) | {"applied": False, "plan": plan.id}
    if receipt:
        body |= receipt_json(receipt, plan.mark.survey.settings.home)
    return body | {
        "repairs": repairs_json(result.repairs),
        "revived": [
            data.holder(one.session) | {"images": one.dropped} for one in _revived(result, receipt)
        ],
        "skipped": [
            data.holder(one.session) | data.reason(one.obstacle)
            for one in result.revivals
            if one.obstacle
        ],
    }
