"""The notices in which DSH tells the model where the whole of a long output is."""

import re
from collections.abc import Iterator
from typing import Any

WORDS = (b"stored at: ", b"full output: ", b"locator")  # no line without one has a notice
_DSHS_OWN = (None, "tool", "session-reference", "tool-jobs")  # the sources of messages with notices
_PROSE = r"[\s(=`|]'?/|\.log\]"  # a folder is never taken to run on into this, or over a colon
_FOLDER = rf'(?:[A-Za-z]:|(?=[\\/]))(?:(?!{_PROSE})[^"\n:\uff1a]){{0,4000}}?[\\/]'
_SPILL = _FOLDER + r"session-[0-9a-f]{12}[\\/]{1,4}[0-9a-f]{12}-[\w.~-]{1,255}?"
_OUTPUT = _FOLDER + r"dsh-subprocess-[\w-]{1,99}\.log"

# Each has three groups: the words before the paths, the paths, and the words after them.
OF_RESULTS = (
    re.compile(
        rf"(Full (?:[a-z]{{1,20}} )?(?:result|output) stored at: )({_SPILL})"
        r"(\. Use (?:read with offset/limit(?:, or grep this path to search within it)?\.)?)"
    ),
    re.compile(
        r"(\[(?:output truncated|some output was dropped from memory); full output: )"
        rf"((?>{_OUTPUT})(?:, (?>{_OUTPUT}))*)(\])"
    ),
)
NOTICES = (*OF_RESULTS, re.compile(rf'("locator": ?")({_SPILL})(")'))


def paths_in(notice: re.Match[str]) -> list[str]:
    return re.findall(_OUTPUT, notice[2]) if notice[3] == "]" else [notice[2]]


def texts_of_dsh(kind: str, data: Any) -> Iterator[Any]:
    """The blocks of text in an event that neither the user nor a model wrote."""
    for message in messages_in(kind, data):
        if message.get("source", {}).get("kind") in _DSHS_OWN:
            for block in message["content"]:  # before format 4, a result is a block of blocks
                yield from (
                    one for one in block.get("content", [block]) if one.get("type") == "text"
                )


def messages_in(kind: str, data: Any) -> list[Any]:
    """What an event has from the user, from a tool or from DSH. Each has a `content`."""
    match kind:
        case "user/message" | "tool/ptc-dispatch":
            return [data]
        case "tool/result":
            return [data["message"]]
    return list(data["inserted"]) if kind == "agent/inbox/spliced" else []
