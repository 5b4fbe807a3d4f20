"""What dsh-gc has to say, as a value. `messages.toml` has the words for each code."""

import re
from dataclasses import dataclass
from functools import cache
from string import Formatter
from typing import Any, TypeAlias

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain

Parameter: TypeAlias = "str | int | tuple[str, ...] | Message"


@dataclass(frozen=True, init=False)
class Message:
    code: str
    parameters: tuple[tuple[str, Parameter], ...]

    def __init__(self, code: str, /, **parameters: Parameter) -> None:
        vars(self).update(code=code, parameters=tuple(parameters.items()))

    def text(self, language: str = "en", in_window: bool = False) -> str:
        words = catalogue()[self.code]
        if in_window and (other := words.get("window")):
            words = catalogue()[other]["window"] if isinstance(other, str) else other
        return _Wording(language, in_window).format(words[language], **dict(self.parameters))

    @property
    def button(self) -> str | None:
        """The window's way on, where that is more than trying again."""
        entry = catalogue()[self.code]
        shared = entry.get("window")
        own = (catalogue()[shared] if isinstance(shared, str) else entry).get("button")
        inner = (value.button for _, value in self.parameters if isinstance(value, Message))
        return own or next(filter(None, inner), None)


@cache
def catalogue() -> dict[str, Any]:
    import pkgutil
    import tomllib

    return tomllib.loads((pkgutil.get_data("dsh_gc.base", "messages.toml") or b"").decode())


@dataclass
class _Wording(Formatter):
    language: str
    in_window: bool

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            value = value.text(self.language, self.in_window)
        elif isinstance(value, tuple):
            value = {"en": ", ", "zh": "、"}[self.language].join(value)
        elif isinstance(value, str):
            value = plain(value)
        match format_spec:
            case "size":
                return format_size(value)
            case "diagnosis":
                return _diagnosis_in_chinese(value) if self.language == "zh" else str(value)
            case "lower":
                return str(value).lower()
        return format(value, format_spec)


def _diagnosis_in_chinese(text: str) -> str:
    """An unusual one is quoted as it is, since it may be all there is to search the web for."""
    phrases = catalogue()["DIAGNOSES"]
    for english in sorted(phrases, key=len, reverse=True):
        text = text.replace(english, phrases[english])
    return re.sub(r"at line (\d+), column (\d+)", r"第 \1 行，第 \2 列", text)
