"""`tidy`, before or after it is applied."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import join, plain
from dsh_gc.model.answers.tidying import Guard, Size, Taken, Taking, TidyPlan
from dsh_gc.model.home.places import own_folder
from dsh_gc.model.policy import Policy
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.report import data
from dsh_gc.report.changing.plan_data import plan_json
from dsh_gc.report.changing.plans import (
    expiring_rows,
    export_lines,
    move_rows,
    next_step,
    spared_lines,
)
from dsh_gc.report.changing.receipts import receipt_json, receipt_lines
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import later, tr
from dsh_gc.report.layout import Lines, paragraphs, table, wrapped
from dsh_gc.report.nouns import count
from dsh_gc.report.problems import window_lines
from dsh_gc.report.times import day

_GUARDS = {
    Guard.PINNED: later("Pinned"),
    Guard.SCHEDULED: later("Scheduled"),
    Guard.OPEN: later("Open in DSH"),
    Guard.RECENT: later("Active in the last 7 days"),
    Guard.RETURNED: later("Restored or imported lately"),
    Guard.UNFIT: later("Cannot be purged or exported"),
}


def tidy_lines(result: TidyPlan, receipt: Receipt | None, display: Display) -> Lines:
    plan = result.plan
    notes = [_size_lines(result), _waiting_lines(result, display)]
    if receipt:
        taken = _table(_done(result.taking, receipt), display)
        return receipt_lines(receipt, display, paragraphs(taken, *notes))
    size = format_size(plan.frees + plan.expiring_bytes)
    headline = (
        tr("nothing to tidy now") if plan.is_empty else tr("tidying would free {size}", size=size)
    )
    undone = (display.sentence(why) for _, why in plan.shortfalls)
    return paragraphs(
        display.headline(headline),
        [] if result.taking.held else _table(result.taking, display),
        table([*move_rows(plan), *expiring_rows(plan)], (1, 2)),
        export_lines(plan, display),
        *notes,
        [line for why in undone for line in wrapped(tr("Not done: {why}", why=why))],
        spared_lines(plan, display),
        [*_policy_lines(result, display), *next_step(plan, display)],
    )


def _done(taking: Taking, receipt: Receipt | None) -> Taking:
    if not receipt:
        return taking
    ids = {*receipt.purged_conversations, *receipt.rewritten_conversations}
    return taking._replace(
        deleted=[one for one in taking.deleted if one.conversation.head.id in ids],
        shrunk=[one for one in taking.shrunk if one.conversation.head.id in ids],
    )


def _table(taking: Taking, display: Display) -> Lines:
    def rows(some: Sequence[Taken], fate: str) -> Iterator[list[str]]:
        for conversation, rule, frees in some:
            head = conversation.head
            about = [display.title(head, 30), day(conversation.last_event)]
            yield [display.text(display.id(head)), *about, fate, rule, format_size(frees)]

    body = [*rows(taking.deleted, tr("delete")), *rows(taking.shrunk, tr("shrink"))]
    header = ["ID", tr("Title"), tr("Last active"), "", tr("Rule"), tr("Frees")]
    return display.some(table([header, *body], right=(5,), cut=(1,)), 21) if body else []


def _size_lines(result: TidyPlan) -> Lines:
    if not (size := result.taking.size):
        return []
    sizes = map(format_size, (size.before, size.after, result.policy.max_size or 0))
    text = tr("The conversations take {before}, and the rules leave {after}. The limit is {most}.")
    lines = wrapped(text.format(**dict(zip(("before", "after", "most"), sizes, strict=True))))
    rows = [
        [tr(_GUARDS[guard]), count(number, "conversation"), format_size(bytes)]
        for guard, (number, bytes) in size.in_the_way.items()
    ]
    return [*lines, tr("These have to stay:"), *table(rows, (1, 2))] if rows else lines


def _waiting_lines(result: TidyPlan, display: Display) -> Lines:
    if not result.taking.held:
        return []
    lines = [tr("These wait:"), *_table(result.taking, display)]
    if result.taking.held.code != "left_to_plugin":
        return lines
    lines += wrapped(tr("{sentence}.", sentence=display.sentence(result.taking.held)))
    if display.has_plugin:
        return [*lines, tr("The plugin does the rest, within a day.")]
    return [*lines, tr("Quit DSH, or let the plugin do the rest."), *window_lines(display)]


def _policy_lines(result: TidyPlan, display: Display) -> Lines:
    if not result.policy.has_rules:
        path = display.place(join(own_folder(display.home), "config.toml"))
        text = tr("No rule is on, so only the trash expires. Rules go under [tidy] in {path}.")
        return wrapped(text.format(path=path))
    if result.taking.needs_yes and not result.taking.held:
        return wrapped(tr("That is over half of the conversations, so --apply needs --plan."))
    return []


def tidy_json(result: TidyPlan, receipt: Receipt | None) -> Json:
    plan, taking = result.plan, _done(result.taking, receipt)
    body = receipt_json(receipt, plan.mark.survey.settings.home) if receipt else plan_json(plan)
    export = receipt.exported if receipt else plan.export
    return body | {
        "policy": policy_json(result.policy),
        "conversations": [] if taking.held else taken_json(taking),
        "waiting": taken_json(result.taking) if taking.held else [],
        "held": taking.held and data.reason(taking.held),
        "needs_yes": taking.needs_yes,
        "size": taking.size and size_json(taking.size),
        "export": export and plain(export.path),
    }


def taken_json(taking: Taking) -> list[Json]:
    return [
        data.conversation(conversation) | {"action": action, "rule": rule, "frees": frees}
        for action, some in {"delete": taking.deleted, "shrink": taking.shrunk}.items()
        for conversation, rule, frees in some
    ]


def size_json(size: Size) -> Json:
    in_the_way = [
        {"why": guard, "conversations": number, "bytes": bytes}
        for guard, (number, bytes) in size.in_the_way.items()
    ]
    return {"before": size.before, "after": size.after, "in_the_way": in_the_way}


def policy_json(policy: Policy) -> Json:
    """With the keys of `config.toml`, and periods in seconds."""

    def spelled(value: object) -> object:
        if isinstance(value, timedelta):
            return value.total_seconds()
        return plain(value) if isinstance(value, str) else value

    return {name.replace("_", "-"): spelled(value) for name, value in vars(policy).items()}
