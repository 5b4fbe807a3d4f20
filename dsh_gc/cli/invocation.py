"""One call of a command: its options, its output and its exit code."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import click

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import Error, RefusedError, UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.base.units import format_duration

if TYPE_CHECKING:
    from dsh_gc.model.mark import Mark
    from dsh_gc.report.data import Json

Parameters = ParamSpec("Parameters")

_REPEATED = (
    "roots",
    "spill_roots",
    "ignore",
    "grace",
    "ignore_mentions",
    "all_caches",
    "salvage",
    "trust_roots",
)


class Invocation:
    def __init__(self, values: dict[str, Any]) -> None:
        """Takes the shared options out of `values`."""
        from dsh_gc.cli.progress import Progress
        from dsh_gc.model.settings import Options
        from dsh_gc.report.display import Display

        self._context = click.get_current_context()
        self.home: str | None = values.pop("home")
        self.as_json: bool = values.pop("as_json")
        names = [field.name for field in dataclasses.fields(Options)]
        self.options = Options(**{name: values.pop(name) for name in names if name in values})
        self.watcher = Progress()
        self.display = Display(
            full_ids=values.pop("full_ids"),
            verbose=values.pop("verbose"),
            home_flags=self.flags(["home"]),
            scan_flags=self.flags(_REPEATED),
        )

    def flags(self, names: Sequence[str]) -> list[str]:
        """These options as the user gave them, to repeat in a suggested command."""
        flags = []
        for option in (one for one in self._context.command.params if one.name in names):
            value = self._context.params[option.name or ""]
            if isinstance(value, bool):
                flags += option.opts[:1] if value else option.secondary_opts
            elif value is not None:
                for one in value if option.multiple else [value]:
                    text = format_duration(one) if isinstance(one, timedelta) else str(one)
                    flags += [option.opts[0], text]
        return flags

    def mark(self) -> Mark:
        from dsh_gc.api import marking

        mark = marking.mark(self.home, self.options, watcher=self.watcher)
        self.display.learn(mark)
        return mark

    def show(
        self,
        lines: Callable[[], Iterable[str]],
        body: Callable[[], Json],
        warnings: Sequence[Problem] = (),
        refusals: Sequence[Problem] = (),
        code: int = 0,
    ) -> None:
        """Print a result in the form asked for, and end with its exit code."""
        from dsh_gc.report.problems import refusal_lines, warning_lines

        self.watcher.close()
        code = code or (RefusedError.exit_code if refusals else 0)
        self._say(warning_lines(warnings, self.display), err=True)
        self._say([self._document(body(), warnings, refusals, code)] if self.as_json else lines())
        if refusals:
            self._say(refusal_lines(refusals, self.display), err=True)
        self._context.exit(code)

    def show_marked(
        self, mark: Mark, lines: Callable[[], Iterable[str]], body: Callable[[], Json]
    ) -> None:
        self.show(lines, body, mark.warnings, mark.refusals)

    def fail(self, error: Error) -> None:
        from dsh_gc.report import data
        from dsh_gc.report.problems import error_lines

        self.watcher.close()
        refusals = error.problems if isinstance(error, RefusedError) else ()
        if self.as_json:
            self._say([self._document(data.error(error), (), refusals, error.exit_code)])
        self._say(error_lines(error, refusals, self.display), err=True)
        self._context.exit(error.exit_code)

    def _document(
        self, body: Json, warnings: Sequence[Problem], refusals: Sequence[Problem], code: int
    ) -> str:
        from dsh_gc.report import data

        command = self._context.command_path.partition(" ")[2]
        return data.document(command, body, code, warnings, refusals)

    def _say(self, lines: Iterable[str], err: bool = False) -> None:
        if text := "\n".join(lines):
            click.echo(self.display.safe(text), err=err)


def invoked(command: Callable[Concatenate[Invocation, Parameters], None]) -> Callable[..., None]:
    """Give a command its invocation, and turn every error into a message and an exit code."""

    @wraps(command)
    def run(**values: Any) -> None:
        from dsh_gc.api.config import locate_home

        invocation = Invocation(values)
        try:
            with os_errors():
                invocation.display.home = locate_home(invocation.home)
                command(invocation, **values)  # type: ignore[call-arg]
        except Error as error:
            invocation.fail(error)
        except KeyboardInterrupt:
            invocation.fail(Error(Message(Code.INTERRUPTED)))

    return run


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet

    def invoke(self, ctx: click.Context) -> Any:
        """A program that asks for JSON gets it for a wrong option too."""
        wants_json = "--json" in ctx.args and ctx.parent is None
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            from dsh_gc.report import data

            if wants_json:
                command = ctx.invoked_subcommand or ""
                wrong = UsageError(Message(Code.WRONG_USAGE, text=error.format_message()))
                click.echo(data.document(command, data.error(wrong), error.exit_code))
            raise
