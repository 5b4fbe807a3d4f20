"""Attached references whose file is not where DSH would read it."""

from collections.abc import Iterable, Iterator

from dsh_gc.dsh.names import fold, is_leaf_name
from dsh_gc.model.home.graph import Edge, Graph
from dsh_gc.model.home.mark import Missing
from dsh_gc.model.home.nodes import Holder, Image, Session
from dsh_gc.model.home.references import Attached
from dsh_gc.model.home.survey import Survey


def find_missing(survey: Survey, graph: Graph, holders: Iterable[Holder]) -> Iterator[Missing]:
    """DSH reads an image from its object, and a file from the link with its name."""
    store, trashed = survey.store, survey.trash.stored
    unmanaged = {digest for digest, name in store.unmanaged if not name}
    names: dict[str, list[str]] = {}
    for digest, name in (*((one.digest, one.name) for one in store.links), *store.unmanaged):
        names.setdefault(digest, []).append(name)

    def is_absent(images: set[str], attached: Attached) -> bool:
        digest, name, is_image = attached[:3]
        if is_image is False and is_leaf_name(name):
            known = names.get(digest, ())
            return name not in known and fold(name) not in map(fold, known)
        is_there = digest in images or digest in unmanaged
        return not is_there and (bool(is_image) or digest not in names)

    for holder in sorted(holders, key=_is_secondary):
        absent: list[Attached] = []
        nodes = graph.tables[Edge.ATTACHED].get(holder, ())
        images = {node.digest for node in nodes if isinstance(node, Image) and node not in trashed}
        for attached in filter(None, (found.attached for found in holder.findings)):
            has_all_images = images.issuperset(attached.image_digests())
            doubtful = attached.others if has_all_images else attached
            absent += (one for one in doubtful if is_absent(images, one))
        if absent:
            distinct = {one[:3]: one for one in sorted(absent, key=repr)}
            yield from (Missing(holder, attached) for attached in distinct.values())


def _is_secondary(holder: Holder) -> bool:
    """Users know their conversations best, so those are named first."""
    return not (isinstance(holder, Session) and holder.listed and not holder.is_subagent)
