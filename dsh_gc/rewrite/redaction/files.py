"""The steps that take a secret out of logs, and out of the files of text beside them."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import segments
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.logs.redacting import Redacting
from dsh_gc.dsh.logs.writing import listable_header
from dsh_gc.dsh.names import generation, is_log_name, log_version
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.places import is_earlier_record
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.sources import Content, Rewrite, Source
from dsh_gc.model.runs.steps import Beginning, Change, Delete, Overwrite, Stage
from dsh_gc.rewrite.checking import REWRITTEN_FORMAT, require_format
from dsh_gc.rewrite.comparing import has_every_turn
from dsh_gc.rewrite.redaction.eraser import Eraser
from dsh_gc.rewrite.sources import SourceReader
from dsh_gc.rewrite.streaming import is_compressed, whole_lines
from dsh_gc.rewrite.swaps import Swaps
from dsh_gc.scan.decoding.frames import first_record
from dsh_gc.scan.decoding.streams import chunks_of, pieces_in, pieces_of, spooled

# An edit would break these, since they have lengths or checksums inside.
_NOT_TEXT = re.compile(rb"(?s)%PDF-|{\\rtf|\x28\xb5\x2f\xfd|\x1f\x8b|(?!\xff\xfe|\xfe\xff).*\0")
_QUOTED_SESSION = re.compile(r"[0-9a-f]{12}-session-reference-")


class FileRedactor:
    """Each method raises OSError to decline."""

    def __init__(self, reader: SourceReader, eraser: Eraser, swaps: Swaps) -> None:
        self._reader = reader
        self._eraser, self._swaps = eraser, swaps
        self.beginnings: list[Beginning] = []

    def look_through(self, path: str, is_in_session: bool, is_output: bool) -> None:
        """Only so that the eraser meets each match, even in a file that cannot be changed."""
        with suppress(OSError):
            if is_in_session and is_log_name(segments(path)[-1]):
                deque(map(Redacting(self._eraser), islice(pieces_of(path), 1, None)), maxlen=0)
            else:
                deque(self._reader.read(self.text(path, is_output)), maxlen=0)

    def text(self, path: str, is_output: bool = False) -> Source:
        """What a tool printed may have any bytes, and nothing depends on their places."""
        with open(path, "rb", opener=regular) as file:
            if not is_output and _NOT_TEXT.match(file.read(8192)):
                raise ObstacleError(Message("is_not_text"))
        return Source(path, make=partial(self._erased, path))

    def _erased(self, path: str) -> Iterator[bytes]:
        with open(path, "rb", opener=regular) as file:
            chunks = chunks_of(file)
            if _QUOTED_SESSION.match(segments(path)[-1]):  # which has its text in short strings
                chunks = _joined(pieces_in(chunks))
            try:
                yield from self._eraser.file(chunks)
            except UnicodeError:
                raise ObstacleError(Message("is_not_text")) from None

    def in_file(self, path: str, is_output: bool = False) -> Iterator[Overwrite]:
        file, source = _regular(path), self.text(path, is_output)
        if (new := self._reader.measure(source)) != self._reader.measure(Source(path)):
            yield Overwrite(path, file=file, new=new, source=source)

    def in_folder(
        self, session: Session, path: str, has_offloads: bool, beginnings: Sequence[Content]
    ) -> Iterator[Change]:
        """A copy of its log that cannot be rewritten goes, unless it has turns of its own."""
        name = segments(path)[-1]
        if session.is_earlier_log and is_earlier_record(path):
            yield deletion_of(path, Kind.CACHE_RECORD)
        elif not is_log_name(name):
            yield from self.in_file(path)
        elif path == session.log.path and generation(name) is not None:
            require_format(log_version(path))
            if not session.is_intact:
                raise ObstacleError(Message("is_in_damaged_log"))
            yield from self._in_log(session, path, has_offloads, beginnings)
        else:
            try:
                yield from self._in_log(session, path, has_offloads, ())  # no undo reads it
            except ObstacleError:
                if self._has_match(path):
                    self._require_every_turn(session.log.path, path)
                    yield deletion_of(path, Kind.SESSION_FILE)

    def _require_every_turn(self, current: str, copy: str) -> None:
        """All that can be read of the copy counts, even after damage."""
        with open(current, "rb", opener=regular) as log:
            if not has_every_turn(whole_lines(log), pieces_of(copy)):
                raise ObstacleError(Message("copy_has_own_turns"))

    def _has_match(self, log: str) -> bool:
        """Rather than the text in an id or a path alone, which is no reason to delete it."""
        edit = Redacting(self._eraser)
        return any(
            edit(line) != line or self._eraser.names_a_file(line) or not line.endswith(b"}\n")
            for line in islice(pieces_of(log), 1, None)
        )

    def _in_log(
        self, session: Session, path: str, has_offloads: bool, beginnings: Sequence[Content]
    ) -> Iterator[Change]:
        file = _regular(path)
        edit = Redacting(self._eraser, partial(self._swaps.blocks, has_offloads=has_offloads))
        with open(path, "rb", opener=regular) as log:
            compresses = is_compressed(log)
            if not listable_header(first_record(log, compresses), REWRITTEN_FORMAT):
                raise ObstacleError(Message("log_is_damaged"))
            is_torn = dict(session.contents).get(file, session.log_findings).is_cut
            if (
                all(edit(line) == line for line in islice(whole_lines(log), 1, None))
                and not is_torn
            ):
                return
        known = dict(self._lengths(path, beginnings))
        rewrite = Rewrite(compresses, edit=edit, breaks=set(known.values()))
        source = Source(path, rewrite=rewrite)
        is_open_to_dsh = session.listed and path == session.log.path
        step = Overwrite(path, is_open_to_dsh, file, self._reader.measure(source), source)
        for old, events in known.items():
            new = self._reader.measure(Source(path, rewrite=replace(rewrite, events=events)))
            self.beginnings.append(Beginning(path, old, new))
        yield step

    def _lengths(self, path: str, beginnings: Iterable[Content]) -> Iterator[tuple[Content, int]]:
        """In events, of those that this log has. An undo of an earlier rewrite goes by them."""
        for one in beginnings:
            with (
                open(path, "rb", opener=regular) as log,
                spooled(chunks_of(log, one.size)) as start,
            ):
                if self._reader.measure(Source(path, make=partial(chunks_of, start))) == one:
                    yield one, sum(1 for _ in whole_lines(start)) - 1


def _joined(lines: Iterator[bytes]) -> Iterator[bytes]:
    last = next(lines, b"")
    for line in lines:
        goes_on = last.endswith(b'"\n') and line.startswith(b'"')
        yield last[:-2] if goes_on else last
        last = line[goes_on:]
    yield last


def deletion_of(path: str, kind: Kind, stage: Stage = Stage.CHANGE) -> Delete:
    return Delete(path, kind, (file := describe(path)).size, (file,), is_secret=True, stage=stage)


def _regular(path: str) -> File:
    if os.path.islink(path):  # the swap would leave what it leads to as it is
        raise ObstacleError(Message("log_is_a_link"))
    return describe(path)
