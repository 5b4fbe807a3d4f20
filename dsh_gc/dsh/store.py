"""The attachment store and the cache of request images."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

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
from dsh_gc.model.home.nodes import FileObject, Image, Link, OldVariant, Staging, Variant
from dsh_gc.model.home.places import Places, is_staged_name
from dsh_gc.model.home.references import DIGEST
from dsh_gc.model.home.rows import Row, Shelf
from dsh_gc.model.home.survey import Store

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_STAGED_OBJECT = re.compile(_UUID)
_VARIANT = re.compile(rf"[0-9a-f]{{64}}(\.{_UUID}\.tmp)?")  # or a staged one
_FAN_OUT = re.compile(r"[0-9a-f]{2}")
_CLUTTER = re.compile(
    r"\A(\.DS_Store|Thumbs\.db|desktop\.ini)\Z|\A\._|conflict|冲突|副本| copy\b", re.IGNORECASE
)


_Shelved = tuple[type[Row], Shelf]
Listing = Iterator[_Shelved | Store]  # the shelves, and last a store with all that is on none


def is_large(places: Places) -> bool:
    """Whether it has thousands of images, to judge by one folder in 64."""
    trees = (os.path.join(store, "objects") for store in places.stores)
    folders = (os.path.join(tree, f"{number:02x}") for tree in trees for number in range(4))
    with suppress(OSError):
        return sum(len(entries(folder)) for folder in folders) > 16
    return False


def list_store(places: Places) -> list[Listing]:
    """In two halves, of which each can go to another process. Nothing is listed until then."""
    return [_list_images(places), _list_others(places)]


def _list_images(places: Places) -> Listing:
    lister = _Lister()
    for store in places.stores:
        yield from lister.images(os.path.join(store, "objects"))
    yield lister.rest


def _list_others(places: Places) -> Listing:
    lister = _Lister()
    for store, cache in zip(places.stores, places.caches, strict=True):
        yield from lister.files(os.path.join(store, "file-objects"), os.path.join(store, "files"))
        lister.add_staging(os.path.join(store, "tmp"))
        yield from lister.variants(os.path.join(store, "request-images"), OldVariant)
        yield from lister.variants(os.path.join(cache, "request-images"), Variant)
    yield lister.rest


class _Lister:
    def __init__(self) -> None:
        self.rest = Store()
        self._describe = describe

    def images(self, tree: str) -> Iterator[_Shelved]:
        for folder, found, linked in self._fanned_out(tree):
            files = {} if linked else self._regular_among(found)
            for entry in found:
                if entry.name not in files and os.path.isfile(entry):
                    self.rest.unmanaged[entry.name, ""] = entry.path
            yield Image, Shelf(folder, list(files.values()), files)

    def files(self, object_tree: str, link_tree: str) -> Iterator[_Shelved]:
        objects: dict[str, File] = {}
        for folder, found, linked in self._fanned_out(object_tree):
            objects |= (files := {} if linked else self._regular_among(found))
            yield FileObject, Shelf(folder, list(files.values()), files)
        for folder, found, linked in self._fanned_out(link_tree):
            links = [
                (file, one.name, name)
                for one in found
                for name, file in self._links(one, linked, objects.get(one.name))
            ]
            if links:
                yield Link, Shelf(folder, *zip(*links, strict=True))

    def _links(
        self, folder: os.DirEntry[str], linked: bool, original: File | None
    ) -> Iterator[tuple[str, File]]:
        digest, linked = folder.name, linked or is_link(folder)
        found = [one for one in self._entries(folder.path) if not is_staged_name(one.name)]
        for entry in found:
            file = None if linked else self._regular(entry)
            if file and _is_link_of(file, entry.name, digest, original, len(found) == 1):
                yield entry.name, file
            elif os.path.isfile(entry):
                self.rest.unmanaged[digest, fold(entry.name)] = entry.path

    def add_staging(self, folder: str) -> None:
        for entry in self._top(folder):
            if _STAGED_OBJECT.fullmatch(entry.name) and (file := self._regular(entry)):
                self.rest.staging.append(Staging(file))

    def variants(self, tree: str, kind: type[Variant]) -> Iterator[_Shelved]:
        for folder, found, linked in self._fanned_out(tree, _VARIANT):
            files = {} if linked else self._regular_among(found)
            staged = [files.pop(name) for name in list(files) if name.endswith(".tmp")]
            self.rest.staging += map(Staging, staged)
            yield kind, Shelf(folder, list(files.values()), files)

    def _fanned_out(
        self, tree: str, names: re.Pattern[str] = DIGEST
    ) -> Iterator[tuple[str, list[os.DirEntry[str]], bool]]:
        """Each `ab` of a tree, its `ab…` entries, and whether it is a link to somewhere else."""
        for folder in self._top(tree):
            if _FAN_OUT.fullmatch(prefix := folder.name):
                found = (one for one in self._entries(folder.path) if one.name[:2] == prefix)
                named = [one for one in found if names.fullmatch(one.name)]
                yield folder.path, named, is_link(folder)

    def _regular_among(self, found: Iterable[os.DirEntry[str]]) -> dict[str, File]:
        return {entry.name: file for entry in found if (file := self._regular(entry))}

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
        self.rest.problems.append(Problem(Cause.WARNING, path, message))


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
