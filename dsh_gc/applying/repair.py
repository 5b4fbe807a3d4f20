"""Putting the bytes of missing and corrupt attachments back where DSH reads them."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_gc.applying import disk
from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.names import is_leaf_name, link_path, object_path
from dsh_gc.model.nodes import Attached
from dsh_gc.model.places import OWN_PREFIX
from dsh_gc.scan.streams import chunks_of

SET_ASIDE = OWN_PREFIX + "-corrupt"


def repair(store: str, reference: Attached, content: Iterable[bytes]) -> None:
    """Publish as DSH does: staged, verified, and only then given its name."""
    digest = reference.digest
    is_file = reference.is_image is False
    stored = object_path(store, digest, image=not is_file)
    if not _is_intact(stored, digest):
        _publish(store, stored, digest, content)
    if is_file and is_leaf_name(reference.name):
        link = link_path(store, digest, reference.name)
        if not _is_intact(link, digest):
            _make_way(store, link, digest)
            try:
                os.link(stored, link)
            except OSError:  # a volume without hard links
                with open(stored, "rb") as file:
                    _publish(store, link, digest, chunks_of(file))


def _publish(store: str, path: str, digest: str, content: Iterable[bytes]) -> None:
    hasher = hashlib.sha256()

    def hashed() -> Iterator[bytes]:
        for chunk in content:
            hasher.update(chunk)
            yield chunk

    staged = os.path.join(store, "tmp", str(uuid.uuid4()))
    disk.make_folder(os.path.dirname(staged))
    disk.write_new(staged, hashed(), 0o400)
    try:
        if hasher.hexdigest() != digest:
            raise ObstacleError(Message(Code.SOURCE_CHANGED))
        _make_way(store, path, digest)
        disk.rename(staged, path)
    except OSError:
        with suppress(OSError):
            disk.delete_file(staged)
        raise
    disk.sync_folder(os.path.dirname(path))


def _make_way(store: str, path: str, digest: str) -> None:
    """Corrupt bytes are set aside, not deleted: they may be somebody's edit."""
    disk.make_folder(os.path.dirname(path))
    if os.path.lexists(path):
        disk.make_folder(os.path.join(store, SET_ASIDE))
        disk.rename(path, os.path.join(store, SET_ASIDE, f"{digest[:12]}-{uuid.uuid4()}"))


def _is_intact(path: str, digest: str) -> bool:
    return os.path.isfile(path) and content_digest(path) == digest
