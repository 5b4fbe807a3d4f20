"""Which images a session has offloaded: DSH sends a placeholder, and never reads their objects."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

_Place = tuple[int, int]  # an event's `seq`, and a position among its images


def offloaded_images(lines: Iterable[bytes]) -> set[str]:
    """The digests that no turn needs any more, wherever they stand."""
    images: dict[_Place, str] = {}
    offloaded: set[_Place] = set()
    queued: set[str] = set()  # on their way to a message
    for line in lines:
        if b'"attachmentId"' not in line and b'"image/offload"' not in line:
            continue
        try:
            event = json.loads(line)
            kind, data = event["type"], event["data"]
            if kind == "image/offload":
                targets = data["targets"]
                offloaded.update((one["seq"], n) for one in targets for n in one["imageIndexes"])
            elif kind in ("user/message", "tool/result"):
                for position, block in enumerate(
                    _image_blocks(data.get("message", data)["content"])
                ):
                    images[event["seq"], position] = _digest(block)
                    queued.discard(_digest(block))
                    if block.get("offloaded") is True:
                        offloaded.add((event["seq"], position))
            elif kind == "agent/inbox/spliced":
                queued.update(map(_digest, _image_blocks(data)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return set()  # what cannot be understood may need any of them
    needed = queued.union(digest for place, digest in images.items() if place not in offloaded)
    return set(images.values()) - needed


def _image_blocks(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.get("type") == "image":
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _image_blocks(inner)


def _digest(block: dict[str, Any]) -> str:
    return str(block["attachment"]["attachmentId"]).removeprefix("sha256:")
