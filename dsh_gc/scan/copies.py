"""Finding files by their SHA-256, in folders, zips and tars."""

import hashlib
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import IO, NoReturn, cast

from dsh_gc.base.codes import Code
from dsh_gc.base.filesystem import content_digest, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, ObstacleError, Problem, reason
from dsh_gc.dsh.names import is_log_name, is_picture_name, picture_stem
from dsh_gc.model.plan import Source
from dsh_gc.model.references import Attached
from dsh_gc.scan.archives import (
    DECODING_ERRORS,
    DECOMPRESSORS,
    OPAQUE,
    ZIP_MEMBER,
    is_tar,
    open_tar,
)
from dsh_gc.scan.containers import MAX_DEPTH
from dsh_gc.scan.frames import FrameWalk, LimitError, is_zstd
from dsh_gc.scan.recoding import recoded
from dsh_gc.scan.streams import Budget, chunks_of, peek, stream_of

_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tgz|tar\.\w+|7z|rar)\Z", re.IGNORECASE)
_Member = tuple[str, Callable[[], IO[bytes] | None]]  # its name, and how to open it


def find_copies(
    wanted: Collection[Attached], places: Iterable[str], warnings: list[Problem]
) -> dict[str, Source]:
    """The first file with each of these digests, in the order of finding."""
    digests, found = {one.digest for one in wanted}, {}
    images = {picture_stem(one.name): one.digest for one in wanted if one.is_image and one.name}
    namesakes: dict[str, tuple[str, str]] = {}
    unread: dict[str, Message] = {}
    files = (path for place in places for path in _files(place, unread))
    candidates = (one for path in files for one in _digests(path, unread))
    for source, name, digest in candidates if digests else ():
        if digest in digests:
            found[digest] = source
            digests.remove(digest)
            if not digests:
                break
        elif is_picture_name(name) and (image := images.get(picture_stem(name))):
            namesakes.setdefault(image, (source.path, name))
    warnings += (
        Problem(Cause.WARNING, path, Message(Code.RE_ENCODED, name=name))
        for digest, (path, name) in namesakes.items()
        if digest in digests
    )
    warnings += (
        Problem(Cause.WARNING, path, Message(Code.SOURCE_NOT_SEARCHED, why=why))
        for path, why in unread.items()
    )
    return found


def digests_at(paths: Iterable[str]) -> dict[str, str | None]:
    """The digest of whatever is at each path: None for what is no file that can be read."""
    digests: dict[str, str | None] = dict.fromkeys(filter(os.path.lexists, paths))
    for path in filter(os.path.isfile, digests):
        with suppress(OSError):
            digests[path] = content_digest(path)
    return digests


class SourceReader:
    """The latest archive stays open where it is, since a tar can only be read forwards."""

    def __init__(self) -> None:
        self._members: Generator[_Member, None, None] | None = None
        self._path, self._next = "", 0
        self._zips: dict[str, zipfile.ZipFile] = {}

    def read(self, source: Source) -> Iterator[bytes]:
        """Raises OSError, whatever is wrong."""
        if source.member is None:
            with open(source.path, "rb", opener=regular) as file:
                yield from chunks_of(file)
            return
        try:
            if isinstance(source.member, int):
                yield from _content(self._find(source.path, source.member))
                return
            with self.open_member(source.path, source.member) as member:
                yield from (
                    recoded(member, source.recoding) if source.recoding else chunks_of(member)
                )
        except (LimitError, KeyError, *DECODING_ERRORS) as error:
            self.close()
            raise ObstacleError(Message(Code.SOURCE_CHANGED)) from error

    def open_member(self, path: str, name: str) -> IO[bytes]:
        if path not in self._zips:
            self._zips[path] = zipfile.ZipFile(path)
        return self._zips[path].open(name)

    def close(self) -> None:
        while self._zips:
            self._zips.popitem()[1].close()
        if self._members:
            self._members.close()
            self._members = None

    def _find(self, path: str, position: int) -> _Member:
        if not self._members or self._path != path or position < self._next:
            self.close()
            self._members, self._path, self._next = _members(path), path, 0
        skipped, self._next = position - self._next, position + 1
        for member in islice(self._members, skipped, None):
            return member
        raise EOFError(path)


def _files(place: str, unread: dict[str, Message]) -> Iterator[str]:
    def note(error: OSError) -> None:
        unread[error.filename] = Message(Code.UNREADABLE, why=reason(error))

    walk = os.walk(place, onerror=note)
    below = (os.path.join(folder, name) for folder, _, names in walk for name in sorted(names))
    return filter(os.path.isfile, below if os.path.isdir(place) else [place])


