"""Writing a report or an export where the user asks."""

import os

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.outputs import is_own_output
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import reason


def save_output(path: str, text: str) -> str:
    """Only an earlier output is overwritten: a slip of the hand must not cost a file."""
    path = plain(os.path.abspath(path))
    try:
        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb") as file:
                if not is_own_output(file.read(512)):
                    raise UsageError(Message(Code.OUTPUT_NOT_OURS, path=path))
        with open(path, "w", encoding="utf-8", newline="\n") as output:
            output.write(text + "\n")
    except OSError as error:
        raise UsageError(Message(Code.OUTPUT_NOT_WRITTEN, path=path, why=reason(error))) from None
    return path
