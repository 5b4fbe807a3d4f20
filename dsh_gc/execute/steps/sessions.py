"""What the steps that change a session's folder have in common."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

from dsh_gc.base.errors import Error, RefusedError
from dsh_gc.base.filesystem import entries, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.dsh.host import live_side
from dsh_gc.dsh.logs.sessions import LOCK_NAME
from dsh_gc.dsh.names import log_version
from dsh_gc.execute import disk
from dsh_gc.execute.steps.handler import Handler, StuckError
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import CloseSessions, RequireTags
from dsh_gc.scan.decoding.streams import chunks_of


class Closing(Handler[CloseSessions]):
    def apply(self) -> None:
        step, site = self.step, self.site
        ids = {session.id for session in step.sessions}
        were_open = live_side(site.host).close(ids, step.prompts)
        journalled = {entry.content for entry in step.entries}
        for entry in site.host.entries(site.places, ids).entries:
            if entry.content not in journalled:  # such as a task from its last moment
                raise Error(Message("storage_changed", path=entry.storage))
        site.guard.accept(
            file for one in step.sessions if one.id in were_open for file in one.files
        )
        site.watcher.reached("closed")


class Requiring(Handler[RequireTags]):
    may_be_skipped = False

    def apply(self) -> None:
        tags = self.site.host.tags(self.site.places)
        is_guarded = tags.unreadable or self.step.sessions & (tags.pinned | tags.scheduled)
        if is_guarded or not self.step.archived <= tags.archived:
            raise RefusedError(Message("tags_changed"))


def require_as_left(log: str, journal: Journal, is_as_left: Callable[[], bool]) -> None:
    """A conversation goes on in its log, or else in a new one of a later format."""
    others = (one.path for one in entries(parent(log)) if one.path not in journal.logs)
    is_superseded = max(map(log_version, others), default=0) > log_version(log)
    if is_superseded or (os.path.lexists(log) and not is_as_left()):
        raise StuckError(Message("log_has_gone_on"))


def begins_with(path: str, content: Content) -> bool:
    hasher = hashlib.sha256()
    with suppress(FileNotFoundError), open(path, "rb", opener=regular) as file:
        for chunk in chunks_of(file, content.size):
            hasher.update(chunk)
    return hasher.hexdigest() == content.digest


def clear_husk(folder: str) -> None:
    """Taking the lease of a session that is gone leaves a folder with just a lock in it."""
    found = entries(folder)
    if [entry.name for entry in found] == [LOCK_NAME]:
        disk.delete_file(found[0].path)
    disk.remove_if_empty(folder)