def _digests(path: str, unread: dict[str, Message]) -> Iterator[tuple[Source, str, str]]:
    """Of a file, and of each of its members, after their names."""
    with _noting_failure(path, unread):
        yield Source(path), os.path.basename(path), content_digest(path)
        for position, member in enumerate(_members(path)):
            with _noting_failure(path, unread):
                hasher = hashlib.sha256()
                for chunk in _content(member):
                    hasher.update(chunk)
                yield Source(path, position), member[0].rpartition("/")[2], hasher.hexdigest()


@contextmanager
def _noting_failure(path: str, unread: dict[str, Message]) -> Iterator[None]:
    try:
        yield
    except (LimitError, ObstacleError) as error:
        unread.setdefault(path, error.message)
    except DECODING_ERRORS as error:
        why = Message(Code.ARCHIVE_DAMAGED, text=str(error)[:100])
        if isinstance(error, OSError) and error.errno:
            why = Message(Code.UNREADABLE, why=reason(error))
        unread.setdefault(path, why)


def _content(member: _Member) -> Iterator[bytes]:
    if file := member[1]():
        with file:
            yield from chunks_of(file)


def _members(path: str) -> Generator[_Member, None, None]:
    """The files in a zip or a tar, in order, each before its own. Any other file has none."""
    with open(path, "rb", opener=regular) as file:
        yield from _nested(file, path, Budget(path, os.path.getsize(path)), MAX_DEPTH)


def _nested(file: IO[bytes], name: str, budget: Budget, depth: int) -> Iterator[_Member]:
    for member in _unpacked(file, name, budget):
        yield from _with_its_own(member, budget, depth - 1)


def _with_its_own(member: _Member, budget: Budget, depth: int) -> Iterator[_Member]:
    """One that cannot be read fails when it is opened, and so hides none of those after it."""
    name, is_archive = member[0], False
    try:
        head, chunks = peek(_content(member))
        if not (is_archive := _may_be_archive(name, head)):
            yield name, partial(stream_of, chunks)
            return
        with _spooled(budget.metered(chunks)) as inner:  # a tar gives it only once
            yield name, partial(stream_of, chunks_of(inner))
            if not depth:
                raise EOFError(name)
            inner.seek(0)
            yield from _nested(inner, name, budget, depth)
    except (ObstacleError, LimitError, *DECODING_ERRORS) as error:
        if isinstance(error, LimitError) and error.message.code == Code.EXPANDS_TOO_FAR:
            raise  # that limit is the whole file's
        unopened = ObstacleError(Message(Code.ARCHIVE_IN_ARCHIVE, member=name))
        yield name, partial(_fail, unopened if is_archive else error)


def _may_be_archive(name: str, head: bytes) -> bool:
    is_packed = is_zstd(head) or any(magic.match(head) for magic, _ in DECOMPRESSORS)
    is_plain = is_tar(head) or head.startswith((ZIP_MEMBER, *OPAQUE))
    return is_plain or (is_packed and not is_log_name(name)) or bool(_ARCHIVE_NAME.search(name))


def _fail(error: BaseException) -> NoReturn:
    raise error


def _unpacked(file: IO[bytes], name: str, budget: Budget) -> Iterator[_Member]:
    start = file.read(16)
    file.seek(0)
    head, chunks = peek(_decompressed(file, start))
    if is_tar(head):
        bad_blocks: list[int] = []
        with open_tar(stream_of(budget.metered(chunks)), bad_blocks) as tar:
            yield from ((one.name, partial(tar.extractfile, one)) for one in tar if one.isfile())
        if bad_blocks:
            raise ObstacleError(Message(Code.TAR_DAMAGED, offset=bad_blocks[0]))
    elif head.startswith(ZIP_MEMBER) and not start.startswith(ZIP_MEMBER):
        with _spooled(budget.metered(chunks)) as plain:
            yield from _unpacked(plain, name, budget)
    elif head.startswith(ZIP_MEMBER) or zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            members = [one for one in archive.infolist() if not one.is_dir()]
            budget.foresee(sum(one.file_size for one in members))
            yield from ((one.filename, partial(archive.open, one)) for one in members)
    elif head.startswith(OPAQUE):
        raise ObstacleError(Message(Code.NO_ZIP_OR_TAR))
    elif _ARCHIVE_NAME.search(name):
        raise ObstacleError(Message(Code.MISNAMED))


@contextmanager
def _spooled(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.writelines(chunks)
        file.seek(0)
        yield file


def _decompressed(file: IO[bytes], head: bytes) -> Iterator[bytes]:
    if is_zstd(head):
        yield from FrameWalk(file)
        return
    decompress = next((one for magic, one in DECOMPRESSORS if magic.match(head)), None)
    stream = decompress(file) if decompress else file
    yield from iter(lambda: cast(io.BufferedIOBase, stream).read1(64 << 10), b"")
