"""Looking for a text in files, whatever they are packed in. Nothing of the text is remembered."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import stringzilla

from dsh_gc.base.codes import Code
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem, reason
from dsh_gc.dsh.messages import has_users_message, texts_in
from dsh_gc.dsh.sessions import generation, is_log_name
from dsh_gc.model.nodes import Session
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.containers import Unpacker
from dsh_gc.scan.frames import LimitError, UnprovenError, decode_whole, is_zstd
from dsh_gc.scan.search import Search
from dsh_gc.scan.streams import Budget, pieces_of, whole_lines_of

# In an event; in a tool's arguments; and in JSON or code that those arguments hold.
_ESCAPINGS = 3


def spellings(text: str) -> set[bytes]:
    """DSH escapes as JavaScript does. A model or a tool may escape more, at the innermost level."""
    text = text.replace("\r\n", "\n")
    forms = {text, text.replace("\n", "\r\n")}
    level = {spelling for form in forms for spelling in _as_json(form)}
    for _ in range(_ESCAPINGS):
        forms |= level
        level = {_escaped(form) for form in level}
    return {form.encode(errors="backslashreplace") for form in forms}


def _escaped(text: str, ascii_only: bool = False) -> str:
    return json.dumps(text, ensure_ascii=ascii_only)[1:-1]


def _as_json(text: str) -> Iterator[str]:
    in_ascii = _escaped(text, ascii_only=True)
    for form in (_escaped(text), in_ascii):
        yield form
        yield form.replace("/", "\\/")
        yield re.sub("[<>&]", lambda mark: f"\\u{ord(mark[0]):04x}", form)
    yield re.sub(r"(?<=\\u)[0-9a-f]{4}", lambda digits: digits[0].upper(), in_ascii)


def files_containing(
    text: str, files: Collection[File], jobs: int | None, watcher: Watcher
) -> tuple[set[str], list[Problem]]:
    """Their paths, and a warning for each file that could not be searched."""
    found, warnings = set(), []
    done, total = 0, sum(file.size for file in files)
    files = sorted(files, key=lambda file: -file.size)  # so that no core is left to finish alone
    pool = ThreadPoolExecutor(jobs or os.cpu_count())  # decoding lets other threads run
    try:
        answers = pool.map(partial(_has_any, spellings(text)), files)
        for file, answer in zip(files, answers, strict=True):
            if isinstance(answer, Message):
                message = Message(Code.SOURCE_NOT_SEARCHED, why=answer)
                warnings.append(Problem(Cause.WARNING, file.path, message))
            elif answer:
                found.add(file.path)
            done += file.size
            watcher.scanned(done, total)
    finally:
        pool.shutdown(cancel_futures=True)
    return found, warnings


class _FoundError(Exception):
    """Ends the reading of a file, from however deep in it."""


class _TextSearch(Search):
    def __init__(self, needles: Collection[bytes]) -> None:
        super().__init__(())
        self._needles, self._overlap = needles, max(map(len, needles))

    def read(self, chunks: Iterable[bytes], *, log: bool = False, spill: bool = False) -> bool:
        tail, overlap = b"", self._overlap
        for chunk in chunks:
            for text in (tail + chunk[:overlap], chunk):  # joining them would copy the chunk
                if any(stringzilla.find(text, needle) >= 0 for needle in self._needles):
                    raise _FoundError
            tail = (tail + chunk[-overlap:])[-overlap:]
        return False


def _has_any(needles: Collection[bytes], file: File) -> bool | Message:
    search, name = _TextSearch(needles), os.path.basename(file.path)
    try:
        with open(file.path, "rb", opener=regular) as content:
            if is_log_name(name) and is_zstd(content.peek(4)):
                with suppress(UnprovenError):
                    search.read(Budget(file.path, file.size).metered(decode_whole(content.read)))
                    return False
                content.seek(0)
            Unpacker(search, Budget(file.path, file.size)).read_file(content, name)
    except _FoundError:
        return generation(name) is None or _is_said(needles, file.path)
    except FileNotFoundError:
        pass
    except OSError as error:
        return Message(Code.UNREADABLE, why=reason(error))
    except LimitError as error:
        return error.message
    return False


def _is_said(needles: Collection[bytes], log: str) -> bool:
    """A log's own keys, times and ids have every short number, and words such as `content`.

    The text is somewhere in this log. Where that cannot be read as an event, it counts as said.
    """

    def has_any(text: bytes) -> bool:
        return any(needle in text for needle in needles)

    is_in_structure, cut, overlap = False, b"", max(map(len, needles))
    try:
        for piece in pieces_of(log):
            line, cut = cut + piece, b"" if piece.endswith(b"\n") else piece[-overlap:]
            if has_any(line):
                if any(has_any(text.encode(errors="backslashreplace")) for text in texts_in(line)):
                    return True
                is_in_structure = True
    except (OSError, LimitError, ValueError, RecursionError):
        return True
    return not is_in_structure


def is_empty(session: Session) -> bool:
    """Whether every log is intact, and none has a message from the user."""
    if not session.header:
        return False
    logs = (file.path for file in session.files if is_log_name(os.path.basename(file.path)))
    with suppress(OSError):
        return not any(has_users_message(whole_lines_of(log)) for log in logs)
    return False
