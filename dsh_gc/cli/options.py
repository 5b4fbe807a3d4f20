"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from dsh_gc.base.errors import UsageError
from dsh_gc.base.units import parse_duration, parse_size

Command = TypeVar("Command", bound=Callable[..., Any])


class Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except UsageError as error:
            self.fail(str(error), param, ctx)


DURATION = Parsed("duration", parse_duration)
SIZE = Parsed("size", parse_size)
PATH = click.Path(readable=False)


def _all(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _switch(name: str, help: str) -> Callable[[Any], Any]:
    """On, off, or left to config.toml."""
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


on_home = _all(
    click.option("--home", type=PATH, help="The DSH home.  [default: $DSH_HOME, else ~/.dsh]"),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option("--verbose", "-v", is_flag=True, help="List everything, not just a screenful."),
    click.option(
        "--full-ids",
        is_flag=True,
        help="Print whole digests. In an agent's log, they would keep their files.",
    ),
)

scanning = _all(
    on_home,
    click.option(
        "--grace",
        type=DURATION,
        help="Keep what changed this recently: 0, 30min, 24h, 7d.  [default: 24h]",
    ),
    click.option(
        "--root", "roots", type=PATH, multiple=True, help="Another place with sessions or exports."
    ),
    click.option(
        "--spill-root",
        "spill_roots",
        type=PATH,
        multiple=True,
        help="A spill folder that only this home uses.",
    ),
    click.option(
        "--ignore",
        metavar="GLOB",
        multiple=True,
        help="Do not read this path. What only it refers to becomes garbage.",
    ),
    _switch("ignore-mentions", "Let go of files that are only mentioned, not attached."),
    _switch("all-caches", "Count the cached copies of live images as garbage too."),
    _switch("all-temp", "Count DSH's old temp folders that no known home claims as garbage too."),
    _switch("salvage", "Go on past damaged logs, keeping all that can be read."),
    click.option(
        "--trust", metavar="DOUBT", multiple=True, help="Accept one doubt that a refusal named."
    ),
    _switch("trust-roots", "Accept every doubt about where sessions are, even later ones."),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        help="Processes to read with.  [default: one per core]",
    ),
    click.option("--rescan", is_flag=True, help="Ignore the index and read everything again."),
)

applying = _all(
    click.option("--apply", is_flag=True, help="Do it. Without this, you get a preview."),
    click.option(
        "--plan", "plan_id", metavar="ID", help="Refuse unless the plan is still this one."
    ),
)

keep = click.option(
    "--keep",
    type=DURATION,
    help="How long the trash keeps it. 0 deletes at once, for good.  [default: 7d]",
)
