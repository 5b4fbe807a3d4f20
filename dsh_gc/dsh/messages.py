"""Whether a user has said anything in a session."""

import json
from collections.abc import Iterable

# What DSH adds to a turn by itself. Any other source, such as a goal, began with the user.
_CONTEXT = ("runtime-context", "agent-instructions", "skill-catalog", "working-directory", "plugin")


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
