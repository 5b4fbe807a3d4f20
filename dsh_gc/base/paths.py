"""Paths as text. Nothing here looks at a disk."""

import os
import re
from collections.abc import Iterator

PathLike = str | os.PathLike[str]
IS_WINDOWS = os.name == "nt"
SEPARATOR = os.sep


def can_be_path(text: str) -> bool:
    """JSON and YAML can spell texts that the system, or its locale, takes for no path."""
    try:
        return b"\0" not in os.fsencode(text) and not re.search("[\ud800-\udfff]", text)
    except UnicodeEncodeError:
        return False


def plain(path: str) -> str:
    """A path as people and DSH spell it: without the prefix that lifts Windows' length limit."""
    return "\\\\" + path[8:] if path.startswith("\\\\?\\UNC\\") else path.removeprefix("\\\\?\\")


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, by spelling alone."""
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes; or the whole of it, if it lies elsewhere."""
    if path.startswith(folder + os.sep):
        return path[len(folder) + 1 :].replace(os.sep, "/")
    return plain(path)


def ancestor(path: str, levels: int) -> str:
    for _ in range(levels):
        path = os.path.dirname(path)
    return path


def depth_below(path: str, folder: str) -> int:
    return path.count(os.sep) - folder.rstrip(os.sep).count(os.sep)


def segments(path: str) -> list[str]:
    return path.split(os.sep)


def join(folder: str, *names: str) -> str:
    return os.path.join(folder, *names)


def parent(path: str) -> str:
    """Quicker than `ancestor`, for a path that is neither a root nor directly in one."""
    return path.rpartition(os.sep)[0]


def above(path: str) -> Iterator[str]:
    """The folders that it lies in, the nearest first."""
    while path := parent(path):
        yield path


def locate(path: str, folder: str) -> str:
    """The reverse of `relative`."""
    if path.startswith(("/", "\\")) or path[1:2] == ":":
        return extended(path)
    return folder + os.sep + path.replace("/", os.sep)


def extended(path: str) -> str:
    """An absolute path in the form that may pass Windows' 260 characters, as sessions' do."""
    if not IS_WINDOWS or path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path
