"""Writes a home as DSH would, without DSH.

This shares no code with the collector, so that what it knows about a home can judge the collector.
"""

import json
import os
import random
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import zstandard

from dsh_gc.sample.pictures import screenshot

Json = dict[str, Any]

NO_PID = 4_194_305  # above Linux's limit, and no multiple of four, as Windows' are
_MESSAGES = ("user/message", "assistant/message", "tool/result")
_COMPRESSOR = zstandard.ZstdCompressor(write_checksum=True)


def frame(text: bytes) -> bytes:
    """As Node writes it: a checksum, a 2 MiB window and no content size."""
    stream = _COMPRESSOR.compressobj()
    return stream.compress(text) + stream.flush()


def line(value: Json) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def write(path: Path, content: bytes, mode: int = 0o600) -> Path:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(mode)
    return path


@dataclass(frozen=True)
class Upload:
    digest: str
    content: bytes = field(repr=False)
    block: Json
    path: Path  # the one that DSH reads
    object: Path


class HomeBuilder:
    def __init__(self, path: Path, seed: int = 0) -> None:
        self.path, self.random = path, random.Random(seed)
        self.store = path / "attachments" / "v1"
        (path / "sessions").mkdir(parents=True, exist_ok=True)

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def image(self, name: str, content: bytes | None = None, padding: int = 0) -> Upload:
        """A 1920 x 1080 picture. The same name gives the same bytes."""
        content = content or screenshot(name, padding)
        digest, path = self._store("objects", content)
        facts = {"mediaType": "image/png", "width": 1920, "height": 1080, "bytes": len(content)}
        reference = {"attachmentId": f"sha256:{digest}", **facts, "name": name}
        return Upload(digest, content, {"type": "image", "attachment": reference}, path, path)

    def file(self, name: str, content: bytes | None = None) -> Upload:
        content = name.encode() * 20 if content is None else content
        digest, stored = self._store("file-objects", content)
        link = self.store / "files" / digest[:2] / digest / name
        link.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not link.exists():
            os.link(stored, link)
        reference = {"attachmentId": f"sha256:{digest}", "name": name, "bytes": len(content)}
        return Upload(digest, content, {"type": "file", "attachment": reference}, link, stored)

    def _store(self, tree: str, content: bytes) -> tuple[str, Path]:
        digest = sha256(content).hexdigest()
        path = self.store / tree / digest[:2] / digest
        if path.exists():
            path.chmod(0o400)  # all that a repeated upload does
        else:
            write(path, content, 0o400)
        return digest, path

    def variant(self, image: Upload, size: int = 100) -> Path:
        """The copy that DeepSeek's default route caches."""
        ladder = {"webpQualities": [85, 75, 60], "webpEffort": 0, "jpegQualities": [85, 75, 60]}
        descriptor = {
            "transformVersion": "request-image-v6",
            "attachmentId": f"sha256:{image.digest}",
            "targetWidth": 1708,
            "targetHeight": 961,
            "encodedByteBudget": 2097152,
            "encoding": {**ladder, "order": ["alpha:webp", "opaque:jpeg"], "colourspace": "srgb"},
        }
        name = sha256(line(descriptor).strip()).hexdigest()
        path = self.path / "cache" / "attachments" / "request-images" / name[:2] / name
        return write(path, self.random.randbytes(size))

    def staging(self, size: int = 100) -> Path:
        return write(self.store / "tmp" / self.uuid(), self.random.randbytes(size))

    def shell_output(self, folder: Path, content: bytes = b"output\n", pid: int = NO_PID) -> Path:
        name = f"dsh-subprocess-{pid}-1-{self.random.randbytes(6).hex()}-stdout.log"
        return write(folder / name, content)

    def session(
        self,
        title: str,
        *uploads: Upload,
        cwd: str = "/work/shop",
        days_ago: float = 0,
        log_name: str = "session.v4.jsonl.zstd",
        seed: Sequence[Json] = (),
        **header: Any,
    ) -> "SessionBuilder":
        now = int((time.time() - days_ago * 86_400) * 1000)
        id = header.pop("id", None) or f"session-{self.uuid()}"
        fields = {"type": "session", "version": 4, "id": id, "createdAt": now, "cwd": cwd}
        fields |= {"isSeeded": bool(seed), "delegationDepth": 0, **header}
        project = _escape(re.sub(r"[/\\:]+", "-", cwd)).lstrip("-")[:251]
        log = self.path / "sessions" / f"--{project}--" / _escape(id) / log_name
        session = SessionBuilder(self, id, log, cwd, now)
        write(log, session.encode(line(fields)))
        if seed:
            session.append(*((event["type"], event["data"]) for event in seed))
            session.append(("session/end-seed", {"inherited": True}))
        session.append(
            ("session/title", {"title": title, "messageSeqs": [], "source": {"kind": "user"}})
        )
        session.say(title, *uploads)
        record = {"version": 7, "record": {"rows": {"title": {"val": title}}}}
        write(session.record, line(record))
        return session

    def register(
        self,
        sessions: Sequence["SessionBuilder"],
        archived: Iterable["SessionBuilder"] = (),
        pinned: Iterable["SessionBuilder"] = (),
    ) -> None:
        workspaces = {
            self.uuid(): {"path": cwd, "sessionIds": [s.id for s in sessions if s.cwd == cwd]}
            for cwd in sorted({session.cwd for session in sessions})
        }
        state = {
            "initialized": True,
            "workspaceIds": list(workspaces),
            "archivedSessionIds": [session.id for session in archived],
            "pinnedSessionIds": [session.id for session in pinned],
        }
        self.storage("workspace", 2, {"workspaces": workspaces}, state)

    def storage(self, name: str, version: int, tables: Json, state: Json | None = None) -> Path:
        unit = {"unit": {"name": name, "version": version}, "global": state, "tables": tables}
        text = json.dumps(unit, indent=2, ensure_ascii=False) + "\n"
        return write(self.path / "storages" / f"{name}.json", text.encode())


