"""Attachments that a session needs and cannot have, and where their bytes may still be."""

from collections.abc import Collection, Container, Iterable, Iterator
from functools import cache

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import content_digest
from dsh_gc.dsh.names import fold, object_path
from dsh_gc.model.answers.check import Check, Damage, Fault
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import (
    Attachment,
    FileObject,
    Findings,
    Holder,
    Image,
    Link,
    Session,
    Unsent,
)
from dsh_gc.model.home.references import Attached
from dsh_gc.scan.lookups.offloads import offloaded_in


def find_damage(mark: Mark, read_data: bool, suspects: Collection[str] = ()) -> Check:
    """The bytes of the `suspects` are read even without `read_data`."""
    holders: list[Holder] = [*mark.roots, *(s for s in mark.survey.spills if s in mark.live)]
    references = [(h, a) for h in holders for found in h.findings for a in found.attached]
    digests = {attached.digest for _, attached in references}
    damage = [Damage(*missing, Fault.MISSING) for missing in mark.missing]
    offloaded = [Damage(*missing, Fault.MISSING) for missing in mark.offloaded]
    offloads = cache(offloaded_in)
    for one in _wrong_bytes(mark, references, digests if read_data else set(suspects)):
        is_offloaded = isinstance(one.holder, Session) and one.reference.digest in offloads(
            one.holder
        )
        (offloaded if is_offloaded else damage).append(one)
    wanted = {one.reference.digest for one in damage if one.fault is not Fault.WRONG_SIZE}
    recoverable = frozenset(node.digest for node in nearby_copies(mark, wanted) if _is_intact(node))
    return Check(mark, len(digests), read_data, damage, recoverable, offloaded)


def _wrong_bytes(
    mark: Mark, references: Collection[tuple[Holder, Attached]], to_read: set[str]
) -> list[Damage]:
    """DSH checks an attachment's length and its digest. Only the second takes reading."""
    store = mark.survey.store
    sizes = {(node.digest, ""): node.size for node in store.objects if isinstance(node, Image)}
    sizes |= {(link.digest, fold(link.name)): link.size for link in store.links}
    resized = {
        one for _, one in references if one.length not in (None, sizes.get(_key(one), one.length))
    }
    suspects = {one.digest for _, one in references if one.digest in to_read or one in resized}
    corrupt = set(_corrupt(mark, suspects))
    found = {
        (holder, *one[:3]): Damage(
            holder, one, Fault.CORRUPT if _key(one) in corrupt else Fault.WRONG_SIZE
        )
        for holder, one in references
        if one in resized or _key(one) in corrupt
    }
    return sorted(found.values(), key=lambda one: repr(one.reference))


def _key(reference: Attached) -> tuple[str, str]:
    return reference.digest, fold(reference.name) if reference.is_image is False else ""


def nearby_copies(mark: Mark, digests: set[str]) -> list[Attachment]:
    """Files that should have these digests: in the trash, or under another name in the store."""
    survey = mark.survey
    nodes = (*survey.trash.stored, *survey.store.objects, *survey.store.links)
    return [node for node in nodes if isinstance(node, Attachment) and node.digest in digests]


def hiding_places(mark: Mark, wanted: Collection[Attached]) -> list[str]:
    """Every place that the mark has seen and that may have these bytes, the likeliest first."""
    survey, digests = mark.survey, {one.digest for one in wanted}
    sessions = (*survey.sessions, *survey.trash.sessions)
    files = [
        (root.file, root.findings[0]) for root in survey.others if not isinstance(root, Unsent)
    ]
    files += (pair for one in sessions for pair in one.contents)
    trees = [
        (store, digest, is_image)
        for store in survey.store_copies
        for digest in sorted(digests)
        for is_image in (True, False)
    ]
    return [
        *(node.file.path for node in nearby_copies(mark, digests)),
        *(object_path(store, digest, image=is_image) for store, digest, is_image in trees),
        *(stray.folder.path for stray in survey.trash.strays),
        *may_hold(files, {one.length for one in wanted}),
    ]


def may_hold(files: Iterable[tuple[File, Findings]], lengths: Container[int | None]) -> list[str]:
    """Those of the right length, and then the archives."""
    likely = [
        (found.is_archive, f.path) for f, found in files if found.is_archive or f.size in lengths
    ]
    return [path for _, path in sorted(likely)]


def _corrupt(mark: Mark, digests: set[str]) -> Iterator[tuple[str, str]]:
    """Digests and names, empty for an image, whose bytes are wrong. Each inode is read once."""
    store = mark.survey.store
    intact: dict[object, bool] = {}
    corrupt_objects = set()
    nodes: list[Attachment] = [*store.objects, *store.links]
    for node in (node for node in nodes if node.digest in digests):
        key = (node.file.identity, node.digest)
        if key not in intact:
            intact[key] = _is_intact(node)
        if isinstance(node, Link):
            if not intact[key] or node.digest in corrupt_objects:
                yield node.digest, fold(node.name)
        elif not intact[key] and isinstance(node, FileObject):  # the next upload of it would fail
            corrupt_objects.add(node.digest)
        elif not intact[key]:
            yield node.digest, ""


def _is_intact(node: Attachment) -> bool:
    try:
        return content_digest(node.file.path) == node.digest
    except OSError:
        return False
