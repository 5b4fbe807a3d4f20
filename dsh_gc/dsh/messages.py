"""What has been said in a session, as apart from how its log is built."""

import json
from collections.abc import Iterable, Iterator

_STRUCTURE = ("type", "role", "kind", "id", "callId", "toolCallId", "attachmentId", "mediaType")
# What a tool was given and what it gave back: the keys and numbers in these were said too.
_FREE_FORM = ("arguments", "meta")
# What DSH adds to a turn by itself. Any other source, such as a goal, began with the user.
_CONTEXT = ("runtime-context", "agent-instructions", "skill-catalog", "working-directory", "plugin")


def texts_in(line: bytes) -> Iterator[str]:
    return _texts(json.loads(line), "")


def _texts(value: object, key: str) -> Iterator[str]:
    if isinstance(value, str):
        if key not in _STRUCTURE:
            yield value
    elif key in _FREE_FORM:
        yield json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, key)


def has_users_message(lines: Iterable[bytes]) -> bool:
    """A queued one counts, and so does whatever cannot be understood."""
    try:
        for event in map(json.loads, lines):
            if event["type"] == "user/message":
                messages = [event["data"]]
            else:
                messages = (
                    event["data"]["inserted"] if event["type"] == "agent/inbox/spliced" else []
                )
            if any(one.get("source", {}).get("kind") not in _CONTEXT for one in messages):
                return True
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return True
    return False
