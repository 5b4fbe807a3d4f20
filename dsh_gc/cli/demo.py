"""`demo`: the real commands, on a sample home."""

import click

from dsh_gc.base.errors import UsageError
from dsh_gc.cli import options
from dsh_gc.cli.commands import Command, language_flags
from dsh_gc.report.language import labelled, spoken, tr

_STEPS = (["mark"], ["sweep", "--apply"], ["undo"])


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=options.PATH)
@click.pass_context
def demo(context: click.Context, folder: str | None) -> None:
    """Build a sample home, then mark, sweep and undo there.

    DIR must be new or empty. By default, it is a new folder in the temp folder.
    """
    from dsh_gc.api.demo import make_demo_home
    from dsh_gc.api.terminal import program, users_shell
    from dsh_gc.report.display import Display
    from dsh_gc.report.language import sentence

    try:
        home = make_demo_home(folder)
    except UsageError as error:
        raise click.UsageError(sentence(error.message)) from None

    display = Display(
        home_flags=["--home", home],
        language_flags=language_flags(),
        program=program(),
        shell=users_shell,
    )
    click.echo(
        tr("This sample home has sessions that were deleted by hand, and what they left behind.")
    )
    for step in _STEPS:
        click.secho(f"\n$ {display.command(*step)}", bold=True)
        root = context.find_root().command
        words = [*step, "--home", home, "--lang", spoken().value]
        if code := root.main(words, "dsh-gc", standalone_mode=False, obj=context.obj):
            context.exit(code)
    click.echo()
    click.echo(
        labelled(tr("The sample is yours to try things on, or to delete"), display.text(home))
    )
    display.home_flags = []
    click.echo(display.offer(tr("Next, look at your own home, which changes nothing"), "mark"))
