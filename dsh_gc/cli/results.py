"""Showing a preview or a receipt, which several commands end with."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.cli.invocation import Invocation

if TYPE_CHECKING:
    from dsh_gc.model.runs.plan import Plan
    from dsh_gc.model.runs.receipt import Receipt
    from dsh_gc.report.data import Json


def show_preview(call: Invocation, plan: Plan, lines: Callable[[], list[str]]) -> None:
    from dsh_gc.report.changing.plan_data import plan_json

    call.show(lines, lambda: plan_json(plan), plan.warnings, plan.refusals)


def show_receipt(call: Invocation, receipt: Receipt) -> None:
    from dsh_gc.report.changing.receipts import receipt_lines

    show_run(call, receipt, lambda: receipt_lines(receipt, call.display))


def show_run(call: Invocation, receipt: Receipt, lines: Callable[[], list[str]]) -> None:
    from dsh_gc.report.changing.receipts import receipt_json

    call.show(
        lines,
        lambda: receipt_json(receipt, call.display.home),
        receipt.warnings,
        code=0 if receipt.is_complete else DONE_IN_PART,
        has_acted=True,
    )


def show_planned(
    call: Invocation,
    plan: Plan,
    receipt: Receipt | None,
    lines: Callable[[], list[str]],
    body: Callable[[], Json],
    code: int = 0,
) -> None:
    """For a command that tells its preview and its result in one form."""
    warnings = receipt.warnings if receipt else plan.warnings
    code = DONE_IN_PART if receipt and not receipt.is_complete else code
    call.show(lines, body, warnings, plan.refusals, code, has_acted=bool(receipt))
