"""The commands that change nothing in a home."""

from typing import Any

import click

from dsh_gc.cli import options
from dsh_gc.cli.commands import Command
from dsh_gc.cli.invocation import Invocation, invoked
from dsh_gc.report.language import Language, speaking, tr


@click.command(cls=Command)
@options.scanning
@invoked
def mark(call: Invocation) -> None:
    """Show what is in use, and what is garbage."""
    from dsh_gc.api import questions
    from dsh_gc.report.looking.marks import mark_json, mark_lines

    summary = questions.summary(call.mark())
    call.show_marked(
        summary.mark, lambda: mark_lines(summary, call.display), lambda: mark_json(summary)
    )


@click.command("list", cls=Command)
@options.selecting
@options.secrets
@click.option(
    "--sort",
    type=click.Choice(["activity", "size", "title", "project"]),
    default="activity",
    show_default=True,
    help="The latest or the largest first, or by the alphabet.",
)
@options.scanning
@invoked
def list_conversations(call: Invocation, /, sort: str, **selectors: Any) -> None:
    """Show conversations: all, or those that fit every selector given.

    The size of each is what purging it alone would free. --verbose shows subagents too.
    """
    from dsh_gc.api import questions
    from dsh_gc.model.answers.listing import Order
    from dsh_gc.model.settings import Selectors
    from dsh_gc.report.looking.listing import list_json, list_lines

    wanted = Selectors(**call.with_text(selectors))
    found = questions.conversations(call.mark(), wanted, Order(sort), watcher=call.watcher)
    call.show(
        lambda: list_lines(found, call.display),
        lambda: list_json(found),
        found.warnings,
        found.refusals,
    )


@click.command(cls=Command)
@click.argument("query", metavar="ID|NAME|PATH")
@options.scanning
@invoked
def why(call: Invocation, query: str) -> None:
    """Show which conversations use a file, or which files a session uses.

    Give the start of a digest, an attachment's name, a path in the store, any file on this
    computer (it is matched by content), or a session id. To search what was said, use
    dsh-gc list --containing.
    """
    from dsh_gc.api import questions
    from dsh_gc.report.looking.why import why_json, why_lines

    answer = questions.why(call.mark(), query)
    call.show_marked(answer.mark, lambda: why_lines(answer, call.display), lambda: why_json(answer))


@click.command(cls=Command)
@click.option(
    "--by",
    type=click.Choice(["conversation", "project"]),
    default="conversation",
    show_default=True,
    help="What to rank.",
)
@click.option(
    "--top", type=click.IntRange(1), default=10, metavar="N", help="Rows to show.  [default: 10]"
)
@options.scanning
@invoked
def usage(call: Invocation, by: str, top: int) -> None:
    """Show where the space is, and what a purge would free."""
    from dsh_gc.api import questions
    from dsh_gc.report.looking.usages import usage_json, usage_lines

    found = questions.usage(call.mark(), by_project=by == "project")
    call.show_marked(
        found.mark, lambda: usage_lines(found, top, call.display), lambda: usage_json(found)
    )


@click.command(cls=Command)
@click.argument("file", metavar="FILE.html", type=options.PATH)
@options.scanning
@invoked
def report(call: Invocation, file: str) -> None:
    """Write a web page of the space, with pictures of the garbage.

    The page is one file and loads nothing from the network. It shows titles and images, so
    share it with care.
    """
    from dsh_gc.api import questions
    from dsh_gc.api.outputs import save_output
    from dsh_gc.report.data import saved_json
    from dsh_gc.report.looking.page import render_page

    mark = call.mark()
    page = render_page(questions.usage(mark), questions.pictures(mark, call.watcher), call.display)
    path = save_output(file, page)
    line = tr("Wrote {path}. Next, open it in a browser.", path=call.display.text(path))
    call.show_marked(mark, lambda: [line], lambda: saved_json(mark, path))


@click.command(cls=Command)
@click.argument("session", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["dot", "graphml", "json"]),
    help="[default: by the ending of --output, else dot]",
)
@click.option("--output", "-o", type=options.PATH, help="Write this file, in UTF-8.")
@options.scanning
@invoked
def graph(call: Invocation, session: str | None, form: str | None, output: str | None) -> None:
    """Export the graph of the home, or of one conversation."""
    from dsh_gc.api import questions
    from dsh_gc.api.outputs import save_output
    from dsh_gc.report.data import saved_json
    from dsh_gc.report.looking.graphs import encode_graph, graph_json

    mark = call.mark()
    with speaking(Language.ENGLISH):  # it is for programs, as JSON is
        body = graph_json(questions.graph(mark, session), call.display)
    if output:
        path = save_output(output, encode_graph(body, form or output.rpartition(".")[2].lower()))
        line = tr("Wrote {path}.", path=call.display.text(path))
        call.show_marked(mark, lambda: [line], lambda: saved_json(mark, path))
    else:
        call.as_json |= form == "json"
        call.show_marked(mark, lambda: [encode_graph(body, form or "dot")], lambda: body)
