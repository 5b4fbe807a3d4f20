"""Reading a file by what it is: compressed, an archive, a database, or plain bytes."""

import errno
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import IO, Any

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, ObstacleError
from dsh_gc.dsh.home import is_derived_member
from dsh_gc.dsh.names import generation, is_log_name, session_id
from dsh_gc.model.home.nodes import ColdArchive
from dsh_gc.scan.decoding import databases
from dsh_gc.scan.decoding.archives import (
    DECODING_ERRORS,
    DECOMPRESSORS,
    OPAQUE,
    ZIP_MEMBER,
    is_tar,
    open_tar,
    zip_remains,
)
from dsh_gc.scan.decoding.frames import MAGIC, FrameWalk, LimitError, find, is_zstd
from dsh_gc.scan.decoding.search import Search
from dsh_gc.scan.decoding.streams import Budget, chunks_of, peek, spooled, stream_of

MAX_DEPTH = 4

_CONTAINER_NAME = re.compile(r"\.(zip|tar|t?gz|zstd?|db|sqlite3?|\w+-wal)\Z|\.jsonl\.zstd", re.I)


@dataclass
class _Layer:
    """One stream in a nest of containers."""

    name: str
    members: tuple[str, ...]  # those that lead to it, the outermost first
    depth: int
    is_decompressed: bool = False
    damage: Message | None = None

    def opened(self) -> int:
        if self.depth == MAX_DEPTH:
            raise LimitError(Message("nested_too_deep", depth=MAX_DEPTH))
        return self.depth + 1

    def located(self, flaw: Message) -> Message:
        for member in reversed(self.members):
            flaw = Message("member_flawed", member=member, flaw=flaw)
        return flaw


