"""Where a message becomes a sentence."""

from string import Formatter
from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.units import format_size
from dsh_gc.report.diagnoses import diagnosis
from dsh_gc.report.english import SENTENCES
from dsh_gc.report.language import Language, joined, speaking, tr


def sentence(message: Message) -> str:
    return _Wording().format(tr(SENTENCES[message.code]), **dict(message.parameters))


def in_english(message: Message) -> str:
    with speaking(Language.ENGLISH):
        return sentence(message)


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            value = sentence(value)
        elif isinstance(value, tuple):
            value = joined(value)
        match format_spec:
            case "path":
                return plain(value)
            case "size":
                return format_size(value)
            case "diagnosis":
                return diagnosis(value)
            case "lower":
                return str(value).lower()
        return format(value, format_spec)
