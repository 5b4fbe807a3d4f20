"""What every command and group has: a language, and JSON even for a wrong option."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import click

from dsh_gc.base.errors import UsageError
from dsh_gc.base.locales import preferred_locales
from dsh_gc.base.messages import Message
from dsh_gc.cli.wording import Translated, WideFormatter
from dsh_gc.report.language import Language, speaking_with_click, spoken


class _Start(NamedTuple):
    words: Sequence[str]
    usual_language: Language  # which it would be without `--lang`


class _Context(click.Context):
    formatter_class = WideFormatter


class Command(Translated):
    context_class = _Context

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        option = click.Option(
            ["--lang"],
            type=click.Choice([language.value for language in Language]),
            expose_value=False,  # it is needed before any option is parsed
            help="The language.  [default: $DSH_GC_LANG, else the system's]",
        )
        self.params.append(option)


class Group(Command, click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet


class Program(Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        words = sys.argv[1:] if args is None else args  # click would expand a glob on Windows
        start = settings.pop("obj", None) or _Start(words, chosen_language())
        with speaking_with_click(chosen_language(words)):
            return super().main(words, *more, **settings, obj=start)

    def invoke(self, ctx: click.Context) -> Any:
        wants_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except click.exceptions.Exit as ending:
            ctx.meta[__name__] = ending  # and with it the mark, which `main` need not take apart
            raise
        except click.UsageError as error:
            if wants_json:
                self._answer_in_json(ctx, error)
            raise

    def _answer_in_json(self, ctx: click.Context, error: click.UsageError) -> None:
        """JSON is in English, but click has worded the error already. So it finds it again.

        That is harmless, since no command raises click's UsageError once it has begun to act.
        """
        from dsh_gc.report import data

        if spoken() is Language.ENGLISH:
            wrong = UsageError(Message("wrong_usage", text=error.format_message()))
            command = ctx.invoked_subcommand or ""
            click.echo(data.document(command, data.error(wrong), error.exit_code))
        else:
            with speaking_with_click(Language.ENGLISH), suppress(click.UsageError):
                super().main(ctx.obj.words, ctx.info_name, standalone_mode=False, obj=ctx.obj)


def language_flags() -> list[str]:
    """What keeps an offered command in this language."""
    usual = click.get_current_context().find_root().obj.usual_language
    return [] if spoken() is usual else ["--lang", spoken().value]


def chosen_language(words: Sequence[str] = ()) -> Language:
    """The first that is wished for and that we have."""
    options = list(takewhile(lambda word: word != "--", words))
    given = [
        word.removeprefix("--lang=")
        for before, word in pairwise(["", *options])
        if before == "--lang" or word.startswith("--lang=")
    ]
    wishes = (*reversed(given), *preferred_locales())
    codes = (wish.lower().replace("-", "_").split(".")[0].split("_")[0] for wish in wishes)
    return next((Language(code) for code in codes if code in list(Language)), Language.ENGLISH)
