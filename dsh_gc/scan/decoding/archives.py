"""Telling archives by their bytes, and what their readers will not tell of a broken one."""

import bz2
import gzip
import io
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, Self

from dsh_gc.scan.decoding.frames import find
from dsh_gc.scan.decoding.streams import chunks_of

ZIP_MEMBER = b"PK\x03\x04"
DECOMPRESSORS: list[tuple[re.Pattern[bytes], Callable[[Any], Any]]] = [
    (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    (re.compile(rb"\xfd7zXZ\0"), lzma.open),
    (re.compile(rb"BZh[1-9]1AY&SY"), bz2.open),
]
OPAQUE = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07")
DECODING_ERRORS = (
    OverflowError,  # from seeking in memory, to an offset that a damaged zip gives
    EOFError,
    MemoryError,  # a damaged LZMA header can ask for any amount
    OSError,
    RuntimeError,  # an encrypted member, or an unknown method
    ValueError,
    lzma.LZMAError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


def open_tar(stream: IO[bytes], bad_blocks: list[int]) -> tarfile.TarFile:
    """Reads on past a bad header, and notes where it was. tarfile would stop without a word."""

    class Member(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ not in ("EOFHeaderError", "EmptyHeaderError"):
                    bad_blocks.append(archive.offset)
                raise

    return tarfile.open(mode="r|", fileobj=stream, tarinfo=Member, ignore_zeros=True)


def zip_remains(file: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The members of a broken zip, found by their own headers instead of its directory."""
    offset = find(file, ZIP_MEMBER, 0)
    while offset is not None:
        following = find(file, ZIP_MEMBER, offset + 4)
        end = file.seek(0, io.SEEK_END) if following is None else following
        file.seek(offset)
        method, size, name_size, extra_size = struct.unpack("<8xH8xI4xHH", file.read(30).ljust(30))
        path = file.read(name_size).decode(errors="replace")
        start = file.seek(extra_size, io.SEEK_CUR)
        if method == zipfile.ZIP_DEFLATED:
            yield path, _inflated(file)
        else:
            yield path, chunks_of(file, size or max(end - start, 0))
        offset = following


def _inflated(file: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        while not inflater.eof and (data := file.read(1024)):
            yield inflater.decompress(data)
    except zlib.error:
        return
