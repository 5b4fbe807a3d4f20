"""Looking for a text in files, whatever they are packed in. Nothing of the text is remembered.

Parsing every event would take twenty times as long as decoding it. So a quick look at the bytes
picks the few lines that may have the text, in any case or spelling, and only those are parsed.
"""

import codecs
import json
import os
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.logs.messages import pieces_in_event, readings, speaker_of, texts_in, unknown_part
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.logs.sessions import event_time
from dsh_gc.dsh.names import is_log_name
from dsh_gc.model.answers.hits import Gap, Searched, Sighting, Speaker
from dsh_gc.model.home.memory import Reading
from dsh_gc.model.keys import Keys, kind_at
from dsh_gc.model.secrets import (
    excerpt,
    length_of,
    word_at,
)
from dsh_gc.scan.decoding.containers import Unpacker
from dsh_gc.scan.decoding.frames import LimitError, UnprovenError, decode_whole, is_zstd
from dsh_gc.scan.decoding.reader import Task, attempt
from dsh_gc.scan.decoding.search import Search
from dsh_gc.scan.decoding.streams import LONGEST_LINE, Budget, chunks_of, peek, stream_of
from dsh_gc.scan.lookups.wanted import Wanted

_MOST_WORDS, _MOST_SEEN = 20, 200  # in one file: words to show, and matches to look at
# These keep their text in pieces, even where the bytes can be read.
_DOCUMENT = re.compile(rb"\A%PDF-|\A{\\rtf|schemas\.openxmlformats\.org|oasis\.opendocument")
_IN_STORE = re.compile(r"[0-9a-f]{64}[\\/][^\\/]+\Z")


def search_file(wanted: Wanted, file: File) -> Searched:
    name = os.path.basename(file.path)
    is_log = is_log_name(name) and not _IN_STORE.search(file.path)
    search = _TextSearch(wanted, is_log)
    unpacker = Unpacker(search, Budget(file.path, file.size), skips_derived=False)
    try:
        with open(file.path, "rb", opener=regular) as content, suppress(_EnoughError):
            if is_log and is_zstd(content.peek(4)):
                with suppress(UnprovenError):
                    text = Budget(file.path, file.size).metered(decode_whole(content.read))
                    search.read(text, log=True)
                    return Searched(search.sightings)
                content.seek(0)
            unpacker.read_file(content, name)
    except FileNotFoundError:
        return Searched([])
    except OSError as error:
        return Searched(search.sightings, Gap.UNREADABLE, Message("unreadable", why=reason(error)))
    except LimitError as error:
        return Searched(search.sightings, Gap.UNREADABLE, error.message)
    flaws = (flaw for _, flaw in unpacker.flaws)
    is_flawed = any(flaw.code not in ("trailing_zeros", "archive_not_supported") for flaw in flaws)
    if unpacker.is_cut or is_flawed:
        return Searched(search.sightings, Gap.DAMAGED)
    return Searched(search.sightings, Gap.BINARY if search.has_met_binary else None)


