"""What an import does with each session of an archive: add it, extend ours, or leave it."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_gc.archive.target import existing_sessions
from dsh_gc.base.filesystem import describe, entries, regular, resolved
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import join, locate, segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.relocation import Relocation
from dsh_gc.dsh.logs.sessions import parse_header, session_folder
from dsh_gc.dsh.logs.writing import listable_header, log_name, side_files
from dsh_gc.dsh.names import fold, generation, is_compressed, log_version
from dsh_gc.dsh.projects import Route, is_listable, routed
from dsh_gc.model.answers.archives import ArrivingSession, Standing, Target
from dsh_gc.model.archive import Archive, PackedSession
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Rewrite, Source
from dsh_gc.model.runs.steps import Create
from dsh_gc.rewrite.checking import read_back, require_format
from dsh_gc.rewrite.comparing import standing_of
from dsh_gc.rewrite.steps import PRIVATE, Rewriter
from dsh_gc.rewrite.streaming import whole_lines
from dsh_gc.scan.decoding.frames import first_record
from dsh_gc.scan.decoding.streams import LONGEST_LINE, chunks_of

_WORTH_A_COPY, _MOST_COPIED = 32 << 20, 4 << 30  # of plain logs: each, and all of one import


class SessionPlacer:
    """Its methods raise OSError for a session that cannot be imported."""

    def __init__(self, archive: Archive, target: Target, rewriter: Rewriter) -> None:
        self._archive, self._target, self._rewriter = archive, target, rewriter
        self._reader, self._existing = rewriter.reader, existing_sessions(rewriter.places)
        self.unedited: set[str] = set()  # those whose log had to stay as it is, with old paths
        self._copied = 0

    def header_of(self, packed: PackedSession) -> Header:
        return self._header(packed, self._log_names(packed)[0])

    def project_here(self, header: Header) -> str | None:
        folder = self._folder_here(header)
        ours = folder and _header_in(_newest_in(folder))
        return ours.cwd if ours else None

    def place(
        self,
        packed: PackedSession,
        routes: Sequence[Route],
        spills: Mapping[str, str],
        left_out: list[str],
    ) -> ArrivingSession:
        header, logs = self.header_of(packed), self._logs(packed)
        sides = side_files(packed.files)
        left_out += sorted(packed.files.keys() - {*sides, *logs})
        if folder := self._folder_here(header):
            found = self._beside(packed, folder, logs, Relocation(None, routes, spills))
            sides = [p for p in sides if not self.starts_with(locate(p, folder), packed.files[p])]
        else:
            project = header.cwd and routed(header.cwd, routes)
            found = self._new(packed, logs, Relocation(project, routes, spills))
            folder = session_folder(self._target.session_root, found.header)
        # An undo leaves what it gives to a session that is here, as it does an attachment.
        kind = Kind.SESSION_FILE if found.standing else Kind.SESSION
        blockers = {path: _blocker(folder, path) for path in sides}
        free = (path for path in sides if not blockers[path])
        return found._replace(
            files=[
                *(self.copy(kind, locate(p, folder), packed.files[p]) for p in free),
                *found.files,
            ],
            blockers=sorted(set(filter(None, blockers.values()))),
        )

    def _new(self, packed: PackedSession, logs: list[str], edit: Relocation) -> ArrivingSession:
        origin = self.header_of(packed)
        if not is_listable(edit.project):
            raise ObstacleError(Message("project_of_other_system", project=edit.project or ""))
        header = origin._replace(cwd=edit.project)
        folder = session_folder(self._target.session_root, header)
        try:
            if edited := self._edited(packed, logs, edit):
                path = join(folder, log_name(generation(logs[0]) or 0, self._target.compresses))
                new = self._rewriter.creation(Kind.SESSION, path, edited)
                return ArrivingSession(header, [new], None, (), edited)
        except ObstacleError:
            if header != origin:
                raise
            self.unedited.add(packed.id)
        files = [self._as_it_is(Kind.SESSION, packed, logs[0], folder)]
        for older in logs[1:]:  # DSH reads only the newest, so a bad one here stops nothing
            with suppress(ObstacleError):
                files.append(self._as_it_is(Kind.SESSION, packed, older, folder))
        return ArrivingSession(header, files, None, (), files[0].source)

    def _beside(
        self, packed: PackedSession, folder: str, logs: list[str], edit: Relocation
    ) -> ArrivingSession:
        theirs, newest = self.header_of(packed), _newest_in(folder)
        header, standing = _header_in(newest) or theirs, self._standing(packed, logs[0], folder)
        if standing is Standing.LONGER and log_version(newest) != generation(logs[0]):
            standing = Standing.DIVERGED  # ours has gone on in a later format
        if standing is Standing.LONGER:
            require_format(log_version(newest))
            self._require_as_sound(packed.files[logs[0]], newest)
            source = self._edited(packed, logs, replace(edit, project=header.cwd))
            source = source or self._as_it_is(Kind.SESSION, packed, logs[0], folder).source
            step = self._rewriter.replacement(describe(newest), source)
            return ArrivingSession(header, (), standing, (), source, step)
        lost = []
        # A rewrite has dropped the older generations on purpose.
        for name in logs[1:] if self.starts_with(newest, packed.files[logs[0]]) else ():
            with suppress(ObstacleError):
                if self._standing(packed, name, folder) is not Standing.CONTAINED:
                    lost.append(self._as_it_is(Kind.SESSION_FILE, packed, name, folder))
        return ArrivingSession(header, lost, standing, ())

    def _require_as_sound(self, member: str, ours: str) -> None:
        with self._reader.open(self._archive.source(member)) as log:
            fault = read_back(log).fault
        if fault:
            with open(ours, "rb", opener=regular) as log:
                if read_back(log).fault != fault:
                    raise ObstacleError(Message("longer_log_unsound"))

    def _edited(self, packed: PackedSession, logs: list[str], edit: Relocation) -> Source | None:
        """None if nothing in it has to change. If it does, older generations stay behind."""
        newest, *older = (self._archive.source(packed.files[name]) for name in logs)
        source = self._rewriter.relocated(
            newest, self.header_of(packed), edit, self._target.compresses
        )
        if not source.rewrite or source.rewrite.only_recodes:
            return None
        require_format(generation(logs[0]) or 0)
        self._rewriter.require_every_turn(newest, dict(zip(logs[1:], older, strict=True)))
        return source

    def _as_it_is(self, kind: Kind, packed: PackedSession, name: str, folder: str) -> Create:
        """But in this home's compression."""
        compresses = self._target.compresses
        new = self.copy(
            kind, join(folder, log_name(generation(name) or 0, compresses)), packed.files[name]
        )
        if is_compressed(name) == compresses:
            return new
        source = new.source._replace(rewrite=Rewrite(compresses))
        source = self._made_once(source, new.size) if compresses else source
        try:
            return self._rewriter.creation(kind, new.path, source)
        except ObstacleError as error:
            is_damage = error.message.code == "log_is_damaged"
            raise ObstacleError(Message("needs_compressed_logs")) if is_damage else error from None

    def _made_once(self, source: Source, size: int) -> Source:
        """A copy spares a second unpacking and compressing, but must not take the import's room."""
        if _WORTH_A_COPY <= size <= _MOST_COPIED - self._copied:
            whole = sum(member.size for member in self._archive.members.values())
            with suppress(OSError):
                if shutil.disk_usage(tempfile.gettempdir()).free > 2 * whole:
                    source, self._copied = self._reader.copied(source), self._copied + size
        return source

    def _standing(self, packed: PackedSession, name: str, folder: str) -> Standing:
        path = join(folder, log_name(generation(name) or 0, self._target.compresses))
        if self.starts_with(path, packed.files[name]):
            return Standing.CONTAINED
        with (
            suppress(OSError),
            self._reader.open(self._archive.source(packed.files[name])) as theirs,
            open(path, "rb", opener=regular) as ours,
        ):
            return standing_of(whole_lines(theirs, LONGEST_LINE), whole_lines(ours, LONGEST_LINE))
        return Standing.UNLIKE

    def _log_names(self, packed: PackedSession) -> list[str]:
        """The newest first. Of one version in both compressions, the one that needs no recoding."""
        names = [name for name in packed.files if generation(name) is not None]
        names.sort(key=lambda name: is_compressed(name) == self._target.compresses)
        if not (by_version := {generation(name) or 0: name for name in names}):
            raise ObstacleError(Message("log_header_invalid", member=packed.id))
        return [by_version[version] for version in sorted(by_version, reverse=True)]

    def _logs(self, packed: PackedSession) -> list[str]:
        """Those that are of the same session as the newest."""
        newest, *older = self._log_names(packed)
        logs, project = [newest], self._header(packed, newest).cwd
        for name in older:
            with suppress(ObstacleError):
                logs += [name] if self._header(packed, name).cwd == project else []
        return logs

    def _header(self, packed: PackedSession, name: str) -> Header:
        with self._reader.open(self._archive.source(packed.files[name])) as log:
            header = listable_header(first_record(log, is_compressed(name)), generation(name) or 0)
        if not header or header.id != packed.id:
            raise ObstacleError(Message("log_header_invalid", member=packed.files[name]))
        return header

    def _folder_here(self, header: Header) -> str | None:
        return self._existing.get(segments(session_folder("", header))[-1].lower())

    def copy(self, kind: Kind, path: str, member: str) -> Create:
        digest, size = self._archive.members[member]
        return Create(path, kind, digest, PRIVATE, self._archive.source(member), size=size)

    def starts_with(self, path: str, member: str) -> bool:
        with (
            suppress(OSError),
            open(path, "rb", opener=regular) as file,
            self._reader.open(self._archive.source(member)) as content,
        ):
            return all(file.read(len(chunk)) == chunk for chunk in chunks_of(content))
        return False


def _newest_in(folder: str) -> str:
    logs = (entry.path for entry in entries(folder) if generation(entry.name) is not None)
    return max(logs, key=log_version, default=folder)


def _header_in(log: str) -> Header | None:
    with suppress(OSError), open(log, "rb", opener=regular) as file:
        return parse_header(first_record(file, is_compressed(log)))
    return None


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
