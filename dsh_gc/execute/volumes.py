"""Where each file's trash is. A rename cannot leave a volume, nor a bind mount of one."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache

import psutil

from dsh_gc.base.errors import Error
from dsh_gc.base.filesystem import nearest_existing, resolved
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside, parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.model.home.places import Places
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import home_trash, journal_folder
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Create, Overwrite, Removal, Replace, Trashing
from dsh_gc.scan.strays import trash_in

# Generous: a journal's line and a folder's entry for each move, and the new folders' blocks.
_ROOM_FOR_A_MOVE, _ROOM_TO_START = 512, 128 << 10


class Trashes:
    def __init__(self, places: Places) -> None:
        self._places = places
        # Elsewhere, each mount has a device number of its own.
        mounts = psutil.disk_partitions(all=True) if sys.platform == "linux" else []
        self._mounts = {mount.mountpoint for mount in mounts}
        self._real = cache(resolved)
        self._volume, self._trash = cache(self._find_volume), cache(self._find_trash)
        self._home_volume = self._volume(self._real(nearest_existing(home_trash(places.home))))

    def of(self, move: Trashing) -> str | None:
        folder, depth = parent(move.path), move.depth or move.kind.depth
        if move.kind == Kind.LINK:  # each has a folder of its own, which is never a link
            folder, depth = parent(folder), depth - 1
        if self._real(folder) + move.path[len(folder) :] in self._mounts:
            return None
        return self._trash(folder, depth)

    def is_mount_point(self, path: str) -> bool:
        return self._real(path) in self._mounts

    def _find_volume(self, real_folder: str) -> tuple[int, str]:
        mount = real_folder
        while mount not in self._mounts and mount != os.path.dirname(mount):
            mount = os.path.dirname(mount)
        return os.stat(nearest_existing(real_folder)).st_dev, mount

    def _find_trash(self, folder: str, depth: int) -> str | None:
        """`depth` folders above the file and outside the session roots, as far as the volume goes.

        Where a session root is all of its volume, the trash is in it. Its logs are then a level
        deeper than DSH looks.
        """
        top = self._real(folder)
        if (volume := self._volume(top)) == self._home_volume:
            return home_trash(self._places.home)
        roots = [self._real(root) for root in self._places.session_roots]
        while depth > 1 or any(is_inside(top, root) for root in roots):
            above = os.path.dirname(top)
            if above == top or self._volume(above) != volume or not os.access(above, os.W_OK):
                break
            top, depth = above, depth - 1
        return trash_in(top)


def has_room(plan: Plan) -> bool:
    """For the journal, and for a new copy of each storage that the plan edits."""
    needed = _ROOM_TO_START + sum(map(os.path.getsize, _storages(plan)))
    needed += _ROOM_FOR_A_MOVE * (len(plan.of(Trashing)) + len(plan.entries))
    needed += sum(len(entry.packed) for entry in plan.entries)
    return (
        shutil.disk_usage(nearest_existing(journal_folder(plan.mark.survey.settings.home))).free
        > needed
    )


def require_room_to_add(plan: Plan) -> None:
    """Before the first byte: filling a disk would harm the sessions that are on it."""
    needed: dict[int, int] = {}
    folders: dict[int, str] = {}
    written: list[Create | Replace | Overwrite] = [*plan.of(Create), *plan.of(Replace)]
    written += sorted(plan.of(Overwrite), key=lambda step: step.size)[-1:]  # each frees its own
    for new in written:
        folder = nearest_existing(parent(new.path))
        folders[device := os.stat(folder).st_dev] = folder
        needed[device] = needed.get(device, _ROOM_TO_START) + new.size + _ROOM_FOR_A_MOVE
    for device, size in needed.items():
        if shutil.disk_usage(folders[device]).free < size:
            raise Error(Message("no_room_to_import", path=folders[device], bytes=size))


def obstacles(plan: Plan) -> Iterator[Problem]:
    """What a preview can tell already will not work."""
    folders = {parent(removal.path) for removal in plan.of(Removal)}
    if plan.needs_journal:
        folders.add(nearest_existing(journal_folder(plan.mark.survey.settings.home)))
        folders.update(parent(os.path.realpath(storage)) for storage in _storages(plan))
        yield from (Problem(Cause.WARNING, *obstacle) for obstacle in _obstacles_to_moving(plan))
    told = None
    for folder in sorted(folders):
        if os.path.isdir(folder) and not os.access(folder, os.W_OK) and parent(folder) != told:
            told = parent(folder)  # one of `objects/00` to `objects/ff` will do
            yield Problem(Cause.WARNING, folder, Message("read_only"))


def _obstacles_to_moving(plan: Plan) -> Iterator[tuple[str, Message]]:
    survey = plan.mark.survey
    trashes, is_full = Trashes(survey.places), not has_room(plan)
    if is_full and survey.settings.keep:
        yield survey.settings.home, Message("little_room")
    for move in plan.of(Trashing):
        if not trashes.of(move):
            yield move.path, Message("no_place_for_trash")
    freed = sum(removal.frees for removal in plan.of(Removal))
    for storage in _storages(plan):
        if trashes.is_mount_point(storage):
            yield storage, Message("storage_is_mounted")
        elif is_full and os.path.getsize(storage) > freed:
            yield storage, Message("no_room_to_edit")


def _storages(plan: Plan) -> list[str]:
    return sorted(filter(os.path.exists, {entry.storage for entry in plan.entries}))
