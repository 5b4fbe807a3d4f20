"""Finding the text of `--containing` in another text, and showing that one without it.

It may be the start of a password, so the whole word that has it is masked: `***` stands for the
text, and a `_` for each other character of the word. So `sk-` in "task-list" reads `__***____`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from dsh_gc.model.nodes import Findings

Span = tuple[int, int]

_MASK = "***"
_TELLING = 4  # this many characters of it, at the end of a title that DSH has cut short
_LONGEST_PART = 24  # of a masked word, on each side
_CONTEXT, _MARGIN = 32, 256
# Chinese has no spaces, so each of its characters ends a word.
_REST_OF_WORD = re.compile("[^\\s\u2e80-\u9fff\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]*")


def spans(text: str, wanted: str, match_case: bool = False) -> Iterator[Span]:
    """Where `wanted` is. Unicode folds some letters into several, such as ß into ss."""
    folded, wanted = (text, wanted) if match_case else (text.casefold(), wanted.casefold())
    at = folded.find(wanted)
    has_grown = at >= 0 and len(folded) != len(text)
    ends = list(accumulate(len(one.casefold()) for one in text)) if has_grown else []
    while at >= 0:
        end = at + len(wanted)
        yield (bisect_right(ends, at), bisect_right(ends, end - 1) + 1) if ends else (at, end)
        at = folded.find(wanted, end)


def word_at(text: str, span: Span) -> Span:
    """The span, widened to whole words. A very long one is followed only so far."""
    start, end = span
    before = _REST_OF_WORD.match(text[max(start - _MARGIN, 0) : start][::-1])
    after = _REST_OF_WORD.match(text, end, end + _MARGIN)
    return start - (before.end() if before else 0), after.end() if after else end


def excerpt(text: str, span: Span, secret: str) -> str:
    """A little of the line on each side, in which any other word with the secret is masked too."""
    (start, end), room = word_at(text, span), _MARGIN + len(secret)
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


def _masked_words(text: str, secret: str) -> str:
    parts, done = list[str](), 0
    for span in spans(text, secret):
        start, end = word_at(text, span)
        if span[0] >= done:
            parts += text[done:start], _mask(span, (max(start, done), end))
        done = max(done, end)
    return "".join(parts) + text[done:]


def masked(title: str, secret: str | None) -> str:
    """DSH makes titles of first messages, and may capitalise one or cut it short."""
    if not (secret := " ".join((secret or "").split())):
        return title
    title = _masked_words(" ".join(title.split()), secret)
    stem = title.rstrip(".…")
    for length in range(min(len(secret), len(stem)), _TELLING - 1, -1):
        if stem[-length:].casefold() == secret[:length].casefold():
            return stem[:-length] + _MASK
    return title


def shows(findings: Findings, secret: str) -> bool:
    texts = (findings.title or "", *(attached.name for attached in findings.attached))
    start = "".join(secret.split()[:1])[:_TELLING].casefold()
    return any(_MASK in masked(text, secret) for text in texts if start in text.casefold())
