"""The options that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.units import parse_date, parse_duration, parse_size

_WHOLE_PATH = re.compile(r"[\\/]|[A-Za-z]:")
Command = TypeVar("Command", bound=Callable[..., Any])


class Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except UsageError as error:
            from dsh_gc.report.language import sentence

            self.fail(sentence(error.message), param, ctx)


def _project(text: str) -> str:
    """A path that starts here or at `~` is spelled in full. Any other may be another system's."""
    from dsh_gc.api.terminal import spelled_in_full

    is_relative = text in (".", "..", "~") or re.match(r"(?![A-Za-z]:)[^\\/]+[\\/].", text)
    return spelled_in_full(text) if is_relative or re.fullmatch(r"\.\.?[\\/]", text) else text


def _mapping(text: str) -> str:
    """It stays a text, with the new folder in full, so that an offered command can repeat it."""
    from dsh_gc.api.terminal import spelled_in_full

    old, new = split_mapping(text)
    if not (old and new):
        raise UsageError(Message("map_invalid"))
    return f"{old}={new if _WHOLE_PATH.match(new) else spelled_in_full(new)}"


def split_mapping(text: str) -> tuple[str, str]:
    """A folder's name may have an equals sign. The one that counts has a whole path after it."""
    signs = [at for at, letter in enumerate(text) if letter == "="]
    at = next((one for one in signs if _WHOLE_PATH.match(text, one + 1)), text.rfind("="))
    return text[: max(at, 0)], text[at + 1 :]


DURATION = Parsed("duration", parse_duration)
SIZE = Parsed("size", parse_size)
DATE = Parsed("date", parse_date)
PROJECT = Parsed("name|path", _project)
MAPPING = Parsed("old=new", _mapping)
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
        help=(
            "Print whole SHA-256 digests. If an agent's log records them, their files count "
            "as mentioned and are not swept."
        ),
    ),
)

scanning = _all(
    on_home,
    click.option(
        "--grace",
        type=DURATION,
        help="Leave files that changed within this time: 0, 30min, 24h, 7d.  [default: 24h]",
    ),
    click.option(
        "--root", "roots", type=PATH, multiple=True, help="Another place with sessions or exports."
    ),
    click.option(
        "--spill-root",
        "spill_roots",
        type=PATH,
        multiple=True,
        help="A folder of long tool output (spill) that only this home uses.",
    ),
    click.option(
        "--ignore",
        metavar="GLOB",
        multiple=True,
        help="Do not read this path. Files that only it refers to become garbage.",
    ),
    _switch(
        "ignore-mentions", "Count files that are only mentioned in text, not attached, as garbage."
    ),
    _switch("all-caches", "Count all cached copies of images as garbage, even of images in use."),
    _switch(
        "all-temp", "Count DSH's old temp folders as garbage too, unless a known home uses them."
    ),
    _switch(
        "salvage",
        "Go on despite damaged logs, keeping every file that their readable parts refer to.",
    ),
    click.option(
        "--trust",
        metavar="NAME",
        multiple=True,
        help="Accept one warning about where sessions are. The refusal gives its name.",
    ),
    _switch("trust-roots", "Accept every warning about where sessions are, including future ones."),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        help="Processes to read with.  [default: one per core]",
    ),
    click.option("--rescan", is_flag=True, help="Ignore the index and read everything again."),
)

# Those that an archive's conversations can answer too.
picking = _all(
    click.argument("ids", metavar="[ID]...", nargs=-1),
    click.option("--project", type=PROJECT, help="Select by project folder, or its name."),
    click.option("--title", help="Select by a part of the title."),
    click.option(
        "--containing",
        help="Select by text in messages and files, in any case. With -, it is read from stdin.",
    ),
    click.option(
        "--match-case", is_flag=True, help="Have --containing tell upper case from lower."
    ),
    click.option("--archived", is_flag=True, help="Select archived conversations."),
    click.option("--older-than", type=DURATION, help="Select by last activity: 90d, 12w."),
    click.option("--before", type=DATE, help="Select those last active before 2026-03-31."),
    click.option("--after", type=DATE, help="Select those last active on that day or later."),
    click.option("--larger-than", type=SIZE, help="Select by what they would free: 100MB."),
    click.option("--empty", is_flag=True, help="Select those with no message from the user."),
    click.option("--except", "except_ids", metavar="ID", multiple=True, help="Leave this one out."),
)

selecting = _all(
    picking,
    click.option(
        "--orphaned-subagents", is_flag=True, help="Select subagents whose parent is gone."
    ),
    click.option(
        "--unused-forks",
        is_flag=True,
        help="Select forks and side chats in which nothing was said, if their source stays.",
    ),
    click.option(
        "--free", type=SIZE, help="Of those selected, take the oldest until they free this much."
    ),
)

secrets = click.option(
    "--secrets",
    is_flag=True,
    help="In the place of --containing: API keys, private keys, and passwords in URLs.",
)

everything = click.option("--all", "takes_all", is_flag=True, help="Select every conversation.")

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
