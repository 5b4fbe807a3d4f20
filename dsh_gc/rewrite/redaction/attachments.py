"""Taking a secret out of attachments. Each is named by its digest, so it gets a new one."""

from collections.abc import Container, Iterator, Mapping
from typing import TypeGuard

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor
from dsh_gc.dsh.names import fold, link_path, object_path
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import (
    Attachment,
    Findings,
    Image,
    Link,
    Node,
    OtherRoot,
    Spill,
)
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Create
from dsh_gc.rewrite.redaction.eraser import Eraser
from dsh_gc.rewrite.swaps import READ_ONLY, Swaps


class Attachments:
    """Those in the store and in the trash."""

    def __init__(self, mark: Mark) -> None:
        self._mark, self._names, store = mark, FileNames(mark), mark.survey.store
        nodes = (*store.objects, *store.links, *mark.survey.trash.stored)
        self.by_path = {one.file.path: one for one in nodes if isinstance(one, Attachment)}

    def creations(
        self,
        swaps: Swaps,
        texts: Mapping[str, Source],
        eraser: Eraser,
        selected: Container[Node],
        has_offloads: bool,
    ) -> Iterator[Create]:
        """In the store, even for a session in the trash, or for a file that is yet to be sent."""
        for _, node in sorted(self.by_path.items()):
            origin = self._names.origin(node)
            store = ancestor(origin, node.kind.depth)
            if isinstance(node, Image):
                at_origin = Image.of(node.file._replace(path=origin), node.digest)
                yield from swaps.creations(at_origin, has_offloads)
            elif new := swaps.edited.get(node.digest):
                digest, path = new.digest, object_path(store, new.digest, image=False)
                yield Create(path, Kind.FILE, digest, READ_ONLY, texts[node.digest], size=new.size)
                if isinstance(node, Link):
                    link = link_path(store, digest, eraser(node.name))
                    yield Create(link, Kind.LINK, digest, READ_ONLY, link_to=path)
            elif (
                node in selected
                and node.digest not in swaps.dropped
                and has_secret_name(node, eraser)
            ):
                # A copy, since another link would make the old one look changed.
                path, source = (
                    link_path(store, node.digest, eraser(node.name)),
                    Source(node.file.path),
                )
                yield Create(path, Kind.LINK, node.digest, READ_ONLY, source, size=node.file.size)

    def originals(
        self, eraser: Eraser, selected: Container[Node], changed: Container[str]
    ) -> Iterator[tuple[Attachment, Message | None]]:
        """Each that has the secret, with why it must stay once these files have changed."""
        nodes = [
            one
            for one in self.by_path.values()
            if one.digest in eraser.digests or (one in selected and has_secret_name(one, eraser))
        ]
        staying = [
            found for file, found in self._references() if nodes and file.path not in changed
        ]
        digests = {digest for found in staying for digest in digests_in(found)}
        names = {(one.digest, fold(one.name)) for found in staying for one in found.attached.others}
        for node in nodes:
            is_needed = node.digest in digests
            if isinstance(node, Link) and node.digest not in eraser.digests:  # only its name goes
                is_needed = (node.digest, fold(node.name)) in names
            why = Message("original_is_needed") if is_needed else None
            yield node, Message("damage_may_need_it") if self._mark.refusals else why

    def _references(self) -> Iterator[tuple[File, Findings]]:
        survey = self._mark.survey
        for session in (*survey.sessions, *survey.trash.sessions):
            yield from session.contents
        for holder in (*survey.others, *survey.spills, *survey.trash.stored):
            if isinstance(holder, OtherRoot | Spill) and holder in self._mark.live:
                yield from ((holder.file, found) for found in holder.findings)


def has_secret_name(node: Attachment, eraser: Eraser) -> TypeGuard[Link]:
    return isinstance(node, Link) and eraser(node.name) != node.name


def digests_in(found: Findings) -> list[str]:
    return [*found.attached.digests(), *found.mentions()]
