"""The attachment store and the cache of request images."""

import os
import re
from collections.abc import Iterator

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import (
    content_digest,
    describe,
    entries,
    glance,
    is_enough_to_glance,
    is_link,
)
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.dsh.names import fold, is_leaf_name
from dsh_gc.model.home.nodes import FileObject, Image, Link, Staging, Variant
from dsh_gc.model.home.places import Places, is_staged_name
from dsh_gc.model.home.survey import Store

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DIGEST = re.compile(r"[0-9a-f]{64}")
_STAGED_OBJECT = re.compile(_UUID)
_VARIANT = re.compile(rf"[0-9a-f]{{64}}(\.{_UUID}\.tmp)?")  # or a staged one
_FAN_OUT = re.compile(r"[0-9a-f]{2}")
_CLUTTER = re.compile(
    r"\A(\.DS_Store|Thumbs\.db|desktop\.ini)\Z|\A\._|conflict|冲突|副本| copy\b", re.IGNORECASE
)


def list_store(places: Places) -> Store:
    lister = _Lister()
    for store, cache in zip(places.stores, places.caches, strict=True):
        lister.add_images(os.path.join(store, "objects"))
        lister.add_files(os.path.join(store, "file-objects"), os.path.join(store, "files"))
        lister.add_staging(os.path.join(store, "tmp"))
        lister.add_variants(os.path.join(store, "request-images"), in_old_place=True)
        lister.add_variants(os.path.join(cache, "request-images"), in_old_place=False)
    return lister.store


class _Lister:
    def __init__(self) -> None:
        self.store = Store()
        self._describe = describe

    def add_images(self, tree: str) -> None:
        for entry, linked in self._fanned_out(tree):
            if not linked and (file := self._regular(entry)):
                self.store.objects.append(Image(file, entry.name))
            elif os.path.isfile(entry):
                self.store.unmanaged[entry.name, ""] = entry.path

    def add_files(self, object_tree: str, link_tree: str) -> None:
        objects = {}
        for entry, linked in self._fanned_out(object_tree):
            if not linked and (file := self._regular(entry)):
                objects[entry.name] = file
                self.store.objects.append(FileObject(file, entry.name))
        for folder, linked in self._fanned_out(link_tree):
            digest, linked = folder.name, linked or is_link(folder)
            found = [e for e in self._entries(folder.path) if not is_staged_name(e.name)]
            for entry in found:
                file = None if linked else self._regular(entry)
                if file and _is_link_of(
                    file, entry.name, digest, objects.get(digest), len(found) == 1
                ):
                    self.store.links.append(Link(file, digest, entry.name))
                elif os.path.isfile(entry):
                    self.store.unmanaged[digest, fold(entry.name)] = entry.path

    def add_staging(self, folder: str) -> None:
        for entry in self._top(folder):
            if _STAGED_OBJECT.fullmatch(entry.name) and (file := self._regular(entry)):
                self.store.staging.append(Staging(file))

    def add_variants(self, tree: str, *, in_old_place: bool) -> None:
        for entry, linked in self._fanned_out(tree, _VARIANT):
            if not linked and (file := self._regular(entry)):
                if entry.name.endswith(".tmp"):
                    self.store.staging.append(Staging(file))
                else:
                    self.store.variants.append(Variant(file, entry.name, in_old_place))

    def _fanned_out(
        self, tree: str, names: re.Pattern[str] = _DIGEST
    ) -> Iterator[tuple[os.DirEntry[str], bool]]:
        """Each `ab/ab…` entry of a tree, and whether its `ab` is a link to somewhere else."""
        for folder in self._top(tree):
            if _FAN_OUT.fullmatch(prefix := folder.name):
                linked = is_link(folder)
                for entry in self._entries(folder.path):
                    if entry.name[:2] == prefix and names.fullmatch(entry.name):
                        yield entry, linked

    def _top(self, tree: str) -> list[os.DirEntry[str]]:
        """Start on a tree, which may be on a drive of its own."""
        self._describe = glance if is_enough_to_glance(tree) else describe
        return self._entries(tree)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return entries(folder)
        except OSError as error:
            self._warn(folder, error)
            return []

    def _regular(self, entry: os.DirEntry[str]) -> File | None:
        try:
            return self._describe(entry.path) if entry.is_file(follow_symlinks=False) else None
        except FileNotFoundError:
            return None
        except OSError as error:
            self._warn(entry.path, error)
            return None

    def _warn(self, path: str, error: OSError) -> None:
        message = Message("store_unreadable", why=reason(error))
        self.store.problems.append(Problem(Cause.WARNING, path, message))


def _is_link_of(file: File, name: str, digest: str, original: File | None, is_alone: bool) -> bool:
    """Tell DSH's links from what else lands beside them. In a copied home, links are copies."""
    if not is_leaf_name(name):
        return False
    if original and file.identity == original.identity:
        return True
    if _CLUTTER.search(name) and not (is_alone and original):  # a stray copy has a twin beside it
        return False
    if original:
        return file.size == original.size
    try:
        return content_digest(file.path) == digest
    except OSError:
        return False
