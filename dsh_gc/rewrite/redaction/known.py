"""The keys that a redaction knows from its matches, and looks for without what gave them away."""

import re
from collections.abc import Iterable, Iterator

from dsh_gc.model.keys import Keys, keys_in
from dsh_gc.model.secrets import Known, Reach, looks_random
from dsh_gc.rewrite.redaction.eraser import BREAK

MOST_KEYS = 256  # each costs a look at every byte
_LIKE_A_PASSWORD = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[!#-\[\]-~]{8,}")
_LIKE_A_KEY = re.compile(r"[!#-\[\]-~]{16,}")
_IN_EVERY_OPENSSH_KEY = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU"  # that has no passphrase


def keys_among(matches: Iterable[str], sought: str | Keys) -> Known:
    """A match that is only a part of the given text tells nothing new."""
    given = sought.strip() if isinstance(sought, str) else ""
    has_lines = sought is Keys.ANY or "\n" in given
    texts = [given, *(one for one in matches if one not in given)]
    found = (key for text in texts for key in _keys_of(text, has_lines))
    keys: dict[str, Reach] = {}
    for key, reach in sorted(found, key=lambda one: -one[1]):
        if len(keys) < MOST_KEYS and not key.startswith(_IN_EVERY_OPENSSH_KEY):
            keys.setdefault(key, reach)
    return Known(sought, keys)


def _keys_of(match: str, has_lines: bool) -> Iterator[tuple[str, Reach]]:
    """Itself, each key of a known form in it, and their lines. No other word of it is one."""
    for text in (match, *(match[start:end] for start, end, _ in keys_in(match))):
        lines = re.split(BREAK, text) if has_lines else [text]
        for line in map(str.strip, lines):
            parts = [] if " " in line else filter(_LIKE_A_KEY.fullmatch, line.split('"'))
            yield from ((one, Reach.RANDOM_PIECE) for one in parts if looks_random(one))
            if any(line[start:end] == line for start, end, _ in keys_in(line)):
                yield line, Reach.ANY_PIECE
            elif _LIKE_A_PASSWORD.fullmatch(line):
                yield line, Reach.WHOLE if len(lines) == 1 else Reach.ALONE