class Unpacker:
    """Feeds a search with all the text inside one file, and notes what is wrong with it."""

    def __init__(self, search: Search, budget: Budget, skips_derived: bool = True) -> None:
        self._search, self._budget, self._skips_derived = search, budget, skips_derived
        self._skipped_tar_blocks = self._sifts_tars = False
        self.is_repeatable = True  # the same file is sure to give the same findings again
        self.logs = 0  # how many logs and session databases were met
        self.flaws: list[tuple[Cause, Message]] = []
        self.is_cut = self.is_archive = False  # as in `Findings`
        # If the file is itself a session database:
        self.conversations: tuple[str, ...] = ()
        self.archives: tuple[ColdArchive, ...] = ()

    def read_file(self, file: IO[bytes], name: str) -> None:
        self._read(chunks_of(file), _Layer(name, (), 0), file)
        if self._skipped_tar_blocks:  # read again, and this time keep each tar at hand to sift it
            self.flaws.clear()
            self._sifts_tars = True
            file.seek(0)
            self._read(chunks_of(file), _Layer(name, (), 0), file)

    def _read(self, chunks: Iterable[bytes], layer: _Layer, file: IO[bytes] | None = None) -> None:
        logs_before = self.logs
        self.logs += is_log_name(layer.name)
        head, chunks = peek(self._budget.metered(chunks))
        self._dispatch(head, chunks, layer, file)
        if layer.damage:
            cause = Cause.DAMAGED if self.logs > logs_before else Cause.WARNING
            self.flaws.append((cause, layer.located(layer.damage)))

    def _dispatch(
        self, head: bytes, chunks: Iterator[bytes], layer: _Layer, file: IO[bytes] | None
    ) -> None:
        if is_tar(head):
            if not self._sifts_tars:
                return self._read_tar(chunks, layer)
            with _seekable(chunks, file) as seekable:
                seekable.seek(0)
                self._read_tar(chunks_of(seekable), layer)
                return self._sift(seekable) if layer.damage else None
        for magic, decompress in DECOMPRESSORS:
            if magic.match(head):
                content = _decoded(decompress(stream_of(chunks)), layer)
                return self._read(content, _Layer("", layer.members, layer.opened(), True))
        if is_zstd(head):
            read = self._read_zstd
        elif head.startswith((ZIP_MEMBER, b"PK\x05\x06")):
            read = self._read_zip
        elif head.startswith(databases.MAGIC):
            read = self._read_database
        elif head and _CONTAINER_NAME.search(layer.name):
            read = self._read_misnamed
        else:
            if head.startswith(OPAQUE):
                layer.damage = Message("archive_not_supported")
            return self._read_text(chunks, layer)
        with _seekable(chunks, file) as seekable:
            return read(seekable, layer)

    def _read_text(self, chunks: Iterable[bytes], layer: _Layer) -> None:
        self.logs += self._search.read(chunks, log=not layer.members and self.logs > 0)

    def _read_zstd(self, file: IO[bytes], layer: _Layer) -> None:
        walk = FrameWalk(file)
        if is_log_name(layer.name):
            self._read_text(self._budget.metered(walk), layer)
        else:
            self._read(walk, _Layer("", layer.members, layer.opened(), True))
        layer.damage, self.is_cut = walk.damage, walk.is_cut
        if walk.warning:
            self.flaws.append((Cause.WARNING, layer.located(walk.warning)))

    def _read_tar(self, chunks: Iterable[bytes], layer: _Layer) -> None:
        bad_blocks: list[int] = []
        depth = layer.depth if layer.is_decompressed else layer.opened()  # a .tar.gz is one level
        with _noting_damage(layer), open_tar(stream_of(chunks), bad_blocks) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    self._read_member(member.name, _decoded(content, layer), layer, depth)
        if bad_blocks:
            layer.damage = Message("tar_damaged", offset=bad_blocks[0])
            self._skipped_tar_blocks = True

    def _read_zip(self, file: IO[bytes], layer: _Layer) -> None:
        depth = layer.opened()
        with _noting_damage(layer), zipfile.ZipFile(file) as archive:
            self._budget.foresee(sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                with _noting_damage(layer), archive.open(member) as content:
                    self._read_member(member.filename, _decoded(content, layer), layer, depth)
        if layer.damage:
            for path, chunks in zip_remains(file):
                self._read_member(path, chunks, layer, depth)

    def _read_member(self, path: str, chunks: Iterable[bytes], layer: _Layer, depth: int) -> None:
        path, self.is_archive = path.replace("\\", "/"), True
        folder, _, name = path.rpartition("/")
        if is_log_name(name):
            self._search.session_ids.add(session_id(folder.rpartition("/")[2]))
        elif self._skips_derived and is_derived_member(path):
            return
        self._read(chunks, _Layer(name, (*layer.members, path), depth))

    def _read_database(self, file: IO[bytes], layer: _Layer) -> None:
        database = databases.Database(file, layer.name)
        self._search.read(self._budget.metered(database))
        self._search.session_ids |= database.session_ids
        self._search.named_ids |= database.named_ids
        self.logs += database.holds_sessions
        if database.is_of_dsh and not layer.depth:
            self.conversations = tuple(sorted(database.session_ids))
            self.archives = database.archives
        self.is_repeatable &= database.is_repeatable
        layer.damage = database.damage
        if layer.damage:
            self._sift(file)

    def _read_misnamed(self, file: IO[bytes], layer: _Layer) -> None:
        """A file named like a container that does not start like one. Its head may be lost."""
        if zipfile.is_zipfile(file):
            return self._read_zip(file, layer)
        self._sift(file)
        file.seek(0)
        is_harmless = _is_text_or_sidecar(layer.name, file.read(512))
        if not (is_harmless and find(file, MAGIC, 0) is None) and not layer.name.endswith("-wal"):
            self.logs += databases.is_session_database_name(layer.name)
            layer.damage = Message("misnamed")
        return None

    def _sift(self, file: IO[bytes]) -> None:
        """Take what bytes of no known shape still give: their text, and any frames among them."""
        file.seek(0)
        is_log = self.logs > 0
        self.logs += self._search.read(chunks_of(file), log=is_log)
        walk = FrameWalk(file)
        self.logs += self._search.read(self._budget.metered(filter(bytes.strip, walk)), log=is_log)
        self.is_cut = walk.is_cut


def _is_text_or_sidecar(name: str, head: bytes) -> bool:
    """A log that was unpacked in place, or a checksum or metadata that is named after one."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    if generation(name) is not None or not is_log_name(name):
        return head.startswith(b'{"')
    return name.startswith("._") or re.search(rb"[\0-\x08\x0e-\x1f]", head) is None


@contextmanager
def _noting_damage(layer: _Layer) -> Iterator[None]:
    try:
        yield
    except ObstacleError:
        raise
    except DECODING_ERRORS as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise  # the disk's fault, not the content's
        layer.damage = layer.damage or Message("archive_damaged", text=str(error)[:100])


def _decoded(stream: Any, layer: _Layer) -> Iterator[bytes]:
    """What a decoder gives before its first fault."""
    with _noting_damage(layer):
        yield from iter(lambda: stream.read1(64 << 10), b"")


def _seekable(chunks: Iterable[bytes], file: IO[bytes] | None) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(file) if file else spooled(chunks)
