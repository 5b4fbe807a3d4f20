"""Hiding the text of `--containing`. DSH makes titles of first messages, so they can have it."""

from typing import Any

_MASK = "***"
_TELLING = 4  # this many characters of it, at the end of a title that DSH has cut short


def masked(title: str, secret: str | None) -> str:
    if not secret:
        return title
    title, secret = (" ".join(text.split()) for text in (title, secret))
    title = title.replace(secret, _MASK)
    stem = title.rstrip(".…")
    for length in range(min(len(secret), len(stem)), _TELLING - 1, -1):
        if stem.endswith(secret[:length]):
            return stem[:-length] + _MASK
    return title


def masked_json(value: Any, secret: str, key: str = "") -> Any:
    """Ids and paths stay whole, since programs act on them."""
    if isinstance(value, dict):
        return {name: masked_json(inner, secret, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [masked_json(inner, secret) for inner in value]
    return masked(value, secret) if isinstance(value, str) and key in ("title", "name") else value
