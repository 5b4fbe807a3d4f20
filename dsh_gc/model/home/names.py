"""What people call a stored file, since a digest tells them nothing."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from dsh_gc.base.paths import segments
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Link, Root, ShellOutput, Spill, Stored, Variant
from dsh_gc.model.home.references import Attached


class FileNames:
    def __init__(self, mark: Mark) -> None:
        self._mark = mark
        self._by_holder: dict[Root, dict[str, set[str]]] = {}

    @cached_property
    def by_digest(self) -> dict[str, set[str]]:
        roots = (*self._mark.roots, *self._mark.survey.trash.sessions)
        return _by_digest(chain(_attached(roots), self._links()))

    def of(self, node: Stored) -> str | None:
        if isinstance(node, Link):
            return node.name
        if isinstance(node, ShellOutput):
            return segments(self.origin(node))[-1].rpartition("-")[2]
        if isinstance(node, Spill):
            return segments(self.origin(node))[-1].partition("-")[2]
        if isinstance(node, Attachment):
            return min(self._of_object(node), default=None)
        return None

    def _of_object(self, node: Attachment) -> Iterator[str]:
        """As `by_digest`, but unpacking only what its own holders call it."""
        digest = node.digest
        for holder, _ in self._mark.graph.edges_into(node, {Edge.ATTACHED}):
            if isinstance(holder, Root):
                if holder not in self._by_holder:
                    self._by_holder[holder] = _by_digest(_attached([holder]))
                yield from self._by_holder[holder].get(digest, ())
        yield from self._of_links.get(digest, ())

    @cached_property
    def _of_links(self) -> dict[str, set[str]]:
        return _by_digest(self._links())

    def _links(self) -> Iterator[Link]:
        survey = self._mark.survey
        return (one for one in (*survey.store.links, *survey.trash.stored) if isinstance(one, Link))

    def origin(self, node: Stored) -> str:
        """Where the file is, or was before it went to the trash."""
        trashed = self._mark.survey.trash.stored.get(node)
        return trashed.item.path if trashed else node.file.path


def _attached(roots: Iterable[Root]) -> Iterator[Attached]:
    return (one for root in roots for found in root.findings for one in found.attached)


def _by_digest(named: Iterable[Attached | Link]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    for one in named:
        names.setdefault(one.digest, set()).update(filter(None, [one.name]))
    return names


def id_of(node: Stored) -> str:
    if isinstance(node, Attachment):
        return node.digest
    if isinstance(node, ShellOutput):
        return node.key
    if isinstance(node, Spill):
        return f"session-{node.owner}/{node.key[12:]}"
    return node.id if isinstance(node, Variant) else segments(node.file.path)[-1]
