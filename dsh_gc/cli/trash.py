"""The commands about the trash."""

from contextlib import suppress

import click

from dsh_gc.cli import options
from dsh_gc.cli.commands import Command, Group
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.cli.results import show_preview, show_receipt, show_run


@click.command(cls=Command)
@click.argument("run", required=False)
@click.option(
    "--session", "sessions", metavar="ID", multiple=True, help="Bring back only this conversation."
)
@options.on_home
@invoked
def undo(call: Invocation, run: str | None, sessions: tuple[str, ...]) -> None:
    """Undo the last run, or bring back a conversation.

    RUN picks another run: see dsh-gc trash list. This acts at once and never overwrites a file.
    Undoing an import moves what it added to the trash.
    """
    from dsh_gc.api import undoing
    from dsh_gc.report.changing.receipts import undo_lines

    receipt = undoing.undo(call.home, run, sessions=sessions, watcher=call.watcher)
    if receipt.failures:  # an undo reads no log, and so knows no title
        with suppress(OSError):
            found, added, _ = undoing.list_trash(call.home)
            call.display.learn_sessions(added, found)
    show_run(call, receipt, lambda: undo_lines(receipt, call.display))


@click.group(cls=Group)
def trash() -> None:
    """List the trash, or empty it."""


@trash.command("list")
@options.on_home
@invoked
def list_runs(call: Invocation) -> None:
    """Show the runs that can be undone."""
    from dsh_gc.api import undoing
    from dsh_gc.report.changing.trashes import trash_json, trash_lines

    home = call.display.home
    found, added, warnings = undoing.list_trash(call.home)
    call.display.learn_sessions(added, found)
    call.show(
        lambda: trash_lines(found, added, call.display),
        lambda: trash_json(found, added, home),
        warnings,
    )


@trash.command()
@click.argument("run", required=False)
@click.option(
    "--session", "sessions", metavar="ID", multiple=True, help="Delete only this conversation."
)
@options.applying
@options.scanning
@invoked
def empty(
    call: Invocation, run: str | None, sessions: tuple[str, ...], apply: bool, plan_id: str | None
) -> None:
    """Delete the trash for good, or just one RUN. Quit DSH first, or use its plugin.

    dsh-gc first scans the home again, and puts back any file that a conversation needs.
    """
    from dsh_gc.api import collecting
    from dsh_gc.report.changing.plans import emptying_lines

    if apply:
        receipt = collecting.empty_trash(
            call.home,
            call.options,
            run=run,
            sessions=sessions,
            plan_id=plan_id,
            watcher=call.watcher,
        )
        show_receipt(call, receipt)
    else:
        plan = collecting.plan_empty_trash(call.mark(), run, sessions)
        show_preview(call, plan, lambda: emptying_lines(plan, call.display))
