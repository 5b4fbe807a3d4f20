"""What takes the place of attachments in logs, and the new files that this needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dsh_gc.base.paths import ancestor
from dsh_gc.dsh.names import object_path
from dsh_gc.model.home.nodes import Attachment, Image
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Create
from dsh_gc.rewrite.pictures import Picture, stand_in

Json = dict[str, Any]
READ_ONLY = 0o400


def digest_in(block: Json) -> str:
    return str(block["attachment"]["attachmentId"]).removeprefix("sha256:")


@dataclass
class Swaps:
    """Each is by the digest of the original."""

    note: str  # for one that is dropped. It may ask for `{kind}` and `{name}`
    previews: dict[str, Picture] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    edited: dict[str, Content] = field(default_factory=dict)  # of attached files

    def blocks(self, block: Json, has_offloads: bool) -> list[Json]:
        digest, old = digest_in(block), block["attachment"]
        if digest in self.dropped:
            text = self.note.format(kind=block["type"], name=old.get("name") or digest[:12])
            note = {"type": "text", "text": text}
            if has_offloads and block["type"] == "image":
                return [block | {"attachment": stand_in().facts}, note]
            return [note]
        if block["type"] == "image" and (preview := self.previews.get(digest)):
            size = old.get("originalDimensions") or {key: old[key] for key in ("width", "height")}
            return [block | {"attachment": old | preview.facts | {"originalDimensions": size}}]
        if block["type"] == "file" and (new := self.edited.get(digest)):
            facts = {"attachmentId": f"sha256:{new.digest}", "bytes": new.size}
            return [block | {"attachment": old | facts}]
        return [block]

    def creations(self, original: Attachment, has_offloads: bool) -> Iterator[Create]:
        """In the store that has the original."""
        is_dropped = original.digest in self.dropped
        new = has_offloads and stand_in() if is_dropped else self.previews.get(original.digest)
        if new and isinstance(original, Image):
            digest, size = new.content
            path = object_path(ancestor(original.file.path, 3), digest, image=True)
            yield Create(path, Kind.IMAGE, digest, READ_ONLY, new.source, size=size)
