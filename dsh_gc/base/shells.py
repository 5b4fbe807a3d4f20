"""Quoting a word so that a shell passes it on as it is."""

import re
import shlex
from enum import Enum, auto


class Shell(Enum):
    POSIX = auto()
    FISH = auto()
    POWERSHELL = auto()
    CMD = auto()
    WINDOWS = auto()  # one of the last two, and it is not known which


def is_plain(word: str) -> bool:
    """To every shell."""
    return re.fullmatch(r"[\w./-][\w.:/=-]*", word) is not None


def quote(word: str, shell: Shell) -> str:
    if is_plain(word):
        return word
    if shell is Shell.POSIX:
        return shlex.quote(word) if word[:1] != "=" else "''" + shlex.quote(word)
    if shell is Shell.FISH:
        return "'" + re.sub(r"[\\']", r"\\\g<0>", word) + "'"
    if re.fullmatch(r"[\w.:\\/-][\w.:\\/~-]*", word):
        return word
    # Double quotes suit cmd and PowerShell alike, but PowerShell runs code inside them.
    is_code = re.search('[$`%"!\u201c-\u201e]', word)
    if shell is Shell.POWERSHELL or (shell is Shell.WINDOWS and is_code):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    # A backslash before a quote is doubled. cmd expands %NAME% even inside quotes.
    parts = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
