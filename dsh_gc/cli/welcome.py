"""What a double click on Windows does: its window would otherwise flash and be gone."""

import sys

import click

from dsh_gc.cli.commands import chosen_language
from dsh_gc.report.language import speaking, tr


def was_double_clicked() -> bool:
    if sys.platform == "win32" and getattr(sys, "frozen", False) and len(sys.argv) == 1:
        from dsh_gc.base import windows

        return windows.has_console_to_itself()
    return False


def welcome(program: click.Command) -> None:
    from dsh_gc.api.phases.config import known_homes

    with speaking(chosen_language()):
        try:
            if not (homes := known_homes()):
                _run(program, "usage")  # which says what is wrong
            for home in homes:
                _run(program, "usage", "--top", "5", "--home", home)
                _offer_plugin(program, home)
        except click.Abort:
            return
        click.echo(tr(r"For all else, open a terminal in this folder and run: .\dsh-gc --help"))
        click.pause(tr("Press any key to close this window."))


def _offer_plugin(program: click.Command, home: str) -> None:
    from dsh_gc.api import installing
    from dsh_gc.plugin import BUNDLE

    if not installing.is_worth_installing(home, BUNDLE):
        _run(program, "plugin", "status", "--home", home)
        return
    click.echo(tr("With the plugin, you delete sessions and free space in DSH's own window."))
    click.echo(tr("It starts this program, so first move its folder to where it can stay."))
    # Only a letter is asked for, which an input method may make a wide one.
    question = tr("Install the plugin? Enter y for yes, or nothing for no")
    answer = click.prompt(question, default="", show_default=False)
    click.echo()
    if answer.strip().lower() in ("y", "yes", "ｙ", "是"):
        _run(program, "plugin", "install", "--home", home)


def _run(program: click.Command, *words: str) -> None:
    program.main(words, "dsh-gc", standalone_mode=False)
    click.echo()
