"""The commands that take things out of a home."""

from __future__ import annotations

from typing import Any

import click

from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.cli.results import show_planned, show_preview, show_receipt


@click.command(cls=Command)
@options.applying
@options.keep
@options.scanning
@invoked
def sweep(call: Invocation, apply: bool, plan_id: str | None) -> None:
    """Remove the files that no session needs.

    These are attachments and long tool output that nothing refers to, cached copies of such images,
    the output of old shell commands, and what deleted sessions, failed uploads and updates left
    behind. A sweep never removes a session, and is safe while DSH runs.

    To have the space back at once, quit DSH and add --keep 0.
    """
    from dsh_gc.api import collecting
    from dsh_gc.report.changing.plans import sweep_lines

    if apply:
        show_receipt(
            call, collecting.apply(call.home, call.options, plan_id=plan_id, watcher=call.watcher)
        )
    else:
        plan = collecting.plan(call.mark())
        show_preview(call, plan, lambda: sweep_lines(plan, call.display))


@click.command(cls=Command)
@options.selecting
@click.option("--logs-only", is_flag=True, help="Leave their attachments and long tool output.")
@click.option(
    "--written-files",
    is_flag=True,
    help="Also take workspace files that they created, if unchanged since.",
)
@click.option(
    "--export", type=options.PATH, metavar="FILE.zip", help="First write and verify this archive."
)
@options.applying
@options.keep
@options.scanning
@invoked
def purge(call: Invocation, /, apply: bool, plan_id: str | None, **selectors: Any) -> None:
    """Remove conversations, and the files that only they use.

    A conversation must fit every selector given. Its subagents go with it, and its forks stay.
    A pinned or scheduled one goes only when you give its id. Quit DSH before --apply, or do it
    in DSH's own window: dsh-gc plugin install
    """
    from dsh_gc.api import collecting
    from dsh_gc.model.settings import Purge
    from dsh_gc.report.changing.plans import purge_lines

    request = Purge(**call.with_text(selectors))
    if apply:
        receipt = collecting.apply(
            call.home, call.options, purge=request, plan_id=plan_id, watcher=call.watcher
        )
        show_receipt(call, receipt)
    else:
        plan = collecting.plan(call.mark(), request, watcher=call.watcher)
        show_preview(call, plan, lambda: purge_lines(plan, call.display))


@click.command(cls=Command)
@options.applying
@options.scanning
@invoked
def tidy(call: Invocation, apply: bool, plan_id: str | None) -> None:
    """Keep the home small, by the rules in config.toml.

    With no rules, it only deletes the trash whose time is up. All else goes to the trash, as one
    run that one undo takes back. No rule takes a conversation that is pinned, scheduled or open, or
    was active in the last seven days. While DSH runs, conversations are left to the plugin, which
    tidies by itself once a day.
    """
    from dsh_gc.api import tidying
    from dsh_gc.report.changing.tidies import tidy_json, tidy_lines

    receipt = None
    if apply:
        result, receipt = tidying.apply(
            call.home, call.options, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = tidying.plan(call.home, call.options, watcher=call.watcher)
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: tidy_lines(result, receipt, call.display),
        lambda: tidy_json(result, receipt),
    )
