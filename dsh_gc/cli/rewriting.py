"""The commands that change what is in a conversation, and keep it."""

from typing import Any

import click

from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.cli.results import show_planned


@click.command(cls=Command)
@options.selecting
@options.everything
@click.option(
    "--keep-turns",
    type=click.IntRange(0),
    default=3,
    metavar="N",
    help="Leave the last N turns alone.  [default: 3]",
)
@click.option("--drop-images", is_flag=True, help="Leave a note for each image, not a preview.")
@click.option("--drop-files", is_flag=True, help="Leave a note for each attached file.")
@options.applying
@options.keep
@options.scanning
@invoked
def shrink(
    call: Invocation, /, takes_all: bool, apply: bool, plan_id: str | None, **more: Any
) -> None:
    """Free most of the space of conversations, and keep them.

    In older turns, images become small previews, and long tool results keep their start and their
    end. What you and the model said is not changed. A pinned or scheduled conversation is shrunk
    only when you give its id. Quit DSH before --apply, or do it in DSH's own window: dsh-gc plugin
    install
    """
    from dsh_gc.api import shrinking
    from dsh_gc.model.settings import Shrink
    from dsh_gc.report.changing.shrinks import shrink_json, shrink_lines

    wanted, receipt = Shrink(**call.with_text(more)), None
    if not takes_all:
        wanted.require_one()
    if apply:
        result, receipt = shrinking.apply(
            call.home, wanted, call.options, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = shrinking.plan(call.mark(), wanted, watcher=call.watcher)
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: shrink_lines(result, receipt, call.display),
        lambda: shrink_json(result, receipt),
    )
