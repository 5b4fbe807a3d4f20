"""How the events of a version 4 log must fit together: turns, steps, calls and what they cite."""

import json
from typing import Any

from dsh_gc.dsh.logs.events import MESSAGE_ROLES
from dsh_gc.dsh.logs.offloads import Surface

Json = dict[str, Any]

_IN_A_STEP = (
    "system/message",
    "developer/message",
    "assistant/message",
    "assistant/attempt",
    "tool/call",
    "step/end",
)
_IN_A_TURN = (
    "request/header",
    "request/context",
    "tool/ptc-dispatch-start",
    "tool/ptc-dispatch",
    "tool/result",
    "llm/retry",
    "step/start",
    "turn/end",
)
_WITH_MESSAGES = {"agent/inbox/spliced": "inserted", "session/title-llm-request": "messages"}
_SOURCE_KINDS = {
    "system/message": "system-prompt",
    "assistant/message": "model",
    "tool/result": "tool",
}


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != ""


class Lifecycle:
    """`accept` raises one of NOT_UNDERSTOOD for an event that DSH rejects."""

    def __init__(self, header: Json) -> None:
        self._header, self._surface = header, Surface(())
        self._turn = self._step = 0  # the latest of each
        self._is_in_turn = self._is_in_step = False
        self._calls: dict[str, tuple[object, object] | None] = {}  # None once it has started
        self._prompts: set[int] = set()  # the user's own messages
        self._begun: dict[tuple[str, str], int] = {}  # commands, and calls from code
        self._results: dict[int, int] = {}  # all but the content of each, which a copy must share
        self._compaction: str | None = None
        self.has_inherited = False

    def accept(self, event: Json) -> None:
        kind, data = event["type"], event["data"]
        if kind in _IN_A_STEP or (kind == "tool/result" and event["surfaceOp"] == "append"):
            _require(self._is_in_step, (data["turn"], data["step"]) == (self._turn, self._step))
        _require(self._is_in_turn or kind not in _IN_A_TURN)
        if kind in MESSAGE_ROLES:
            self._message(event)
        else:
            _require("surfaceOp" not in event, "sourceEventSeqs" not in event)
        for message in data[_WITH_MESSAGES[kind]] if kind in _WITH_MESSAGES else ():
            _require_source(message)
        if kind in MESSAGE_ROLES or kind == "image/offload":
            self._surface.apply(event)
        self._nest(kind, data)
        self._cite(event)

    def _message(self, event: Json) -> None:
        kind, data = event["type"], event["data"]
        message = data if kind == "user/message" else data["message"]
        source, blocks = _require_source(message), message["content"]
        _require(
            _is_text(message["id"]), message["role"] == MESSAGE_ROLES[kind], "surfaceOp" in event
        )
        _require(
            isinstance(blocks, list), source["kind"] == _SOURCE_KINDS.get(kind, source["kind"])
        )
        _require(*(not isinstance(one, dict) or one.get("type") != "tool-result" for one in blocks))
        cited = (seq for one in event.get("sourceEventSeqs", ()) for seq in _ends(one))
        _require(*(seq < event["seq"] for seq in cited))
        if kind == "user/message" and source["kind"] == "user":
            self._prompts.add(event["seq"])
        elif kind == "assistant/message":
            _require(_is_text(source["provider"]), _is_text(source["model"]))
            for block in (block for block in blocks if block.get("type") == "tool-call"):
                _require(_is_text(block["id"]), block["id"] not in self._calls)
                self._calls[block["id"]] = block.get("name"), block.get("arguments")
        elif kind == "tool/result":
            _require(message["toolCallId"] == source["callId"])
            _require("error" not in data or message.get("isError") is True)
            if event["surfaceOp"] == "append" and self._calls.pop(source["callId"]):
                _require(data["error"]["code"] == "TOOL_NOT_STARTED")
            rest = data | {"message": message | {"content": None}}
            self._results[event["seq"]] = hash(json.dumps(rest, sort_keys=True))
            if event["surfaceOp"] != "append":
                _require(
                    self._results[event["surfaceOp"]["startSeq"]] == self._results[event["seq"]]
                )

    def _nest(self, kind: str, data: Json) -> None:
        match kind:
            case "turn/start":
                _require(not self._is_in_turn, data["turn"] == self._turn + 1)
                self._turn, self._step, self._is_in_turn = self._turn + 1, 0, True
            case "turn/end":
                _require(not self._is_in_step, data["turn"] == self._turn)
                self._is_in_turn = False
            case "step/start":
                _require(not self._is_in_step, data["turn"] == self._turn)
                _require(data["step"] == self._step + 1)
                self._step, self._is_in_step = self._step + 1, True
            case "step/end":
                _require(not self._calls)
                self._is_in_step = False
            case "tool/call":
                _require(self._calls[data["callId"]] == (data.get("name"), data.get("arguments")))
                self._calls[data["callId"]] = None
            case "compaction/start":
                _require(self._compaction is None)
                self._compaction = data["compactionId"]
            case "compaction/summary" | "compaction/end":
                _require(self._compaction == data["compactionId"])
                self._compaction = self._compaction if kind == "compaction/summary" else None
            case "session/end-seed":
                self._compaction = None
                self.has_inherited |= data.get("inherited") is True

    def _cite(self, event: Json) -> None:
        kind, data = event["type"], event["data"]
        match kind:
            case "session/title":
                _require(self._prompts.issuperset(data["messageSeqs"]))
                _require(bool(data["messageSeqs"]) != (data["source"]["kind"] == "user"))
            case "session/title-llm-request":
                _require(data["messageSeqs"], self._prompts.issuperset(data["messageSeqs"]))
            case "request/header":
                _require(isinstance(data["header"]["config"], dict), "system" not in data["header"])
            case "command/run" | "tool/ptc-dispatch-start":
                _require(_begun(kind, data) not in self._begun)
                self._begun[_begun(kind, data)] = _call_of(kind, data)
            case "command/done" | "tool/ptc-dispatch":
                _require(self._begun[_begun(kind, data)] == _call_of(kind, data))
            case "session-log-deepseek/delivery-accepted" if data.get("sessionFormatVersion") == 4:
                is_own = data["sessionId"] == self._header["id"]
                _require(data["throughSeq"] < event["seq"], is_own or self._header["isSeeded"])


def _require_source(message: Json) -> Json:
    source: Json = message["source"]
    _require(_is_text(source["kind"]), source["kind"] != "plugin")
    return source


def _ends(cited: Any) -> list[int]:
    """A log writes a stretch of `seq`s as its first and its last."""
    return cited if isinstance(cited, list) else [cited]


def _begun(kind: str, data: Json) -> tuple[str, str]:
    key = "commandId" if kind.startswith("command/") else "subCallId"
    return key, data[key]


def _call_of(kind: str, data: Json) -> int:
    """A call from code must end as it began."""
    keys = (
        () if kind.startswith("command/") else ("rootCallId", "parentCallId", "name", "arguments")
    )
    return hash(json.dumps([data.get(key) for key in keys], sort_keys=True))
