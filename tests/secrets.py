"""Putting a text into a home, and looking for it with code of the tests' own."""

import base64
import io
import json
import re
from contextlib import suppress

import zstandard

from dsh_gc.sample.builder import write
from tests.support import ask, files

KEY = "sk-" + "Zq7Kv2Lm9Xw4Tb6Rn1Hc8Yd3Fg5Js0Pa" + "Ue-W_o4"  # in parts, for scanners of source


def redact(home, *arguments, code=0):
    plan = ask(home, "redact", *arguments)["plan"]
    return ask(home, "redact", *arguments, "--apply", "--plan", plan, code=code)


def unpacked(content):
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        decoder = zstandard.ZstdDecompressor()
        with suppress(zstandard.ZstdError):
            return decoder.stream_reader(io.BytesIO(content), read_across_frames=True).read()
    return content


def readings(content):
    yield (content := unpacked(content))
    yield content.replace(b"\0", b"")
    yield re.sub(rb'"(,|\n)"', b"", content)
    for packed in re.findall(rb'"packed": ?"([^"]+)"', content):
        yield unpacked(base64.b64decode(packed))
    for line in content.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            stream = json.loads(line)["data"]["stream"]
            yield "".join("".join(one.get("texts", one.get("args", []))) for one in stream).encode()


def holders(text, *folders):
    """The files that have it in their name or their content, dsh-gc's own too."""
    paths = (path for folder in folders for path in files(folder, own=True).values())
    return sorted(
        path
        for path in paths
        if text in path.name or any(text.encode() in one for one in readings(path.read_bytes()))
    )


def retitle(session, title):
    """As DSH cuts a first prompt short."""
    session.append(("session/title", session.events[0]["data"] | {"title": title}))
    write(session.record, json.dumps({"record": {"rows": {"title": {"val": title}}}}).encode())
    return session


def task(session, prompt):
    return {"sessionId": session.id, "record": {"id": "t", "prompt": prompt}, "status": "active"}
