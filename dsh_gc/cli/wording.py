"""Help and click's own errors, in the language that is spoken."""

import copy
import inspect
from collections.abc import Iterable

import click

from dsh_gc.report.language import later, later_plural, tr

# What click can say here. It looks these up itself.
SAID_BY_CLICK = (
    later("Aborted!"),
    later("Commands"),
    later("Error: The two entered values do not match."),
    later("Error: {message}"),
    later("Invalid value for {param_hint}: {message}"),
    later("Missing argument"),
    later("Missing command."),
    later("Missing option"),
    later("No such command {name!r}."),
    later("No such option {name!r}."),
    later("Option {name!r} does not take a value."),
    later("Options"),
    later("Repeat for confirmation"),
    later("Try '{command} {option}' for help."),
    later("Usage:"),
    later("default: {default}"),
    later("required"),
    later("{value!r} is not a valid {number_type}."),
    later("{value} is not in the range {range}."),
    later_plural("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    later_plural(
        "Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"
    ),
    later_plural(
        "Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."
    ),
    later_plural("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
)


def help_paragraphs(command: click.Command) -> list[str]:
    """Each on one line, unless it starts with click's sign for a block that is not wrapped."""
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    return [one if one.startswith("\b") else " ".join(one.split()) for one in paragraphs]


class Translated(click.Command):
    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        """click keeps this one, in the language of the day that it was made."""
        if option := super().get_help_option(ctx):
            option.help = later("Show this message and exit.")
        return option

    def get_short_help_str(self, limit: int = 45) -> str:
        summary = help_paragraphs(self)[0]
        return super().get_short_help_str(limit) if tr(summary) == summary else tr(summary)

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for paragraph in help_paragraphs(self):
            formatter.write_paragraph()
            with formatter.indentation():
                formatter.write_text(tr(paragraph))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [copy.copy(one) for one in self.get_params(ctx) if isinstance(one, click.Option)]
        for option in options:
            option.help = option.help and tr(option.help)
        with formatter.section(tr("Options")):
            formatter.write_dl(list(filter(None, (one.get_help_record(ctx) for one in options))))
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)


class WideFormatter(click.HelpFormatter):
    """click counts characters, and a Chinese one takes two cells."""

    def write_text(self, text: str) -> None:
        super().write_text(_fitted(text, self.width - self.current_indent))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2
    ) -> None:
        rows = list(rows)
        first = min(max(len(term) for term, _ in rows), col_max) + col_spacing
        room = self.width - self.current_indent - first
        super().write_dl([(term, _fitted(text, room)) for term, text in rows], col_max, col_spacing)


def _fitted(text: str, width: int) -> str:
    if text.isascii() or text.startswith("\b"):
        return text
    from dsh_gc.report.layout import wrapped

    return "\n".join(["\b", *wrapped(text, width=width)])
