"""Moving a file or a session's folder to the trash. A rename is done whole or not at all."""

import filecmp
import os
from contextlib import suppress

from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside, join, parent, segments
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.execute import disk
from dsh_gc.execute.steps.handler import ChangeHandler, Handler, StuckError
from dsh_gc.execute.steps.sessions import clear_husk
from dsh_gc.model.home.places import staged_beside
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Move
from dsh_gc.model.runs.trash_steps import PutBack


class Moving(ChangeHandler[Move]):
    def check(self) -> bool:
        step, site = self.step, self.site
        # A call with no result, in a conversation that stays, may have had a hand in any of them.
        if step.kind is Kind.WRITTEN_FILE and site.staying_sessions:
            return False
        site.require_place_in_trash(step)
        if step.kind is Kind.SESSION or all(map(site.guard.allows, step.files)):
            return True  # a session is checked under its lease
        if os.path.lexists(step.path):
            raise ObstacleError(Message("file_changed"))
        return False

    def apply(self) -> None:
        if self.step.kind is Kind.SESSION:
            self._move_session()
        else:
            disk.rename(self.step.path, self.step.trashed)

    def fail(self, error: OSError) -> None:
        if self.step.may_fail:
            self.site.receipt.fail(self.step.path, error)
        else:
            super().fail(error)

    def _move_session(self) -> None:
        """The lease ends after the rename, so that thousands of subagents need one descriptor."""
        step, site = self.step, self.site
        had_lock = os.path.lexists(join(step.path, LOCK_NAME))
        with site.lease(step.path):
            if not all(site.guard.is_unchanged(file, follow=True) for file in step.files):
                raise ObstacleError(Message("session_changed"))
            disk.rename(step.path, step.trashed)
        if not had_lock:
            with suppress(OSError):
                disk.discard(join(step.trashed, LOCK_NAME))  # taking the lease made it

    def revert(self, journal: Journal) -> bool:
        """Nothing is ever overwritten."""
        step = self.step
        try:
            if step.kind is Kind.SESSION:
                clear_husk(step.path)
            if os.path.lexists(step.path):
                self._give_way()
                return False
            disk.make_folder(parent(step.path), journal.folder_modes.get(parent(step.path), 0o700))
            disk.move_back(step.trashed, step.path, staged_beside(step.path, journal.run))
            return True
        except OSError as error:
            # The temp folder can be out of reach for good, so no session waits for that.
            is_in_temp = Trait.IN_TEMP in step.kind.traits and not is_inside(
                step.path, journal.home
            )
            if is_in_temp or isinstance(error, ObstacleError | FileExistsError):
                raise StuckError(reason(error)) from error
            raise

    def _give_way(self) -> None:
        """Delete the trash's copy, if what is at its place now is as good."""
        step = self.step
        folder, name = segments(step.path)[-2:]
        # An attachment's path says which bytes are right.
        digest = {Kind.IMAGE: name, Kind.FILE: name, Kind.LINK: folder}.get(step.kind)
        if not (
            Trait.CACHE in step.kind.traits
            or filecmp.cmp(step.trashed, step.path, shallow=False)
            or (digest and content_digest(step.path) == digest)
        ):
            raise ObstacleError(Message("place_taken"))
        disk.delete_file(step.trashed)


class PuttingBack(Handler[PutBack]):
    may_be_skipped = False

    def apply(self) -> None:
        if Moving(self.step.item, self.site).revert(self.step.journal):
            self.site.receipt.undone.append(self.step.item)

    def fail(self, error: OSError) -> None:
        self.site.receipt.fail(self.step.item.path, Message("stuck_in_trash", why=reason(error)))
        self.site.stuck_runs.add(self.step.journal.run)
