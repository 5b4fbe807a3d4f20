"""The commands that move conversations, between homes and between projects."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.cli.results import show_planned

if TYPE_CHECKING:
    from dsh_gc.model.settings import Selectors


@click.command(cls=Command)
@options.selecting
@options.everything
@click.option(
    "--output", "-o", type=options.PATH, metavar="FILE.zip", required=True, help="A new file."
)
@options.scanning
@invoked
def export(call: Invocation, /, output: str, takes_all: bool, **selectors: Any) -> None:
    """Copy conversations into an archive, with all that they need.

    The archive is read back and verified. Nothing in the home changes: to move conversations out,
    use dsh-gc purge --export.
    """
    from dsh_gc.api import exporting
    from dsh_gc.report.changing.exports import export_json, export_lines

    wanted = _selected(call, takes_all, selectors)
    result = exporting.export(call.mark(), wanted, output, watcher=call.watcher)
    call.show(
        lambda: export_lines(result, call.display),
        lambda: export_json(result),
        result.warnings,
        code=0 if result.is_complete else DONE_IN_PART,
        has_acted=True,
    )


def _selected(call: Invocation, takes_all: bool, selectors: dict[str, Any]) -> Selectors:
    from dsh_gc.model.settings import Selectors

    wanted = Selectors(**call.with_text(selectors))
    if not takes_all:
        wanted.require_one()
    return wanted


@click.command("import", cls=Command)
@click.argument("file", metavar="FILE.zip", type=options.PATH)
@click.option(
    "--map",
    "maps",
    type=options.MAPPING,
    multiple=True,
    help="A project's folder, or a folder of several, is now at this other path.",
)
@click.option("--with-tasks", is_flag=True, help="Bring their scheduled tasks, which DSH will run.")
@options.picking
@click.option(
    "--profile",
    metavar="NAME",
    help="The profile to import into, if profiles keep sessions differently.",
)
@options.applying
@options.scanning
@invoked
def import_archive(
    call: Invocation, /, file: str, maps: list[str], apply: bool, plan_id: str | None, **more: Any
) -> None:
    """Add the conversations of an archive: dsh-gc's, or DSH's own.

    A conversation that is here already gets the turns that it has had elsewhere, and the files
    that it has lost. Quit DSH before --apply, or do it in DSH's own window: dsh-gc plugin install
    """
    from dsh_gc.api import importing
    from dsh_gc.model.settings import Arriving
    from dsh_gc.report.changing.imports import import_json, import_lines

    wanted = Arriving(maps=list(map(options.split_mapping, maps)), **call.with_text(more))
    receipt = None
    if apply:
        result, receipt = importing.apply(
            call.home, file, wanted, call.options, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = importing.plan(call.mark(), file, wanted, watcher=call.watcher)
    show_planned(
        call,
        replace(result.plan, warnings=(*result.plan.warnings, *result.clashes)),
        receipt,
        lambda: import_lines(result, receipt, call.display),
        lambda: import_json(result, receipt),
    )


@click.command(cls=Command)
@options.selecting
@options.everything
@click.option(
    "--to", type=options.PATH, required=True, help="The folder that their project is in now."
)
@options.applying
@options.scanning
@invoked
def move(
    call: Invocation, /, to: str, takes_all: bool, apply: bool, plan_id: str | None, **more: Any
) -> None:
    """Move conversations to another project folder.

    Use it after renaming a project, or copying a home. It changes where a conversation works, and
    never what was said. It moves no file of the project. Quit DSH before --apply, or do it in DSH's
    own window: dsh-gc plugin install
    """
    from dsh_gc.api import moving
    from dsh_gc.report.changing.moves import move_json, move_lines

    wanted, receipt = _selected(call, takes_all, more), None
    if apply:
        result, receipt = moving.apply(
            call.home, wanted, to, call.options, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = moving.plan(call.mark(), wanted, to, watcher=call.watcher)
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: move_lines(result, receipt, call.display),
        lambda: move_json(result, receipt),
    )
