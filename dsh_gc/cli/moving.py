"""The commands that move conversations between homes."""

from typing import Any

import click

from dsh_gc.base.errors import DONE_IN_PART
from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked


@click.command(cls=Command)
@options.selecting
@click.option(
    "--output", "-o", type=options.PATH, metavar="FILE.zip", required=True, help="A new file."
)
@options.scanning
@invoked
def export(call: Invocation, /, output: str, **selectors: Any) -> None:
    """Copy conversations into an archive, with all that they need.

    The archive is read back and verified. Nothing in the home changes: to move conversations out,
    use dsh-gc purge --export.
    """
    from dsh_gc.api import exporting
    from dsh_gc.model.settings import Selectors
    from dsh_gc.report.changing.exports import export_json, export_lines

    wanted = Selectors(**call.with_text(selectors))
    result = exporting.export(call.mark(), wanted, output, watcher=call.watcher)
    call.show(
        lambda: export_lines(result, call.display),
        lambda: export_json(result),
        result.warnings,
        code=0 if result.is_complete else DONE_IN_PART,
        has_acted=True,
    )


@click.command("import", cls=Command)
@click.argument("file", metavar="FILE.zip", type=options.PATH)
@click.option(
    "--profile",
    metavar="NAME",
    help="The profile to import into, if profiles keep sessions differently.",
)
@options.applying
@options.scanning
@invoked
def import_archive(
    call: Invocation, file: str, profile: str | None, apply: bool, plan_id: str | None
) -> None:
    """Add the conversations of an archive: dsh-gc's, or DSH's own.

    Nothing is overwritten. A conversation that is here already gets only the files that it has
    lost. Quit DSH before --apply, or do it in DSH's own window: dsh-gc plugin install
    """
    from dsh_gc.api import importing
    from dsh_gc.report.changing.imports import import_json, import_lines

    receipt = None
    if apply:
        result, receipt = importing.apply(
            call.home, file, call.options, profile=profile, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = importing.plan(call.mark(), file, profile=profile, watcher=call.watcher)
    call.show(
        lambda: import_lines(result, receipt, call.display),
        lambda: import_json(result, receipt),
        receipt.warnings if receipt else [*result.plan.warnings, *result.clashes],
        result.plan.refusals,
        DONE_IN_PART if receipt and not receipt.is_complete else 0,
        has_acted=apply,
    )
