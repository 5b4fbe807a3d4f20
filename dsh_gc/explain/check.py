"""Attachments that a session needs and cannot have, and where their bytes may still be."""

from collections.abc import Iterator

from dsh_gc.base.filesystem import content_digest
from dsh_gc.dsh.names import fold
from dsh_gc.model.answers import Check, Damage
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Attachment, FileObject, Holder, Image, Link


def find_damage(mark: Mark, read_data: bool) -> Check:
    holders: list[Holder] = [*mark.roots, *(s for s in mark.survey.spills if s in mark.live)]
    references = {(h, a) for h in holders for found in h.findings for a in found.attached}
    digests = {attached.digest for _, attached in references}
    damage = [Damage(holder, attached, False) for holder, attached in mark.missing]
    if read_data:
        corrupt = set(_corrupt(mark, digests))
        found = {
            (holder, attached.digest, attached.name): Damage(holder, attached, True)
            for holder, attached in references
            if (attached.digest, fold(attached.name) if attached.is_image is False else "")
            in corrupt
        }
        damage += sorted(found.values(), key=lambda one: one.reference[:2])
    wanted = {one.reference.digest for one in damage}
    copies = (node for node in nearby_copies(mark, wanted) if _is_intact(node))
    return Check(mark, len(digests), read_data, damage, frozenset(node.digest for node in copies))


def nearby_copies(mark: Mark, digests: set[str]) -> list[Attachment]:
    """Files that should have these digests: in the trash, or under another name in the store."""
    survey = mark.survey
    nodes = (*survey.trash.stored, *survey.store.objects, *survey.store.links)
    return [node for node in nodes if isinstance(node, Attachment) and node.digest in digests]


def _corrupt(mark: Mark, digests: set[str]) -> Iterator[tuple[str, str]]:
    """Digests and names, empty for an image, whose bytes are wrong. Each inode is read once."""
    store = mark.survey.store
    intact: dict[object, bool] = {}
    nodes: list[Attachment] = [*store.objects, *store.links]
    for node in (node for node in nodes if node.digest in digests):
        key = (node.file.identity, node.digest)
        if key not in intact:
            intact[key] = _is_intact(node)
        if not intact[key] and isinstance(node, Image | Link):
            yield node.digest, fold(node.name) if isinstance(node, Link) else ""
        elif not intact[key] and isinstance(node, FileObject):  # the next upload of it would fail
            links = (link for link in store.links if link.digest == node.digest)
            yield from ((link.digest, fold(link.name)) for link in links)


def _is_intact(node: Attachment) -> bool:
    try:
        return content_digest(node.file.path) == node.digest
    except OSError:
        return False
