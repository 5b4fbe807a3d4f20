"""Reading one file to its end, or from where an earlier reading stopped."""

import os
from collections.abc import Callable, Container, Iterator
from typing import IO, NamedTuple

from blake3 import blake3

from dsh_gc.base.filesystem import content_digest, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.outputs import is_own_output
from dsh_gc.base.problems import Cause
from dsh_gc.dsh.logs.sessions import COLD_FOLDER
from dsh_gc.dsh.names import is_log_name
from dsh_gc.model.home.memory import Reading
from dsh_gc.model.home.nodes import Findings
from dsh_gc.scan.decoding.frames import CHUNK, MAGIC, LimitError, UnprovenError, decode_whole
from dsh_gc.scan.decoding.search import Search
from dsh_gc.scan.decoding.streams import Budget, chunks_of

_WRITE_AHEAD_LOG = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")


class Task(NamedTuple):
    path: str
    size: int
    is_spill: bool
    earlier: Reading | None

    @property
    def effort(self) -> int:
        """Searching plain text, or hashing what was read before, costs a tenth of decoding."""
        known = min(self.earlier.length, self.size) if self.earlier else 0
        return self.size - (self.size if self.is_spill else known) * 9 // 10


Tap = Callable[[Iterator[bytes]], Iterator[bytes]]


def attempt(task: Task, stored: Container[str], tap: Tap = iter) -> Reading | OSError:
    """The text of a compressed log passes through `tap`, if it is decoded from its start."""
    try:
        return read(task, stored, tap)
    except OSError as error:
        return error


def read(task: Task, stored: Container[str], tap: Tap = iter) -> Reading:
    """Raises OSError if the file cannot be read. Whatever else is wrong is in the findings."""
    name = os.path.basename(task.path)
    with open(task.path, "rb", opener=regular) as file:
        head = file.read(512)
        file.seek(0)
        if task.is_spill:
            search = Search(stored)
            search.read(chunks_of(file), spill=True)
            return Reading(search.findings(), reusable=search.is_complete)
        if is_log_name(name):
            is_raw = head.startswith(b'{"type"') and ".zst" not in name
            if is_raw or head.startswith(MAGIC):
                try:
                    return _read_intact_log(file, task, stored, is_raw, tap)
                except UnprovenError:
                    file.seek(0)
                except LimitError as error:
                    return Reading(Findings(flaws=((Cause.OVER_LIMIT, error.message),)))
        elif is_own_output(head):
            return Reading(Findings())
        elif head.startswith(_WRITE_AHEAD_LOG) and _is_beside_its_database(task.path):
            return Reading(Findings(), reusable=False)  # the two are read together
        return _read_anything(file, task, stored)


def _read_intact_log(
    file: IO[bytes], task: Task, stored: Container[str], is_raw: bool, tap: Tap
) -> Reading:
    hasher, earlier = blake3(), None
    if task.earlier and 0 < task.earlier.length <= task.size:
        for chunk in chunks_of(file, task.earlier.length):
            hasher.update(chunk)
        if hasher.digest() == task.earlier.fingerprint:
            earlier = task.earlier.findings
        else:
            hasher.reset()
            file.seek(0)

    def read_and_hash(size: int = CHUNK) -> bytes:
        data = file.read(size)
        hasher.update(data)
        return data

    search = Search(stored, earlier)
    text = iter(read_and_hash, b"") if is_raw else decode_whole(read_and_hash)
    text = Budget(task.path, task.size).metered(text)
    search.read(text if is_raw or earlier else tap(text), log=True)
    length = file.tell() if search.ends_a_record else 0
    findings = search.findings()._replace(holds_logs=True, is_cut=not search.ends_a_record)
    return Reading(findings, length, hasher.digest(), search.is_complete)


def _read_anything(file: IO[bytes], task: Task, stored: Container[str]) -> Reading:
    from dsh_gc.scan.decoding.containers import Unpacker  # most runs never need its many libraries

    name, size, search = os.path.basename(task.path), task.size, Search(stored)
    unpacker = Unpacker(search, Budget(task.path, size))
    try:
        unpacker.read_file(file, name)
    except LimitError as error:
        unpacker.flaws.append((Cause.OVER_LIMIT, error.message))
    if size == 0 and is_log_name(name):
        unpacker.flaws.append((Cause.WARNING, Message("empty_log")))
    flaws = tuple(dict.fromkeys(unpacker.flaws))
    findings = search.findings()._replace(
        holds_logs=unpacker.logs > 0 and size > 0,
        flaws=flaws,
        conversations=unpacker.conversations,
        archives=unpacker.archives,
        is_cut=unpacker.is_cut,
        is_archive=unpacker.is_archive,
    )
    if os.path.dirname(task.path).endswith(COLD_FOLDER):
        findings = findings._replace(content_digest=content_digest(task.path))
    return Reading(findings, reusable=search.is_complete and unpacker.is_repeatable)


def _is_beside_its_database(path: str) -> bool:
    return path.endswith("-wal") and os.path.isfile(path.removesuffix("-wal"))