@dataclass(eq=False)
class SessionBuilder:
    home: HomeBuilder = field(repr=False)
    id: str
    log: Path
    cwd: str
    time: int
    events: list[Json] = field(default_factory=list, repr=False)
    turns: int = 0

    @property
    def folder(self) -> Path:
        return self.log.parent

    @property
    def record(self) -> Path:
        """In the projection cache."""
        return self.home.path / "storages/session_projcache/sessions" / f"{_escape(self.id)}.json"

    def encode(self, text: bytes) -> bytes:
        return frame(text) if self.log.suffix == ".zstd" else text

    def append(self, *events: tuple[str, Json]) -> None:
        """Add one batch of events, as one frame."""
        start = len(self.events)
        for kind, data in events:
            self.time, self.turns = self.time + 1, self.turns + (kind == "turn/start")
            event = {"type": kind, "seq": len(self.events), "time": self.time, "data": data}
            self.events.append(event | ({"surfaceOp": "append"} if kind in _MESSAGES else {}))
        with self.log.open("ab") as file:
            file.write(self.encode(b"".join(map(line, self.events[start:]))))

    def say(self, text: str, *uploads: Upload) -> None:
        content = [{"type": "text", "text": text}, *(upload.block for upload in uploads)]
        self.append(("user/message", self._message("user", content, kind="user")))

    def use_tool(self, result: str, name: str = "bash", arguments: str = "{}") -> None:
        """A whole turn, in which the model makes one call."""
        turn = {"turn": self.turns + 1}
        step, id = turn | {"step": 1}, f"call-{len(self.events)}"
        call = {"name": name, "arguments": arguments}
        block, model = (
            {"type": "tool-call", "id": id, **call},
            {"provider": "demo", "model": "demo"},
        )
        asked = self._message("assistant", [block], kind="model", **model)
        answer = self._message("tool", [{"type": "text", "text": result}], kind="tool", callId=id)
        self.append(
            ("turn/start", turn),
            ("step/start", step),
            ("assistant/message", step | {"message": asked, "stream": []}),
            ("tool/call", step | {"callId": id, **call}),
            ("tool/result", step | {"message": answer | {"toolCallId": id, "isError": False}}),
            ("step/end", step),
            ("turn/end", turn | {"reason": {"kind": "completed"}}),
        )

    def _message(self, role: str, content: list[Json], **source: str) -> Json:
        return {"content": content, "role": role, "id": self.home.uuid(), "source": source}

    def spill(self, content: bytes = b"output\n", root: Path | None = None) -> Path:
        folder = f"session-{sha256(self.id.encode()).hexdigest()[:12]}"
        name = f"{self.home.random.randbytes(6).hex()}-bash.txt"
        path = write((root or self.home.path / "spill") / folder / name, content)
        self.use_tool(f"(Full result stored at: {path}. Use read with offset/limit.)")
        return path

    def shell_output(self, folder: Path, content: bytes = b"output\n", pid: int = NO_PID) -> Path:
        path = self.home.shell_output(folder, content, pid)
        self.use_tool(f"[output truncated; full output: {path}]")
        return path

    def subagent(self, title: str, *uploads: Upload, **options: Any) -> "SessionBuilder":
        options = {"id": self.home.uuid(), "cwd": self.cwd, **options}
        return self.home.session(
            title, *uploads, parentSession=self.id, origin="subagent", **options
        )

    def fork(self, title: str, *uploads: Upload) -> "SessionBuilder":
        return self.home.session(
            title, *uploads, cwd=self.cwd, parentSession=self.id, seed=self.events
        )

    def move(self, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        self.log = self.folder.rename(folder) / self.log.name

    def delete(self, *, by_hand: bool = False) -> None:
        """A plugin removes the cache's record too."""
        shutil.rmtree(self.folder)
        if not by_hand:
            self.record.unlink(missing_ok=True)


def _escape(text: str) -> str:
    def units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]", units, text)
