"""Archives for tests: a conversation to export, and zips that are rewritten or made as DSH does."""

import json
import re
import zipfile
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

from tests.support import decoded, stored


def conversation(home, **options):
    """A conversation with some of everything, beside one that shares an image with it."""
    shared, own, file = home.image("shared.png"), home.image("own.png"), home.file("报告 (1).txt")
    stays = home.session("Stays", shared, **options)
    head = home.session("Moves", shared, file, **options)
    child = head.subagent("Child", **options)
    spill = child.spill(f'[Image: "{own.path}"'.encode())
    home.register([stays, head], archived=[head])
    home.storage(
        "schedule", 1, {"tasks": {"task": {"sessionId": head.id, "record": {}, "status": "active"}}}
    )
    needed = [shared.path, own.path, file.path, file.object, spill]
    return SimpleNamespace(
        stays=stays, head=head, child=child, file=file, own=own, spill=spill, stored=needed
    )


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, contents, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def forge(path, change):
    """Change an export's manifest and members, and leave their digests true."""
    contents = members(path)
    manifest = json.loads(contents.pop("manifest.json"))
    change(manifest, contents)
    manifest["members"] = [
        {"name": name, "sha256": sha256(content).hexdigest(), "bytes": len(content)}
        for name, content in contents.items()
    ]
    zipped(path, contents | {"manifest.json": json.dumps(manifest)})


def as_dsh_exports(head, descendants=(), uploads=()):
    contents = {"session.v4.jsonl": decoded(head.log)}
    contents |= {f"subagents/{one.id}/session.v4.jsonl": decoded(one.log) for one in descendants}
    for one in uploads:
        name = f"files/{one.digest[:2]}/{one.digest}/{one.path.name}"
        contents[name if one.block["type"] == "file" else f"media/sha256:{one.digest}.png"] = (
            one.content
        )
    return contents


PLAIN = """
- id: session-persistence-jsonl
  config: {root: !!js dshHomePath('sessions'), compression: none}
"""


def there(other, home, path):
    return other.path / path.relative_to(home.path)


def named_files(log):
    """The spill and shell output, at the places that a log gives the model."""
    results = [
        one for one in map(json.loads, decoded(log).splitlines()) if one["type"] == "tool/result"
    ]
    text = "".join(
        block.get("text", "") for one in results for block in one["data"]["message"]["content"]
    )
    return [
        Path(path) for path in re.findall(r"(?:stored at|full output): (.*?)(?:\. Use|\])", text)
    ]


def workspaces(home):
    table = stored(home, "workspace")["tables"]["workspaces"]
    return {one["path"]: one["sessionIds"] for one in table.values()}


def log_of(home, id):
    (log,) = getattr(home, "path", home).glob(f"sessions/*/{id}/session.v4.jsonl*")
    return log


def header_of(log):
    return json.loads(decoded(log).splitlines()[0])


def follow(session, home):
    """The session as it is in a home after an import or a move, to go on there."""
    return replace(session, home=home, log=log_of(home, session.id), events=list(session.events))
