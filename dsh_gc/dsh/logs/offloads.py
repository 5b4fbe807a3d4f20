"""Which images a session's next turn would send, and the event that makes it send placeholders.

A request is made of the *surface*: every message, until compaction replaces a stretch of them. An
`image/offload` that names anything else, or names an image twice, stops the session from resuming.
"""

import json
import re
from collections.abc import Container, Iterable, Iterator
from typing import Any

CONFIRMED_VERSION = 4  # of the logs in which the real DSH has taken the event that we write
NOT_UNDERSTOOD = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)

_FLAT_RESULTS = 4  # before this version, the blocks of a tool's result lay a level deeper
_WITH_IMAGES = ("user/message", "tool/result")
_ON_THE_SURFACE = (*_WITH_IMAGES, "system/message", "developer/message", "assistant/message")
_START = re.compile(rb'\{"type":"([^"]+)","seq":([0-9]{1,15}),')
_WORTH_PARSING = (b'"attachmentId"', b'"image/offload"', b'"replace"', b'"agent/inbox/spliced"')


class Surface:
    """Raises one of NOT_UNDERSTOOD where DSH would not accept the log, or we cannot tell."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self.seen: set[str] = set()  # every image that was ever in a message
        self._messages: list[int] = []
        # By `seq`. An image that has been offloaded keeps its position, as None.
        self._images: dict[int, list[str | None]] = {}
        self._inboxes: dict[str | None, list[set[str]]] = {}
        self._version = _FLAT_RESULTS
        for line in lines:
            if (start := _START.match(line)) and not any(word in line for word in _WORTH_PARSING):
                if start[1].decode() in _ON_THE_SURFACE:
                    self._messages.append(int(start[2]))
            else:
                self.apply(json.loads(line))

    @property
    def sent(self) -> set[str]:
        return {digest for images in self._images.values() for digest in images if digest}

    @property
    def queued(self) -> set[str]:
        """In messages that wait for a turn. No event can offload these yet."""
        return set().union(*(images for inbox in self._inboxes.values() for images in inbox))

    def targets(self, lost: Container[str]) -> list[dict[str, Any]]:
        return [
            {"seq": seq, "imageIndexes": indexes}
            for seq, images in self._images.items()
            if (indexes := [index for index, one in enumerate(images) if one and one in lost])
        ]

    def apply(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "session":
            self._version = event.get("version", 0)
        elif kind in _ON_THE_SURFACE:
            self._add(event)
        elif kind == "image/offload":
            for target in event["data"]["targets"]:
                for index in target["imageIndexes"]:
                    if self._images[target["seq"]][index] is None:
                        raise ValueError("offloaded twice")
                    self._images[target["seq"]][index] = None
        elif kind == "agent/inbox/spliced":
            data = event["data"]
            inbox, start = self._inboxes.setdefault(data.get("target"), []), data.get("start", 0)
            inserted = [set(map(_digest, _image_blocks(one))) for one in data["inserted"]]
            inbox[start : start + data.get("removedCount", 0)] = inserted

    def _add(self, event: dict[str, Any]) -> None:
        seq, operation = event["seq"], event.get("surfaceOp", "append")
        if operation == "append":
            self._messages.append(seq)
        else:  # older formats have the shorter keys
            first = self._messages.index(operation.get("startSeq", operation.get("start")))
            last = self._messages.index(operation.get("endSeq", operation.get("end")), first)
            for replaced in self._messages[first : last + 1]:
                self._images.pop(replaced, None)
            self._messages[first : last + 1] = [seq]
        if event["type"] in _WITH_IMAGES:
            content = event["data"].get("message", event["data"])["content"]
            blocks = list(_image_blocks(content))
            if self._version >= _FLAT_RESULTS:
                blocks = [
                    one for one in content if isinstance(one, dict) and one.get("type") == "image"
                ]
            self.seen.update(map(_digest, blocks))
            if blocks:
                self._images[seq] = [
                    None if b.get("offloaded") is True else _digest(b) for b in blocks
                ]


def offloaded_images(lines: Iterable[bytes]) -> set[str]:
    """The digests that no turn needs any more, wherever they stand."""
    try:
        surface = Surface(lines)
    except NOT_UNDERSTOOD:
        return set()  # it may need any of them
    return surface.seen - surface.sent - surface.queued


class CheckedLog:
    """The lines of a log that we mean to append to. Each is parsed, and none may be missing."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = iter(lines)
        self._count = self._time = 0

    def __iter__(self) -> Iterator[bytes]:
        if json.loads(next(self._lines, b""))["version"] != CONFIRMED_VERSION:
            raise ValueError("version")
        for line in self._lines:
            event = json.loads(line)
            if event["seq"] != self._count or type(event["time"]) is not int:
                raise ValueError("seq")
            self._count, self._time = self._count + 1, event["time"]
            yield line

    def offload_event(self, targets: list[dict[str, Any]]) -> bytes:
        """With the time of the last event, so the plan is repeatable and the age is unchanged."""
        event = {"type": "image/offload", "seq": self._count, "time": self._time}
        line = json.dumps(event | {"data": {"targets": targets}}, separators=(",", ":"))
        return line.encode() + b"\n"


def _image_blocks(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.get("type") == "image":
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _image_blocks(inner)


def _digest(block: dict[str, Any]) -> str:
    return str(block["attachment"]["attachmentId"]).removeprefix("sha256:")
