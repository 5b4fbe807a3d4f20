"""A project's folder, as any system spells it. All here is pure."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsh_gc.base.paths import IS_WINDOWS, join, plain

_WINDOWS = re.compile(r"[A-Za-z]:(?:[\\/]|\Z)|\\|//")
_ABSOLUTE_ON_WINDOWS = re.compile(r"(?:[A-Za-z]:)?[\\/]")
_WSL_HOSTS = ("wsl$", "wsl.localhost")


def is_listable(project: str | None) -> bool:
    """DSH does not list a session whose folder is no absolute path on this system."""
    if project is None:
        return True
    return bool(_ABSOLUTE_ON_WINDOWS.match(project)) if IS_WINDOWS else project.startswith("/")


def is_on_network(project: str) -> bool:
    return IS_WINDOWS and _names(project)[0] == "//"


def is_absolute_anywhere(path: str) -> bool:
    return path.startswith("/") or bool(_WINDOWS.match(path))


def folder_name(project: str) -> str:
    return _names(project)[-1]


def _names(path: str) -> list[str]:
    """The first is its drive, `//` on a network, or else `/`."""
    path = plain(path)
    if not _WINDOWS.match(path):
        return ["/", *filter(None, path.split("/"))]
    root = ["//"] if re.match(r"[\\/]{2}", path) else []
    return [*root, *filter(None, re.split(r"[\\/]", path))] or ["/"]


def _key(path: str) -> list[str]:
    """Windows ignores case, and has two names for WSL. macOS may decompose accents."""
    names = _names(unicodedata.normalize("NFC", path))
    if names[0] != "/":
        names = [name.casefold() for name in names]
    if names[0] == "//" and names[1:2] == [_WSL_HOSTS[0]]:
        names[1] = _WSL_HOSTS[1]
    return names


def is_within(path: str, folder: str) -> bool:
    return _key(path)[: len(above := _key(folder))] == above


class Route(NamedTuple):
    """A folder that is somewhere else now, with all that is in it."""

    old: str  # on any system
    new: str  # on this one


def routed(path: str, routes: Sequence[Route]) -> str:
    """By the nearest folder above it that has a route. Of two routes for that, the first."""
    fitting = [route for route in routes if is_within(path, route.old)]
    if not fitting:
        return path
    old, new = max(fitting, key=lambda route: len(_names(route.old)))
    return join(new, *_names(path)[len(_names(old)) :])


def across_wsl(project: str) -> Iterator[str]:
    """The same folder, as it is seen from the other side of WSL."""
    names, key = _names(project), _key(project)
    if IS_WINDOWS and len(key) > 2 and key[:2] == ["/", "mnt"] and len(key[2]) == 1:
        yield join(f"{key[2].upper()}:\\", *names[3:])
    elif not IS_WINDOWS and key[0].endswith(":"):
        yield join("/mnt", key[0][0], *names[1:])
    elif not IS_WINDOWS and key[:2] == ["//", _WSL_HOSTS[1]]:
        yield join("/", *names[3:])
