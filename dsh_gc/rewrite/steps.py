"""The steps that give a session a rewritten log, or the reason why it cannot have one."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dsh_gc.base.errors import Error
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import content_digest, describe, entries, is_same_folder
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, join, parent, segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.logs.outline import cache_record
from dsh_gc.dsh.logs.relocation import Relocation
from dsh_gc.dsh.logs.sessions import LOCK_NAME, is_project_name, session_folder
from dsh_gc.dsh.names import generation, log_version, session_at
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.nodes import Header, Session
from dsh_gc.model.home.places import Places
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Content, Rewrite, Source
from dsh_gc.model.runs.steps import Change, Create, Replace
from dsh_gc.rewrite.checking import require_format
from dsh_gc.rewrite.comparing import has_every_turn
from dsh_gc.rewrite.outlines import Known, outline_after
from dsh_gc.rewrite.sources import SourceReader
from dsh_gc.rewrite.streaming import is_compressed, skimmed_lines, whole_lines

PRIVATE = 0o600


@dataclass
class Rewriter:
    """Nothing is written here. Each method raises OSError to decline."""

    places: Places
    host: Host
    records: CacheRecords
    reader: SourceReader

    def relocated(
        self, source: Source, header: Header, edit: Relocation, compresses: bool
    ) -> Source:
        """The log that has this header, for its new place. It is the same if nothing changes."""
        fields = {"cwd": edit.project} if edit.project != header.cwd else {}
        with self.reader.open(source) as log:
            is_recoded = is_compressed(log) != compresses
            lines = skimmed_lines(log) if edit.routes or edit.spills else ()
            if fields or any(edit(line) != line for line in lines):
                return source._replace(rewrite=Rewrite(compresses, fields, edit))
        return source._replace(rewrite=Rewrite(compresses)) if is_recoded else source

    def creation(self, kind: Kind, path: str, source: Source) -> Create:
        digest, size = self.reader.measure(source)
        return Create(path, kind, digest, PRIVATE, source, size=size)

    def replacement(self, log: File, source: Source, header: Header | None = None) -> Replace:
        """With `header`, the session goes to the folder in which DSH looks for that."""
        require_format(log_version(log.path))
        if os.path.islink(log.path):  # the swap would leave what it leads to as it is
            raise ObstacleError(Message("log_is_a_link"))
        folder, id = parent(log.path), session_at(parent(log.path))
        older = [one.path for one in entries(folder) if generation(one.name) is not None]
        older.remove(log.path)
        self.require_every_turn(source, {segments(one)[-1]: Source(one) for one in older})
        files = (log, *map(describe, sorted(older)))
        records = {file.path: file.size for file in self.records.get(id, ())}
        return Replace(
            log.path,
            Kind.EARLIER_LOG,
            sum(file.size for file in files) + sum(records.values()),
            files,
            target=join(_folder_for(folder, header) if header else folder, segments(log.path)[-1]),
            old=Content(content_digest(log.path), log.size),
            new=self.reader.measure(source),
            records=tuple(sorted({*records, *self.host.record_places(self.places, id)})),
            source=source,
        )

    def restoration(self, session: Session, earlier: Replace) -> list[Change]:
        """Gives it back the logs that this step took. Its present log goes to the trash."""
        logs = {one.name: Source(one.path) for one in entries(earlier.trashed)}
        source = logs.pop(segments(earlier.path)[-1], None)
        if not source or content_digest(source.path) != earlier.old.digest:
            raise Error(Message("earlier_log_lost", path=earlier.path))
        older = (name for name in sorted(logs) if generation(name) is not None)
        steps: list[Change] = [self.replacement(session.log, source)]
        steps += (self.creation(Kind.SESSION_FILE, join(session.path, n), logs[n]) for n in older)
        return [*steps, *self.cache_records(session.id, source)]

    def require_every_turn(self, source: Source, older: Mapping[str, Source]) -> None:
        """An older DSH goes on in its own generation, and then that has turns of its own."""
        for name, one in older.items():
            with self.reader.open(source) as newer, self.reader.open(one) as log:
                if not has_every_turn(whole_lines(newer), skimmed_lines(log)):
                    raise ObstacleError(Message("older_log_went_on", name=name))

    def cache_records(
        self, id: str, source: Source, known: Known | None = None
    ) -> Iterator[Create]:
        """Without one, DSH shows a conversation as "Untitled" until it is opened."""
        rewrite = source.rewrite or Rewrite(False)
        for path in self.host.record_places(self.places, id):
            with self.reader.open(source) as log:
                try:
                    outline = outline_after(rewrite, log, known)
                except (ValueError, StopIteration):  # its header is damaged
                    return
            content = cache_record(outline, rewrite.header)
            yield made_up(Kind.CACHE_RECORD, path, content)


def made_up(kind: Kind, path: str, content: bytes, mode: int = PRIVATE) -> Create:
    digest = hashlib.sha256(content).hexdigest()
    return Create(path, kind, digest, mode, Source("", content=content), size=len(content))


def _folder_for(folder: str, header: Header) -> str:
    is_in_project = is_project_name(segments(folder)[-2])
    new = session_folder(ancestor(folder, 2 if is_in_project else 1), header)
    if is_same_folder(new, folder):  # by the same name, or by one in another case
        return folder
    if any(entry.name != LOCK_NAME for entry in entries(new)):
        raise ObstacleError(Message("new_place_taken", path=new))
    return new
