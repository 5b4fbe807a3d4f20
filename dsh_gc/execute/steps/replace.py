"""Swapping a session's log for other bytes, in its folder or in another.

The old log gets a second name in the trash first. It lies there in a folder, under its own name,
since that is what every release reads for references, even one that cannot read the journal.

Within one folder the swap is one rename. A log whose header names another project cannot be in the
old folder for even a moment, nor can one id be in two: either breaks DSH's whole list. So there the
session has no log between two renames, and after a kill `tidy` puts the old one back.
"""

import os
import stat
from contextlib import nullcontext
from itertools import chain

from dsh_gc.base.filesystem import content_digest, entries, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, join, parent, segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.outline import cache_record, outline_of
from dsh_gc.dsh.logs.sessions import LOCK_NAME, listed_logs
from dsh_gc.dsh.names import generation
from dsh_gc.execute import disk
from dsh_gc.execute.steps.create import has_digest, write_verified
from dsh_gc.execute.steps.handler import ChangeHandler, StuckError
from dsh_gc.execute.steps.sessions import begins_with, clear_husk, require_as_left
from dsh_gc.model.home.places import EARLIER_RECORD, staged_beside
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import Replace
from dsh_gc.rewrite.checking import read_back
from dsh_gc.rewrite.streaming import skimmed_lines
from dsh_gc.scan.decoding.streams import chunks_of


