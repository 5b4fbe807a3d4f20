"""Creating a file as DSH does: staged, verified, and only then given its name."""

import os
from contextlib import suppress

from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import ObstacleError
from dsh_gc.execute import disk
from dsh_gc.execute.steps.handler import ChangeHandler
from dsh_gc.execute.steps.sessions import clear_husk, require_as_left
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.kinds import Trait
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Create
from dsh_gc.rewrite.checking import read_back
from dsh_gc.rewrite.sources import SourceReader


class Creating(ChangeHandler[Create]):
    def check(self) -> bool:
        """Reverting removes a new log, so none may be there before."""
        if self.step.writes_log and os.path.lexists(self.step.path):
            raise ObstacleError(Message("already_there", path=self.step.path))
        return True

    def apply(self) -> None:
        step = self.step
        if not step.writes_log and has_digest(step.path, step.digest):  # uploaded again meanwhile
            return
        if step.link_to and not has_digest(step.link_to, step.digest):
            raise ObstacleError(Message("waits_for_object"))
        disk.make_folder(parent(step.path))
        try:
            staged = staged_beside(step.path, self.site.receipt.run)
            with disk.publishing(step.path, staged, replaces=Trait.CACHE in step.kind.traits):
                if not (step.link_to and disk.link(step.link_to, staged)):
                    source = Source(step.link_to) if step.link_to else step.source
                    write_verified(staged, self.site.reader, source, step.mode, step.digest)
                if step.set_aside and os.path.lexists(step.path):
                    disk.make_folder(parent(step.set_aside))
                    disk.rename(step.path, step.set_aside)
        except OSError:
            with suppress(OSError):
                self._return_what_was_set_aside()
            raise

    def tidy(self, journal: Journal) -> None:
        disk.discard(staged_beside(self.step.path, journal.run))
        self._return_what_was_set_aside()

    def check_back(self, journal: Journal) -> None:
        step = self.step
        require_as_left(step.path, journal, lambda: has_digest(step.path, step.digest))

    def revert(self, journal: Journal) -> bool:
        """Only a log or its record is reverted. An unused attachment is left to a sweep."""
        if not self.step.writes_log:
            if is_ours := has_digest(self.step.path, self.step.digest):
                disk.delete_file(self.step.path)
            return is_ours
        if is_there := os.path.lexists(self.step.path):
            with self.site.host.lease(parent(self.step.path)):
                self.check_back(journal)
                disk.delete_file(self.step.path)
        clear_husk(parent(self.step.path))
        return is_there

    def _return_what_was_set_aside(self) -> None:
        step = self.step
        if step.set_aside and os.path.lexists(step.set_aside) and not os.path.lexists(step.path):
            disk.rename(step.set_aside, step.path)


def has_digest(path: str, digest: str) -> bool:
    return os.path.isfile(path) and content_digest(path) == digest


def write_verified(path: str, reader: SourceReader, source: Source, mode: int, digest: str) -> None:
    """A log that was edited must be one that DSH opens, or else have just the fault that it had."""
    with disk.new_file(path) as file:
        file.writelines(reader.read(source))
        file.flush()
        if content_digest(path) != digest:  # while the drive is at work
            raise ObstacleError(Message("source_changed"))
        os.chmod(path, mode)
    if source.rewrite and not source.rewrite.only_recodes:
        with open(path, "rb") as new:
            fault = read_back(new).fault
        if fault:
            with reader.open(source) as old:
                if read_back(old).fault != fault:
                    raise ObstacleError(Message("rewrite_rejected", why=fault))
