"""What has been said in a session, as apart from how its log is built."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from unicodedata import is_normalized, normalize

from dsh_gc.dsh.logs.events import KNOWN_TYPES, OLD_TYPES
from dsh_gc.dsh.logs.sessions import event_time
from dsh_gc.model.answers.hits import Speaker
from dsh_gc.model.answers.window import Words

Json = dict[str, Any]

_STRUCTURE = ("type", "role", "kind", "id", "callId", "toolCallId", "attachmentId", "mediaType")
# What a tool was given and what it gave back: the keys and numbers in these were said too.
_FREE_FORM = ("arguments", "meta")
# What DSH adds to a turn by itself. Any other source, such as a goal, began with the user.
_CONTEXT = ("runtime-context", "agent-instructions", "skill-catalog", "working-directory", "plugin")

_PIECE = re.compile("(text|reasoning|tool-call)-(chunks|delta)")
_ESCAPINGS = 3  # in a tool's arguments, in JSON or code that those hold, and once more in that
_ESCAPES = re.compile(r'(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))+')
# What the tools put before each line: `read`, `str_replace_editor`, `cat -n`, `grep` and a patch.
_LINE_START = re.compile(r"\n(?: *[0-9]+(?:: ?|  |\t)|Line [0-9]+: |\+)")
_BETWEEN_PIECES = re.compile(r'"(?:\n|, ?)"')  # of a quoted session, or of a stream in a broken log


def speaker_of(event: Json) -> Speaker:
    kind = str(event["type"])
    if kind == "user/message":
        is_context = event["data"].get("source", {}).get("kind") in _CONTEXT
        return Speaker.DSH if is_context else Speaker.USER
    if kind.startswith(("assistant/", "tool/call")) or kind.endswith("-chunks"):
        return Speaker.MODEL
    others = {"agent/inbox/spliced": Speaker.USER, "session/title": Speaker.TITLE}
    return Speaker.TOOL if kind.startswith("tool/") else others.get(kind, Speaker.DSH)


def words_of(line: bytes) -> Words | None:
    """What the user or the model wrote in this event, without thoughts and calls of tools."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        event = json.loads(line)
        blocks = event["data"].get("message", event["data"])["content"]
        text = "\n".join(one["text"] for one in blocks if one["type"] == "text").strip()
        if text and (speaker := speaker_of(event)) in (Speaker.USER, Speaker.MODEL):
            return Words(speaker, text, event_time(event.get("time")))
    return None


def unknown_part(event: Json) -> str:
    """Of a plugin's event, nobody knows which keys and numbers are only its structure."""
    is_known = event["type"] in KNOWN_TYPES or event["type"] in OLD_TYPES or _is_piece(event)
    return "" if is_known else json.dumps(event.get("data"), ensure_ascii=False)


def texts_in(value: object, key: str = "") -> Iterator[str]:
    """All but the pieces of a stream."""
    if isinstance(value, str):
        if key not in _STRUCTURE:
            yield value
    elif key in _FREE_FORM:
        yield json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    elif isinstance(value, dict) and not _is_piece(value):
        for name, inner in value.items():
            yield from texts_in(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from texts_in(inner, key)


def _is_piece(value: Json) -> bool:
    return _PIECE.fullmatch(str(value.get("type"))) is not None


def pieces_in_event(event: Json) -> Iterator[tuple[object, str]]:
    """Of the model's stream, each with the index of its block. Before v2, each is an event."""
    data = event.get("data")
    for entry in (data.get("stream") or [event | data]) if isinstance(data, dict) else ():
        piece = entry.get("chunk", entry)
        if _is_piece(piece):
            lone = piece.get("text") or piece.get("argumentsDelta") or ""
            yield str(piece.get("index")), "".join(piece.get("texts") or piece.get("args") or lone)


def readings(text: str) -> Iterator[tuple[str, bool]]:
    """What a text may stand for, the plainest last, and whether that took joining its parts."""
    joined = _BETWEEN_PIECES.sub("", text)
    for form, is_joined in [(joined, True), (text, False)] if joined != text else [(text, False)]:
        for _ in range(_ESCAPINGS + 1):
            yield (lines := form.replace("\r\n", "\n")), is_joined
            if not is_normalized("NFC", lines):
                yield (lines := normalize("NFC", lines)), True
            if (unnumbered := _LINE_START.sub("\n", lines)) != lines:
                yield unnumbered, True
            form, count = _ESCAPES.subn(lambda escapes: json.loads(f'"{escapes[0]}"'), form)
            if not count:
                break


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
