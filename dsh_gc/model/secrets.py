"""Finding the text of `--containing` in another text, and showing that one without it.

It may be the start of a password, so the whole word that has it is masked: `***` stands for the
text, and a `_` for each other character of the word. So `sk-` in "task-list" reads `__***____`.
"""

import re
import string
from collections.abc import Container, Iterable, Iterator, Mapping
from enum import IntEnum, auto
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from dsh_gc.model.home.nodes import Findings
from dsh_gc.model.keys import CUT_SHORT, Keys, keys_in

Span = tuple[int, int]


class Reach(IntEnum):
    """Where a key counts. Each includes those before it."""

    ALONE = auto()  # with no other text, as a tool's result has the lines of a file
    WHOLE = auto()
    RANDOM_PIECE = auto()  # a long start or end that a tool has left of it, if that looks random
    ANY_PIECE = auto()

    def takes(self, piece: str) -> bool:
        return self is Reach.ANY_PIECE or (self is Reach.RANDOM_PIECE and looks_random(piece))


class Known(NamedTuple):
    """What was looked for, with the keys that it led to."""

    sought: str | Keys
    keys: Mapping[str, Reach]


Secret = str | Keys | Known
ANCHOR, _LONG_PIECE = 8, 16

_MASK = "***"
_TELLING = 4  # a start of it that is this long is masked too
_LONGEST_PART = 24  # of a masked word, on each side
_CONTEXT, _MARGIN = 32, 256
_IN_A_KEY, _LONGEST_KEY = string.ascii_letters + string.digits + "-_", 4096
_CHANGE = re.compile("(?=[a-z][A-Z]|[A-Za-z][0-9]|[0-9][A-Za-z])")
_SYLLABLE = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_IN_A_SYLLABLE_OF_A_NAME = 3.5  # characters, on average. In random text there are about 2
# Private keys start alike, and a sign of Base64 may be where two of them part.
_FIRST_OF_PRIVATE_KEY = re.compile("(?:M[CEHI]|b3Blbn)[A-Za-z0-9+/]{58,}")
# Enough to be a password's: a short word, six letters, or four characters that are not all letters.
_SCRAP = re.compile(
    r"(?ai)(?=((?:(?<![a-z])|(?<=\\[nrt]))[a-z]{4,5}(?![a-z])|[a-z]{6}|(?![a-z]{4})\S{4}))"
)
_ESCAPE = re.compile(r"\\(?:[bfnrt]|u[0-9a-fA-F]{4})")
# Chinese has no spaces, so each of its characters ends a word.
_REST_OF_WORD = re.compile("[^\\s\u2e80-\u9fff\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]*")


def spans(text: str, wanted: Secret, match_case: bool = False) -> Iterator[Span]:
    """Where `wanted` is. Unicode folds some letters into several, such as ß into ss."""
    if isinstance(wanted, Keys):
        yield from ((start, end) for start, end, _ in keys_in(text))
        return
    if isinstance(wanted, Known):
        pieces = (span for key, reach in wanted.keys.items() for span in _pieces(text, key, reach))
        yield from sorted({*spans(text, wanted.sought, match_case), *pieces})
        return
    folded, wanted = (text, wanted) if match_case else (text.casefold(), wanted.casefold())
    place = _Unfolding(text).place if len(folded) != len(text) else int
    at = folded.find(wanted)
    while at >= 0:
        end = at + len(wanted)
        yield place(at), place(end - 1) + 1
        at = folded.find(wanted, end)


def _pieces(text: str, key: str, reach: Reach) -> Iterator[Span]:
    """All of it, or what is left of its start or its end where a tool has cut its output."""
    if reach is Reach.ALONE and text.strip() != key:
        return
    for anchor in {key[:ANCHOR], key[-ANCHOR:]}:
        at = -1
        while (at := text.find(anchor, at + 1)) >= 0:
            if key.startswith(anchor):
                span = at, at + _shared(key, text[at : at + len(key)])
            else:
                before = text[max(at + ANCHOR - len(key), 0) : at + ANCHOR]
                span = at + ANCHOR - _shared(key[::-1], before[::-1]), at + ANCHOR
            is_long, is_word = span[1] - span[0] >= _LONG_PIECE, run_at(text, span) == span
            may_be_shared = key.startswith(anchor) and _FIRST_OF_PRIVATE_KEY.match(key)
            goes_on = may_be_shared and text.startswith(("+", "/"), span[1])
            if span[1] - span[0] == len(key):
                if is_long or is_word:
                    yield span
            elif is_long and is_word and not goes_on and reach.takes(text[slice(*span)]):
                yield span


def looks_random(text: str) -> bool:
    """Whether a word keeps changing between letters and digits, or cases, and is no camelCase."""
    words = [one for one in re.findall("[A-Za-z0-9]{8,}", text) if len(_CHANGE.findall(one)) >= 3]
    syllables = _SYLLABLE.findall(text)
    is_wordy = sum(map(len, syllables)) >= _IN_A_SYLLABLE_OF_A_NAME * len(syllables)
    return any(word.islower() or word.isupper() or not is_wordy for word in words)


def _shared(one: str, other: str) -> int:
    """The length of the start that they have in common."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))


class _Unfolding:
    """From places in a folded text to those in the text itself. It only goes forward."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self._folded_at = text, 0, 0

    def place(self, folded_at: int) -> int:
        for step in (4096, 64, 1):
            while part := self._text[self._at : self._at + step]:
                if (end := self._folded_at + len(part.casefold())) > folded_at:
                    break
                self._at, self._folded_at = self._at + len(part), end
        return self._at


