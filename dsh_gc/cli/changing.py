"""The commands that can change a home."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.base.messages import Message
from dsh_gc.cli import options
from dsh_gc.cli.invocation import Group, Invocation, invoked

if TYPE_CHECKING:
    from dsh_gc.model.plan import Plan
    from dsh_gc.model.receipt import Receipt

DAMAGE_FOUND = 1


@click.command()
@options.applying
@options.keep
@options.scanning
@invoked
def sweep(call: Invocation, apply: bool, plan_id: str | None) -> None:
    """Remove the files that no session needs.

    These are attachments and spill files that nothing refers to, cached copies of such images,
    the output of old shell commands, and what deleted sessions, failed uploads and updates left
    behind. A sweep never removes a session, and is safe while DSH runs.

    To have the space back at once, quit DSH and add --keep 0.
    """
    from dsh_gc.api import collecting
    from dsh_gc.report.plans import sweep_lines

    if apply:
        _show_receipt(
            call, collecting.apply(call.home, call.options, plan_id=plan_id, watcher=call.watcher)
        )
    else:
        plan = collecting.plan(call.mark())
        _preview(call, plan, lambda: sweep_lines(plan, call.display))


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--archived", is_flag=True, help="Select archived conversations.")
@click.option("--older-than", type=options.DURATION, help="Select by last activity: 90d, 12w.")
@click.option("--larger-than", type=options.SIZE, help="Select by what they would free: 100MB.")
@click.option("--orphaned-subagents", is_flag=True, help="Select subagents whose parent is gone.")
@click.option("--logs-only", is_flag=True, help="Leave their attachments and spill.")
@click.option(
    "--written-files",
    is_flag=True,
    help="Also take workspace files that they created, if unchanged since.",
)
@options.applying
@options.keep
@options.scanning
@invoked
def purge(call: Invocation, /, apply: bool, plan_id: str | None, **selectors: Any) -> None:
    """Remove conversations, and what only they held.

    A conversation must fit every selector given. Its subagents go with it, and its forks stay.
    A pinned or scheduled one goes only when you give its id. Quit DSH before --apply.
    """
    from dsh_gc.api import collecting
    from dsh_gc.model.settings import Purge
    from dsh_gc.report.plans import purge_lines

    request = Purge(**selectors)
    if apply:
        receipt = collecting.apply(
            call.home, call.options, purge=request, plan_id=plan_id, watcher=call.watcher
        )
        _show_receipt(call, receipt)
    else:
        plan = collecting.plan(call.mark(), request)
        _preview(call, plan, lambda: purge_lines(plan, call.display))


@click.command()
@click.argument("run", required=False)
@options.on_home
@invoked
def undo(call: Invocation, run: str | None) -> None:
    """Put back what the last sweep or purge removed.

    RUN picks another run: see dsh-gc trash list. This acts at once and never overwrites a file.
    """
    from dsh_gc.api import undoing
    from dsh_gc.report.receipts import receipt_json, undo_lines

    receipt = undoing.undo(call.home, run, watcher=call.watcher)
    call.show(
        lambda: undo_lines(receipt, call.display),
        lambda: receipt_json(receipt, call.display.home),
        receipt.warnings,
        code=0 if receipt.is_complete else DONE_IN_PART,
        has_acted=True,
    )


@click.group(cls=Group)
def trash() -> None:
    """List the trash, or empty it."""


@trash.command("list")
@options.on_home
@invoked
def list_runs(call: Invocation) -> None:
    """Show the runs that can be undone."""
    from dsh_gc.api import undoing
    from dsh_gc.report.trashes import trash_json, trash_lines

    home = call.display.home
    found, warnings = undoing.list_trash(call.home)
    call.display.learn_ids(found.sessions)
    call.show(lambda: trash_lines(found, call.display), lambda: trash_json(found, home), warnings)


@trash.command()
@options.applying
@options.scanning
@invoked
def empty(call: Invocation, apply: bool, plan_id: str | None) -> None:
    """Delete the trash for good. Quit DSH first.

    The home is marked again, and whatever is referenced by now is put back instead.
    """
    from dsh_gc.api import collecting
    from dsh_gc.report.plans import emptying_lines

    if apply:
        _show_receipt(
            call,
            collecting.empty_trash(call.home, call.options, plan_id=plan_id, watcher=call.watcher),
        )
    else:
        plan = collecting.plan_empty_trash(call.mark())
        _preview(call, plan, lambda: emptying_lines(plan, call.display))


@click.command()
@click.option("--read-data", is_flag=True, help="Read every attachment, to find corrupt ones too.")
@click.option("--repair", is_flag=True, help="Restore them from the trash or a surviving link.")
@click.option(
    "--from",
    "sources",
    type=options.PATH,
    multiple=True,
    help="With --repair, search this folder, zip or tar too.",
)
@options.scanning
@invoked
def check(call: Invocation, read_data: bool, repair: bool, sources: tuple[str, ...]) -> None:
    """Find and repair missing attachments.

    If every turn of one session fails with "transport failed", the cause is often not the
    network but an image that was deleted. Putting the same bytes back revives the session.
    Copies are found and verified by SHA-256, whatever they are called.
    """
    from dsh_gc.api import checking
    from dsh_gc.report.checks import check_json, check_lines
    from dsh_gc.report.sentences import sentence

    if sources and not repair:
        raise click.UsageError(sentence(Message(Code.FROM_WITHOUT_REPAIR)))
    if repair:
        result = checking.repair(
            call.home, call.options, read_data=read_data, sources=sources, watcher=call.watcher
        )
    else:
        result = checking.check(call.home, call.options, read_data=read_data, watcher=call.watcher)
    call.display.learn(result.mark)
    code = DAMAGE_FOUND if result.damage else 0
    call.show(
        lambda: check_lines(result, call.display),
        lambda: check_json(result),
        [*result.mark.warnings, *result.warnings],
        result.mark.refusals,
        code,
        has_acted=repair,
    )


def _preview(call: Invocation, plan: Plan, lines: Callable[[], list[str]]) -> None:
    from dsh_gc.report.plans import plan_json

    call.show(lines, lambda: plan_json(plan), plan.warnings, plan.refusals)


def _show_receipt(call: Invocation, receipt: Receipt) -> None:
    from dsh_gc.report.receipts import receipt_json, receipt_lines

    if receipt.plan:
        call.display.learn(receipt.plan.mark)
    call.show(
        lambda: receipt_lines(receipt, call.display),
        lambda: receipt_json(receipt, call.display.home),
        receipt.warnings,
        code=0 if receipt.is_complete else DONE_IN_PART,
        has_acted=True,
    )
