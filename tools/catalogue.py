"""Bring the Chinese catalogue up to date with the source, and compile it.

Run `python tools/catalogue.py`, translate what it lists in the .po file, and run it again.
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

import dsh_gc
from dsh_gc.cli import cli
from dsh_gc.cli.wording import help_paragraphs
from dsh_gc.model.runs.commands import Command
from dsh_gc.report.language import CATALOGUES, DOMAIN, Language

PO = CATALOGUES / Language.CHINESE / "LC_MESSAGES" / f"{DOMAIN}.po"
MO = PO.with_suffix(".mo")
_SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_MARKERS = {"tr": None, "later": None, "later_plural": (1, 2)}

Text = str | tuple[str, ...]


def texts() -> Iterator[tuple[Text, str]]:
    """What the views and the help say, each with where. Messages are in `messages.toml`."""
    options = {"**.html": {"silent": "false"}}
    for path, _, text, *_ in extract_from_dir(
        Path(dsh_gc.__file__).parent, _SOURCES, options, _MARKERS
    ):
        yield text, path.replace("\\", "/")
    yield from ((command.value, "model/runs/commands.py") for command in Command)
    yield from ((text, "--help") for text in _help(cli) if text)


def _help(command: click.Command) -> Iterator[str | None]:
    yield from help_paragraphs(command)
    yield from (one.help for one in command.params if isinstance(one, click.Option))
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        yield from _help(inner)


def stored() -> Catalog:
    return read_po(io.BytesIO(PO.read_bytes()), abort_invalid=True)


def updated() -> Catalog:
    old = stored()
    new = Catalog(
        old.locale,
        header_comment=old.header_comment,
        project="dsh-gc",
        version="0",
        msgid_bugs_address="dsh-gc",
        last_translator="a model",
        language_team="dsh-gc",
        creation_date=old.creation_date,
        revision_date=old.revision_date,
        fuzzy=False,
    )
    for text, place in texts():
        earlier = old.get(text)
        new.add(text, earlier.string if earlier else None, locations=[(place, 0)])
    return new


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(one.id) for one in catalogue if one.id and not any(one.string or ())]


def main() -> int:
    catalogue = updated()
    with PO.open("wb") as source, MO.open("wb") as compiled:
        write_po(source, catalogue, width=0, include_lineno=False)
        write_mo(compiled, catalogue)
    for text in (missing := untranslated(catalogue)):
        print(f"Not translated: {text}")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
