"""The command line. Commands import what they use when they run, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys

import click

from dsh_gc.base.version import __version__
from dsh_gc.cli import checking, demo, looking, moving, plugin, removing, rewriting, trash
from dsh_gc.cli.commands import Program
from dsh_gc.cli.welcome import was_double_clicked, welcome


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dsh-gc", help="Show the version and exit.")
def cli() -> None:
    """Free the space in a DeepSeek Harness (DSH) home, and lose nothing that a session needs.

    Nothing is removed without --apply, and what is removed goes to a trash first.

    \b
    Delete from DSH's own window          dsh-gc plugin install
    What can go?                          dsh-gc mark
    The disk is full                      dsh-gc usage
    Find a conversation                   dsh-gc list
    Keep a conversation, but smaller      dsh-gc shrink
    Keep the home small by rules          dsh-gc tidy
    Erase a key or a password             dsh-gc redact --containing -
    Did I ever paste one?                 dsh-gc list --secrets
    Every turn says "transport failed"    dsh-gc check
    A project was renamed                 dsh-gc move
    Try it on a sample home               dsh-gc demo
    """


for _command in (
    looking.mark,
    removing.sweep,
    looking.list_conversations,
    removing.purge,
    rewriting.shrink,
    rewriting.redact,
    removing.tidy,
    trash.undo,
    trash.trash,
    moving.export,
    moving.import_archive,
    moving.move,
    checking.check,
    looking.why,
    looking.usage,
    looking.report,
    looking.graph,
    plugin.plugin,
    demo.demo,
):
    cli.add_command(_command)


def main() -> None:
    # A mark builds many small objects and drops none, so the cycle collector only costs time.
    gc.set_threshold(1_000_000)
    # On Windows a pipe would get the ANSI code page, which may have no Chinese.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a GBK terminal cannot show every title
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if was_double_clicked():
        welcome(cli)
        return
    ending: list[SystemExit] = []
    atexit.register(_leave, ending)  # the first to be registered is the last to run
    try:
        cli(prog_name="dsh-gc")
    except SystemExit as exit:
        ending.append(exit)
        raise


def _leave(ending: list[SystemExit]) -> None:
    """Skip taking the graph apart, a twentieth of a warm run. The exception keeps it whole."""
    if ending and isinstance(ending[0].code, int):
        os._exit(ending[0].code)  # click.echo has flushed every line
