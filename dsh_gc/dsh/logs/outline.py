"""The little that DSH's sidebar shows of a session, and the cache record from which it has that."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.logs.sessions import event_time

# An outline depends on no other events than these, and the last.
OUTLINED = (b'"turn/start"', b'"session/title"', b'"user/message"')


class Outline(NamedTuple):
    header: Mapping[str, Any]
    title: str | None
    last_prompt: int | None  # in milliseconds
    last_event: int | None  # in nanoseconds
    has_turns: bool


def outline_of(lines: Iterable[bytes]) -> Outline:
    """From a log's whole lines. The caller knows that the first is a header."""
    lines = iter(lines)
    header = json.loads(last := next(lines))
    title = last_prompt = last_event = None
    has_turns = False
    for last in lines:
        kind = event_type(last)
        has_turns = has_turns or kind == "turn/start"
        if kind in ("session/title", "user/message"):
            with suppress(*NOT_UNDERSTOOD):
                event = json.loads(last)
                if kind == "session/title":
                    title = str(event["data"]["title"])
                elif event["data"]["source"]["kind"] == "user":
                    last_prompt = int(event["time"])
    with suppress(*NOT_UNDERSTOOD):
        event = json.loads(last)
        last_event = event_time(event.get("time") or event.get("time0") or event["createdAt"])
    return Outline(header, title, last_prompt, last_event, has_turns)


def cache_record(outline: Outline, fields: Mapping[str, object]) -> bytes:
    """For the log whose header is the outline's, but for these fields.

    DSH shows the rows of a record without opening its log. These claim to be from before the
    first event, so when DSH does open it, nothing is taken on trust.
    """
    header = {**outline.header, **fields}
    identity = {key: header[key] for key in header if key in ("createdAt", "cwd", "isSeeded")}
    if header["version"] >= 4:  # a record without a version gives its title to a log of any
        identity["formatVersion"] = header["version"]
    is_blank = not (outline.has_turns or outline.last_prompt)
    values = {
        "title": outline.title,
        "sessionListMetadata": {"blank": is_blank, "lastPromptAt": outline.last_prompt},
    }
    rows = {key: {"ver": 1, "seq": -1, "val": value} for key, value in values.items()}
    document = {"version": 7, "record": {"identity": identity, "rows": rows}}
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return text.encode(errors="backslashreplace") + b"\n"
