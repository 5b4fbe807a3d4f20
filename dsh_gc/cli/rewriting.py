"""The commands that change what is in a conversation, and keep it."""

from typing import Any

import click

from dsh_gc.base.errors import DONE_IN_PART, UsageError
from dsh_gc.base.messages import Message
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


@click.command(cls=Command)
@options.picking
@options.secrets
@click.option("--file", metavar="NAME|ID", help="In the place of --containing: an attachment.")
@click.option(
    "--only",
    type=click.IntRange(1),
    metavar="NUMBER",
    multiple=True,
    help="Erase only this match of the preview.",
)
@options.applying
@options.scanning
@invoked
def redact(call: Invocation, /, apply: bool, plan_id: str | None, **more: Any) -> None:
    """Erase a text or an attachment for good, and keep the conversations.

    Give a part of a key with --containing, and all of that key goes: from logs, titles, tool
    output, attached text files, caches and the trash. Other selectors limit it to some
    conversations. There is no undo, so --apply needs the preview's --plan. Quit DSH before --apply,
    or do it in DSH's own window: dsh-gc plugin install
    """
    from dsh_gc.api import redacting
    from dsh_gc.model.settings import Redact
    from dsh_gc.report.changing.redactions import redaction_json, redaction_lines

    if apply and not plan_id:
        raise UsageError(Message("plan_needed"))
    wanted, receipt = Redact(**call.with_text(more)), None
    if apply and plan_id:
        result, receipt = redacting.apply(
            call.home, wanted, call.options, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = redacting.plan(call.mark(), wanted, watcher=call.watcher)
    call.display.secret = result.secret
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: redaction_lines(result, receipt, call.display),
        lambda: redaction_json(result, receipt),
        DONE_IN_PART if receipt and result.remnants else 0,
    )