def read_and_search(
    wanted: Wanted, task: Task, stored: Container[str]
) -> tuple[Reading | OSError, Searched | None]:
    """A log that is decoded whole for its references is searched in the same bytes."""
    search, is_whole = _TextSearch(wanted, is_log=True), False

    def tap(chunks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal is_whole
        has_enough = False
        for chunk in chain(chunks, [None]):
            if not has_enough:
                try:
                    search.end_log() if chunk is None else search.add_to_log(chunk)
                except _EnoughError:
                    has_enough = True
            yield chunk or b""
        is_whole = True

    reading = attempt(task, stored, tap)
    return reading, Searched(search.sightings) if is_whole else None


def search_stream(wanted: Wanted, chunks: Iterable[bytes]) -> list[Sighting]:
    search = _TextSearch(wanted)
    with suppress(_EnoughError):
        search.read(chunks)
    return search.sightings


class _EnoughError(Exception):
    """Ends the reading of a file, from however deep in it."""


class _TextSearch(Search):
    def __init__(self, wanted: Wanted, is_log: bool = False) -> None:
        super().__init__(())
        self._wanted, self._seen, self._is_log = wanted, 0, is_log
        self._is_also_text = False  # what only looks like a log, such as an attached one
        self._overlap = 1024 + 48 * length_of(
            wanted.secret
        )  # as a character may be spelled at worst
        self._by_word: dict[tuple[Speaker | None, str], Sighting] = {}
        self._pieces: dict[object, list[str]] = {}  # of the answer that is being read
        self._answer: tuple[object, int | None] = (None, None)  # which that is, and its time
        self._start: list[bytes] = []  # of a log's line that has not ended yet
        self._length = 0
        self.has_met_binary = False

    @property
    def sightings(self) -> list[Sighting]:
        return list(self._by_word.values())

    def read(self, chunks: Iterable[bytes], *, log: bool = False, spill: bool = False) -> bool:
        head, chunks = peek(iter(chunks))
        self.has_met_binary = self.has_met_binary or _DOCUMENT.search(head) is not None
        if log or head.startswith(b'{"type":"session"'):
            self._is_also_text = not (log or self._is_log)
            self._start, self._length = [], 0
            for chunk in chunks:
                self.add_to_log(chunk)
            self.end_log()
        else:
            is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # from Windows
            self._read_text(chunks, "utf-16" if is_utf16 else "utf-8")
        return False

    def _read_text(self, chunks: Iterable[bytes], encoding: str = "utf-8") -> None:
        tail = ""
        for text in codecs.iterdecode(chunks_of(stream_of(chunks)), encoding, errors="replace"):
            self.has_met_binary = self.has_met_binary or "\0" in text or "\ufffd" in text
            if self._wanted.may_be_in_text((window := tail + text).encode()):
                self._examine(window)
            tail = window[-self._overlap :]

    def add_to_log(self, chunk: bytes) -> None:
        if end := chunk.rfind(b"\n") + 1:
            self._read_lines(b"".join([*self._start, memoryview(chunk)[:end]]))
            self._start, self._length = [], 0
        self._start.append(chunk[end:])
        self._length += len(chunk) - end
        if self._length > LONGEST_LINE:
            self._read_text(self._start)
            self._start, self._length = [b"".join(self._start[-4:])[-self._overlap :]], 0

    def end_log(self) -> None:
        self._read_lines(b"".join(self._start))
        self._end_answer()

    def _read_lines(self, lines: bytes) -> None:
        if self._wanted.may_be_in_events(lines):
            for line in filter(self._wanted.may_be_in_events, lines.split(b"\n")):
                try:
                    self._read_event(json.loads(line))
                except NOT_UNDERSTOOD:  # then all of it counts as said
                    self._examine(line.decode(errors="replace"))
                if self._is_also_text:
                    self._examine(line.decode(errors="replace"), is_loose=True)

    def _read_event(self, event: dict[str, object]) -> None:
        speaker, time = speaker_of(event), event_time(event.get("time", event.get("time0")))
        for text in texts_in(event):
            self._examine(text, speaker, time)
        self._examine(unknown_part(event), speaker, time, is_loose=True)
        if pieces := list(pieces_in_event(event)):
            data = event["data"]
            answer = (data.get("turn"), data.get("step")) if isinstance(data, dict) else None
            if answer != self._answer[0]:
                self._end_answer()
                self._answer = answer, time
            for block, text in pieces:
                self._pieces.setdefault(block, []).append(text)

    def _end_answer(self) -> None:
        blocks, self._pieces = self._pieces, {}
        for pieces in blocks.values():
            self._examine("".join(pieces), Speaker.MODEL, self._answer[1], is_loose=True)

    def _examine(
        self,
        text: str,
        speaker: Speaker | None = None,
        time: int | None = None,
        is_loose: bool = False,
    ) -> None:
        wanted, is_exact, plainest = self._wanted, False, ""
        for reading, is_joined in readings(text):
            is_exact = is_exact or (not (is_joined or is_loose) and wanted.is_given_in(reading))
            plainest = reading if any(wanted.spans_in(reading)) else plainest
        for span in islice(wanted.spans_in(plainest), _MOST_SEEN):
            self._seen += 1
            key = speaker, plainest[slice(*word_at(plainest, span))]
            known = self._by_word.get(key)
            if known:
                self._by_word[key] = known._replace(is_exact=known.is_exact or is_exact)
            elif len(self._by_word) < _MOST_WORDS or (is_exact and not self._has_exact()):
                shown = excerpt(plainest, span, wanted.secret)
                kind = kind_at(plainest, span[0]) if wanted.secret is Keys.ANY else None
                self._by_word[key] = Sighting(shown, is_exact, speaker, time, kind)
        if self._seen >= _MOST_SEEN and self._has_exact():
            raise _EnoughError

    def _has_exact(self) -> bool:
        return any(sighting.is_exact for sighting in self._by_word.values())
