"""The paths that a setting can stand for. Of `!!js`, a few forms are recognised and none is run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from dsh_gc.base.filesystem import absolute, read_file
from dsh_gc.base.paths import can_be_path, plain
from dsh_gc.dsh.config.patches import Script

_STRING = r"""'(?:[^'\\]|\\[\\'"/])*'|"(?:[^"\\]|\\[\\'"/])*"|`(?:[^`\\$]|\\[\\'"/])*`"""
_BRANCH = re.compile(
    rf"""[\s(]*(?:
        (?P<text>{_STRING})
      | process\.env(?:\.(?P<name>\w+)|\[\s*(?P<quoted>{_STRING})\s*\])(?P<trim>\??\.trim\(\))?
      | dshHomePath\((?P<parts>\s*(?:(?:{_STRING})\s*(?:,\s*)?)*)\)
    )[\s)]*(?:(?P<more>\?\?|\|\|)|;?\s*\Z)""",
    re.VERBOSE,
)


def possible_paths(value: object, home: str, *, expand: bool = False) -> list[str] | None:
    """None if that cannot be known without running DSH.

    The first is what DSH would take in our environment. Its own may differ, so each other branch
    of a `??` or `||` counts too, if there is anything at it.
    """
    try:
        texts = list(_branches(value, home)) if isinstance(value, Script) else [value]
    except ValueError:
        return None
    paths = []
    for text in texts:
        if not isinstance(text, str) or not can_be_path(text):
            return None
        if not os.path.isabs(text := os.path.expanduser(text) if expand else text):
            return None
        paths.append(absolute(text))
    return [*paths[:1], *filter(os.path.lexists, paths[1:])] or None


def has_variable(value: object) -> bool:
    return isinstance(value, Script) and "process.env" in value


def _branches(script: str, home: str) -> Iterator[str]:
    position = 0
    while branch := _BRANCH.match(script, position):
        if branch["text"]:
            yield from filter(None, [_unquoted(branch["text"])])
        elif branch["parts"] is not None:
            yield "/".join([plain(home), *map(_unquoted, re.findall(_STRING, branch["parts"]))])
        else:
            values = _variable(branch["name"] or _unquoted(branch["quoted"]), home)
            yield from (one.strip() if branch["trim"] else one for one in values if one.strip())
        if not branch["more"]:
            return
        position = branch.end()
    raise ValueError(script)


def _unquoted(string: str) -> str:
    return re.sub(r"\\(.)", r"\1", string[1:-1])


def _variable(name: str, home: str) -> Iterator[str]:
    """As it is set here, and in the `.env` that DSH loads from its home."""
    yield plain(home) if name == "DSH_HOME" else os.environ.get(name, "")
    with suppress(OSError):
        text = read_file(os.path.join(home, ".env")).decode("utf-8-sig", "replace")
        line = rf"""^[ \t]*(?:export )?{re.escape(name)}[ \t]*=[ \t]*(?:(["'`])(.*?)\1|([^#\n]*))"""
        yield from (found[2] or (found[3] or "").strip() for found in re.finditer(line, text, re.M))
