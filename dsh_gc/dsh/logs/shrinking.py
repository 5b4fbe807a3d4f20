"""What shrinking does to the events of a log. What the user and the model said is not touched."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from dsh_gc.dsh.logs.lines import event_type, line_of, seq_of
from dsh_gc.dsh.logs.notices import OF_RESULTS, messages_in, paths_in, texts_of_dsh
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.spill import key_at

Json = dict[str, Any]

LONGEST_RESULT = 8192
_START, _END = 2048, 1024  # the bytes that stay of a longer one
_CUT = "\n[dsh-gc removed {:,} bytes from the middle of this result, to save space.]\n"
_DELETED = "The full output is no longer stored: dsh-gc removed it to save space."
_RESULTS = ("tool/result", "tool/ptc-dispatch")
_WITH_FILES = ("user/message", "agent/inbox/spliced")
_ASKS_THE_USER = ("ask_user_question", "exit_plan_mode")  # so that its result is what the user said
# Where a result's `meta` repeats it for DSH's page, which without them shows the result itself.
_REPEATS = ("lines", "files", "paths", "diffs")


@dataclass
class Past:
    """The events of a log that may be shrunk."""

    end: int = 0  # the first `seq` that is left alone
    since: int | None = None  # its time, if there is such an event
    children: dict[str, int] = field(default_factory=dict)  # subagents, with where each began
    # DSH's pruner adds short copies of results, and they must go on agreeing with the originals.
    copies: dict[int, int] = field(default_factory=dict)
    spared: set[str] = field(default_factory=set)  # messages that wait, and calls to the user

    def has(self, seq: int) -> bool:
        return self.copies.get(seq, seq) < self.end


def past_of(events: Iterable[bytes], keep_turns: int) -> Past:
    past, starts = Past(), deque[Json](maxlen=keep_turns)
    for past.end, line in enumerate(events, 1):
        with suppress(*NOT_UNDERSTOOD):
            _follow(past, starts, line)
    if keep_turns:
        first = starts[0] if len(starts) == keep_turns else {"seq": 0, "time": 0}
        past.end, past.since = first["seq"], first["time"]
    return past


def _follow(past: Past, starts: deque[Json], line: bytes) -> None:
    match event_type(line):
        case "turn/start":
            starts.append(json.loads(line))
        case "subagent/catalog":
            past.children.setdefault(json.loads(line)["data"]["childId"], seq_of(line))
        case "agent/inbox/spliced":
            past.spared.update(one["id"] for one in json.loads(line)["data"]["inserted"])
        case "user/message":
            past.spared.discard(json.loads(line)["data"]["id"])
        case "tool/call" if (call := json.loads(line)["data"])["name"] in _ASKS_THE_USER:
            past.spared.add(call["callId"])
        case "tool/result" if b'"startSeq"' in line:
            original = json.loads(line)["surfaceOp"]["startSeq"]
            past.copies[seq_of(line)] = past.copies.get(original, original)


@dataclass(frozen=True)
class Shrinking:
    past: Past
    swap: Callable[[Json], list[Json]]  # the blocks that take the place of an image or a file
    is_going: Callable[[str], bool]  # of spill, by its key

    def __call__(self, line: bytes) -> bytes:
        kind = event_type(line)
        is_large = kind in (*_RESULTS, *_WITH_FILES, "assistant/message")
        if is_large and self.past.has(seq_of(line)):
            with suppress(*NOT_UNDERSTOOD):
                event = json.loads(line)
                if any(list(self._edits(kind, event["data"]))):
                    return line_of(event)
        return line

    def _edits(self, kind: str, data: Json) -> Iterator[bool]:
        """Makes each, and tells whether it changed anything."""
        if kind == "assistant/message" and data["stream"] and not data.get("interrupted"):
            data["stream"] = []
            yield True
        for message in messages_in(kind, data):
            is_asking = message.get("name") in _ASKS_THE_USER
            if is_asking or {message.get("id"), message.get("toolCallId")} & self.past.spared:
                return
        for message in messages_in(kind, data):
            old = message["content"]
            new = [x for one in old for x in (self.swap(one) if "attachment" in one else [one])]
            message["content"] = new
            yield new != old
        for block in texts_of_dsh(kind, data):
            text = block["text"]
            for notice in OF_RESULTS:
                block["text"] = notice.sub(self._true_notice, block["text"])
            yield block["text"] != text
        if kind in _RESULTS:
            yield _shorten(messages_in(kind, data)[0]["content"])
            yield _drop_repeats(data.get("meta"))

    def _true_notice(self, notice: re.Match[str]) -> str:
        if left := [one for one in paths_in(notice) if not self.is_going(key_at(one) or "")]:
            return notice[1] + ", ".join(left) + notice[3]
        return f"[{_DELETED}]" if notice[3] == "]" else _DELETED


def _shorten(content: list[Json]) -> bool:
    """Its blocks of text count as one text."""
    blocks = [one for one in content if one.get("type") == "text"]
    texts = [one["text"].encode(errors="surrogatepass") for one in blocks]
    if len(whole := b"".join(texts)) <= LONGEST_RESULT:
        return False
    start, end = _cut_near(whole, _START), _cut_near(whole, len(whole) - _END)
    for block, text, at in zip(blocks, texts, accumulate(map(len, texts), initial=0), strict=False):
        note = _CUT.format(end - start).encode() if at <= start < at + len(text) else b""
        kept = text[: max(start - at, 0)] + note + text[max(end - at, 0) :]
        block["text"] = kept.decode(errors="surrogatepass")
    content[:] = [one for one in content if one.get("text") != ""]
    return True


def _cut_near(text: bytes, at: int) -> int:
    """At the start of a line if there is one close by, and else of a character."""
    if (line := text.rfind(b"\n", at - 512, at)) >= 0:
        return line + 1
    while text[at] & 0xC0 == 0x80:
        at -= 1
    return at


def _drop_repeats(meta: object) -> bool:
    if not isinstance(meta, dict):
        return False
    keys = [key for key in _REPEATS if len(line_of({key: meta.get(key)})) > LONGEST_RESULT]
    for key in keys:
        del meta[key]
    return bool(keys)
