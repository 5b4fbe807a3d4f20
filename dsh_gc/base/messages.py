"""What dsh-gc has to say, as a value that any language can word."""

from dataclasses import dataclass
from typing import TypeAlias

from dsh_gc.base.codes import Code

Parameter: TypeAlias = "str | int | tuple[str, ...] | Message"


@dataclass(frozen=True, init=False)
class Message:
    code: Code
    parameters: tuple[tuple[str, Parameter], ...]

    def __init__(self, code: Code, /, **parameters: Parameter) -> None:
        vars(self).update(code=code, parameters=tuple(parameters.items()))


def in_english(message: Message) -> str:
    """For the library's callers alone, who were promised sentences and pass through no view."""
    import dsh_gc.report.sentences as sentences  # the one import against the flow

    return sentences.in_english(message)
