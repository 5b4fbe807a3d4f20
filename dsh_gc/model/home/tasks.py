"""A scheduled task. Version 1 of DSH's storage binds each to a session, and 2 gives it a target."""

from collections.abc import Mapping
from typing import Any

_KEYS = {"sessionId", "record", "status", "lastDelivery", "deliveryHistory"}
_KEYS_2 = _KEYS | {"target", "involvedSessionIds", "createdAt", "updatedAt", "pendingDelivery"}


def session_of(task: Mapping[str, Any]) -> str | None:
    """None if it starts sessions of its own. Raises LookupError or TypeError for another shape."""
    if "target" in task and task["target"]["kind"] in ("new", "new_once"):
        session = task["target"].get("sessionId")
    elif (session := task.get("target", task)["sessionId"]) is None:
        raise TypeError(session)
    if not isinstance(session, str | None):
        raise TypeError(session)
    return session


def version_of(task: Mapping[str, Any]) -> int | None:
    """The first that takes it. One task of another shape keeps DSH from opening any.

    Its `record` is taken on trust.
    """
    status = task.get("status", "active")
    if not isinstance(task.get("record"), dict):
        return None
    if status in ("active", "inactive") and _KEYS.issuperset(task):
        return 1
    return (
        2
        if status in ("active", "inactive", "paused", "ended") and _KEYS_2.issuperset(task)
        else None
    )


def title_of(task: Any) -> str | None:
    record = task.get("record")
    texts = (record.get("title"), record.get("prompt")) if isinstance(record, dict) else ()
    return next((text for text in texts if text and isinstance(text, str)), None)