class Replacing(ChangeHandler[Replace]):
    @property
    def _earlier(self) -> str:
        return join(self.step.trashed, segments(self.step.path)[-1])

    @property
    def _records(self) -> list[tuple[str, str]]:
        """Each with its place in the trash."""
        records = enumerate(self.step.records)
        return [(path, join(self.step.trashed, f"{EARLIER_RECORD}{n}")) for n, path in records]

    @property
    def _staged(self) -> str:
        return self._staged_beside(self._earlier)

    def _staged_beside(self, path: str) -> str:
        return staged_beside(path, segments(self.step.trashed)[-2])

    def check(self) -> bool:
        self.site.require_place_in_trash(self.step)
        if not all(map(self.site.guard.is_unchanged, self.step.files)):
            raise ObstacleError(Message("session_changed"))
        return True

    def apply(self) -> None:
        step = self.step
        with self.site.lease(parent(step.path)):
            self.check()
            disk.make_folder(step.trashed)
            for path, kept in [(step.path, self._earlier), *self._records]:
                if os.path.lexists(path):
                    with disk.publishing(kept, self._staged) as staged:
                        if not disk.link(path, staged):
                            disk.copy(path, staged)
            for folder in (parent(step.trashed), ancestor(step.trashed, 2)):
                disk.sync_folder(folder)
            write_verified(self._staged, self.site.reader, step.source, self._mode, step.new.digest)
            if step.source.rewrite and step.source.rewrite.packs:  # it is as idle as it was
                os.utime(self._staged, ns=(step.files[0].modified,) * 2)
            if not has_digest(step.path, step.old.digest):  # an older DSH takes no lease
                raise ObstacleError(Message("session_changed"))
            for older in step.files[1:]:
                disk.rename(older.path, join(step.trashed, segments(older.path)[-1]))
            self._exchange(step.path, self._staged, step.target)

    @property
    def _mode(self) -> int:
        return stat.S_IMODE(os.stat(self._earlier).st_mode)

    def _exchange(self, log: str, new: str, place: str) -> None:
        """The caller has made sure that all of `log` is in the trash."""
        for record in self.step.records:
            disk.discard(record)
        if log != place:
            disk.discard(log)
            _change_folder(parent(log), parent(place))
        disk.move_back(new, place, self._staged_beside(place), replaces=True)
        if log != place:
            disk.remove_if_empty(ancestor(log, 2))
            for folder in (ancestor(log, 2), ancestor(place, 2), ancestor(place, 3)):
                disk.sync_folder(folder)

    def tidy(self, journal: Journal) -> None:
        step = self.step
        for path in (self._earlier, step.path, *step.records):
            disk.discard(self._staged_beside(path))
        has_log = os.path.lexists(step.path) or os.path.lexists(step.target)
        if os.path.lexists(self._earlier) and not (has_log or step.stands):
            name = segments(step.path)[-2]
            for log in listed_logs(self.site.places.session_roots):
                if segments(log)[-2] == name and parent(log) != parent(step.path):
                    raise ObstacleError(Message("session_exists_again", other=parent(log)))
            self._exchange(step.target, self._earlier, step.path)
            self.site.receipt.undone.append(step)
        disk.remove_if_empty(step.trashed)

    def check_back(self, journal: Journal) -> None:
        """Under the lease, since a running DSH may be adding to the log."""
        step = self.step
        with self.site.host.lease(parent(step.target)) if is_swapped(step) else nullcontext():
            self._stage_way_back(journal)
        disk.discard(self._staged)

    def revert(self, journal: Journal) -> bool:
        step = self.step
        if not os.path.lexists(step.trashed):
            return False
        with self.site.host.lease(parent(step.target if is_swapped(step) else step.path)):
            if was_swapped := self._stage_way_back(journal):
                if os.path.lexists(self._staged):  # so that the trash has the later events too
                    disk.swap(self._staged, self._earlier)
                    self._renew_records()
                self._exchange(step.target, self._earlier, step.path)
            disk.discard(self._earlier)
            self._put_back_the_rest()
        disk.remove_if_empty(step.trashed)
        return was_swapped

    def _stage_way_back(self, journal: Journal) -> bool:
        """Returns whether the new log is in place. Raises StuckError if it has to stay there."""
        step = self.step
        if not is_swapped(step):
            if os.path.lexists(step.trashed) and not _has_all_of(step.path, self._earlier):
                raise StuckError(Message("log_has_gone_on"))
            return False
        if not begins_with(self._earlier, step.old):
            raise StuckError(Message("lost_from_trash"))
        require_as_left(step.target, journal, lambda: True)
        taken = entries(parent(step.path)) if step.path != step.target else ()
        if any(entry.name != LOCK_NAME for entry in taken):
            raise StuckError(Message("place_taken"))
        if (os.path.getsize(self._earlier), os.path.getsize(step.target)) != (
            step.old.size,
            step.size,
        ):
            self._stage_joined()
        return True

    def _stage_joined(self) -> None:
        """The old log, and after it the bytes that the new one has gained."""
        step = self.step
        with (
            open(self._earlier, "rb", opener=regular) as old,
            open(step.target, "rb", opener=regular) as new,
        ):
            new.seek(step.size)
            disk.write_new(
                self._staged, chain(chunks_of(old, step.old.size), chunks_of(new)), self._mode
            )
            with open(self._staged, "rb") as joined:
                is_as_good = read_back(joined) == read_back(new)
        if not is_as_good:
            disk.delete_file(self._staged)
            raise StuckError(Message("log_not_joined"))

    def _renew_records(self) -> None:
        """Those from before lack what has happened since, such as a new title."""
        with open(self._earlier, "rb") as log:
            record = cache_record(outline_of(skimmed_lines(log)), {})
        for _, kept in self._records:
            if os.path.lexists(kept):
                with disk.publishing(kept, self._staged, replaces=True) as staged:
                    disk.write_new(staged, [record], self._mode)

    def _put_back_the_rest(self) -> None:
        step = self.step
        for older in entries(step.trashed):
            place = join(parent(step.path), older.name)
            if generation(older.name) is not None and not os.path.lexists(place):
                disk.move_back(older.path, place, self._staged_beside(place))
        for path, kept in self._records:
            if os.path.lexists(kept):
                disk.make_folder(parent(path))
                disk.move_back(kept, path, self._staged_beside(path), replaces=True)
                disk.discard(kept)  # a rename does nothing to two names of one file


def is_swapped(step: Replace) -> bool:
    """A log only grows. If it begins with the old bytes and the new, the longer ones count."""
    is_old = step.old.size >= step.new.size and begins_with(step.target, step.old)
    return not is_old and begins_with(step.target, step.new)


def _change_folder(old: str, new: str) -> None:
    """Neither has a log. Whatever else the session has goes along."""
    clear_husk(old)
    clear_husk(new)
    if os.path.lexists(old):
        disk.make_folder(parent(new))
        disk.rename(old, new)
    disk.make_folder(new)


def _has_all_of(log: str, other: str) -> bool:
    if not os.path.lexists(other):
        return os.path.lexists(log)
    return begins_with(log, Content(content_digest(other), os.path.getsize(other)))
