"""The language in which people are addressed. English is the source, and needs no catalogue."""

import gettext
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from functools import cache
from pathlib import Path

from dsh_gc.base.messages import Message

DOMAIN = "dsh_gc"
CATALOGUES = Path(__file__).with_name("locale")


class Language(StrEnum):
    CHINESE = "zh"
    ENGLISH = "en"


_spoken = ContextVar("language", default=Language.ENGLISH)


def spoken() -> Language:
    return _spoken.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _spoken.set(language)
    try:
        yield
    finally:
        _spoken.reset(token)


@contextmanager
def speaking_with_click(language: Language) -> Iterator[None]:
    """click asks gettext's default domain, which takes its language from the environment."""
    domain, before = gettext.textdomain(), os.environ.get("LANGUAGE")
    gettext.bindtextdomain(gettext.textdomain(DOMAIN), CATALOGUES)
    os.environ["LANGUAGE"] = language
    try:
        with speaking(language):
            yield
    finally:
        gettext.textdomain(domain)
        del os.environ["LANGUAGE"]
        os.environ.update({} if before is None else {"LANGUAGE": before})


@cache
def _catalogue(language: Language) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, CATALOGUES, [language], fallback=True)


def tr(text: str, /, **fields: object) -> str:
    """Translates a text, and then fills in any fields."""
    text = text and _catalogue(spoken()).gettext(text)
    return text.format(**fields) if fields else text


def sentence(message: Message) -> str:
    return message.text(spoken())


def tr_plural(one: str, many: str, number: int, /) -> str:
    return _catalogue(spoken()).ngettext(one, many, number).format(n=number)


def later(text: str) -> str:
    """Puts a text in the catalogue, for `tr` to find once the language is known."""
    return text


def later_plural(one: str, many: str) -> tuple[str, str]:
    return one, many


def labelled(label: str, text: str) -> str:
    return tr("{label}: {text}", label=label, text=text)


def said_of(subject: str, predicate: str) -> str:
    return tr("{subject} {predicate}", subject=subject, predicate=predicate)


def aside(text: str, note: str) -> str:
    return tr("{text} ({note})", text=text, note=note)


def quoted(title: str) -> str:
    return tr('"{title}"', title=title)


def joined(parts: Iterable[str]) -> str:
    return tr(", ").join(parts)
