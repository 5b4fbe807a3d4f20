"""The files in a zip or a tar, and in the archives inside it, in a fixed order."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import IO, NoReturn, cast

from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.names import is_log_name
from dsh_gc.scan.decoding.archives import (
    DECODING_ERRORS,
    DECOMPRESSORS,
    OPAQUE,
    ZIP_MEMBER,
    is_tar,
    open_tar,
)
from dsh_gc.scan.decoding.containers import MAX_DEPTH
from dsh_gc.scan.decoding.frames import FrameWalk, LimitError, is_zstd
from dsh_gc.scan.decoding.streams import Budget, chunks_of, peek, spooled, stream_of

_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tgz|tar\.\w+|7z|rar)\Z", re.IGNORECASE)
Member = tuple[str, Callable[[], IO[bytes] | None]]  # its name, and how to open it


def content_of(member: Member) -> Iterator[bytes]:
    if file := member[1]():
        with file:
            yield from chunks_of(file)


def members_of(path: str) -> Generator[Member, None, None]:
    """The files in a zip or a tar, in order, each before its own. Any other file has none."""
    with open(path, "rb", opener=regular) as file:
        yield from _nested(file, path, Budget(path, os.path.getsize(path)), MAX_DEPTH)


def _nested(file: IO[bytes], name: str, budget: Budget, depth: int) -> Iterator[Member]:
    for member in _unpacked(file, name, budget):
        yield from _with_its_own(member, budget, depth - 1)


def _with_its_own(member: Member, budget: Budget, depth: int) -> Iterator[Member]:
    """One that cannot be read fails when it is opened, and so hides none of those after it."""
    name, is_archive = member[0], False
    try:
        head, chunks = peek(content_of(member))
        if not (is_archive := _may_be_archive(name, head)):
            yield name, partial(stream_of, chunks)
            return
        with spooled(budget.metered(chunks)) as inner:  # a tar gives it only once
            yield name, partial(stream_of, chunks_of(inner))
            if not depth:
                raise EOFError(name)
            inner.seek(0)
            yield from _nested(inner, name, budget, depth)
    except (ObstacleError, LimitError, *DECODING_ERRORS) as error:
        if isinstance(error, LimitError) and error.message.code == "expands_too_far":
            raise  # that limit is the whole file's
        unopened = ObstacleError(Message("archive_in_archive", member=name))
        yield name, partial(_fail, unopened if is_archive else error)


def _may_be_archive(name: str, head: bytes) -> bool:
    is_packed = is_zstd(head) or any(magic.match(head) for magic, _ in DECOMPRESSORS)
    is_plain = is_tar(head) or head.startswith((ZIP_MEMBER, *OPAQUE))
    return is_plain or (is_packed and not is_log_name(name)) or bool(_ARCHIVE_NAME.search(name))


def _fail(error: BaseException) -> NoReturn:
    raise error


def _unpacked(file: IO[bytes], name: str, budget: Budget) -> Iterator[Member]:
    start = file.read(16)
    file.seek(0)
    head, chunks = peek(_decompressed(file, start))
    if is_tar(head):
        bad_blocks: list[int] = []
        with open_tar(stream_of(budget.metered(chunks)), bad_blocks) as tar:
            yield from ((one.name, partial(tar.extractfile, one)) for one in tar if one.isfile())
        if bad_blocks:
            raise ObstacleError(Message("tar_damaged", offset=bad_blocks[0]))
    elif head.startswith(ZIP_MEMBER) and not start.startswith(ZIP_MEMBER):
        with spooled(budget.metered(chunks)) as plain:
            yield from _unpacked(plain, name, budget)
    elif head.startswith(ZIP_MEMBER) or zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            members = [one for one in archive.infolist() if not one.is_dir()]
            budget.foresee(sum(one.file_size for one in members))
            yield from ((one.filename, partial(archive.open, one)) for one in members)
    elif head.startswith(OPAQUE):
        raise ObstacleError(Message("no_zip_or_tar"))
    elif _ARCHIVE_NAME.search(name):
        raise ObstacleError(Message("misnamed"))


def _decompressed(file: IO[bytes], head: bytes) -> Iterator[bytes]:
    if is_zstd(head):
        yield from FrameWalk(file)
        return
    decompress = next((one for magic, one in DECOMPRESSORS if magic.match(head)), None)
    stream = decompress(file) if decompress else file
    yield from iter(lambda: cast(io.BufferedIOBase, stream).read1(64 << 10), b"")
