"""`check`, and its remedies."""

import click

from dsh_gc.base.messages import Message
from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.cli.results import show_planned

DAMAGE_FOUND = 1


@click.command(cls=Command)
@click.option(
    "--read-data", is_flag=True, help="Read every attachment and check every event of every log."
)
@click.option("--repair", is_flag=True, help="Restore attachments from any copy in the home.")
@click.option(
    "--from",
    "sources",
    type=options.PATH,
    multiple=True,
    help="Search this folder, zip or tar for them too.",
)
@click.option(
    "--drop-lost",
    is_flag=True,
    help="Repair, then let conversations go on without the images that are still lost.",
)
@click.option(
    "--recover",
    is_flag=True,
    help="Replace a log that DSH will not open by a sound copy, or else save its beginning.",
)
@options.applying
@options.scanning
@invoked
def check(
    call: Invocation,
    read_data: bool,
    repair: bool,
    sources: tuple[str, ...],
    drop_lost: bool,
    recover: bool,
    apply: bool,
    plan_id: str | None,
) -> None:
    """Find logs that DSH will not open, and repair missing attachments.

    If every turn of one session fails with "transport failed", the cause is often not the
    network but an image that was deleted. Putting the same bytes back revives the session.
    Copies are found and verified by SHA-256, whatever they are called.

    If there is no copy, --drop-lost has DSH send a placeholder for that image. Both it and
    --recover show a preview, and their --apply needs DSH to be stopped.
    """
    from dsh_gc.api import checking
    from dsh_gc.report.language import sentence
    from dsh_gc.report.looking.checks import check_json, check_lines

    if recover and (repair or drop_lost):
        raise click.UsageError(sentence(Message("recover_alone")))
    if recover:
        _recover(call, sources, apply, plan_id)
        return
    if drop_lost:
        _drop_lost(call, read_data, sources, apply, plan_id)
        return
    if apply or plan_id is not None:
        raise click.UsageError(sentence(Message("apply_without_drop_lost")))
    if sources and not repair:
        raise click.UsageError(sentence(Message("from_without_repair")))
    if repair:
        result = checking.repair(
            call.home, call.options, read_data=read_data, sources=sources, watcher=call.watcher
        )
    else:
        result = checking.check(call.home, call.options, read_data=read_data, watcher=call.watcher)
    code = 0 if result.is_sound else DAMAGE_FOUND
    call.show(
        lambda: check_lines(result, call.display),
        lambda: check_json(result),
        [*result.mark.warnings, *result.warnings],
        result.mark.refusals,
        code,
        has_acted=repair,
    )


def _drop_lost(
    call: Invocation, read_data: bool, sources: tuple[str, ...], apply: bool, plan_id: str | None
) -> None:
    from dsh_gc.api import checking
    from dsh_gc.report.changing.revivals import revival_json, revival_lines

    receipt = None
    if apply:
        result, receipt = checking.revive(
            call.home,
            call.options,
            read_data=read_data,
            sources=sources,
            plan_id=plan_id,
            watcher=call.watcher,
        )
        code = 0 if result.check.is_sound else DAMAGE_FOUND
    else:
        result = checking.plan_revival(call.mark(), read_data=read_data, sources=sources)
        code = DAMAGE_FOUND if result.plan.is_empty and not result.check.is_sound else 0
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: revival_lines(result, receipt, call.display),
        lambda: revival_json(result, receipt),
        code,
    )


def _recover(call: Invocation, sources: tuple[str, ...], apply: bool, plan_id: str | None) -> None:
    from dsh_gc.api import recovering
    from dsh_gc.report.changing.recoveries import recovery_json, recovery_lines

    receipt = None
    if apply:
        result, receipt = recovering.apply(
            call.home, call.options, sources=sources, plan_id=plan_id, watcher=call.watcher
        )
    else:
        result = recovering.plan(call.mark(), sources=sources, watcher=call.watcher)
    code = DAMAGE_FOUND if result.leaves_any and (apply or result.plan.is_empty) else 0
    show_planned(
        call,
        result.plan,
        receipt,
        lambda: recovery_lines(result, receipt, call.display),
        lambda: recovery_json(result, receipt),
        code,
    )
