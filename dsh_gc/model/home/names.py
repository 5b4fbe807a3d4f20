"""What people call a stored file, since a digest tells them nothing."""

from functools import cached_property

from dsh_gc.base.paths import segments
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Holder, Link, ShellOutput, Spill, Stored, Variant


class FileNames:
    def __init__(self, mark: Mark) -> None:
        self._mark = mark

    @cached_property
    def by_digest(self) -> dict[str, set[str]]:
        survey = self._mark.survey
        holders: list[Holder] = [*self._mark.roots, *survey.trash.sessions]
        names: dict[str, set[str]] = {}
        for attached in (a for one in holders for found in one.findings for a in found.attached):
            names.setdefault(attached.digest, set()).update(filter(None, [attached.name]))
        for link in (*survey.store.links, *survey.trash.stored):
            if isinstance(link, Link):
                names.setdefault(link.digest, set()).add(link.name)
        return names

    def of(self, node: Stored) -> str | None:
        if isinstance(node, Link):
            return node.name
        if isinstance(node, ShellOutput):
            return segments(self.origin(node))[-1].rpartition("-")[2]
        if isinstance(node, Spill):
            return segments(self.origin(node))[-1].partition("-")[2]
        if isinstance(node, Attachment):
            return min(self.by_digest.get(node.digest, ()), default=None)
        return None

    def origin(self, node: Stored) -> str:
        """Where the file is, or was before it went to the trash."""
        trashed = self._mark.survey.trash.stored.get(node)
        return trashed.item.path if trashed else node.file.path


def id_of(node: Stored) -> str:
    if isinstance(node, Attachment):
        return node.digest
    if isinstance(node, ShellOutput):
        return node.key
    if isinstance(node, Spill):
        return f"session-{node.owner}/{node.key[12:]}"
    return node.id if isinstance(node, Variant) else segments(node.file.path)[-1]
