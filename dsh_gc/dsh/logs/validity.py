"""Whether DSH would open a log. It checks every event, and one that fails ends the conversation.

A wrong alarm could make a user delete a good conversation. So only DSH's own rules are here, and
where a newer DSH is known to be more lenient, so are these.
"""

import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.dsh.logs.events import KNOWN_TYPES, OLD_TYPES
from dsh_gc.dsh.logs.lifecycle import Lifecycle
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD

CHECKED_IN_FULL = 4  # of older formats only numbers and types are checked, of newer ones nothing
_FIRST_TO_IGNORE = 3  # DSH converts no earlier log that has an unknown event, ignorable or not
_HEADER = {
    "type": str,
    "version": int,
    "id": str,
    "createdAt": int,
    "delegationDepth": int,
    "isSeeded": bool,
}
_ABSOLUTE = re.compile(r"([A-Za-z]:)?[\\/]")
_OPTIONAL = {"cwd", "parentSession", "origin", "agentPreset"}
_ENVELOPE = {"type", "seq", "time", "data", "surfaceOp", "sourceEventSeqs", "ignorable"}


def is_known_format(version: int) -> bool:
    return version <= CHECKED_IN_FULL


def first_fault(header: dict[str, Any], lines: Iterable[bytes], is_plain: bool) -> Message | None:
    """`lines` are the whole ones after the header."""
    is_current = header["version"] == CHECKED_IN_FULL
    if is_current and not _is_valid(header):
        return Message("header_rejected")
    lifecycle, count, lines = Lifecycle(header), 0, iter(lines)
    is_followed = True
    for line in lines:
        try:
            event = json.loads(line.decode(errors="replace"))
            seq, length = _numbering(event, is_current)
        except RecursionError:  # too deep for Python, but not for DSH. Only numbers can be followed
            count, is_followed = count + 1, False
            continue
        except NOT_UNDERSTOOD:
            fault = Message("event_unreadable", seq=count)
        else:
            if seq == count:
                if is_followed and (rejection := _rejection(event, lifecycle, header["version"])):
                    return rejection
                count += length
                continue
            fault = Message("event_out_of_order", expected=count, found=seq)
        # DSH takes the rest of a plain log for a torn tail, unless a turn ends in it.
        if not is_plain or any(
            one.startswith(b'{"type":"turn/end"') for one in chain([line], lines)
        ):
            return fault
    if is_current and is_followed and header["isSeeded"] != lifecycle.has_inherited:
        return Message("header_rejected")
    return None


def _is_valid(header: dict[str, Any]) -> bool:
    """A Windows path passes on any system, since the home may be there only to be looked at."""
    optional = {key: header[key] for key in header.keys() - _HEADER.keys()}
    return (
        all(type(header.get(key)) is kind for key, kind in _HEADER.items())
        and all(key in _OPTIONAL and isinstance(value, str) for key, value in optional.items())
        and header.get("origin") in (None, "subagent", "side")
        and _ABSOLUTE.match(header.get("cwd", "/")) is not None
    )


def _numbering(event: dict[str, Any], is_current: bool) -> tuple[int, int]:
    """Its first `seq`, and how many it takes. The oldest formats pack a stream's pieces in rows."""
    if "seq0" in event and not is_current:
        return int(event["seq0"]), len(event["data"].get("texts") or event["data"]["args"])
    is_whole = "data" in event and isinstance(event["type"], str) and type(event["time"]) is int
    is_exact = _ENVELOPE.issuperset(event) and event.get("ignorable", True) is True
    if not is_whole or type(event["seq"]) is not int or (is_current and not is_exact):
        raise ValueError(event["type"])
    return event["seq"], 1


def _rejection(event: dict[str, Any], lifecycle: Lifecycle, version: int) -> Message | None:
    kind, seq = str(event.get("type")), event.get("seq", 0)
    if version < CHECKED_IN_FULL and ("seq0" in event or kind in KNOWN_TYPES or kind in OLD_TYPES):
        return None
    if kind not in KNOWN_TYPES:
        is_ignored = "ignorable" in event and version >= _FIRST_TO_IGNORE
        return None if is_ignored else Message("event_unknown", type=kind, seq=seq)
    try:
        lifecycle.accept(event)
    except NOT_UNDERSTOOD:
        return Message("event_rejected", type=kind, seq=seq)
    return None
