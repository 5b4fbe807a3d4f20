"""Hiding the text of `--containing`. DSH makes titles of first messages, so they can have it."""

import re

from dsh_gc.model.nodes import Findings

_MASK = "***"
_TELLING = 4  # this many characters of it, at the end of a title that DSH has cut short


def masked(title: str, secret: str | None) -> str:
    """In any case, since a title may capitalise it."""
    if not secret:
        return title
    title, secret = (" ".join(text.split()) for text in (title, secret))
    title = re.sub(re.escape(secret), _MASK, title, flags=re.IGNORECASE)
    stem = title.rstrip(".…")
    for length in range(min(len(secret), len(stem)), _TELLING - 1, -1):
        if stem[-length:].lower() == secret[:length].lower():
            return stem[:-length] + _MASK
    return title


def shows(findings: Findings, secret: str) -> bool:
    texts = (findings.title or "", *(attached.name for attached in findings.attached))
    start = re.compile(re.escape("".join(secret.split()[:1])[:_TELLING]), re.IGNORECASE)
    return any(_MASK in masked(text, secret) for text in filter(start.search, texts))
