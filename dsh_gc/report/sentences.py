"""Where a message becomes a sentence."""

from string import Formatter
from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain
from dsh_gc.base.units import format_size
from dsh_gc.report.english import SENTENCES


def sentence(message: Message) -> str:
    return _Wording().format(SENTENCES[message.code], **dict(message.parameters))


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            value = sentence(value)
        elif isinstance(value, tuple):
            value = ", ".join(value)
        match format_spec:
            case "path":
                return plain(value)
            case "size":
                return format_size(value)
            case "lower":
                return str(value).lower()
        return format(value, format_spec)
