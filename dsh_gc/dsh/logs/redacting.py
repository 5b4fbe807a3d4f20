"""What redacting does to the events of a log: it changes what was said, and never the structure."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from dsh_gc.dsh.logs.lines import event_type, line_of
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD

Json = dict[str, Any]

# The keys whose values DSH finds things by, and those whose values are always someone's words.
_NAMES = re.compile(r"type|role|kind|name|provider|model|mediaType|cwd|signature|id|.*Ids?")
_WORDS = re.compile(
    "text|line|title|prompt|content|message|objective|note|summary|label|description|query|args"
    "|oldText|newText|answer|comment"
)
# Under any other key, such a value is taken for one of DSH's own, like `workspace-write` or a time.
_CONSTANT = re.compile(r"[A-Za-z_][A-Za-z_/:.-]{0,39}|[0-9]{4}-[0-9-]{5}T[0-9:.+Z-]{5,20}")
_PIECES = {"text-chunks": "texts", "reasoning-chunks": "texts", "tool-call-chunks": "args"}
_DELTAS = {"text-delta": "text", "reasoning-delta": "text", "tool-call-delta": "argumentsDelta"}


class Erasing(Protocol):
    def __call__(self, text: str) -> str: ...
    def title(self, title: str) -> str: ...
    def may_change(self, event: bytes) -> bool: ...


@dataclass(frozen=True)
class Redacting:
    erase: Erasing
    swap: Callable[[Json], list[Json]] = lambda block: [block]  # of an image or a file
    is_of_storage: bool = False  # one wrong value keeps DSH from opening a storage at all

    def __call__(self, line: bytes) -> bytes:
        if event_type(line) == "session/title" or self.erase.may_change(line):
            with suppress(*NOT_UNDERSTOOD):
                event = json.loads(line)
                data = self.value(old := event["data"])
                if event["type"] == "assistant/message":
                    data = self._answer(old, data)
                elif event["type"] == "assistant/attempt":
                    data["stream"] = self._stream(old["stream"])
                return line if data == old else line_of(event | {"data": data})
        return line

    def value(self, value: Any, key: str = "") -> Any:
        """Also for a record of a storage."""
        if key == "arguments":
            return self._arguments(value)
        if isinstance(value, str):
            is_constant = self.is_of_storage or _CONSTANT.fullmatch(value)
            if _NAMES.fullmatch(key) or (is_constant and not _WORDS.fullmatch(key)):
                return value
            return self.erase.title(value) if key == "title" else self.erase(value)
        if isinstance(value, list) and key != "stream":
            blocks = (new for one in value for new in (self.swap(one) if _is_block(one) else [one]))
            return [self.value(one, key) for one in blocks]
        if not isinstance(value, dict):
            return value
        new = {name: self.value(one, name) for name, one in value.items()}
        if key == "attachment" and isinstance(name := value.get("name"), str):
            new["name"] = self.erase(name)
        return new

    def _arguments(self, arguments: Any) -> Any:
        """As text they must stay the JSON that they were."""
        if isinstance(arguments, str):
            with suppress(ValueError):
                new = self._free(old := json.loads(arguments))
                return arguments if new == old else json.dumps(new, ensure_ascii=False)
        return self._free(arguments)

    def _free(self, value: Any) -> Any:
        if isinstance(value, dict):
            table: Json = {}
            for old, inner in value.items():
                key = old if _CONSTANT.fullmatch(old) else self.erase(old)
                table[f"{key} {len(table)}" if key in table else key] = self._free(inner)
            return table
        if isinstance(value, list):
            return list(map(self._free, value))
        if type(value) in (str, int) and (new := self.erase(str(value))) != str(value):
            return new
        return value

    def _answer(self, old: Json, new: Json) -> Json:
        """A provider signs reasoning, and a stream must agree with its message or be empty."""
        source, before = new["message"]["source"], old["message"]
        if source.get("replayState") != before["source"].get("replayState"):
            del source["replayState"]
        replays = source.get("replayState", {}).get("blocks", ())
        for was, block, replay in zip(
            before["content"], new["message"]["content"], replays, strict=False
        ):
            if was != block and block["type"] == "reasoning":
                for key in [key for key in replay if key.lower().endswith("signature")]:
                    del replay[key]
        is_changed = new["message"] != before or self._stream(old["stream"]) != old["stream"]
        return new | {"stream": []} if is_changed else new

    def _stream(self, records: list[Json]) -> list[Json]:
        """The pieces of a block that has a match become one."""
        texts: dict[int, list[str]] = {}
        for piece, key in filter(None, map(_piece, records)):
            texts.setdefault(piece["index"], []).append("".join(piece[key]))
        whole = {index: "".join(pieces) for index, pieces in texts.items()}
        erased = {index: new for index, old in whole.items() if (new := self.erase(old)) != old}
        result = []
        for record in records:
            piece, key = _piece(record) or ({}, "")
            if piece.get("index") not in erased:
                result.append(record if piece else self.value(record))
                continue
            text, erased[piece["index"]] = erased[piece["index"]], ""
            changes: Json = {key: [text], "dt": []}
            result.append(record | (changes if piece is record else {"chunk": piece | {key: text}}))
        return result


def _is_block(value: object) -> bool:
    return (
        isinstance(value, dict) and value.get("type") in ("image", "file") and "attachment" in value
    )


def _piece(record: Json) -> tuple[Json, str] | None:
    """What has a part of the model's text, and under which key."""
    piece = record.get("chunk", record)
    key = _PIECES.get(piece["type"]) or _DELTAS.get(piece["type"])
    return (piece, key) if key else None
