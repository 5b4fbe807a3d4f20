"""Where each file of an archive belongs in a home.

A log's place comes from its header, an attachment's from its digest, and a spill file's from its
key. Every other name in the archive must be one that DSH could have written.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from dsh_gc.archive.recoding import (
    recoded,
    starts_with_bytes,
    starts_with_events,
    whole_lines_length,
)
from dsh_gc.archive.sources import SourceReader
from dsh_gc.archive.target import existing_sessions
from dsh_gc.base.filesystem import is_users_own, resolved
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import can_be_path, join, locate, parent, plain, relative
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.sessions import session_folder
from dsh_gc.dsh.logs.writing import is_plain_name, listable_header, log_name, side_files
from dsh_gc.dsh.names import fold, generation, is_compressed, link_path, object_path
from dsh_gc.dsh.spill import is_shell_output, is_temp_folder, spill_key, temp_folder
from dsh_gc.model.answers.archives import Arrival, ArrivingSession, Target
from dsh_gc.model.archive import Archive, PackedAttachment, PackedConversation, PackedSession
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.home.places import Places
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.steps import Create, Recoding, Source
from dsh_gc.scan.decoding.frames import LimitError, first_record
from dsh_gc.scan.decoding.streams import Budget

_PRIVATE, _READ_ONLY = 0o600, 0o400


def place_archive(archive: Archive, target: Target, places: Places) -> list[Arrival]:
    with closing(SourceReader()) as reader:
        placer = _Placer(archive, target, places, reader)
        return list(map(placer.arrival, archive.conversations))


class _Placer:
    def __init__(
        self, archive: Archive, target: Target, places: Places, reader: SourceReader
    ) -> None:
        self._archive, self._target, self._places, self._reader = archive, target, places, reader
        self._existing = existing_sessions(places)

    def arrival(self, packed: PackedConversation) -> Arrival:
        left_out: list[str] = []
        try:
            sessions = [self._session(session, left_out) for session in packed.sessions]
        except (ObstacleError, LimitError) as error:
            return Arrival(packed, fault=error.message)
        files = [new for one in packed.attachments for new in self._attachment(one, left_out)]
        for spill in packed.spills:
            if not (place := self._spill_place(spill.path)):
                left_out.append(spill.path)
            elif not self._starts_with(place[1], spill.member):  # shell output may have grown
                files.append(self._copy(*place, spill.member, _PRIVATE))
        messages = [Message("name_not_imported", name=name) for name in left_out]
        project = sessions[0].header.cwd
        if project and not _is_a_folder_here(project):
            messages.append(Message("project_absent", project=project))
        return Arrival(packed, sessions, files, caveats=messages)

    def _session(self, packed: PackedSession, left_out: list[str]) -> ArrivingSession:
        # The newest first. Of one version in both compressions, the one that needs no recoding.
        names = [name for name in packed.files if generation(name) is not None]
        names.sort(key=lambda n: (generation(n), is_compressed(n) == self._target.compresses))
        if not names:
            raise ObstacleError(Message("log_header_invalid", member=packed.id))
        header, newest = self._log(packed, name := names.pop())
        folder, logs = parent(newest.path), {name: newest}
        for older in reversed(names):  # DSH reads only the newest, so a bad one here stops nothing
            with suppress(ObstacleError):
                new = self._log(packed, older)[1]
                is_second = any(generation(older) == generation(other) for other in logs)
                if parent(new.path) == folder and not is_second:
                    logs[older] = new
        files = {
            path: self._copy(Kind.SESSION, locate(path, folder), packed.files[path], _PRIVATE)
            for path in side_files(packed.files)
        } | logs
        left_out += sorted(packed.files.keys() - files.keys())
        existing = self._existing.get(os.path.basename(folder).lower())
        if existing:
            lacking = (one for one in files if not self._is_in(existing, packed.files[one], one))
            files = {path: _beside(files[path], folder, existing) for path in lacking}
        blockers = {path: _blocker(existing or folder, path) for path in files}
        return ArrivingSession(
            header,
            [new for path, new in files.items() if not blockers[path]],
            existing,
            bool(existing) and name not in files,
            sorted(set(filter(None, blockers.values()))),
        )

    def _is_in(self, folder: str, member: str, name: str) -> bool:
        """Whether the session in this folder has every event of that log, or byte of that file."""
        if (version := generation(name)) is None:
            return self._starts_with(locate(name, folder), member)
        path = join(folder, log_name(version, self._target.compresses))
        if self._starts_with(path, member):
            return True
        with (
            suppress(OSError, LimitError),
            self._reader.open_member(self._archive.path, member) as log,
        ):
            return starts_with_events(path, log, is_compressed(name))
        return False

    def _starts_with(self, path: str, member: str) -> bool:
        with suppress(OSError), self._reader.open_member(self._archive.path, member) as content:
            return starts_with_bytes(path, content)
        return False

    def _log(self, packed: PackedSession, path: str) -> tuple[Header, Create]:
        member, compresses = packed.files[path], self._target.compresses
        version = generation(path) or 0
        with self._reader.open_member(self._archive.path, member) as log:
            header = listable_header(first_record(log, is_compressed(path)), version)
        if not header or header.id != packed.id:
            raise ObstacleError(Message("log_header_invalid", member=member))
        folder = session_folder(self._target.session_root, header)
        new = self._copy(
            Kind.SESSION, join(folder, log_name(version, compresses)), member, _PRIVATE
        )
        return header, new if is_compressed(path) == compresses else self._recoded(new, member)

    def _recoded(self, new: Create, member: str) -> Create:
        """It is recoded now for its digest, and again when it is written."""
        path, recoding = self._archive.path, Recoding(compresses=False)
        if self._target.compresses:
            with self._reader.open_member(path, member) as log:
                recoding = Recoding(True, whole_lines_length(log))
        hasher, size = hashlib.sha256(), 0
        with self._reader.open_member(path, member) as log:
            for chunk in Budget(path, new.size).metered(recoded(log, recoding)):
                hasher.update(chunk)
                size += len(chunk)
        source = Source(path, member, recoding)
        return replace(new, digest=hasher.hexdigest(), source=source, size=size)

    def _attachment(self, one: PackedAttachment, left_out: list[str]) -> Iterator[Create]:
        store, kind = self._target.store, Kind.IMAGE if one.is_image else Kind.FILE
        stored = object_path(store, one.digest, image=one.is_image)
        yield self._copy(kind, stored, one.member, _READ_ONLY)
        for name in () if one.is_image else one.names:
            if is_plain_name(name):
                link = self._copy(
                    Kind.LINK, link_path(store, one.digest, name), one.member, _READ_ONLY
                )
                yield replace(link, link_to=stored, size=0)
            else:
                left_out.append(name)

    def _spill_place(self, origin: str) -> tuple[Kind, str] | None:
        """Where the logs say, if DSH would spill there. Otherwise it is at least kept with them."""
        *above, folder, name = ["", *re.split(r"[\\/]+", origin)]
        if not is_plain_name(name):
            return None
        if is_shell_output(name):
            root = _own_temp_folder(folder)
            return (Kind.SHELL_OUTPUT, join(root, name)) if root else None
        if not spill_key(folder, name):
            return None
        roots = [*self._places.spill_roots[::-1], join(self._places.home, "spill")]
        candidates = filter(None, (*roots, _own_temp_folder(above[-1])))
        same = (root for root in candidates if plain(join(root, folder, name)) == origin)
        return Kind.SPILL, join(next(same, roots[0]), folder, name)

    def _copy(self, kind: Kind, path: str, member: str, mode: int) -> Create:
        digest, size = self._archive.members[member]
        return Create(path, kind, digest, mode, Source(self._archive.path, member), size=size)


def _blocker(folder: str, path: str) -> str | None:
    """A file on the way to it, or a link, which may lead out of the folder."""
    for name in path.split("/")[:-1]:
        above, folder = folder, join(folder, name)
        if not os.path.lexists(folder):
            break
        is_plain = fold(resolved(folder)) == fold(join(resolved(above), name))
        if not (is_plain and os.path.isdir(folder)):
            return folder
    return None


def _beside(new: Create, folder: str, existing: str) -> Create:
    """The same file, for a session that is here. An undo leaves it, as it does an attachment."""
    path = locate(relative(new.path, folder), existing)
    return replace(new, kind=Kind.SESSION_FILE, path=path)


def _is_a_folder_here(project: str) -> bool:
    """A network path is not asked: Windows would offer that host the user's credentials."""
    if re.match(r"[\\/]{2}", project):
        return True
    return can_be_path(project) and os.path.isabs(project) and os.path.isdir(project)


def _own_temp_folder(name: str) -> str | None:
    """In a temp folder that users share, another could have put something in its place."""
    folder = join(temp_folder(), name)
    if not is_temp_folder(name) or os.path.islink(folder):
        return None
    return folder if not os.path.exists(folder) or is_users_own(folder) else None
