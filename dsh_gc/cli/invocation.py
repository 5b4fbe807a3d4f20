"""One call of a command: its options, its output and its exit code."""

from __future__ import annotations

import dataclasses
import io
import shutil
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import click

from dsh_gc.base.errors import Error, RefusedError, UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import Problem
from dsh_gc.base.units import format_date, format_duration
from dsh_gc.cli.commands import language_flags
from dsh_gc.report.language import tr

if TYPE_CHECKING:
    from dsh_gc.model.home.mark import Mark
    from dsh_gc.report.data import Json

Parameters = ParamSpec("Parameters")
_COMMAND_LINE = click.core.ParameterSource.COMMANDLINE
# These change how a result is shown, or whether it is applied. An offered command leaves them out.
_NOT_REPEATED = ("home", "as_json", "verbose", "full_ids", "apply", "plan_id")


class Invocation:
    def __init__(self, values: dict[str, Any]) -> None:
        """Takes the shared options out of `values`."""
        from dsh_gc.api import terminal
        from dsh_gc.cli.progress import Progress
        from dsh_gc.model.settings import Options, Selectors
        from dsh_gc.report.display import Display

        self._context = click.get_current_context()
        self.home: str | None = values.pop("home")
        self._hints: Sequence[Problem] = ()
        self.as_json: bool = values.pop("as_json")
        names = [field.name for field in dataclasses.fields(Options)]
        self.options = Options(**{name: values.pop(name) for name in names if name in values})
        shared = set(names) - {"keep"}
        selectors = {field.name for field in dataclasses.fields(Selectors)}
        own = self._context.params.keys() - shared - selectors - set(_NOT_REPEATED)
        self.display = Display(
            full_ids=values.pop("full_ids"),
            verbose=values.pop("verbose"),
            scan_flags=self._flags(shared),
            language_flags=language_flags(),
            own_flags=self._flags(own),
            selector_flags=self._flags(selectors),
            operands=self._operands(),
            program=terminal.program(),
            name=self._context.command_path.partition(" ")[2],
            columns=shutil.get_terminal_size().columns
            if sys.stdout and sys.stdout.isatty()
            else None,
            is_pinned=values.get("plan_id") is not None,
            shell=terminal.users_shell,
        )
        self.watcher = Progress(self.display.learn)

    def find_home(self) -> None:
        from dsh_gc.api.phases.config import homes_passed_over, locate_home
        from dsh_gc.api.terminal import has_plugin, is_default_home

        self.display.home = home = locate_home(self.home)
        self.display.home_flags = [] if is_default_home(home) else ["--home", plain(home)]
        self.display.has_plugin = has_plugin(home)
        is_installing = self.display.name == "plugin install"
        self._hints = homes_passed_over(home, self.home is not None, is_installing)

    def _flags(self, names: Container[str | None]) -> list[str]:
        """These options as the user gave them, to repeat in an offered command."""
        flags = []
        for option in self._context.command.params:
            is_given = self._context.get_parameter_source(option.name or "") is _COMMAND_LINE
            if isinstance(option, click.Option) and option.name in names and is_given:
                if option.is_flag:
                    is_on = self._context.params[option.name or ""]
                    flags += option.opts[:1] if is_on else option.secondary_opts
                else:
                    flags += (word for one in self._texts(option) for word in (option.opts[0], one))
        return flags

    def _operands(self) -> list[str]:
        arguments = (one for one in self._context.command.params if isinstance(one, click.Argument))
        return [text for argument in arguments for text in self._texts(argument)]

    def _texts(self, parameter: click.Parameter) -> Iterator[str]:
        """A path is made absolute, since the command may be pasted in another folder."""
        from dsh_gc.api.terminal import spelled_in_full

        value = self._context.params[parameter.name or ""]
        for one in value if isinstance(value, tuple) else [value]:
            if parameter.name == "containing":  # it may be a password
                yield "-"
            elif isinstance(parameter.type, click.Path):
                yield spelled_in_full(one)
            elif isinstance(one, datetime):
                yield format_date(one)
            elif one is not None:
                yield format_duration(one) if isinstance(one, timedelta) else str(one)

    def with_text(self, selectors: dict[str, Any]) -> dict[str, Any]:
        """The selectors, with the text of `--containing -` read. From now on it is masked."""
        from dsh_gc.model.keys import Keys

        text = selectors["containing"]
        is_unseen = self._context.params.get("apply", False) and not self.display.is_pinned
        if text == "-":
            self.watcher.close()
            text = _read_text(twice=is_unseen)
            self.watcher.start()
        self.display.secret = text or (Keys.ANY if selectors.get("secrets") else None)
        return selectors | {"containing": text}

    def mark(self) -> Mark:
        from dsh_gc.api import marking

        return marking.mark_for_text(self.home, self.options, self.display.secret, self.watcher)

    def show(
        self,
        lines: Callable[[], Iterable[str]],
        body: Callable[[], Json],
        warnings: Sequence[Problem] = (),
        refusals: Sequence[Problem] = (),
        code: int = 0,
        has_acted: bool = False,
    ) -> None:
        """Print a result in the form asked for, and end with its exit code."""
        from dsh_gc.report.problems import refusal_lines, unprinted_lines, warning_lines

        self.watcher.close()
        code = code or (RefusedError.exit_code if refusals else 0)
        self._say(warning_lines(self._hints, self.display), err=True)
        self._say(warning_lines(warnings, self.display), err=True)
        result = [self._document(body(), warnings, refusals, code)] if self.as_json else lines()
        if error := self._say(result):
            self._say(unprinted_lines(error, has_acted, self.display), err=True)
            code = code if has_acted else code or Error.exit_code
        if refusals:
            self._say(refusal_lines(refusals, self.display), err=True)
        self._context.exit(code)

    def show_marked(
        self, mark: Mark, lines: Callable[[], Iterable[str]], body: Callable[[], Json]
    ) -> None:
        self.show(lines, body, mark.warnings, mark.refusals)

    def fail(self, error: Error) -> None:
        from dsh_gc.report import data
        from dsh_gc.report.problems import error_lines, warning_lines

        self.watcher.close()
        refusals = error.problems if isinstance(error, RefusedError) else ()
        if self.as_json:
            self._say([self._document(data.error(error), (), refusals, error.exit_code)])
        self._say(warning_lines(self._hints, self.display), err=True)
        self._say(error_lines(error, refusals, self.display), err=True)
        self._context.exit(error.exit_code)

    def _document(
        self, body: Json, warnings: Sequence[Problem], refusals: Sequence[Problem], code: int
    ) -> str:
        from dsh_gc.report import data

        body = data.with_problems(body, [*self._hints, *warnings], refusals, self.display.subjects)
        if secret := self.display.secret:
            body = data.masked_json(body, secret)
        return data.document(self.display.name, body, code)

    def _say(self, lines: Iterable[str], err: bool = False) -> OSError | None:
        """Returns what kept it from being said, such as a closed pipe. That undoes nothing."""
        if text := "\n".join(lines):
            try:
                click.echo(self.display.safe(text), err=err)
            except OSError as error:
                return error
        return None


def _read_text(twice: bool) -> str:
    """Without the space around it, which cmd's `echo` adds."""
    from dsh_gc.model.settings import LONGEST_TEXT

    if sys.stdin.isatty():
        question = tr("Text to look for (it is not shown)")
        return str(
            click.prompt(question, hide_input=True, confirmation_prompt=twice, err=True)
        ).strip()
    # Enough to see that it is too long.
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
    try:
        text = stream.read(LONGEST_TEXT + 2)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 can pass for UTF-8
        raise UsageError(Message("text_not_utf8"))
    return text.strip() if len(text) <= LONGEST_TEXT + 1 else text


def invoked(command: Callable[Concatenate[Invocation, Parameters], None]) -> Callable[..., None]:
    """Give a command its invocation, and turn every error into a message and an exit code."""

    @wraps(command)
    def run(**values: Any) -> None:
        invocation = Invocation(values)
        try:
            with os_errors(), closing(invocation.watcher):
                invocation.watcher.start()
                invocation.find_home()
                command(invocation, **values)  # type: ignore[call-arg]
        except Error as error:
            invocation.fail(error)
        except KeyboardInterrupt:
            invocation.fail(Error(Message("interrupted")))

    return run