def word_at(text: str, span: Span) -> Span:
    """The span, widened to whole words. A very long one is followed only so far."""
    start, end = span
    before = _REST_OF_WORD.match(text[max(start - _MARGIN, 0) : start][::-1])
    after = _REST_OF_WORD.match(text, end, end + _MARGIN)
    return start - (before.end() if before else 0), after.end() if after else end


def run_at(text: str, span: Span) -> Span:
    """The span, widened to the whole of a key. The letter of an escape before it is no part."""
    start, end = span
    before = text[max(start - _LONGEST_KEY, 0) : start]
    first = start - len(before) + len(before.rstrip(_IN_A_KEY))
    if escape := _ESCAPE.match(text, max(first - 1, 0), start):
        first = escape.end()
    after = text[end : end + _LONGEST_KEY]
    return first, end + len(after) - len(after.lstrip(_IN_A_KEY))


def runs_of(
    text: str, found: Iterable[Span], spared: Container[str]
) -> Iterator[tuple[Span, Span]]:
    """Each span's run with the span, outer ones first. A spared run keeps all that is in it."""
    runs, kept = ((run_at(text, span), span) for span in found), 0
    for (start, end), span in sorted(runs, key=lambda one: (one[0][0], -one[0][1])):
        if end > kept and text[start:end] in spared:
            kept = end
        elif end > kept:
            yield (start, end), span


def length_of(secret: Secret) -> int:
    """For keys, as much of one as it takes to know it."""
    if isinstance(secret, Known):
        return max(map(length_of, (secret.sought, *secret.keys)))
    return _MARGIN * 2 if isinstance(secret, Keys) else len(secret)


def excerpt(text: str, span: Span, secret: Secret) -> str:
    """A little of the line on each side, in which any other word with the secret is masked too."""
    if secret is Keys.ANY:  # a password may stand beside its URL too
        near = text[max(span[0] - _MARGIN, 0) : span[1] + _MARGIN]
        secret = Known(secret, {near[slice(*one)]: Reach.WHOLE for one in spans(near, secret)})
    (start, end), room = word_at(text, span), _MARGIN + length_of(secret)
    before = _masked_words(text[max(start - room, 0) : start], secret).rpartition("\n")[2]
    after = _masked_words(text[end : end + room], secret).partition("\n")[0]
    if len(before) > _CONTEXT:
        before = "..." + _without_first_word(before[-_CONTEXT:])
    if len(after) > _CONTEXT:
        after = _without_first_word(after[:_CONTEXT][::-1])[::-1] + "..."
    # A word that is longer than the margin goes on into both.
    before, after = _without_first_word(before[::-1])[::-1], _without_first_word(after)
    return " ".join((before + _mask(span, (start, end)) + after).split())


def _without_first_word(text: str) -> str:
    return _REST_OF_WORD.sub("", text, count=1)


def _mask(span: Span, word: Span) -> str:
    before, after = span[0] - word[0], word[1] - span[1]
    return "_" * min(before, _LONGEST_PART) + _MASK + "_" * min(after, _LONGEST_PART)


def _masked_words(text: str, secret: Secret) -> str:
    parts, done = list[str](), 0
    found = [*spans(text, secret), *_beginnings(text, secret), *_scraps(text, secret)]
    for span in sorted(found, key=lambda one: (one[0], -one[1])):
        start, end = word_at(text, span)
        if span[0] >= done:
            parts += text[done:start], _mask(span, (max(start, done), end))
        done = max(done, end)
    return "".join(parts) + text[done:]


def _scraps(text: str, secret: Secret) -> Iterator[Span]:
    """Any part of a text to erase may be the secret, so a view hides more than is erased."""
    if isinstance(secret, Known) and isinstance(secret.sought, str):
        given = secret.sought.casefold()
        yield from (one.span(1) for one in _SCRAP.finditer(text) if one[1].casefold() in given)


def _beginnings(text: str, secret: Secret) -> Iterator[Span]:
    """What is left of it where DSH has cut a title short. A fork's title goes on after that."""
    if isinstance(secret, Keys):
        yield from (found.span() for found in re.finditer(CUT_SHORT, text))
        return
    if isinstance(secret, Known):
        yield from (
            span for one in (secret.sought, *secret.keys) for span in _beginnings(text, one)
        )
        return
    for start, _ in spans(text, secret[:_TELLING]):
        length = _shared(text[start : start + len(secret)].lower(), secret.lower())
        if length >= _TELLING and not text[start + length : start + length + 1].isalnum():
            yield start, start + length


def masked(title: str, secret: Secret | None) -> str:
    """DSH makes titles of first messages, and may capitalise one or cut it short."""
    if isinstance(secret, Known) and isinstance(secret.sought, str):
        secret = secret._replace(sought=_plain(secret.sought))
    secret = _plain(secret) if isinstance(secret, str) else secret
    return _masked_words(_plain(title), secret) if secret else title


def _plain(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))


def shows(findings: Findings, secret: Secret) -> bool:
    texts = (findings.title or "", *(attached.name for attached in findings.attached))
    start = _plain(secret)[:_TELLING].casefold() if isinstance(secret, str) else ""
    return any(_MASK in masked(text, secret) for text in texts if start in _plain(text).casefold())
