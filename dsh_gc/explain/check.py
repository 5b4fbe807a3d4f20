"""Attachments that a session needs and cannot have, and where their bytes may still be."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.paths import plain
from dsh_gc.dsh.names import fold
from dsh_gc.model.answers import Check, Damage, Repaired
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Attached, Attachment, FileObject, Holder, Image, Link
from dsh_gc.model.plan import Source
from dsh_gc.model.receipt import Receipt
from dsh_gc.planning.repair import places_of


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


def with_outcome(
    after: Check, receipt: Receipt, references: Iterable[Attached], copies: Mapping[str, Source]
) -> Check:
    """Tell a repair by the references that it was for, since users know no paths in the store."""
    why = {failure.path: failure.message for failure in receipt.failures}
    not_made = {new.creation.path for new in receipt.plan.new_files} if receipt.plan else set()
    not_made.difference_update(receipt.added)
    repaired, failures = [], []
    for reference in references:
        failed = [path for _, path in places_of(after.mark, reference) if path in not_made]
        if not failed:
            repaired.append(Repaired(reference, copies[reference.digest].path))
        else:  # with no failure of its own, it was the journal that could not be written
            message = why.get(plain(failed[0]), receipt.failures[-1].message)
            failures.append((reference.name or reference.digest, message))
    return replace(after, repaired=repaired, failures=failures, warnings=receipt.warnings)
