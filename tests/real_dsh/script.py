"""Has the real DSH write a home, and records what was put in it."""

from __future__ import annotations

import base64
import hashlib
import json
import random
import struct
import uuid
import zlib
from collections.abc import Sequence
from pathlib import Path

from deepseek_harness.errors import HarnessError

from tests.real_dsh.mockmodel import Json, ToolCall, prose
from tests.real_dsh.runtime import MODEL, REGISTRY, Runtime, boot

BIG = (2000, 1500)  # Over the request pixel budget, so DSH caches a smaller variant.


def png(seed: str, width: int = 160, height: int = 120) -> bytes:
    """Return a repeatable 8 x 6 grid of colours."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rng = random.Random(seed)
    rows = [b"\0" + b"".join(rng.randbytes(3) * (width // 8) for _ in range(8)) for _ in range(6)]
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(row * (height // 6) for row in rows), 9)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [b"IHDR" + header, b"IDAT" + pixels, b"IEND"])
    )


class Script:
    """Drives sessions and records, as it goes, what each of them refers to."""

    def __init__(self, runtime: Runtime, home: Path, workspace: Path, truth: Json) -> None:
        self.runtime, self.home, self.workspace, self.truth = runtime, home, workspace, truth
        self.sessions: Json = truth["sessions"]

    def session(self, label: str, kind: str = "root", parent: str = "", id: str = "") -> str:
        entry: Json = {"label": label, "kind": kind, "parent": parent or None, "archived": False}
        for key in ("images", "files", "spill"):
            entry[key] = list(self.sessions[parent][key]) if kind.endswith("fork") else []
        id = id or f"session-{uuid.uuid4()}"
        self.sessions[id] = entry
        return id

    def image(self, name: str, *size: int) -> Json:
        data = base64.b64encode(png(name, *size)).decode()
        ref = self.runtime.call("saveImage", name=name, data=data)
        digest = ref["attachmentId"].removeprefix("sha256:")
        path = f"attachments/v1/objects/{digest[:2]}/{digest}"
        entry = {"label": name, "path": path, "variants": []}
        self.truth["images"].setdefault(ref["attachmentId"], entry)
        return {"type": "image", "attachment": ref}

    def file(self, name: str, seed: str) -> Json:
        data = base64.b64encode(prose(seed, 2000).encode()).decode()
        ref = self.runtime.call("saveFile", name=name, data=data)
        digest = ref["attachmentId"].removeprefix("sha256:")
        self.truth["files"][f"{ref['attachmentId']}/{ref['name']}"] = {
            "path": f"attachments/v1/files/{digest[:2]}/{digest}/{ref['name']}",
            "object": f"attachments/v1/file-objects/{digest[:2]}/{digest}",
        }
        return {"type": "file", "attachment": ref}

    def refer(self, session: str, block: Json) -> None:
        ref = block["attachment"]
        key = ref["attachmentId"] + (f"/{ref['name']}" if block["type"] == "file" else "")
        keys = self.sessions[session][block["type"] + "s"]
        if key not in keys:
            keys.append(key)

    def paths(self, *patterns: str) -> set[str]:
        found = (path for pattern in patterns for path in self.home.glob(pattern))
        return {path.relative_to(self.home).as_posix() for path in found if path.is_file()}

    def turn(self, session: str, text: str, *blocks: Json, calls: Sequence[ToolCall] = ()) -> None:
        """Run one turn. A variant that it caches is credited to its first block."""
        variants, spills = "**/request-images/*/*", "spill/*/*"
        before = self.paths(variants, spills)
        self.runtime.model.scripts[text] = list(calls)
        content = [{"type": "text", "text": text}, *blocks]
        result = self.runtime.harness.run(content, session_id=session)
        tools = json.dumps([e["data"] for e in result.events if e["type"] == "tool/result"])
        if result.finish_reason != "completed" or '"isError": true' in tools:
            raise HarnessError(f"turn {text!r} failed: {result.events[-1]} {tools[:2000]}")
        for block in blocks:
            self.refer(session, block)
        for path in sorted(self.paths(spills) - before):
            self.truth["spill"][path] = {"owner": session}
            self.sessions[session]["spill"].append(path)
        if cached := sorted(self.paths(variants) - before):
            self.truth["images"][blocks[0]["attachment"]["attachmentId"]]["variants"] += cached

    def read_image(self, name: str) -> ToolCall:
        (self.workspace / name).write_bytes(png(name))
        return "read_image", {"file_path": name}

    def delegate(self, parent: str, label: str, tool: str = "subagent") -> None:
        """Have `parent` start a subagent that reads an image of its own."""
        prompt = f"Describe {label}.png."
        self.runtime.model.scripts[prompt] = [self.read_image(f"{label}.png")]
        call = (tool, {"description": "Look at a picture", "prompt": prompt})
        self.turn(parent, f"Delegate the {label} task.", calls=[call])
        (child,) = set(self.runtime.call("settle")) - set(self.sessions)
        self.session(label, "subagent-fork" if tool == "subagent_fork" else tool, parent, child)
        # Saving the same bytes again is a no-op that returns the reference the tool got.
        self.refer(child, self.image(f"{label}.png"))

    def spill(self, session: str, name: str) -> None:
        """Overflow with grep: the bash tool refuses to run on hosts with no sandbox backend."""
        (self.workspace / name).write_text(prose(name, 12000))
        self.turn(session, f"Search {name}.", calls=[("grep", {"pattern": ".", "path": name})])
        if not self.sessions[session]["spill"]:
            raise HarnessError(f"searching {name} did not spill")


def _play(s: Script, turns: int = 4) -> None:
    images = s.session("images")
    s.turn(images, "What is in this photo?", s.image("big.png", *BIG))
    s.turn(images, "Compare these two.", s.image("small.png"), s.image("shared.png"))
    sharing = s.session("shares-image")
    s.turn(sharing, "Have you seen this before?", s.image("shared.png"))

    files = s.session("files")
    s.turn(files, "Read the report.", s.file("report.txt", "report"), s.file("a.csv", "csv"))
    s.turn(s.session("files-alias"), "再看一遍。", s.file("季度 报告 (终稿).txt", "report"))

    tools = s.session("tools")
    s.turn(tools, "Look at diagram.png.", calls=[s.read_image("diagram.png")])
    s.refer(tools, s.image("diagram.png"))
    decoy = "sha256:" + hashlib.sha256(b"not an attachment").hexdigest()
    s.truth["decoys"] = [decoy]
    write = ("write", {"file_path": "Dockerfile", "content": f"FROM base@{decoy}\nUSER root\n"})
    edit = ("edit", {"file_path": "Dockerfile", "old_string": "root", "new_string": "app"})
    s.turn(tools, "Write a Dockerfile, then drop its privileges.", calls=[write, edit])
    s.spill(tools, "build.log")

    parent = s.session("parent")
    s.turn(parent, "Here is the design.", s.image("design.png"))
    s.delegate(parent, "spawned")
    s.delegate(parent, "forked", "subagent_fork")

    fork = s.session("user-fork", "user-fork", tools)
    options = {"provider": "deepseek-official", "model": MODEL}
    s.runtime.call("fork", source=tools, sessionId=fork, agentOptions=options)
    s.runtime.harness.resume_session(fork)
    s.turn(fork, "Try it this way instead.", s.image("fork-only.png"))

    archived = s.session("archived")
    blocks = [s.image("archived-big.png", *BIG), s.image("shared.png")]
    blocks.append(s.file("archived.txt", "archived"))
    s.turn(archived, "Review this old material.", *blocks)
    s.spill(archived, "archived.log")
    s.delegate(archived, "archived-child")

    long = s.session("long")
    for n in range(turns):
        (s.workspace / f"note{n}.md").write_text(prose(f"note{n}", 40 * 2 ** (n % 7)))
        calls: list[ToolCall] = [("read", {"file_path": f"note{n}.md"})] if n % 3 else []
        blocks = [s.image("late.png")] if n == turns - 2 else []
        s.turn(long, f"Go on to note {n}.", *blocks, calls=calls)

    roots = [id for id, entry in s.sessions.items() if not entry["kind"].startswith("subagent")]
    s.runtime.call("register", path=str(s.workspace), sessions=roots, archive=[archived])
    s.sessions[archived]["archived"] = True

    s.image("orphan.png")
    s.file("orphan.txt", "orphan")
    s.file("report (never sent).txt", "report")


def make(home: Path, workspace: Path) -> Json:
    """Returns the truth: each session's images, files and spill, and where those lie."""
    home.mkdir(parents=True, mode=0o700)
    workspace.mkdir()
    truth: Json = {"sessions": {}, "images": {}, "files": {}, "spill": {}}
    patch: list[Json] = [{"id": "spill-local", "config": {"root": str(home / "spill")}}, REGISTRY]
    with boot(home, patch, workspace) as runtime:
        _play(Script(runtime, home, workspace, truth))
    return truth
