"""The edges that lead into the store. The digest alone decides, whatever a reference calls it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from dsh_gc.dsh.names import fold
from dsh_gc.model.home.graph import Edge, Graph, Table
from dsh_gc.model.home.nodes import (
    Attachment,
    FileObject,
    Holder,
    Image,
    Link,
    Node,
    Object,
    Variant,
)
from dsh_gc.model.home.references import Attached, split_digests
from dsh_gc.model.home.survey import Survey


def into_store(
    survey: Survey,
    holders: Sequence[Holder],
    attachments: Sequence[Attachment],
    earlier: Graph | None,
) -> dict[Edge, Table]:
    """A holder keeps its earlier edges, unless a file with one of its digests has changed."""
    settled, needed = set[Holder](), attachments
    if earlier:
        changed = _changed(earlier, attachments)
        settled = {h for h in holders if h in earlier.holders and changed.isdisjoint(_keys(h))}
        keys = {key for holder in holders if holder not in settled for key in _keys(holder)}
        needed = [node for node in attachments if node.key in keys]
    by_key = _ByKey(needed)
    tables: dict[Edge, dict[Node, Sequence[Node]]] = {Edge.ATTACHED: {}, Edge.MENTIONED: {}}
    for holder in holders:
        if earlier and holder in settled:
            edges = {kind: earlier.tables[kind].get(holder, ()) for kind in tables}
        else:
            edges = by_key.edges_from(holder)
        for kind, nodes in edges.items():
            if nodes:
                tables[kind][holder] = nodes
    del by_key  # the largest thing that a mark makes
    return {
        **tables,
        Edge.LINK: _links_to_objects(attachments),
        Edge.VARIANT: _images_to_variants(attachments, survey.store.variants, survey.sources),
    }


def _changed(earlier: Graph, attachments: Sequence[Attachment]) -> set[bytes]:
    """The keys of the attachments that only one of the two has."""
    gone = set(earlier)
    new = [node for node in attachments if node not in gone]
    gone.difference_update(attachments)
    return {node.key for node in (*new, *gone) if isinstance(node, Attachment)}


def _keys(holder: Holder) -> list[bytes]:
    return split_digests(b"".join([one.attached.packed + one.mentioned for one in holder.findings]))


class _ByKey:
    def __init__(self, nodes: Iterable[Attachment]) -> None:
        self._objects: dict[bytes, Object] = {}
        self._twins: dict[bytes, list[Object]] = {}  # the few more, as in a trash or a second store
        self._links: dict[bytes, list[Link]] = {}
        for node in nodes:
            if isinstance(node, Link):
                self._links.setdefault(node.key, []).append(node)
            elif self._objects.setdefault(node.key, node) is not node:
                self._twins.setdefault(node.key, []).append(node)
        self._with_several = {key for key, links in self._links.items() if len(links) > 1}

    def edges_from(self, holder: Holder) -> dict[Edge, Sequence[Node]]:
        attached: list[Node] = []
        mentioned: list[Node] = []
        for found in holder.findings:
            if keys := split_digests(found.attached.packed):
                attached += self._objects_of(keys)
                if self._with_several.isdisjoint(keys):
                    attached += _each_of(self._links, keys)
                else:
                    attached += self._named(found.attached)
            if keys := split_digests(found.mentioned):
                mentioned += chain(self._objects_of(keys), _each_of(self._links, keys))
        stronger = dict.fromkeys(attached)
        weaker = [node for node in dict.fromkeys(mentioned) if node not in stronger]
        return {Edge.ATTACHED: tuple(stronger), Edge.MENTIONED: weaker}

    def _objects_of(self, keys: Sequence[bytes]) -> Iterator[Node]:
        return chain(filter(None, map(self._objects.get, keys)), _each_of(self._twins, keys))

    def _named(self, references: Iterable[Attached]) -> Iterator[Link]:
        """A name that fits no link may have been mangled by a copy: then it holds them all."""
        for one in references:
            if links := self._links.get(bytes.fromhex(one.digest)):
                yield from [link for link in links if fold(link.name) == fold(one.name)] or links


def _each_of(by_key: Mapping[bytes, Iterable[Node]], keys: Iterable[bytes]) -> Iterator[Node]:
    return chain.from_iterable(filter(None, map(by_key.get, keys)))


def _links_to_objects(attachments: Sequence[Attachment]) -> Table:
    objects: dict[bytes, tuple[FileObject, ...]] = {}
    for node in attachments:
        if isinstance(node, FileObject):
            objects[node.key] = (*objects.get(node.key, ()), node)
    return {node: objects.get(node.key, ()) for node in attachments if isinstance(node, Link)}


def _images_to_variants(
    attachments: Iterable[Attachment], variants: Iterable[Variant], sources: Mapping[str, str]
) -> Table:
    made: dict[str, tuple[Variant, ...]] = {}
    for variant in variants:
        if source := sources.get(variant.id):
            made[source] = (*made.get(source, ()), variant)
    images = (node for node in attachments if isinstance(node, Image)) if made else ()
    return {image: copies for image in images if (copies := made.get(image.digest))}
